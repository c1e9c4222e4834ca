"""Median time from an expanded puzzle to its full verdict, beside CPMpy, clingo and the literal loop."""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import inf
from statistics import median

from evals.benchmark import literal
from evals.benchmark.rivals import ClingoOracle, CpmpyOracle
from evals.benchmark.timing import timed
from rmath_agent.checker.loop import decide
from rmath_agent.checker.oracle import Oracle
from rmath_agent.checker.verdict import Verdict
from rmath_agent.evaluation.formal import read_formal
from rmath_agent.logic.expand import expand
from rmath_agent.logic.parser import parse
from rmath_agent.logic.problem import Problem
from rmath_agent.resources import bundled
from tests.grid_puzzles import SETS, grid

ORACLES = {"ours": Oracle, "CPMpy": CpmpyOracle, "clingo": ClingoOracle}
MOST_CASES = 20_000
"""A puzzle with more counts as slower than any other, for the literal loop."""
GRIDS = 20


def measure(_: argparse.Namespace) -> Iterator[Sequence[str]]:
    files = sorted(bundled("data", "annotations").glob("rmath-en-*.jsonl"))
    annotations = [formal.notation for formal in read_formal(files).values()]
    sets = {**SETS, "sport": ["golf", "judo", "polo", "rugby", "tennis"]}
    grids = [grid(seed, sets) for seed in range(GRIDS)]
    yield "puzzles", "ours", "CPMpy", "clingo", "literal nine steps"
    for name, notations in (("RMath annotations", annotations), ("5x5 grids", grids)):
        seconds = _race(notations)
        ours = median(seconds["ours"])
        rivals = (median(seconds[rival]) for rival in ("CPMpy", "clingo", "literal"))
        ratios = (f"{taken / ours:.1f}x" if taken < inf else "too large" for taken in rivals)
        yield f"{len(notations)} {name}", f"{ours * 1000:.1f} ms", *ratios


def _race(notations: list[str]) -> dict[str, list[float]]:
    """Solvers take turns on each puzzle, so that a slow spell falls on all alike. They must agree."""
    seconds = defaultdict(list)
    for notation in notations:
        outcomes = []
        for name, oracle in ORACLES.items():
            problem = expand(parse(notation))
            taken, verdict = timed(_decide, problem, oracle)
            seconds[name].append(taken)
            outcomes.append([(q.status, q.truncated or q.answers) for q in verdict.questions])
        if any(outcome != outcomes[0] for outcome in outcomes):
            raise RuntimeError(f"the solvers disagree on:\n{notation}")
        if literal.cases(problem := expand(parse(notation))) <= MOST_CASES:
            taken, found = timed(literal.fitting, problem)
            seconds["literal"].append(taken)
            if problem.questions[0].kind == "value" and found != set(verdict.questions[0].answers):
                raise RuntimeError(f"the literal loop disagrees on:\n{notation}")
        else:
            seconds["literal"].append(inf)
    return seconds


def _decide(problem: Problem, oracle: type[Oracle]) -> Verdict:
    return decide(problem, oracle(problem.circuit, (rule.lit for rule in problem.background)))
