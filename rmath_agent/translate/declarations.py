"""Slips in the embedded model's declarations that have only one correction."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from rmath_agent.logic import syntax as s
from rmath_agent.logic.symbols import fold
from rmath_agent.translate.mentions import alike, lengthens
from rmath_agent.translate.vocabulary import Vocabulary


def tidied(lines: Sequence[s.Body], rows: Sequence[s.Body], sentences: Sequence[str]) -> list[s.Body]:
    """The declarations, corrected against the text and against any rows that were written before them."""
    declared = [line for line in lines if isinstance(line, s.Declaration)]
    if not declared or len(declared) < len(lines):
        return list(lines)
    text = Vocabulary(" ".join(sentences))
    declared = [_without_repeats(_in_the_texts_words(found, text)) for found in declared]
    subjects = sum(len(found.members) for found in declared if found.kind == "who")
    declared = [_with_a_place_each(found, subjects, text) for found in declared]
    declared = _with_a_scale(declared, text)
    return [*declared, *_missing_facts(declared, rows, text)]


def reworded(one: Sequence[s.Body], other: Sequence[s.Body]) -> bool:
    """Whether these are the same declarations, but for labels and fuller names ("tram driver", "driver")."""

    def same(x: str, y: str) -> bool:
        short, long = sorted((x, y), key=len)
        return x == y or alike(x, y) or lengthens(long, short)

    def matches(x: s.Body, y: s.Body) -> bool:
        if not (isinstance(x, s.Declaration) and isinstance(y, s.Declaration)):
            return False
        return (x.kind, x.sizes) == (y.kind, y.sizes) and all(map(same, x.members, y.members))

    return 0 < len(one) == len(other) and all(map(matches, one, other))


def _in_the_texts_words(found: s.Declaration, text: Vocabulary) -> s.Declaration:
    """Puts back each made-up form of a word, such as "painting" for "painters"."""
    if found.kind in ("property", "fact"):
        return found
    words = {re.sub("(?<=[^aeius])s$", "", word) for word in text.words} - set(found.members)

    def own(member: str) -> str:
        meant = [] if text.has(member) else [word for word in words if alike(member, word)]
        return meant[0] if len(meant) == 1 else member

    return replace(found, members=tuple(map(own, found.members)))


def _without_repeats(found: s.Declaration) -> s.Declaration:
    """Where a set is shared out, a repeat may mean a size, and stays."""
    if found.kind in ("match", "order", "circle"):
        return found
    members = tuple(dict.fromkeys(found.members))
    return replace(found, members=members, sizes=found.sizes[: len(members)])


def _with_a_place_each(found: s.Declaration, subjects: int, text: Vocabulary) -> s.Declaration:
    """Places that stop one short of the cast were miscounted, unless the text has their number."""
    places = tuple(str(place) for place in range(1, subjects + 1))
    short = found.kind in ("order", "circle") and found.members == places[:-1] and set(found.sizes) == {1}
    if not short or Decimal(subjects - 1) in text.numbers:
        return found
    return replace(found, members=places, sizes=(1,) * subjects)


def _with_a_scale(declared: Sequence[s.Declaration], text: Vocabulary) -> list[s.Declaration]:
    """Where the text compares and nothing is ordered, the one set of rising numbers is the scale."""

    def rises(found: s.Declaration) -> bool:
        numbers = [int(member) for member in found.members if member.isdecimal()]
        return (
            found.kind == "match" and len(numbers) == len(found.members) and numbers == sorted(set(numbers))
        )

    ordered = any(found.kind in ("order", "circle") for found in declared)
    if ordered or "than" not in text.words or sum(map(rises, declared)) != 1:
        return list(declared)
    return [replace(found, kind="order") if rises(found) else found for found in declared]


def _missing_facts(
    declared: Sequence[s.Declaration], rows: Sequence[s.Body], text: Vocabulary
) -> list[s.Declaration]:
    """Facts that only the rows have. One that resembles another name may mean the same, and stays out."""
    known = {name for found in declared for name in (*found.members, found.label) if name}
    used = dict.fromkeys(node.name.text for row in rows for node in s.walk(row) if isinstance(node, s.Fact))

    def distinct(name: str) -> bool:
        others = Vocabulary(" ".join((known | used.keys()) - {name}))
        return not others.hints_at(name)

    taken = set(map(fold, known))
    missing = tuple(name for name in used if fold(name) not in taken and text.has(name) and distinct(name))
    return [s.Declaration("fact", None, missing, (1,) * len(missing))] if missing else []
