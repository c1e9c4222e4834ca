"""Whether two readings allow the same worlds, however they are laid out."""

from collections import Counter
from itertools import islice

from rmath_agent.checker.loop import Loop
from rmath_agent.logic.circuit import Lit
from rmath_agent.logic.problem import Problem
from rmath_agent.logic.symbols import fold

MOST_WORLDS = 500

Atom = frozenset[str]


def same_worlds(one: Problem, other: Problem) -> bool | None:
    """None when both allow too many worlds to list. Only the labels of attributes may differ."""
    first, second = allowed_worlds(one), allowed_worlds(other)
    return None if first is None and second is None else first == second


def allowed_worlds(problem: Problem) -> set[frozenset[Atom]] | None:
    """Each world as the pairs of names that go together in it. None past MOST_WORLDS."""
    atoms = _atoms(problem)
    worlds = list(islice(Loop(problem).distinct(list(atoms), []), MOST_WORLDS + 1))
    if len(worlds) > MOST_WORLDS:
        return None
    return {frozenset(atom for lit, atom in atoms.items() if lit in world) for world in worlds}


def _atoms(problem: Problem) -> dict[Lit, Atom]:
    uses = Counter((cell.subject, text) for cell in problem.cells for text, _ in cell.choices)
    atoms = {}
    for cell in problem.cells:
        for text, lit in cell.choices[:1] if cell.yes_no else cell.choices:
            names = [cell.subject, None if cell.yes_no else text]
            if cell.yes_no or cell.subject is None or uses[cell.subject, text] > 1:
                names.append(cell.label)
            atoms[lit] = frozenset(fold(name) for name in names if name)
    return atoms
