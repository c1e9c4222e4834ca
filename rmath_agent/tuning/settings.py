"""What a training run is asked to do, and what it did. Needs no torch."""

from dataclasses import dataclass
from pathlib import Path

from rmath_agent.errors import InputError

_WARM_UP, _DECAY = 0.02, 0.3  # shares of the token budget


def batch_for(tokens: int) -> int:
    """A small budget needs many steps. A large one is spent on a GPU, which small batches leave idle."""
    return max(Settings.batch_tokens, min(tokens // 2500, 8000))


@dataclass(frozen=True)
class Settings:
    base: str = "HuggingFaceTB/SmolLM2-135M-Instruct"
    rank: int = 32
    learning_rate: float = 1e-3
    tokens: int = 2_000_000
    """The whole budget, over every rerun. Counts all tokens read, trained on or not."""
    batch_tokens: int = 1500
    seed: int = 0
    workers: int = 2
    """CPU cores to use. A run is exactly repeatable only with one."""
    start_from: Path | None = None
    """An adapter to continue from. A checkpoint in the output folder takes precedence."""
    checkpoint_seconds: float = 180.0
    special_tokens: bool = False
    """Whether text such as <|im_end|> is read as a special token, as a chat template needs."""

    def __post_init__(self) -> None:
        for name in ("rank", "learning_rate", "tokens", "batch_tokens", "workers", "checkpoint_seconds"):
            if not getattr(self, name) > 0:
                raise InputError(f"{name} must be above zero, not {getattr(self, name)}")

    def rate_at(self, tokens: float) -> float:
        """The learning rate after so many tokens: it warms up, holds, and decays linearly to zero."""
        done = tokens / self.tokens
        return self.learning_rate * max(0.0, min(done / _WARM_UP, 1.0, (1 - done) / _DECAY))


@dataclass(frozen=True)
class Summary:
    """Totals over every rerun."""

    adapter: Path
    steps: int
    tokens: int
    seconds: float
    loss: float | None
    """A running mean, in nats for each trained token."""
    finished: bool
    """False when a signal stopped the run before the budget was spent."""
