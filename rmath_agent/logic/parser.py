"""Notation text to syntax tree."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken, v_args

from rmath_agent.logic import limits
from rmath_agent.logic import syntax as s
from rmath_agent.logic.grammar import RULES, TERMINALS
from rmath_agent.logic.syntax import NotationError

# One character for another, so that columns stay right.
_PLAIN = str.maketrans("，、：；（）［］＝！＜＞＋＊＠“”−", ',,:;()[]=!<>+*@""-')
_QUOTED = re.compile(r'("(?:[^"\\]|\\.)*")')
_FORMAT = re.compile(r"\s*format\s+([0-9]{1,9})\s*(#.*)?")
_TERMINAL_NAMES = {
    "WORD": "a name",
    "STRING": "a name",
    "INT": "a number",
    "NUMBER": "a number",
    "RANGE": "a range",
    "$END": "the end of the line",
}
_OPTIONS: dict[str, Any] = {}


def parse(text: str) -> s.Reading:
    """Parse a whole reading. Raises NotationError with the line and column."""
    if len(text) > limits.NOTATION_CHARACTERS:
        raise NotationError(f"the notation is longer than {limits.NOTATION_CHARACTERS:,} characters")
    lines: list[s.Line] = []
    for number, row in enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), 1):
        if version := _FORMAT.fullmatch(row):
            if int(version[1]) != s.FORMAT_VERSION:
                raise NotationError(f"format {version[1]} is not known here: upgrade rmath-agent", number)
        elif row.strip() and not row.lstrip().startswith("#"):
            lines += parse_line(row, number)
    if not lines:
        raise NotationError("the notation is empty")
    return tuple(lines)


def parse_line(row: str, number: int = 1) -> list[s.Line]:
    """Parse one row, which holds several lines when it has semicolons."""
    pieces = _QUOTED.split(row)
    row = "".join(piece if index % 2 else piece.translate(_PLAIN) for index, piece in enumerate(pieces))
    try:
        lines: Any = _parser().parse(row)
    except UnexpectedInput as error:
        raise _explain(error, row, number) from None
    except NotationError as error:
        raise NotationError(error.reason, number, error.column) from None
    if any(depth > limits.NESTING for line in lines for _, depth in s.descend(line.body)):
        raise NotationError(f"the formula is nested more than {limits.NESTING} deep", number)
    return [replace(line, number=number) for line in lines]


def _explain(error: UnexpectedInput, row: str, number: int) -> NotationError:
    if not isinstance(error, UnexpectedToken):
        return NotationError(
            f"unexpected {row[error.column - 1]!r}; quote a name that holds it", number, error.column
        )
    parser = _parser()
    accepted = error.accepts or error.expected
    expected = sorted(
        {_TERMINAL_NAMES.get(name) or f"`{parser.get_terminal(name).pattern.value}`" for name in accepted},
        key=lambda text: (text.startswith("`"), text[1].isalpha(), text),
    )
    listed = ", ".join(expected[:8]) + (", ..." if len(expected) > 8 else "")
    if "NUMBER" in accepted or re.search(r"[+-] *[0-9.]+ *$", row[: error.column - 1]):
        listed += " (an amount is a bare number, with no unit or comma)"
    if error.token.type == "$END":
        return NotationError(f"the line ends too soon; expected {listed}", number, len(row.rstrip()) + 1)
    return NotationError(f"unexpected {str(error.token)[:40]!r}; expected {listed}", number, error.column)


def keep_tables(file: str) -> None:
    """Have Lark keep its parse tables in this file. It rebuilds one that is stale or damaged."""
    _OPTIONS["cache"] = file


@cache
def _parser() -> Lark:
    return Lark(RULES + TERMINALS, start="line", parser="lalr", transformer=_Tree(), **_OPTIONS)


def _phrase(*words: Token) -> str:
    return " ".join(words)


def _junction(op: str) -> Callable[..., s.Junction]:
    return lambda *parts: s.Junction(op, parts)


@v_args(inline=True)
class _Tree(Transformer[Token, Any]):
    """One builder for each rule of the grammar."""

    names_kind = values_kind = connective = side = likeness = spacing = staticmethod(_phrase)
    equality = comparison = bound = staticmethod(_phrase)
    xor, either, both = (staticmethod(_junction(op)) for op in ("xor", "or", "and"))
    speaker = by = staticmethod(lambda name: name)
    terms = two = staticmethod(lambda *terms: terms)
    clue = staticmethod(s.Clue)
    statement = staticmethod(s.Statement)
    ask_value = staticmethod(s.AskValue)
    ask_formula = staticmethod(s.AskFormula)
    ask_count = staticmethod(s.AskCount)
    ask_table = staticmethod(lambda *labels: s.AskTable(labels))
    negation = staticmethod(s.Not)
    fact = staticmethod(s.Fact)
    compare = staticmethod(s.Compare)
    alike = staticmethod(s.Relation)
    pair = staticmethod(s.Pair)
    quantified = staticmethod(s.Quantified)
    would_say = staticmethod(s.WouldSay)
    speakers = staticmethod(s.Speakers)
    listed = staticmethod(s.Listed)
    who = staticmethod(s.Who)

    def line(self, *parts: Any) -> list[s.Line]:
        if isinstance(parts[0], tuple):
            return [s.Line(body, *parts[0]) for body in parts[1:]]
        return [s.Line(body) for body in parts]

    def cite(self, *parts: Any) -> tuple[tuple[int, ...], tuple[int, int] | None]:
        span = parts[-1] if isinstance(parts[-1], tuple) else None
        return tuple(int(part) for part in parts if part is not span), span

    def span(self, start: Token, end: Token) -> tuple[int, int]:
        if int(end) < int(start):
            raise NotationError("the span ends before it starts", column=start.column or 0)
        return int(start), int(end)

    def words(self, *tokens: Token) -> s.Name:
        column = tokens[0].column or 0
        text = json.loads(tokens[0]) if tokens[0].type == "STRING" else " ".join(tokens)
        if not text.strip() or re.search("[\ud800-\udfff]", text):
            raise NotationError("a name must be readable text", column=column)
        return s.Name(text, column=column)

    def name(self, name: s.Name, within: s.Name | None = None) -> s.Name:
        return replace(name, within=within.text) if within else name

    def sized(self, name: s.Name, size: Token | None = None) -> list[tuple[str, int]]:
        if size is not None and not 1 <= int(size) <= limits.SET_MEMBERS:
            raise NotationError(f"a size must be from 1 to {limits.SET_MEMBERS}", column=size.column or 0)
        return [(name.text, int(size or 1))]

    def run(self, token: Token) -> list[tuple[str, int]]:
        low, high = map(int, token.split(".."))
        if not 0 <= high - low < limits.SET_MEMBERS:
            reason = f"a range must run upwards over at most {limits.SET_MEMBERS} numbers"
            raise NotationError(reason, column=token.column or 0)
        return [(str(value), 1) for value in range(low, high + 1)]

    def names_set(self, kind: s.SetKind, *names: s.Name) -> s.Declaration:
        return s.Declaration(kind, None, tuple(name.text for name in names), (1,) * len(names))

    def values_set(self, kind: s.SetKind, label: s.Name, *members: list[tuple[str, int]]) -> s.Declaration:
        texts, sizes = zip(*(member for part in members for member in part), strict=True)
        return s.Declaration(kind, label.text, texts, sizes)

    def claim(self, formula: s.Formula) -> s.Statement:
        return s.Statement(None, formula)

    def option(self, label: s.Name, formula: s.Formula) -> s.Option:
        return s.Option(label.text, formula)

    def mark(self, kind: Token) -> s.Mark:
        return s.Mark(kind.value)

    def ask_which(self, *words: Token) -> s.AskWhich:
        return s.AskWhich(str(words[2]) if len(words) == 3 else "must")

    def if_then(self, condition: s.Formula, result: s.Formula) -> s.Conditional:
        return s.Conditional("if", condition, result)

    def conditional(self, left: s.Formula, op: str, right: s.Formula) -> s.Conditional:
        return s.Conditional(op, right, left) if op == "if" else s.Conditional(op, left, right)

    def beside(self, left: s.Term, kind: str, right: s.Term, by: s.Name | None = None) -> s.Relation:
        return s.Relation(kind, (left, right), by)

    def between(self, middle: s.Term, ends: tuple[s.Term, ...], by: s.Name | None = None) -> s.Relation:
        return s.Relation("between", (middle, *ends), by)

    def apart(
        self, kind: str, terms: tuple[s.Term, ...], op: str, amount: Token, by: s.Name | None = None
    ) -> s.Apart:
        return s.Apart(kind, terms, op, Decimal(amount), by)

    def count_of(self, quantity: s.Quantity, *parts: s.Formula) -> s.CountOf:
        return s.CountOf(quantity, parts)

    def test(self, *parts: Any) -> s.Test:
        return s.Test(parts[0] if len(parts) == 3 else None, parts[-2] == "!=", parts[-1])

    def having(self, *parts: Any) -> s.Having:
        return s.Having(parts[-1], len(parts) == 2)

    def quantity(self, *words: Token) -> s.Quantity:
        if words[-1].type == "INT":
            return s.Quantity(" ".join(words[:-1]), int(words[-1]))
        return s.Quantity(str(words[0]))

    def truth(self, *parts: Any) -> s.Truth:
        return s.Truth(parts[-1] == "true", parts[0] if len(parts) == 2 else None)

    def offset(self, base: s.Name | s.Place | s.Who, sign: Token, amount: Token, *steps: Token) -> s.Offset:
        return s.Offset(base, Decimal(sign + amount), bool(steps))

    def place(self, *tokens: Token) -> s.Place:
        return s.Place(int("".join(tokens[1:])))
