"""Models that run in this process, on llama.cpp. Each loads on its first request."""

import hashlib
import re
import shutil
import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from rmath_agent.errors import InputError, ModelUnavailableError
from rmath_agent.models.adapter import Adapter, read_adapter
from rmath_agent.models.base import LIKELIEST, Grammar, Message, Reply
from rmath_agent.models.llama_server import LlamaServer
from rmath_agent.models.weights import Base, build_once, fetch, find_base
from rmath_agent.resources import bundled, cache_dir

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_FORMAT_VERSION = 1  # of the cached GGUF files: raise it when the conversion changes
_TUNED_CONTEXT, _PROMPTED_CONTEXT = 4096, 8192
_MAX_SLOTS = 64
_MARKER = re.compile(r"<(?=[^\s<>]+>)|\[(?=/?[A-Z_]{4,}\])")
"""The first character of what a chat template may read as a special token: <|im_end|>, </s>, [INST]."""


class _LocalModel(ABC):
    reply_tokens = 2048
    """The longest chat reply."""

    def __init__(self) -> None:
        self._running: LlamaServer | None = None
        self._lock = threading.Lock()

    @abstractmethod
    def _start(self) -> LlamaServer: ...

    def _server(self) -> LlamaServer:
        with self._lock:
            self._running = self._running or self._start()
            return self._running

    @property
    def base_url(self) -> str:
        """The model's OpenAI-compatible address, on the loopback interface. Loads the model."""
        return self._server().base_url

    @property
    def api_key(self) -> str:
        """The random key that `base_url` requires."""
        return self._server().api_key

    def close(self) -> None:
        """Free the model and its port once the requests in flight end. A later request loads it again."""
        with self._lock:
            self._running = None

    def chat(self, messages: Sequence[Message], grammar: Grammar | None = None) -> Reply:
        # A zero-width space keeps a marker in the user's text from ending the turn.
        turns = [
            {"role": m.role, "content": _MARKER.sub("\\g<0>\u200b", _valid(m.content))} for m in messages
        ]
        request = {
            "messages": turns,
            **_sampling(grammar.gbnf if grammar else None, self.reply_tokens, 0.0, 0),
        }
        response = self._server().chat(request)
        return _reply(response, response["choices"][0]["message"]["content"] or "")


class GgufModel(_LocalModel):
    """A ChatModel over a GGUF file, through the file's own chat template."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        try:
            with path.open("rb") as file:
                head = file.read(1 << 20)
            status = path.stat()
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
        if not head.startswith(b"GGUF"):
            raise InputError(f"{path} is not a GGUF file")
        self._path = path
        # Hashing gigabytes at every start would be slow, and fine-tunes of one base begin alike.
        self._digest = hashlib.sha256(head + f"{status.st_size} {status.st_mtime_ns}".encode()).hexdigest()

    @property
    def identity(self) -> str:
        return f"gguf:{self._path.name}@{self._digest[:16]}"

    def _start(self) -> LlamaServer:
        remedy = "It may be incomplete, too large for this machine's memory, or of an unknown architecture."
        return LlamaServer(self._path, slots=1, context=2 * _PROMPTED_CONTEXT, remedy=remedy)


class EmbeddedModel(_LocalModel):
    """A TunedModel and a ChatModel: SmolLM2 with a LoRA adapter merged in, by default the bundled one.

    Calls from up to `slots` threads are decoded together, and each thread keeps its own cached prompt.
    """

    def __init__(self, adapter: Path | None = None, *, slots: int = 1) -> None:
        if adapter is None and not bundled("data", "adapter").is_dir():
            raise ModelUnavailableError(
                "this installation has no bundled adapter: reinstall rmath-agent, or use --model"
            )
        lora = read_adapter(adapter or bundled("data", "adapter"))
        self._configure(find_base(lora.base), lora, slots)

    @classmethod
    def untuned(cls, base: str = "HuggingFaceTB/SmolLM2-135M-Instruct", *, slots: int = 1) -> Self:
        """The base model with no adapter."""
        model = cls.__new__(cls)
        model._configure(find_base(base), None, slots)
        return model

    def _configure(self, base: Base, adapter: Adapter | None, slots: int) -> None:
        if not 1 <= slots <= _MAX_SLOTS:
            raise InputError(f"the embedded model decodes 1 to {_MAX_SLOTS} requests at once, not {slots}")
        super().__init__()
        self._base, self._adapter, self._slots = base, adapter, slots
        self._tokenizer: Tokenizer

    @property
    def adapter_hash(self) -> str | None:
        """Sixteen hex digits that follow the adapter's weights and scaling. None when untuned."""
        return self._adapter.hash if self._adapter else None

    @property
    def identity(self) -> str:
        return f"embedded:{self._base.name}+{self.adapter_hash or 'untuned'}"

    def complete(
        self, prompt: str, *, grammar: str | None, max_tokens: int, temperature: float = 0.0, seed: int = 0
    ) -> Reply:
        """Continue the prompt under a GBNF grammar, until the grammar ends.

        The end-of-text token counts towards `max_tokens`, and not in the reply. Where one character takes
        several tokens, llama.cpp gives the log-probability of the last alone.
        """
        if max_tokens < 1:
            raise InputError(f"max_tokens must be at least 1, not {max_tokens}")
        server = self._server()
        ids = self._tokenizer.encode(_valid(prompt), add_special_tokens=False).ids
        if not ids:
            raise InputError("the prompt is empty")
        request = {"prompt": ids, "n_probs": LIKELIEST, **_sampling(grammar, max_tokens, temperature, seed)}
        # A special token's name can satisfy the grammar, and yet be left out of the text.
        request["logit_bias"] = [[token, False] for token in self._special if token != self._end]
        if one_line := _ends_at_newline(grammar):
            request["t_max_predict_ms"] = 1  # acts at a newline, and saves forcing the end-of-text token
        response = server.complete(request)
        choice = response["choices"][0]
        tokens = [
            token for token in (choice["logprobs"] or {}).get("content", []) if token["id"] != self._end
        ]
        logprobs, pieces = (tuple(token[key] for token in tokens) for key in ("logprob", "token"))
        rivals = tuple(
            tuple((top["token"], top["logprob"]) for top in token["top_logprobs"] if top["id"] != token["id"])
            for token in tokens
        )
        reply = replace(_reply(response, choice["text"]), logprobs=logprobs, pieces=pieces, rivals=rivals)
        return replace(reply, truncated=False) if one_line and reply.text.endswith("\n") else reply

    def _start(self) -> LlamaServer:
        from tokenizers import Tokenizer

        base = self._base
        folder = cache_dir() / "models" / f"v{_FORMAT_VERSION}" / f"{base.name}-{base.revision[:8]}"
        vocabulary = build_once(
            folder / "tokenizer.json", lambda out: shutil.copyfile(fetch(base)["tokenizer.json"], out)
        )
        path = build_once(folder / f"{self.adapter_hash or 'untuned'}.gguf", self._convert)
        remedy = f"Delete {folder} to have it rebuilt."
        try:
            tokenizer = Tokenizer.from_file(str(vocabulary))
        except Exception as error:  # tokenizers raises the bare class
            raise ModelUnavailableError(f"{vocabulary} is damaged. {remedy}") from error
        tokenizer.encode_special_tokens = True  # that is, as ordinary text
        self._tokenizer = tokenizer
        self._special = list(tokenizer.get_added_tokens_decoder())
        self._end = tokenizer.token_to_id("<|im_end|>")
        context = _TUNED_CONTEXT if self._adapter else _PROMPTED_CONTEXT
        return LlamaServer(path, slots=self._slots, context=context, remedy=remedy)

    def _convert(self, out: Path) -> None:
        from rmath_agent.models.convert import write_gguf

        write_gguf(fetch(self._base), self._adapter, out)


def _ends_at_newline(grammar: str | None) -> bool:
    """Whether the grammar's one newline is the last thing in its root, which is its first rule."""
    rules = re.sub(r"\[\^(?:[^\]\\]|\\.)*\]", "", grammar or "")  # a negated class names what it leaves out
    return rules.count("\\n") == 1 and rules.partition("\n")[0].endswith('\\n"')


def _valid(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"the text is not valid Unicode, at character {error.start}") from error
    return text


def _sampling(grammar: str | None, max_tokens: int, temperature: float, seed: int) -> dict[str, Any]:
    return {
        **({"grammar": grammar} if grammar else {}),
        "max_tokens": max_tokens,
        "samplers": ["temperature"] if temperature else ["top_k"],  # the best token, without a softmax
        "top_k": 1,
        "temperature": temperature,
        "seed": seed % 0xFFFFFFFF,  # that value itself asks for a random seed
        "cache_prompt": True,
    }


def _reply(response: Mapping[str, Any], text: str) -> Reply:
    timings, truncated = response["timings"], response["choices"][0]["finish_reason"] == "length"
    written = timings["predicted_n"] - (0 if truncated else 1)
    return Reply(text, timings["prompt_n"], written, truncated=truncated)
