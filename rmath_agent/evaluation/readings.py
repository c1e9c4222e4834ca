"""A reading's scores against the gold annotation and the formal one."""

from collections import Counter
from itertools import permutations

from rmath_agent.checker.agreement import allowed_worlds
from rmath_agent.datasets import Item, RMathRecord
from rmath_agent.errors import InputError, SolverError
from rmath_agent.evaluation.choices import Choices
from rmath_agent.evaluation.formal import Formal
from rmath_agent.evaluation.propositions import Classes, Objects, gold_classes, gold_name, reading_classes
from rmath_agent.evaluation.rows import CEILING, Tally
from rmath_agent.logic import syntax as s
from rmath_agent.logic.expand import expand
from rmath_agent.logic.parser import parse
from rmath_agent.logic.problem import Problem
from rmath_agent.logic.symbols import fold

_MOST_LABELS = 5


def reading_tallies(item: Item, notation: str | None, formal: Formal | None) -> dict[str, Tally]:
    """An item with no reading finds none of the gold's propositions."""
    reading = _problem(notation)
    reference = _problem(formal.notation) if formal and formal.fits(item) else None
    tallies = _against_gold(item.record, reading) if item.record else {}
    if reference:
        if item.record:
            tallies |= {
                CEILING + name: tally for name, tally in _against_gold(item.record, reference).items()
            }
        if (same := _same_worlds(reading, reference) if reading else False) is not None:
            tallies["same_worlds"] = int(same), 1
    return tallies


def _problem(notation: str | None) -> Problem | None:
    try:
        return expand(parse(notation)) if notation else None
    except InputError:
        return None


def _against_gold(record: RMathRecord, problem: Problem | None) -> dict[str, Tally]:
    objects = Objects(record)
    gold = gold_classes(record, objects)
    ours = reading_classes(problem, objects) if problem else Classes(Counter(), Counter(), Counter(), [])
    tallies = {
        "category": (int(problem is not None and problem.category == record.category), 1),
        "b_num": (int(problem is not None and ours.b_num == gold.b_num), 1),
    }
    for name, classes in (("unmapped", ours), ("gold_unmapped", gold)):
        together = classes.a + classes.b + classes.c
        tallies[name] = together[None], together.total()
    for name, found, wanted in (("a", ours.a, gold.a), ("b", ours.b, gold.b), ("c", ours.c, gold.c)):
        shared = found & wanted
        hits = shared.total() - shared[None]
        tallies[f"{name}_precision"] = hits, found.total() - found[None]
        tallies[f"{name}_recall"] = hits, wanted.total() - wanted[None]

    listed = [choices for choices in (objects.subjects, objects.values) if len(choices.names) > 1]
    declared = _members(problem) if problem else []
    matched = {(side, gold_name(choices, name)) for side, choices in enumerate(listed) for name in declared}
    hits = sum(name is not None for _, name in matched)
    tallies["objects_precision"] = min(hits, len(declared)), len(declared)
    tallies["objects_recall"] = hits, sum(len(choices.names) for choices in listed)
    return tallies


def _members(problem: Problem) -> list[str]:
    sets = [line.body for line in problem.reading if isinstance(line.body, s.Declaration)]
    named = (found for found in sets if found.kind not in ("property", "fact"))
    return list(dict.fromkeys(member for found in named for member in found.members))


def _same_worlds(reading: Problem, reference: Problem) -> bool | None:
    """Labels are free, and names may be spelt as answers may. None where the worlds are too many to list."""
    if reading.reading == reference.reading:
        return True
    try:
        ours, theirs = allowed_worlds(reading), allowed_worlds(reference)
    except SolverError:
        return None
    if ours is None or theirs is None:
        return None if ours is theirs else False
    if len(ours) != len(theirs):
        return False
    known, members = Choices(_members(reference)), _members(reading)
    renamed = {fold(name): fold(known.resolve(name, members) or name) for name in members}
    own, other = (
        sorted({name for world in worlds for atom in world for name in atom} - set(map(fold, names)))
        for worlds, names in ((ours, members), (theirs, known.names))
    )
    if len(own) != len(other):
        return False
    for labels in permutations(other) if len(own) <= _MOST_LABELS else [tuple(other)]:
        names = renamed | dict(zip(own, labels, strict=True))
        if theirs == {frozenset(frozenset(names[n] for n in atom) for atom in world) for world in ours}:
            return True
    return False
