"""One puzzle of an evaluation set."""

from dataclasses import dataclass
from typing import Literal

from rmath_agent.datasets.rmath import RMathRecord

Split = Literal["dev", "test"]
Status = Literal["sound", "wrong_gold", "ambiguous", "contradictory", "unreadable", "not_a_puzzle"]


@dataclass(frozen=True)
class Item:
    id: str
    text: str
    """All that the solver sees."""
    lang: str
    split: Split
    family: str
    """Items of one family share a scenario, so they are not independent samples."""
    category: str
    options: tuple[str, ...]
    """The values that the answer is chosen from. Empty where it is a whole table."""
    gold: str | None
    """The published answer, as published."""
    status: Status | None
    """What follows from the text. Sets without an audit are taken as sound; None where nothing is known."""
    answers: tuple[str, ...]
    """Every answer that the text allows, as short values. A table is one row a line, with " | " between."""
    note: str = ""
    record: RMathRecord | None = None
