"""The syntax tree of the notation (docs/notation.md)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from rmath_agent.errors import InputError

FORMAT_VERSION = 1


class NotationError(InputError):
    """Notation that does not parse, or that misuses its own declarations."""

    def __init__(self, reason: str, line: int = 0, column: int = 0) -> None:
        self.reason, self.line, self.column = reason, line, column
        super().__init__(f"line {line}, column {column or 1}: {reason}" if line else reason)


class Node:
    """Anything in the tree."""


@dataclass(frozen=True)
class Name(Node):
    text: str
    within: str | None = None
    column: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Place(Node):
    """@1 is the lowest place on a scale and @-1 the highest."""

    index: int


@dataclass(frozen=True)
class Who(Node):
    """The blank in a question."""


@dataclass(frozen=True)
class Offset(Node):
    base: Name | Place | Who
    amount: Decimal
    steps: bool


Term = Name | Place | Who | Offset


@dataclass(frozen=True)
class Quantity(Node):
    kind: str
    """exactly, at least, at most, more than, fewer than, all, no or half."""
    number: int | None = None


@dataclass(frozen=True)
class Truth(Node):
    """`true` or `false`, with how many of a speaker's statements are so."""

    value: bool
    quantity: Quantity | None = None


@dataclass(frozen=True)
class Speakers(Node):
    """The group of everyone who makes a statement."""


@dataclass(frozen=True)
class Listed(Node):
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Having(Node):
    name: Name
    negated: bool


Group = Speakers | Listed | Having


@dataclass(frozen=True)
class Test(Node):
    """What is counted: the members of a group that have, or lack, a target."""

    group: Group | None
    negated: bool
    target: Name | Truth


@dataclass(frozen=True)
class Fact(Node):
    name: Name


@dataclass(frozen=True)
class Compare(Node):
    left: Term
    op: str
    right: Term | Truth
    by: Name | None = None


@dataclass(frozen=True)
class Relation(Node):
    kind: str
    """next to, opposite, between, same or differ."""
    terms: tuple[Term, ...]
    by: Name | None = None


@dataclass(frozen=True)
class Apart(Node):
    kind: str
    """gap or distance."""
    terms: tuple[Term, ...]
    op: str
    amount: Decimal
    by: Name | None = None


@dataclass(frozen=True)
class Pair(Node):
    left: tuple[Term, ...]
    right: tuple[Term, ...]


@dataclass(frozen=True)
class Quantified(Node):
    quantity: Quantity
    test: Test


@dataclass(frozen=True)
class CountOf(Node):
    quantity: Quantity
    parts: tuple[Formula, ...]


@dataclass(frozen=True)
class WouldSay(Node):
    speaker: Name
    formula: Formula


@dataclass(frozen=True)
class Not(Node):
    formula: Formula


@dataclass(frozen=True)
class Junction(Node):
    op: str
    """and, or or xor."""
    parts: tuple[Formula, ...]


@dataclass(frozen=True)
class Conditional(Node):
    op: str
    """if, only if, unless or iff. For `if`, the left side is the condition."""
    left: Formula
    right: Formula


Formula = (
    Fact | Compare | Relation | Apart | Pair | Quantified | CountOf | WouldSay | Not | Junction | Conditional
)

SetKind = Literal["who", "match", "each", "order", "circle", "one", "property", "fact"]
MarkKind = Literal["setup", "filler", "unsupported", "nonpuzzle"]


@dataclass(frozen=True)
class Declaration(Node):
    kind: SetKind
    label: str | None
    members: tuple[str, ...]
    sizes: tuple[int, ...]
    """How many subjects may take each member: 1, except in a sized set."""


@dataclass(frozen=True)
class Clue(Node):
    formula: Formula


@dataclass(frozen=True)
class Statement(Node):
    speaker: Name | None
    formula: Formula


@dataclass(frozen=True)
class AskValue(Node):
    label: Name
    of: Term


@dataclass(frozen=True)
class AskFormula(Node):
    formula: Formula


@dataclass(frozen=True)
class AskCount(Node):
    test: Test


@dataclass(frozen=True)
class AskTable(Node):
    labels: tuple[Name, ...] = ()
    """The sets whose values are wanted. Empty for all of them."""


@dataclass(frozen=True)
class AskWhich(Node):
    mode: str
    """must, could or cannot."""


Ask = AskValue | AskFormula | AskCount | AskTable | AskWhich


@dataclass(frozen=True)
class Option(Node):
    label: str
    formula: Formula


@dataclass(frozen=True)
class Mark(Node):
    kind: MarkKind


Body = Declaration | Clue | Statement | Ask | Option | Mark


@dataclass(frozen=True)
class Line:
    body: Body
    sentences: tuple[int, ...] = ()
    span: tuple[int, int] | None = None
    number: int = field(default=0, compare=False)
    """Where the line stands in the text that it was parsed from."""


Reading = tuple[Line, ...]


def descend(root: Node) -> Iterator[tuple[Node, int]]:
    """Every node under root with its depth, in written order, without recursion."""
    stack = [(root, 0)]
    while stack:
        node, depth = stack.pop()
        yield node, depth
        for value in reversed(vars(node).values()):
            for child in reversed(value) if isinstance(value, tuple) else (value,):
                if isinstance(child, Node):
                    stack.append((child, depth + 1))


def walk(root: Node) -> Iterator[Node]:
    return (node for node, _ in descend(root))
