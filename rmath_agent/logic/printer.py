"""Syntax tree to notation text. Parsing the output gives the same tree."""

import json
import re
from collections.abc import Iterable

from rmath_agent.logic import syntax as s
from rmath_agent.logic.grammar import KEYWORDS, WORD

_BARE = re.compile(rf"{WORD}( {WORD})*")
_MISREAD = re.compile(r"[，、：；（）［］＝！＜＞＋＊＠“”−\ufeff]|\.\.")


def quote(text: str) -> str:
    """A name as it must be written: in quotes only where it would be misread."""
    if _BARE.fullmatch(text) and not _MISREAD.search(text) and KEYWORDS.isdisjoint(text.split(" ")):
        return text
    return json.dumps(text, ensure_ascii=False)


def print_reading(reading: s.Reading, *, spans: bool = True) -> str:
    return "\n".join(print_line(line, spans=spans) for line in reading)


def print_line(line: s.Line, *, spans: bool = True) -> str:
    if not line.sentences:
        return show(line.body)
    span = f"@{line.span[0]}-{line.span[1]}" if spans and line.span else ""
    return f"[{','.join(map(str, line.sentences))}{span}] {show(line.body)}"


def counts_up(members: tuple[str, ...]) -> bool:
    """Whether the members are three or more consecutive numbers, which print as a range."""
    if len(members) < 3 or not re.fullmatch(r"[0-9]{1,8}", members[0]):
        return False
    return members == tuple(str(int(members[0]) + step) for step in range(len(members)))


def show(node: s.Node | None) -> str:
    match node:
        case None:
            return ""
        case s.Name(text, within):
            return quote(text) + (f"[{quote(within)}]" if within else "")
        case s.Place(index):
            return f"@{index}"
        case s.Who():
            return "who"
        case s.Offset(base, amount, steps):
            return _join(show(base), "-" if amount < 0 else "+", f"{abs(amount):f}", "step" if steps else "")
        case s.Quantity(kind, number):
            return kind if number is None else f"{kind} {number}"
        case s.Truth(value, quantity):
            return _join(show(quantity), "true" if value else "false")
        case s.Speakers():
            return "speakers"
        case s.Listed(terms):
            return _list(terms)
        case s.Having(name, negated):
            return _join("not" if negated else "", show(name))
        case s.Test(group, negated, target):
            return _join(show(group), "!=" if negated else "=", show(target))
        case s.Fact(name):
            return show(name)
        case s.Compare(left, op, right, by):
            return _join(show(left), op, show(right), _by(by))
        case s.Relation("between", terms, by):
            return _join(show(terms[0]), "between", _list(terms[1:]), _by(by))
        case s.Relation("same" | "differ" as kind, terms, by):
            return _join(kind, _list(terms), _by(by))
        case s.Relation(kind, terms, by):
            return _join(show(terms[0]), kind, show(terms[1]), _by(by))
        case s.Apart(kind, terms, op, amount, by):
            return _join(kind, _list(terms), op, f"{amount:f}", _by(by))
        case s.Pair(left, right):
            return f"pair {_list(left)} with {_list(right)}"
        case s.Quantified(quantity, test):
            return f"{show(quantity)} {show(test)}"
        case s.CountOf(quantity, parts):
            return f"{show(quantity)} of {_list(parts)}"
        case s.WouldSay(speaker, formula):
            return f"{show(speaker)} would say ({show(formula)})"
        case s.Not(formula):
            return f"not {show(formula)}" if isinstance(formula, s.Fact) else f"not ({show(formula)})"
        case s.Junction(op, parts):
            return f" {op} ".join(_operand(part, s.Junction) for part in parts)
        case s.Conditional("if", left, right):
            return f"if {_operand(left)} then {show(right)}"
        case s.Conditional(op, left, right):
            return f"{_operand(left)} {op} {_operand(right)}"
        case s.Declaration(kind, None, members):
            return f"{kind} {', '.join(map(quote, members))}"
        case s.Declaration(kind, str(label), members, sizes):
            if counts_up(members) and set(sizes) == {1}:
                return f"{kind} {quote(label)}: {members[0]}..{members[-1]}"
            sized = (quote(m) + (f" * {n}" if n > 1 else "") for m, n in zip(members, sizes, strict=True))
            return f"{kind} {quote(label)}: {', '.join(sized)}"
        case s.Clue(formula):
            return show(formula)
        case s.Statement(speaker, formula):
            return f"{show(speaker)} says {show(formula)}" if speaker else f"claim {show(formula)}"
        case s.AskValue(label, of):
            return f"ask {show(label)}({show(of)})"
        case s.AskFormula(formula):
            return f"ask {show(formula)}"
        case s.AskCount(test):
            return f"ask count {show(test)}"
        case s.AskTable(labels):
            return f"ask table {_list(labels)}" if labels else "ask table"
        case s.AskWhich(mode):
            return "ask which" if mode == "must" else f"ask which {mode}"
        case s.Option(label, formula):
            return f"option {quote(label)}: {show(formula)}"
        case s.Mark(kind):
            return kind
    raise TypeError(f"cannot print {node!r}")


def _operand(formula: s.Formula, *loose: type) -> str:
    """A part of a larger formula. Conditionals, and any other kinds that are named, need brackets."""
    return f"({show(formula)})" if isinstance(formula, (s.Conditional, *loose)) else show(formula)


def _join(*words: str) -> str:
    return " ".join(word for word in words if word)


def _list(nodes: Iterable[s.Node]) -> str:
    return f"({', '.join(map(show, nodes))})"


def _by(label: s.Name | None) -> str:
    return f"by {show(label)}" if label else ""
