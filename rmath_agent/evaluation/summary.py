"""summary.json: what was run, and its scores."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean, median
from typing import Literal

from pydantic import BaseModel

from rmath_agent.evaluation.intervals import interval
from rmath_agent.evaluation.rows import CEILING, Score, ScoredRow, Tally

VERDICT_SCORES = {
    "published": "Accuracy against the published gold",
    "published_first": "The same, taking the first consistent answer",
    "audit": "Accuracy against the audit",
    "status": "Status agrees with the audit",
    "answers": "Status and every answer agree",
    "sound": "Sound puzzles solved",
    "wrong": "Wrong, of answers given",
    "diagnosed": "Flawed puzzles diagnosed",
    "forced": "Flawed puzzles forced",
    "called_flawed": "Sound puzzles called flawed",
    "unread": "Unread",
    "errors": "Errors",
}
ANNOTATION_SCORES = {
    "same_worlds": "Same worlds as the formal annotation",
    "category": "Category",
    **{
        f"{name}_{side}": f"{label} {side}"
        for name, label in (("a", "Class A"), ("b", "Class B"), ("c", "Class C"), ("objects", "Object"))
        for side in ("precision", "recall")
    },
    "b_num": "B_num",
    "unmapped": "The reading's propositions not mapped",
    "gold_unmapped": "Gold propositions not mapped",
}


class Setup(BaseModel):
    """All that is needed to repeat a run."""

    version: str
    dataset: str
    split: str
    limit: int | None
    seed: int
    method: str
    first_consistent: bool
    repairs: int | None
    concurrency: int
    model: str | None
    adapter_hash: str | None
    prompt_hash: str | None
    data_hash: str
    annotations_hash: str | None
    notes: list[str]


class Rate(BaseModel):
    value: float
    count: int
    total: int
    low: float
    high: float
    chance: float | None = None


class Round(BaseModel):
    name: str
    items: int
    """How many items got this far."""
    gained: int
    lost: int
    right: int
    """Of all items, after this round."""


class Cost(BaseModel):
    input_tokens: int
    output_tokens: int
    calls: int
    seconds: float
    """The sum over items, which overlap when they run concurrently."""
    median_seconds: float


class Group(BaseModel):
    items: int
    families: int
    outcomes: dict[str, int]
    scores: dict[str, Rate]
    rounds: list[Round]
    cost: Cost


class Summary(BaseModel):
    schema_version: Literal[1] = 1
    setup: Setup
    unannotated: int
    """Items that `gold` has no reading of. They are in no score."""
    retryable: int
    overall: Group
    categories: dict[str, Group]


def summarise(setup: Setup, rows: Sequence[ScoredRow], retryable: int) -> Summary:
    counted = [row for row in rows if row.annotated]
    names = sorted({row.score.category for row in counted})
    return Summary(
        setup=setup,
        unannotated=len(rows) - len(counted),
        retryable=retryable,
        overall=_group(counted, setup.seed),
        categories={
            name or "(none)": _group([row for row in counted if row.score.category == name], setup.seed)
            for name in (names if any(names) else [])
        },
    )


def _group(rows: Sequence[ScoredRow], seed: int) -> Group:
    scores = [row.score for row in rows]
    names = [*VERDICT_SCORES, *ANNOTATION_SCORES, *(CEILING + name for name in ANNOTATION_SCORES)]
    return Group(
        items=len(rows),
        families=len({score.family for score in scores}),
        outcomes=dict(Counter(score.outcome for score in scores).most_common()),
        scores={name: rate for name in names if (rate := _rate(name, scores, seed))},
        rounds=_rounds([score for score in scores if score.rounds]),
        cost=Cost(
            input_tokens=sum(row.usage.input_tokens for row in rows),
            output_tokens=sum(row.usage.output_tokens for row in rows),
            calls=sum(row.usage.calls for row in rows),
            seconds=round(sum(row.seconds for row in rows), 3),
            median_seconds=median([row.seconds for row in rows] or [0.0]),
        ),
    )


def _rate(name: str, scores: Sequence[Score], seed: int) -> Rate | None:
    scores = [score for score in scores if score.tallies.get(name, (0, 0))[1]]
    families: dict[str, Tally] = {}
    for score in scores:
        (hits, total), (more_hits, more) = families.get(score.family, (0, 0)), score.tallies[name]
        families[score.family] = hits + more_hits, total + more
    if not families:
        return None
    hits, total = map(sum, zip(*families.values(), strict=True))
    low, high = interval(list(families.values()), seed)
    return Rate(value=hits / total, count=hits, total=total, low=low, high=high, chance=_chance(name, scores))


def _chance(name: str, scores: Sequence[Score]) -> float | None:
    """The score of always answering with a random option, which is never right on a flawed puzzle."""
    if name in ("published", "published_first", "sound"):
        chances = [score.chance for score in scores]
    elif name in ("audit", "wrong"):
        chances = [score.chance if "sound" in score.tallies else 0.0 for score in scores]
    else:
        return None
    known = [chance for chance in chances if chance is not None]
    if len(known) < len(chances):
        return None
    return 1 - fmean(known) if name == "wrong" else fmean(known)


def _rounds(scores: Sequence[Score]) -> list[Round]:
    """An item that needed no further round keeps its last verdict. The guards may yet overrule it."""
    depth = max((len(score.rounds) for score in scores), default=0)
    rounds, before = [], [False] * len(scores)
    for index in range(depth + 1 if depth else 0):
        if index < depth:
            name = f"repair {index}" if index else "first reading"
            after = [score.rounds[: index + 1][-1] for score in scores]
            items = sum(len(score.rounds) > index for score in scores)
        else:
            name, items = "final verdict", len(scores)
            after = [score.outcome in ("right", "diagnosed") for score in scores]
        changes = Counter(zip(before, after, strict=True))
        rounds.append(
            Round(
                name=name,
                items=items,
                gained=changes[False, True],
                lost=changes[True, False],
                right=sum(after),
            )
        )
        before = after
    return rounds
