"""The paper's procedure with no solver: every Class B hypothesis, against every way for things to be."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, permutations, product
from math import perm, prod

from rmath_agent.logic import syntax as s
from rmath_agent.logic.circuit import Lit
from rmath_agent.logic.problem import Cell, Problem


def cases(problem: Problem) -> int:
    """How many pairs of a world and a hypothesis there are to try."""
    counts = (
        perm(len(cells[0].choices), len(cells)) if distinct else len(cells[0].choices) ** len(cells)
        for cells, distinct in _columns(problem)
    )
    return prod(counts) * 2 ** len(problem.claims)


def fitting(problem: Problem) -> set[str]:
    """The first question's candidates that hold in some world."""
    worlds = list(product(*(_fillings(cells, distinct) for cells, distinct in _columns(problem))))
    required = [rule.lit for rule in (*problem.background, *problem.clues)]
    found: set[str] = set()
    for hypothesis in product(*((claim.truth, -claim.truth) for claim in problem.claims)):
        for world in worlds:
            holding = problem.circuit.evaluate({*hypothesis, *chain.from_iterable(world)})
            if holding.issuperset(required):
                found.update(text for text, lit in problem.questions[0].candidates if lit in holding)
    return found


def _columns(problem: Problem) -> Iterator[tuple[list[Cell], bool]]:
    """Each label's cells, and whether no two of them share a value."""
    declared = (line.body for line in problem.reading if isinstance(line.body, s.Declaration))
    distinct = {d.label for d in declared if d.kind in ("match", "order", "circle") and set(d.sizes) == {1}}
    columns = defaultdict(list)
    for cell in problem.cells:
        columns[cell.label].append(cell)
    return ((cells, label in distinct) for label, cells in columns.items())


def _fillings(cells: list[Cell], distinct: bool) -> list[list[Lit]]:
    values = range(len(cells[0].choices))
    rows = permutations(values, len(cells)) if distinct else product(values, repeat=len(cells))
    return [[cell.choices[at][1] for cell, at in zip(cells, row, strict=True)] for row in rows]
