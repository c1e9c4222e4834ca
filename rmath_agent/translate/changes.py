"""What a repair changed, sentence by sentence."""

import re
from collections import Counter, defaultdict

from rmath_agent.logic import syntax as s
from rmath_agent.logic.parser import parse_line

_CITATION = re.compile(r"\s*\[([0-9, ]+)")

Lines = dict[int, Counter[s.Body | str]]
"""The lines that cite each sentence, with the declarations under 0. A row that does not parse stays text."""


def lines_by_sentence(notation: str) -> Lines:
    found: Lines = defaultdict(Counter)
    for row in notation.splitlines():
        try:
            lines = parse_line(row)
        except s.NotationError:
            if (cited := _CITATION.match(row)) and not re.search(r"\]\s*(setup|filler)\b", row):
                for number in re.findall("[0-9]{1,9}", cited[1]):
                    found[int(number)][row] += 1
            continue
        for line in lines:
            if isinstance(line.body, s.Declaration):
                found[0][line.body] += 1
            elif not isinstance(line.body, s.Mark):
                for number in line.sentences:
                    found[number][line.body] += 1
    return dict(found)


def changed(before: str, after: str) -> list[int]:
    """The sentences that are read differently, and 0 if the declarations differ."""
    old, new = lines_by_sentence(before), lines_by_sentence(after)
    return sorted(number for number in old.keys() | new.keys() if old.get(number) != new.get(number))


def dropped(before: str, after: str) -> list[int]:
    """The sentences that had a translation and now have none."""
    return sorted(lines_by_sentence(before).keys() - lines_by_sentence(after).keys() - {0})
