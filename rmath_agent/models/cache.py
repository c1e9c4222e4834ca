"""Keep chat replies on disk, so that none is paid for twice.

Each reply is one file, renamed into place, so threads and processes share the folder with no lock file.
"""

import hashlib
import json
import logging
import threading
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

from rmath_agent.models.base import ChatModel, Grammar, Message, Reply, TunedModel
from rmath_agent.models.replay import prompt_key
from rmath_agent.resources import cache_dir

_VERSION = 1
_asking: "WeakValueDictionary[str, threading.Semaphore]" = WeakValueDictionary()
_guard = threading.Lock()

log = logging.getLogger(__name__)


def with_cache(model: ChatModel | TunedModel) -> ChatModel | TunedModel:
    """A chat model behind the cache. A tuned model is returned as it is, even one that can also chat."""
    return model if isinstance(model, TunedModel) else CachedModel(model, cache_dir() / "replies")


class CachedModel:
    def __init__(self, model: ChatModel, folder: Path) -> None:
        self._model = model
        self._folder = folder / f"v{_VERSION}"
        self._warned = False

    @property
    def identity(self) -> str:
        return self._model.identity

    def chat(self, messages: Sequence[Message], grammar: Grammar | None = None) -> Reply:
        request = [self.identity, prompt_key(messages), grammar and [grammar.gbnf, grammar.lark]]
        key = hashlib.sha256(json.dumps(request).encode()).hexdigest()
        path = self._folder / key[:2] / f"{key}.json"
        with _guard:
            turn = _asking.setdefault(key, threading.Semaphore())
        with turn:  # Threads with the same request wait for the first one's reply.
            reply = _load(path)
            if reply is None:
                reply = self._model.chat(messages, grammar)
                if reply.text.strip() and not reply.truncated and not reply.refused:
                    self._store(path, reply)
            return reply

    def _store(self, path: Path, reply: Reply) -> None:
        entry = {
            "text": reply.text,
            "tokens": [reply.input_tokens, reply.output_tokens],
            "logprobs": reply.logprobs,
        }
        draft = path.with_name(f"{uuid.uuid4().hex}.tmp")
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.parent.mkdir(exist_ok=True)
            draft.write_text(json.dumps(entry), encoding="ascii")
            draft.replace(path)
        except OSError as error:
            with suppress(OSError):
                draft.unlink()
            if not self._warned:
                self._warned = True
                log.warning("Replies are not being cached in %s: %s.", self._folder, error.strerror)


def _load(path: Path) -> Reply | None:
    """The stored reply. A damaged entry counts as a miss, and is then written over."""
    with suppress(OSError, ValueError):
        match json.loads(path.read_bytes()):
            case {"text": str(text), "tokens": [int(read), int(written)], "logprobs": list(logprobs)}:
                return Reply(text, read, written, logprobs=tuple(logprobs), cached=True)
    return None
