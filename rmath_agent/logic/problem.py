"""A puzzle after expansion: what the checker works on."""

from dataclasses import dataclass
from typing import Literal

from rmath_agent.logic import syntax as s
from rmath_agent.logic.circuit import Circuit, Lit

Category = Literal["direct", "hypothetical", "nested"]


@dataclass(frozen=True)
class Constraint:
    line: int
    """The line's place in the reading, from 1."""
    lit: Lit


@dataclass(frozen=True)
class Claim:
    """A statement. Its constraint ties the variable `truth` to what it says."""

    constraint: Constraint
    speaker: str | None
    truth: Lit
    content: Lit
    settled: bool | None
    """Its truth value, where a clue gives that outright."""


@dataclass(frozen=True)
class Cell:
    """One entry of a world: a subject's value, or (with no subject) a `one` or a fact."""

    subject: str | None
    label: str
    choices: tuple[tuple[str, Lit], ...]
    yes_no: bool = False


@dataclass(frozen=True)
class Question:
    line: int
    kind: Literal["value", "who", "table", "must", "could", "cannot"]
    """The last three are `ask which`. For `value` and `who`, the answer is the candidates that hold."""
    candidates: tuple[tuple[str, Lit], ...]
    options: tuple[int, ...] = ()
    """The `option` lines of an `ask which`."""
    labels: tuple[str, ...] = ()
    """The sets that an `ask table` is limited to."""


@dataclass(frozen=True)
class Problem:
    reading: s.Reading
    circuit: Circuit
    category: Category
    background: tuple[Constraint, ...]
    """What the declarations imply."""
    class_a: tuple[Constraint, ...]
    class_b: tuple[Constraint, ...]
    claims: tuple[Claim, ...]
    questions: tuple[Question, ...]
    cells: tuple[Cell, ...]
    assumptions: tuple[str, ...]

    @property
    def clues(self) -> list[Constraint]:
        return sorted((*self.class_a, *self.class_b), key=lambda clue: clue.line)

    def cells_for(self, question: Question) -> list[Cell]:
        """The entries that an answer to this question shows."""
        return [cell for cell in self.cells if not question.labels or cell.label in question.labels]
