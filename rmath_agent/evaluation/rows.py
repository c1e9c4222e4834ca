"""A row of results.jsonl: the result object, and what scoring adds to it."""

from typing import Literal

from pydantic import BaseModel

from rmath_agent.datasets.item import Status
from rmath_agent.result import Result

Outcome = Literal[
    "right", "diagnosed", "wrong", "forced", "misdiagnosed", "called flawed", "unread", "error", "unscored"
]
Tally = tuple[int, int]
"""So many, out of so many."""
CEILING = "ceiling_"
"""Before a score's name: the same score for the formal annotations."""


class Score(BaseModel):
    category: str
    family: str
    expected_status: Status | None
    expected_answers: list[str]
    published: str | None
    """The published answer, as a short value."""
    chance: float | None
    given: str | None
    """The answer that is scored."""
    proved: bool
    """Whether the checker found it to be the only answer."""
    outcome: Outcome
    tallies: dict[str, Tally]
    """This item's part in each score that applies to it."""
    rounds: list[bool]
    """Whether the first reading, and each repair, gave the expected verdict."""


class Answered(Result):
    reply: str | None = None
    """The model's own, unproved reply, under `direct` and `nine-step`."""
    reply_truncated: bool = False
    annotated: bool = True
    """False where `gold` has no reading of the item."""
    seconds: float = 0.0


class ScoredRow(Answered):
    id: str
    text: str
    score: Score
