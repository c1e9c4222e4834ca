"""Turning the embedded model's draft into a valid, faithful reading by drawing its faulty parts again.

The search never looks at a verdict: it takes the likeliest reading that has no fault, whatever that proves.
As with any model, a repair may not leave a translated sentence untranslated.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

from rmath_agent.logic import syntax as s
from rmath_agent.translate.doubts import doubt, firm_doubt
from rmath_agent.translate.draft import Draft, bodies
from rmath_agent.translate.review import Review, rejected, review
from rmath_agent.translate.rows import RowReader
from rmath_agent.translate.sentences import Sentence
from rmath_agent.translate.truth_rules import counts_truths, is_truth_rule, miscast

_DRAWS = 2
"""Of each faulty row, and of the declarations, in each round."""
BEYOND_DOUBT = 0.9
_LIKELY = 0.2
"""A valid reading of this confidence ends the search."""


@dataclass(frozen=True)
class Reading:
    draft: Draft
    review: Review
    doubted: int | None = None
    """The number of the row that a doubt made faulty."""

    @property
    def faulty_row(self) -> int | None:
        """Where the failed sentence has several rows, the least likely of them."""
        failed, chances = self.review.result.failed_sentence, self.draft.chances
        passages = self.draft.passages[: len(self.draft.rows)]
        rows = [number for number, passage in enumerate(passages, 1) if passage.sentence == failed]
        return self.doubted or min(rows, key=lambda number: chances[number], default=None)

    @property
    def valid(self) -> bool:
        return self.review.problem is not None

    @property
    def confidence(self) -> float:
        return min(self.draft.chances)

    @property
    def progress(self) -> tuple[bool, float]:
        """How likely it is when valid, and otherwise how far it gets before its first fault."""
        return self.valid, self.confidence if self.valid else self.review.result.failed_sentence or 0


def judged(draft: Draft, sentences: Sequence[Sentence]) -> Reading:
    found = review(draft.notation, sentences)
    if found.problem and _lacks_rule(draft):
        found = rejected(draft.notation, sentences, ["no line says which statements are true"])
    elif found.problem and miscast(bodies(*draft.rows)):
        found = rejected(
            draft.notation, sentences, ["a rule counts each speaker's claims, and nobody makes two"]
        )
    elif found.problem:
        return next(_doubted(draft, sentences), Reading(draft, found))
    return Reading(draft, found)


def _doubted(draft: Draft, sentences: Sequence[Sentence]) -> Iterator[Reading]:
    for number, chance in enumerate(draft.chances[1:], 1):
        if reason := row_doubt(draft, number, sure=chance >= BEYOND_DOUBT):
            cited = draft.passages[number - 1].sentence
            found = rejected(draft.notation, sentences, [f"sentence {cited} may be misread: {reason}"], cited)
            yield Reading(draft, found, number)


def row_doubt(draft: Draft, number: int, *, sure: bool) -> str | None:
    text, row = draft.passages[number - 1].text, bodies(draft.parts[number])
    declared = [body for body in bodies(draft.sets) if isinstance(body, s.Declaration)]
    firm = firm_doubt(text, row, bodies(*draft.parts))
    return firm if firm or sure else doubt(text, row, declared)


def mended(reading: Reading, reader: RowReader, sentences: Sequence[Sentence], turn: int) -> Reading:
    """One round of redrawing. Returns the likeliest valid reading, or else the one that gets furthest."""
    judge = cache(partial(judged, sentences=sentences))
    best = judge(_completed(reading.draft, reader))
    tried = {best.draft.notation}
    for draft in () if best.valid else _redraws(best, reader, judge, turn):
        if draft.notation not in tried and not _loses_part(reading.draft, draft):
            tried.add(draft.notation)
            best = max(best, judge(draft), key=lambda candidate: candidate.progress)
            if best.valid and best.confidence >= _LIKELY:
                break
    return best


def _loses_part(before: Draft, after: Draft) -> bool:
    """A line that was written twice stood for two things, so writing it once is no repair."""
    rows = [(bodies(old), bodies(new)) for old, new in zip(before.rows, after.rows, strict=False)]
    halved = any(len(new) < len(old) and set(new) == set(old) for old, new in rows)
    return halved or any(_passed_over(new) and not _passed_over(old) for old, new in rows)


def _passed_over(row: Sequence[s.Body]) -> bool:
    return bool(row) and all(isinstance(body, s.Mark) for body in row)


def _redraws(
    reading: Reading, reader: RowReader, judge: Callable[[Draft], Reading], turn: int
) -> Iterator[Draft]:
    """First the faulty rows, one after another, and then other declarations."""
    rows, found, seen = reading.draft.rows, reading, set()
    seeds = range(turn * _DRAWS, (turn + 1) * _DRAWS)
    while (failed := found.faulty_row) and failed not in seen:
        seen.add(failed)
        for seed in seeds:
            yield (draft := reader.redrawn(found.draft, failed - 1, seed))
            if (redrawn := judge(draft)).faulty_row != failed:
                found = redrawn
                break
    if len(rows) == len(reader.sentences):
        yield from (reader.redeclared(rows, seed) for seed in seeds)


def _completed(draft: Draft, reader: RowReader) -> Draft:
    """A small model's commonest slip is to pass over a question or a rule that sits inside the set-up."""
    unused = [at for at, row in enumerate(draft.rows) if row.text.strip() in ("setup", "filler")]
    asking = [at for at in unused if "?" in reader.sentences[at]]
    if asking and not any(isinstance(body, s.Ask) for body in bodies(*draft.rows)):
        return reader.supplied(draft, "question", asking)
    if unused and _lacks_rule(draft):
        return reader.supplied(draft, "rule", unused)
    return draft


def _lacks_rule(draft: Draft) -> bool:
    """Statements need a truth rule, unless the facts are given and the question is who lied.

    Even then, a sentence that was passed over may not speak of how many were true.
    """
    lines = bodies(*draft.rows)
    pairs = zip(draft.passages, draft.rows, strict=False)
    hinted = any(_passed_over(bodies(row)) and counts_truths(passage.text) for passage, row in pairs)
    asked = (node for body in lines if isinstance(body, s.Ask) for node in s.walk(body))
    settled = any(isinstance(node, s.Truth) for node in asked) and any(isinstance(x, s.Clue) for x in lines)
    ruled = (settled and not hinted) or any(map(is_truth_rule, lines))
    return not ruled and any(isinstance(body, s.Statement) for body in lines)
