"""The mix of puzzle families and verdicts."""

from collections.abc import Callable
from contextlib import suppress
from random import Random

from rmath_agent.tuning.corpus import label
from rmath_agent.tuning.example import Example
from rmath_agent.tuning.generator import conditions, knights, liars, tables
from rmath_agent.tuning.generator.draft import DeadEnd, Draft

Family = Callable[[Draft], None]

FAMILIES: dict[Family, int] = {
    liars.culprit: 14,
    liars.unknown_thing: 4,
    liars.attribute_claims: 14,
    liars.double_claims: 12,
    conditions.chain: 14,
    tables.matching: 16,
    tables.ordering: 12,
    knights.knights: 8,
    tables.grid: 4,
    conditions.facts: 1,
    conditions.several_unknowns: 1,
}
VERDICTS = {"solved": 88, "ambiguous": 7, "contradictory": 5}


def compose(rng: Random, family: Family, goal: str) -> Example:
    """A puzzle whose verdict, by enumeration, is the goal. It has no answer yet."""
    while True:
        draft = Draft(rng, goal)
        draft.maybe(0.07, "<filler>")
        with suppress(DeadEnd):
            family(draft)
            return draft.example()


def generate(rng: Random) -> Example:
    """A new puzzle with its reading, and the checker's verdict and answer."""
    family = rng.choices(list(FAMILIES), list(FAMILIES.values()))[0]
    goal = rng.choices(list(VERDICTS), list(VERDICTS.values()))[0]
    return label(compose(rng, family, goal))
