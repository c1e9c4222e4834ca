"""Giving a training puzzle's sets other values, taken from the sets of other puzzles with the same label."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from random import Random

from rmath_agent.logic.grammar import KEYWORDS
from rmath_agent.translate.numbers import numbers_in
from rmath_agent.tuning.example import Example

_SET = re.compile(r"(?:match|one) (\w+): (.*)")
_STEM = 4


def _sets(example: Example) -> list[tuple[str, list[str]]]:
    """Each unordered set's label, and its values that are common nouns."""
    found = (_SET.fullmatch(line) for line in example.declarations)
    return [(match[1], list(filter(_is_common, match[2].split(", ")))) for match in found if match]


def _is_common(value: str) -> bool:
    plain = re.fullmatch(r"[a-z]{3,}(?: [a-z]{3,})?", value) and KEYWORDS.isdisjoint(value.split())
    return bool(plain) and not numbers_in(value)


def values_by_label(examples: Iterable[Example]) -> dict[str, list[str]]:
    pools = defaultdict(set)
    for example in examples:
        for label, values in _sets(example):
            pools[label].update(values)
    return {label: sorted(pool) for label, pool in pools.items()}


def _pattern(value: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:(an?) )?({value})(s?)(?![\w-])", re.IGNORECASE)


def _echoes(value: str, text: str) -> bool:
    return any(word[:_STEM] in text.lower() for word in value.split())


def _is_literal(value: str, example: Example) -> bool:
    """Whether the text always gives the value in these words, so that no clue rests on what it means."""
    pattern, rows = _pattern(value), example.rows + example.spares
    if any(pattern.search(reading) and not pattern.search(sentence) for sentence, reading in rows):
        return False
    listed = sum(len(pattern.findall(line)) for line in example.declarations)
    return listed == 1 and not _echoes(value, pattern.sub(" ", str(example)))


def _swapped(example: Example, old: str, new: str) -> Example:
    def word(match: re.Match[str]) -> str:
        article, text, plural = match.groups()
        if article in ("a", "an"):
            article = "an" if new[0] in "aeiou" else "a"
        noun = new.capitalize() if text[0].isupper() else new
        return (f"{article} " if article else "") + noun + ("" if new.endswith("s") else plural)

    def swap(line: str) -> str:
        return _pattern(old).sub(word, line)

    rows, spares = (tuple((swap(x), swap(y)) for x, y in part) for part in (example.rows, example.spares))
    declarations, answer = tuple(map(swap, example.declarations)), example.answer and swap(example.answer)
    return replace(example, declarations=declarations, rows=rows, spares=spares, answer=answer)


def revalue(example: Example, pools: Mapping[str, Sequence[str]], rng: Random) -> Example:
    """The example with a new value for each that can safely have one. Its verdict stands."""
    for label, values in _sets(example):
        for old in values:
            new = rng.choice(pools.get(label) or [old])
            if not _echoes(new, str(example)) and _is_literal(old, example):
                example = _swapped(example, old, new)
    return example
