"""Random logic grids with one solution and no spare clue, as notation."""

import random

from rmath_agent.checker.oracle import Oracle
from rmath_agent.logic.expand import expand
from rmath_agent.logic.parser import parse

PEOPLE = ["Ada", "Bo", "Cy", "Di", "Eve"]
SETS = {
    "pet": ["gecko", "parrot", "pony", "newt", "hare"],
    "city": ["Oslo", "Lima", "Cairo", "Perth", "Quito"],
    "drink": ["tea", "milk", "juice", "cocoa", "water"],
}


def grid(seed, sets=SETS):
    """Five people by these attributes and an ordered one."""
    rng = random.Random(seed)
    columns = [rng.sample(values, 5) for values in (PEOPLE, *sets.values())] + [list("12345")]
    head = [f"who {', '.join(PEOPLE)}", *(f"match {k}: {', '.join(v)}" for k, v in sets.items())]
    head.append("order house: 1..5")

    def clue():
        (x, y), (a, b) = rng.sample(columns, 2), sorted(rng.sample(range(5), 2))
        u, v = rng.choices(columns[:-1], k=2)
        at = rng.randrange(4)
        return rng.choice(
            [
                f"{x[a]} = {y[a]}",
                f"{x[a]} != {y[b]}",
                f"{u[a]} < {v[b]}",
                f"{u[b]} = {v[a]} + {b - a}",
                f"{u[at]} next to {v[at + 1]}",
                f"{x[a]} = {y[min(a, at)]} or {x[a]} = {y[a]}" if at < a else f"{x[b]} = {y[b]}",
            ]
        )

    clues = list(dict.fromkeys(clue() for _ in range(10 + 20 * len(sets))))
    problem = expand(parse("\n".join([*head, *clues, "ask table"])))
    oracle = Oracle(problem.circuit, (rule.lit for rule in problem.background))
    lits = {found.lit: text for found, text in zip(problem.clues, clues, strict=True)}
    world = oracle.world(list(lits))
    solution = problem.circuit.all(lit for cell in problem.cells for _, lit in cell.choices if lit in world)
    kept = list(lits)
    for lit in lits:
        if not oracle.consistent([*(other for other in kept if other != lit), -solution]):
            kept.remove(lit)
    return "\n".join([*head, *(lits[lit] for lit in kept), "ask table"])
