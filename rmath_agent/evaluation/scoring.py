"""One item's outcome, and its part in each score."""

from collections.abc import Sequence

from rmath_agent.datasets import Item
from rmath_agent.evaluation.answers import chance, same_answer, same_answers
from rmath_agent.evaluation.formal import Formal
from rmath_agent.evaluation.free_text import answer_in, conclusion, flaw_in, published_answer
from rmath_agent.evaluation.readings import reading_tallies
from rmath_agent.evaluation.rows import Answered, Outcome, Score, Tally

_EXPECTED = {
    "sound": "solved",
    "wrong_gold": "solved",
    "ambiguous": "ambiguous",
    "contradictory": "contradictory",
    "not_a_puzzle": "declined",
}
_FLAWS = ("ambiguous", "contradictory")


def score(item: Item, row: Answered, formal: Formal | None = None, first_consistent: bool = False) -> Score:
    siblings = [candidate.answer for question in row.questions[:1] for candidate in question.candidates]
    verdict, given = _claim(item, row)
    first = row.answers[0] if row.answers else given
    if first_consistent and verdict == "ambiguous" and row.answers:
        verdict, given = "solved", first
    outcome = _outcome(item, verdict, given, siblings) if row.annotated else "unscored"
    published, expected = published_answer(item), _EXPECTED.get(item.status or "")

    def is_published(answer: str | None) -> bool:
        return bool(answer and published and same_answer(item, answer, published, siblings))

    marks = {"unread": verdict in ("unread", "declined"), "errors": verdict == "error"}
    if item.gold is not None:
        marks |= {"published": is_published(given), "published_first": is_published(first)}
    if expected:
        marks["audit"] = outcome in ("right", "diagnosed")
        marks["status"] = marks["audit"] or verdict == expected
        if row.reply is None:
            listed = verdict != "ambiguous" or same_answers(item, row.answers, siblings)
            marks["answers"] = marks["audit"] and listed
        if verdict == "solved":
            marks["wrong"] = outcome != "right"
    if expected == "solved":
        marks |= {"sound": outcome == "right", "called_flawed": outcome == "called flawed"}
    elif expected in _FLAWS:
        marks |= {"diagnosed": outcome == "diagnosed", "forced": outcome == "forced"}
    tallies: dict[str, Tally] = {name: (int(mark), 1) for name, mark in marks.items()}
    if row.reply is None and row.status != "error":
        tallies |= reading_tallies(item, row.notation, formal)
    readings = [attempt for attempt in row.attempts if attempt.kind != "fresh"] if expected else []
    return Score(
        category=item.category,
        family=item.family,
        expected_status=item.status,
        expected_answers=list(item.answers),
        published=published,
        chance=chance(item),
        given=given,
        proved=row.status == "solved",
        outcome=outcome,
        tallies=tallies if row.annotated else {},
        rounds=[
            _outcome(item, _declining(item, reading.status), reading.answer, siblings)
            in ("right", "diagnosed")
            for reading in readings
        ],
    )


def _claim(item: Item, row: Answered) -> tuple[str, str | None]:
    """What the row says of the puzzle, and its answer."""
    if row.reply is None:
        return _declining(item, row.status), row.answer
    sentence = conclusion(row.reply, row.reply_truncated)
    if sentence and (flaw := flaw_in(sentence)):
        return flaw, None
    given = answer_in(item, sentence) if sentence else None
    return "solved" if given else "unread", given


def _declining(item: Item, status: str) -> str:
    """The agent's verdict on a text that is no puzzle is "unread"."""
    return "declined" if status == "unread" and item.status == "not_a_puzzle" else status


def _outcome(item: Item, verdict: str, given: str | None, siblings: Sequence[str]) -> Outcome:
    expected = _EXPECTED.get(item.status or "")
    if verdict == "error":
        return "error"
    if expected is None:
        return "unscored"
    if verdict == "solved":
        if expected != "solved":
            return "forced"
        return "right" if given and same_answer(item, given, item.answers[0], siblings) else "wrong"
    if verdict == expected:
        return "diagnosed"
    if verdict in _FLAWS:
        return "called flawed" if expected == "solved" else "misdiagnosed"
    return "unread"
