"""llama.cpp's server, inside this process."""

import atexit
import os
import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from weakref import WeakSet

from rmath_agent.errors import InputError, ModelError, ModelUnavailableError

_MOST_ENGINES = 4
_starting = threading.Lock()
_servers: "WeakSet[LlamaServer]" = WeakSet()


def thread_count() -> int:
    """RMATH_THREADS, or else the cores that this process may use."""
    if text := os.environ.get("RMATH_THREADS", "").strip():
        if not (text.isdecimal() and 1 <= int(text) <= 512):
            raise InputError(f"RMATH_THREADS must be a whole number from 1 to 512, not {text!r}")
        return int(text)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:  # a container's CPU quota does not show in the affinity mask
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text(encoding="ascii").split())
    except (OSError, ValueError):
        return cores
    return max(1, min(cores, quota // period))


class LlamaServer:
    """Thread-safe. Up to `slots` requests are decoded at once, each in `context` tokens.

    An engine samples on one thread, so several slots are shared out among several engines,
    which divide the cores and map the same weights. Each engine decodes its own slots together.
    """

    def __init__(self, path: Path, *, slots: int, context: int, remedy: str) -> None:
        self.api_key = secrets.token_urlsafe(32)
        self._idle: dict[int, int | None] = dict.fromkeys(range(slots))  # slot -> its last thread
        self._freed = threading.Condition()
        self._slots, self._draining = slots, False
        threads = thread_count()
        count = max(1, min(threads, slots // 2, _MOST_ENGINES))
        with _starting:
            try:
                self._engines = [
                    self._engine(path, len(range(at, slots, count)), context, len(range(at, threads, count)))
                    for at in range(count)
                ]
            except RuntimeError as error:
                raise ModelUnavailableError(f"llama.cpp could not load {path}. {remedy}") from error
            _servers.add(self)
        self.base_url = f"{self._engines[0].listening_address}/v1"

    def _engine(self, path: Path, slots: int, context: int, threads: int) -> Any:
        xllamacpp = _import_llama()
        params = xllamacpp.CommonParams()
        params.model.path = str(path)
        params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [self.api_key]
        params.n_parallel, params.n_ctx = slots, slots * context
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
        params.flash_attn_type = (
            xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
        )  # slower on a CPU
        params.verbosity = -1
        params.cache_ram_mib = 0  # each slot keeps its own last prompt
        params.ui = params.endpoint_slots = params.warmup = params.fit_params = False
        return xllamacpp.Server(params)

    def complete(self, request: Mapping[str, Any]) -> dict[str, Any]:
        with self._slot() as (engine, slot):
            return _checked(engine.handle_completions, {**request, "id_slot": slot})

    def chat(self, request: Mapping[str, Any]) -> dict[str, Any]:
        with self._slot() as (engine, slot):
            return _checked(engine.handle_chat_completions, {**request, "id_slot": slot})

    def drain(self) -> None:
        """Refuse new requests, and wait for those in flight."""
        with self._freed:
            self._draining = True
            self._freed.wait_for(lambda: len(self._idle) == self._slots)

    @contextmanager
    def _slot(self) -> Iterator[tuple[Any, int]]:
        """The calling thread's last slot, which holds the start of its prompt; or else the longest idle.

        Left to itself, the server gives a new prompt the slot of a thread that is between two calls.
        """
        thread = threading.get_ident()
        with self._freed:
            self._freed.wait_for(lambda: self._idle)
            if self._draining:
                raise ModelUnavailableError("the process is exiting")
            slot = max(self._idle, key=lambda slot: self._idle[slot] == thread)
            del self._idle[slot]
        try:
            yield self._engines[slot % len(self._engines)], slot // len(self._engines)
        finally:
            with self._freed:
                self._idle[slot] = thread
                self._freed.notify_all()


@atexit.register
def _drain_servers() -> None:
    """llama.cpp crashes if the process ends while it decodes for a daemon thread."""
    with _starting:
        for server in list(_servers):
            server.drain()


def _import_llama() -> Any:
    # OpenMP reads this as it loads. With its default, threads spin for milliseconds at each barrier,
    # and generation all but stops when another program wants one of the cores.
    ours = not {"GOMP_SPINCOUNT", "OMP_WAIT_POLICY"} & os.environ.keys()
    if ours:
        os.environ["GOMP_SPINCOUNT"] = "1000"
    try:
        import xllamacpp
    except ImportError as error:
        raise ModelUnavailableError(
            f"llama.cpp (xllamacpp) does not load on this machine: {error}"
        ) from error
    finally:
        if ours:
            del os.environ["GOMP_SPINCOUNT"]
    return xllamacpp


def _checked(handler: Any, request: dict[str, Any]) -> dict[str, Any]:
    try:
        response: dict[str, Any] = handler(request)
    except (RuntimeError, ValueError) as error:
        raise ModelError(f"llama.cpp failed: {error}") from error
    fault = response.get("error")
    if fault is None:
        return response
    if fault.get("type") == "exceed_context_size_error":
        raise InputError(
            f"the text is too long: its prompt has {fault['n_prompt_tokens']} tokens, "
            f"and the model's context holds {fault['n_ctx']}"
        )
    raise ModelError(f"llama.cpp failed: {fault.get('message', fault)}")
