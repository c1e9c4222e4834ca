"""Whether the embedded model's hesitations matter.

Where it nearly wrote another token, that rival is followed to the end of its row, and the result is checked.
A rival that leads to the same verdict adds its probability to the token's own. The reading never changes.
"""

import math
import re
from collections.abc import Sequence

from rmath_agent.errors import SolverError
from rmath_agent.logic.symbols import fold
from rmath_agent.translate.declarations import reworded
from rmath_agent.translate.draft import Draft, bodies, credited
from rmath_agent.translate.mending import Reading, row_doubt
from rmath_agent.translate.review import Review, review
from rmath_agent.translate.rows import RowReader
from rmath_agent.translate.sentences import Sentence

_SETTLED = 0.9
_NEGLIGIBLE = 0.04
_MOST_HESITATIONS = 6


def outcome(found: Review) -> list[object]:
    """Each question's status and answers. A question that is asked twice counts once.

    A table's column order and plurals do not count, nor a word that all candidates have ("third son").
    """
    outcomes: list[object] = []
    for question in found.result.questions:
        names = [set(fold(candidate.answer).split()) for candidate in question.candidates]
        shared = set.intersection(*names) if len(names) > 1 else set()
        answers = frozenset(_cells(answer, shared) for answer in question.answers)
        outcomes.append((question.status, question.truncated or answers))
    return list(dict.fromkeys(outcomes))


def _cells(answer: str, shared: set[str]) -> frozenset[tuple[str, ...]]:
    if "\n" not in answer:
        return frozenset([tuple(word for word in fold(answer).split() if word not in shared)])
    return frozenset(tuple(sorted(map(_singular, row.split(" | ")))) for row in answer.splitlines())


def _singular(cell: str) -> str:
    """Names keep their endings, since Luca and Lucas may both be in the cast."""
    return re.sub("(?<=[a-z]{3})s$", "", re.sub("ies$", "y", cell)) if cell.islower() else fold(cell)


def weighed(reading: Reading, reader: RowReader, sentences: Sequence[Sentence]) -> Reading:
    """A valid reading, with each doubtful token credited with its harmless rivals."""
    draft, choices = reading.draft, reading.draft.choices
    doubtful = [
        (number, at, chance)
        for number in draft.order
        for at, chance in choices[number].items()
        if chance < _SETTLED and draft.parts[number].rivals
    ]
    if not reading.valid or len(doubtful) > _MOST_HESITATIONS:
        return reading
    result = draft
    for number, at, chance in reversed(doubtful):  # from the end, so that each prompt is still cached
        for piece, logprob in draft.parts[number].rivals[at]:
            if chance < _SETTLED and math.exp(logprob) > _NEGLIGIBLE:
                rival = reader.branched(draft, number, "".join(draft.parts[number].pieces[:at]) + piece)
                chance += math.exp(logprob) * _harmless(rival, number, reading, sentences)
        result = result.with_part(number, credited(result.parts[number], at, chance))
    return Reading(result, reading.review)


def _harmless(rival: Draft, number: int, reading: Reading, sentences: Sequence[Sentence]) -> bool:
    """A doubted row lends nothing: it may be the very one that this reading was drawn to replace."""
    if number and row_doubt(rival, number, sure=False):
        return False
    if not number and reworded(bodies(rival.sets), bodies(reading.draft.sets)):
        return True
    try:
        found = review(rival.notation, sentences)
    except SolverError:
        return False
    return found.problem is not None and outcome(found) == outcome(reading.review)
