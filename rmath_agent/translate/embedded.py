"""Whether to trust the embedded model's reading.

This model is too small to act on written feedback, so it rereads instead: once with the declarations written
before the clues, and once with them written after. It is never shown a verdict, and a verdict never chooses
between readings, so a flawed puzzle cannot be retried into a solved one. Only a reading that is not valid or
not faithful is drawn again.
"""

from collections.abc import Callable, Sequence
from typing import Literal

from rmath_agent.models.base import TunedModel
from rmath_agent.result import Attempt, Result
from rmath_agent.translate.changes import dropped
from rmath_agent.translate.clauses import parted
from rmath_agent.translate.draft import Draft, Passage, bodies
from rmath_agent.translate.language import is_english
from rmath_agent.translate.mending import BEYOND_DOUBT, Reading, judged, mended, row_doubt
from rmath_agent.translate.review import rejected
from rmath_agent.translate.rivals import outcome, weighed
from rmath_agent.translate.rows import RowReader
from rmath_agent.translate.sentences import Sentence
from rmath_agent.translate.truth_rules import miscounted

# Confidence is the probability of a reading's least likely token. docs/embedded.md says how these were set.
CERTAIN = 0.85
"""Needs no second reading."""
ALONE = 0.6, 0.8
"""Stands when the other order gives no valid reading: an answer, and a flaw, which most misreadings give."""
AGREED = 0.4, 0.55
"""The same, when the other order reaches the same verdict."""
FORCED = 0.05
"""Below this the grammar wrote the reading, not the model, so it neither confirms nor contradicts another."""

_MOST_CHARACTERS = 3500
_STRONGER = "Choose a stronger model with --model, such as --model openai:NAME or --model ollama:NAME."


class EmbeddedReader:
    def __init__(
        self, model: TunedModel, sentences: Sequence[Sentence], record: Callable[[Attempt], None]
    ) -> None:
        self.sentences, self.record = sentences, record
        self.reader = RowReader(model, [Passage(one.text, n) for n, one in enumerate(sentences, 1)])

    def run(self, repairs: int) -> Result:
        text = " ".join(self.reader.sentences)
        if not is_english(text):
            return self._unread("", f"The embedded model reads English only. {_STRONGER}")
        if len(text) > _MOST_CHARACTERS:
            return self._unread(
                "", f"The embedded model reads {_MOST_CHARACTERS:,} characters at most. {_STRONGER}"
            )
        draft = self.reader.sets_first()
        first = self._read(self._by_clauses(draft) if repairs else draft, "first", repairs - 1)
        if not repairs or (first.confidence >= CERTAIN and (first.valid or first.review.declined)):
            return self._decide([first])
        return self._decide([first, self._read(self.reader.sets_last(), "fresh", repairs - 1)])

    def _by_clauses(self, whole: Draft) -> Draft:
        """A fresh draft with its run-on sentences parted, unless that leaves a sentence untranslated."""
        if (passages := _finer(whole)) == list(whole.passages):
            return whole
        self.reader = self.reader.over(passages)
        draft = self.reader.sets_first()
        if dropped(whole.notation, draft.notation):
            self.reader = self.reader.over(whole.passages)
            return whole
        return draft

    def _read(self, draft: Draft, kind: Literal["first", "fresh"], rounds: int) -> Reading:
        reading = self._recorded(judged(draft, self.sentences), kind)
        for turn in range(rounds):
            if reading.valid or reading.review.declined:
                break
            reading = self._recorded(mended(reading, self.reader, self.sentences, turn), "repair")
        return reading

    def _recorded(self, reading: Reading, kind: Literal["first", "repair", "fresh"]) -> Reading:
        reading, found = weighed(reading, self.reader, self.sentences), reading.review
        self.record(
            Attempt(
                kind=kind,
                notation=found.notation,
                status=found.result.status,
                answer=found.result.answer,
                problems=found.problems,
                confidence=round(reading.confidence, 3),
                usage=self.reader.spent(),
            )
        )
        return reading

    def _decide(self, readings: list[Reading]) -> Result:
        best = max(readings, key=lambda reading: (reading.valid, reading.confidence))
        if best.review.declined:
            return best.review.result
        if not best.review.problem:
            reason = f"The embedded model found no valid reading: {best.review.problems[0]}. {_STRONGER}"
            return self._unread(best.draft.notation, reason, best.review.result.failed_sentence)
        conflict = best.review.result.conflict
        if miscounted([best.review.problem.reading[clue.line - 1].body for clue in conflict]):
            reason = f"The embedded model read a truth rule that no statements could meet. {_STRONGER}"
            return self._unread(best.draft.notation, reason, conflict[-1].sentences[0])
        votes = [outcome(one.review) for one in readings if one.valid and one.confidence >= FORCED]
        agreed = all(vote == votes[0] for vote in votes)
        solved = all(question.status == "solved" for question in best.review.result.questions)
        answering, blaming = ALONE if len(votes) < 2 else AGREED
        if agreed and best.confidence >= (answering if solved else blaming):
            best.review.result.assumptions += self._overruled(best.draft)
            return best.review.result
        chances = best.draft.chances
        weakest = [0, *(passage.sentence for passage in best.draft.passages)][chances.index(min(chances))]
        doubt = "is not sure of its reading" if agreed else "read the puzzle in two ways"
        where = f"sentence {weakest}" if weakest else "the set-up"
        reason = f"The embedded model {doubt}, and is least sure of {where}. {_STRONGER}"
        return self._unread(best.draft.notation, reason, weakest or None)

    def _overruled(self, draft: Draft) -> list[str]:
        """The doubts that the model's confidence outweighed, for the user to check."""
        return [
            f"Sentence {passage.sentence} is read rightly, although {reason}."
            for number, passage in enumerate(draft.passages, 1)
            if (reason := row_doubt(draft, number, sure=False))
        ]

    def _unread(self, notation: str, reason: str, sentence: int | None = None) -> Result:
        return rejected(notation, self.sentences, [reason], sentence).result


def _finer(draft: Draft) -> list[Passage]:
    """The draft's passages, with each run-on sentence that it is unsure of parted into clauses."""
    passages = []
    for number, passage in enumerate(draft.passages, 1):
        unsure = number <= len(draft.rows) and draft.chances[number] < BEYOND_DOUBT
        texts = parted(passage.text, bodies(draft.parts[number])) if unsure else [passage.text]
        passages += [Passage(text, passage.sentence) for text in texts]
    return passages
