"""An explanation as data. These models are part of the result's JSON."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from rmath_agent.checker.verdict import Decided
from rmath_agent.explain.language import Language


class _Model(BaseModel):
    model_config = ConfigDict(defer_build=True, frozen=True)


class EntryFact(_Model):
    """A subject, or (with no subject) a `one` or a fact, has this value."""

    kind: Literal["entry"] = "entry"
    subject: str | None
    label: str
    value: str
    holds: bool


class LinkFact(_Model):
    """One subject has both of these values."""

    kind: Literal["link"] = "link"
    label: str
    value: str
    other_label: str
    other_value: str
    holds: bool


class StatementFact(_Model):
    """The statement on this line is true."""

    kind: Literal["statement"] = "statement"
    line: int
    holds: bool


class CandidateFact(_Model):
    """This candidate, or option, of the question on this line is true."""

    kind: Literal["candidate"] = "candidate"
    line: int
    answer: str
    holds: bool


Fact = EntryFact | LinkFact | StatementFact | CandidateFact


class Step(_Model):
    """The conclusions follow from the declarations, the cited lines and the conclusions of the steps used."""

    number: int
    text: str
    quotes: list[str]
    """The clues that the text cites by number alone, the first time that each is cited."""
    lines: list[int]
    uses: list[int]
    conclusions: list[Fact]
    contradiction: bool = False
    """The step ends by showing that its premises cannot all hold."""


class Entry(_Model):
    """A cell of the table, with every value that the clues allow. It is certain when there is one."""

    subject: str | None
    label: str
    values: list[str]
    yes_no: bool


class Quoted(_Model):
    line: int
    text: str


class Statement(Quoted):
    speaker: str | None
    true: bool | None
    """None when the clues allow either."""


class Mend(Quoted):
    """A line whose removal ends the contradiction, and the first question's verdict without it."""

    status: Decided
    answer: str | None


class Settlement(_Model):
    """A change that gives an ambiguous question one answer."""

    question: int
    """The question's line."""
    kind: Literal["distinct", "clue"]
    text: str
    notation: list[str]
    """For `distinct`, declarations that replace those with the same labels. For `clue`, lines to add."""
    answer: str


class Explanation(_Model):
    language: Language
    questions: list[str] = []
    """Each question in words."""
    steps: list[Step] = []
    table: list[Entry] = []
    statements: list[Statement] = []
    clash: list[Quoted] = []
    mends: list[Mend] | None = None
    settlements: list[Settlement] | None = None
    unneeded: list[Quoted] | None = None
    """Each can be removed alone. These three are None where they do not apply, or took too long to find."""
    assumptions: list[str] = []
    """The result's assumptions, in the explanation's language."""
    notes: list[str] = []
    """What was left out because it took too long."""
