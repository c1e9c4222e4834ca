"""Turning the embedded model's draft into a valid, faithful reading by drawing its faulty parts again.

The search never looks at a verdict: it stops at the first reading that has no fault, whatever that proves. As
with any model, a repair may not leave a translated sentence untranslated.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rmath_agent.logic import syntax as s
from rmath_agent.translate.changes import dropped
from rmath_agent.translate.review import Review, rejected, review
from rmath_agent.translate.rows import Draft, RowReader, bodies
from rmath_agent.translate.sentences import Sentence

_DRAWS = 3
"""Of the declarations and of the faulty row, in each round."""


@dataclass(frozen=True)
class Reading:
    draft: Draft
    review: Review

    @property
    def valid(self) -> bool:
        return self.review.problem is not None

    @property
    def confidence(self) -> float:
        return min(self.draft.chances)

    @property
    def progress(self) -> tuple[bool, int]:
        """How far it gets before its first fault."""
        return self.valid, self.review.result.failed_sentence or 0


def judged(draft: Draft, sentences: Sequence[Sentence]) -> Reading:
    found = review(draft.notation, sentences)
    if found.problem and _lacks_rule(draft):
        found = rejected(draft.notation, sentences, ["no line says which statements are true"])
    return Reading(draft, found)


def mended(reading: Reading, reader: RowReader, sentences: Sequence[Sentence], turn: int) -> Reading:
    """One round of redrawing. Returns the first valid reading, or else the one that gets furthest."""
    best = judged(_completed(reading.draft, reader), sentences)
    tried = {best.draft.notation}
    for draft in () if best.valid else _redraws(best, reader, turn):
        if draft.notation not in tried and not dropped(reading.draft.notation, draft.notation):
            tried.add(draft.notation)
            if (found := judged(draft, sentences)).valid:
                return found
            best = max(best, found, key=lambda candidate: candidate.progress)
    return best


def _redraws(reading: Reading, reader: RowReader, turn: int) -> Iterator[Draft]:
    draft, failed = reading.draft, reading.review.result.failed_sentence
    seeds = range(turn * _DRAWS, (turn + 1) * _DRAWS)
    if failed and failed <= len(draft.rows):
        yield from (reader.redrawn(draft, failed - 1, seed + 1) for seed in seeds)
    yield from (reader.redeclared(draft, seed) for seed in seeds)


def _completed(draft: Draft, reader: RowReader) -> Draft:
    """A small model's commonest slip is to pass over a question or a rule that sits inside the set-up."""
    unused = [at for at, row in enumerate(draft.rows) if row.text.strip() in ("setup", "filler")]
    asking = [at for at in unused if "?" in reader.sentences[at]]
    if asking and not any(isinstance(body, s.Ask) for body in _bodies(draft)):
        return reader.supplied(draft, "question", asking)
    if unused and _lacks_rule(draft):
        return reader.supplied(draft, "rule", unused)
    return draft


def _bodies(draft: Draft) -> list[s.Body]:
    return [body for row in draft.rows for body in bodies(row)]


def _lacks_rule(draft: Draft) -> bool:
    lines = _bodies(draft)
    ruled = any(
        isinstance(node, s.Truth) for body in lines if isinstance(body, s.Clue) for node in s.walk(body)
    )
    return not ruled and any(isinstance(body, s.Statement) for body in lines)
