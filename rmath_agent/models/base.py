"""What the translator needs from a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

LIKELIEST = 3
"""How many tokens a tuned model reports at each position."""


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Grammar:
    """One grammar in the two syntaxes that servers accept."""

    gbnf: str
    lark: str


@dataclass(frozen=True)
class Reply:
    text: str
    input_tokens: int = 0
    output_tokens: int = 0
    truncated: bool = False
    refused: bool = False
    logprobs: tuple[float, ...] = ()
    """Of each generated token, before the grammar or temperature applied. Empty where unknown."""
    cached: bool = False
    pieces: tuple[str, ...] = ()
    """The text of the token that each log-probability belongs to."""
    rivals: tuple[tuple[tuple[str, float], ...], ...] = ()
    """At each token, the likeliest others with their log-probabilities. Empty where unknown."""


@runtime_checkable
class ChatModel(Protocol):
    """A model that is prompted, and replies with a whole reading."""

    @property
    def identity(self) -> str:
        """Names the model in results and cache keys. Never holds a key."""

    def chat(self, messages: Sequence[Message], grammar: Grammar | None = None) -> Reply: ...


@runtime_checkable
class TunedModel(Protocol):
    """A model that was trained on the sentence-by-sentence transcript, and continues raw text."""

    @property
    def identity(self) -> str: ...

    def complete(
        self, prompt: str, *, grammar: str | None, max_tokens: int, temperature: float = 0.0, seed: int = 0
    ) -> Reply:
        """Continue the prompt under a GBNF grammar, until the grammar ends."""
