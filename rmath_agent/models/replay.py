"""A model that answers only from stored replies, so that a run can be repeated offline."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from rmath_agent.errors import InputError, ModelError
from rmath_agent.models.base import Grammar, Message, Reply

_VERSION = 1


class ReplayMissError(ModelError):
    """No stored reply answers these messages. Store one under `key` to go on."""

    def __init__(self, key: str, messages: Sequence[Message]) -> None:
        super().__init__(key, tuple(messages))
        self.key = key
        self.messages = tuple(messages)

    def __str__(self) -> str:
        return f"No stored reply for prompt {self.key}: the puzzle is new, or the prompt has changed."


def prompt_key(messages: Sequence[Message]) -> str:
    return hashlib.sha256(json.dumps([[m.role, m.content] for m in messages]).encode()).hexdigest()


def store_reply(path: Path, key: str, text: str) -> None:
    """Append a reply. It replaces any earlier one with the same key."""
    with path.open("a", encoding="utf-8", newline="\n") as stream:
        stream.write(json.dumps({"version": _VERSION, "key": key, "text": text}, ensure_ascii=False) + "\n")


class ReplayModel:
    def __init__(self, path: Path) -> None:
        try:
            content = path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read the stored replies in {path}: {error.strerror}.") from None
        self.identity = f"replay:{path.name}#{hashlib.sha256(content).hexdigest()[:12]}"
        self._replies: dict[str, Reply] = {}
        for number, line in enumerate(content.splitlines(), 1):
            if not line.strip():
                continue
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                row = None
            match row:
                case {"version": version, "key": str(key), "text": str(text)} if version == _VERSION:
                    self._replies[key] = Reply(text, cached=True)
                case _:
                    raise InputError(
                        f"Line {number} of {path} is not a stored reply: "
                        f'expected {{"version": {_VERSION}, "key": "...", "text": "..."}}.'
                    )

    def chat(self, messages: Sequence[Message], grammar: Grammar | None = None) -> Reply:
        key = prompt_key(messages)
        if key not in self._replies:
            raise ReplayMissError(key, messages)
        return self._replies[key]
