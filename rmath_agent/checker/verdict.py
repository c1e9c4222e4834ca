"""What the checker finds. These models are part of the result's JSON."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Decided = Literal["solved", "ambiguous", "contradictory"]


class _Model(BaseModel):
    model_config = ConfigDict(defer_build=True)


class StatementTruth(_Model):
    line: int
    speaker: str | None
    true: bool


class World(_Model):
    """One complete way for things to be."""

    subjects: dict[str, dict[str, str]]
    """Each subject's value for each attribute, and yes or no for each property."""
    unknowns: dict[str, str]
    """The value of each `one` and each fact."""
    statements: list[StatementTruth]


class Candidate(_Model):
    """A Class C proposition, and the step of the paper's procedure at which it fell or was accepted."""

    answer: str
    fits: bool
    step: Literal[3, 5, 6, 7, 9]
    """3: against Class A. 5: B clashes in itself. 6: B against A. 7: against every B hypothesis. 9: fits."""


class QuestionResult(_Model):
    line: int
    status: Decided
    answer: str | None
    answers: list[str]
    worlds: list[World]
    """One for each answer. For a table of some sets, it holds those sets only."""
    candidates: list[Candidate]
    table: list[list[str]] | None = None
    truncated: bool = False
    note: str | None = None


class Verdict(_Model):
    questions: list[QuestionResult]
    conflict: list[int]
    """The lines of a minimal set of clashing clues. Empty when some world fits."""
