"""Turn what the user named into a model."""

import os
import threading
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from rmath_agent.errors import InputError
from rmath_agent.models.base import ChatModel, TunedModel
from rmath_agent.models.cache import with_cache
from rmath_agent.models.providers import PROVIDERS, Endpoint, resolve
from rmath_agent.models.replay import ReplayModel

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_FORMS = (
    "embedded, embedded:ADAPTER_DIR, gguf:FILE, hf:NAME_OR_DIR, replay:FILE, "
    "openai:NAME, vllm:NAME, vllm-adapter:NAME, llamacpp:NAME or ollama:NAME"
)
_loaded: dict[tuple[str, Path | None], tuple[ChatModel | TunedModel, int, int]] = {}
"""The in-process models, each with its slots and the time that its files last changed."""
_loading = threading.Lock()
_connecting = threading.Lock()


def open_model(
    spec: "str | BaseChatModel | ChatModel | TunedModel | None" = None,
    *,
    base_url: str | None = None,
    cache: bool = True,
    slots: int = 1,
) -> ChatModel | TunedModel:
    """The model that `spec` names; None means RMATH_MODEL, or else the embedded one.

    A ChatModel or TunedModel is returned as it is, so opening a model twice changes nothing.
    `slots` is how many requests the embedded model decodes together.
    """
    if spec is None:
        spec = os.environ.get("RMATH_MODEL", "").strip() or "embedded"
    if not isinstance(spec, str):
        if base_url:
            raise InputError("A base URL goes with a model's name, not with a model object.")
        return spec if isinstance(spec, ChatModel | TunedModel) else _from_langchain(spec, cache)

    kind, _, name = (part.strip() for part in spec.partition(":"))
    kind = kind.lower()
    if kind not in (*PROVIDERS, "embedded", "gguf", "hf", "replay") or not (name or kind == "embedded"):
        raise InputError(f"Unknown model {spec!r}. Use {_FORMS}.")
    model: ChatModel | TunedModel
    if kind in PROVIDERS:
        endpoint = resolve(kind, name, base_url)
        with _connecting:
            model = _connect(endpoint)
    elif base_url:
        raise InputError(
            f"{kind} runs in this process and takes no base URL. For a server, use vllm:NAME or the like."
        )
    elif kind == "replay":
        return ReplayModel(Path(name).expanduser())
    elif kind == "hf":
        from rmath_agent.models.huggingface import HuggingFaceModel

        model = HuggingFaceModel(name)
    else:
        model = _in_process(kind, Path(name).expanduser().resolve() if name else None, slots)
    return with_cache(model) if cache else model


@lru_cache(maxsize=16)
def _connect(endpoint: Endpoint) -> ChatModel | TunedModel:
    if endpoint.provider == "vllm-adapter":
        from rmath_agent.models.served_adapter import ServedAdapter

        return ServedAdapter(endpoint)
    from rmath_agent.models.endpoint import EndpointModel

    return EndpointModel(endpoint)


def _from_langchain(model: object, cache: bool) -> ChatModel | TunedModel:
    from langchain_core.runnables import Runnable

    from rmath_agent.models.langchain_model import LangChainModel

    if not isinstance(model, Runnable):
        raise InputError(f"A model is a name or a LangChain chat model, not {type(model).__name__}.")
    wrapped = LangChainModel(model)
    return with_cache(wrapped) if cache and wrapped.cacheable else wrapped


def _in_process(kind: str, path: Path | None, slots: int) -> ChatModel | TunedModel:
    """Loaded once, and again only when more slots are wanted or its files have changed."""
    if path and not (path.is_file() if kind == "gguf" else path.is_dir()):
        raise InputError(f"{path} is not {'a GGUF file' if kind == 'gguf' else 'a folder with an adapter'}.")
    files = [] if path is None else [path] if kind == "gguf" else list(path.glob("adapter_*"))
    changed = max((file.stat().st_mtime_ns for file in files), default=0)
    slots = 1 if kind == "gguf" else slots
    with _loading:
        held = _loaded.get((kind, path))
        if held is None or held[1] < slots or held[2] != changed:
            from rmath_agent.models.embedded import EmbeddedModel, GgufModel

            model = GgufModel(path) if kind == "gguf" and path else EmbeddedModel(path, slots=slots)
            held = _loaded[kind, path] = (model, slots, changed)
        return held[0]
