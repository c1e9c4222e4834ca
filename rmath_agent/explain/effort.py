"""A bound on the work that an explanation may take. It counts work, not time, so every machine agrees."""

from collections.abc import Sequence

from rmath_agent.checker.oracle import Holding, Oracle
from rmath_agent.errors import SolverError
from rmath_agent.logic.circuit import Lit
from rmath_agent.logic.problem import Problem

PROOF, TRACE, ADVICE, TABLE = 60_000_000, 30_000_000, 15_000_000, 10_000_000
"""Allowances, in Z3's resource units, with the work done outside Z3 priced to match."""
_QUERY, _LITERAL, _TERM = 400, 15, 4
_ONE_QUERY = 2_000_000
_READ_EVERY = 16


class MeteredOracle(Oracle):
    """Raises SolverError once its allowance is spent."""

    def __init__(self, problem: Problem, allowance: int) -> None:
        super().__init__(problem.circuit, (rule.lit for rule in problem.background), _ONE_QUERY)
        self._allowance = allowance
        self._queries = self._inside = self._outside = 0

    def charge(self, work: int) -> None:
        self._outside += work
        if self._inside + self._outside > self._allowance:
            raise SolverError("the explanation is too long")

    def solver_work(self) -> int:
        return int(self._solver.statistics().get_key_value("rlimit count"))

    def consistent(self, lits: Sequence[Lit]) -> bool:
        self._queries += 1
        if self._queries % _READ_EVERY == 0:
            self._inside = self.solver_work()
        self.charge(_QUERY + _LITERAL * len(lits))
        return super().consistent(lits)

    def world(self, lits: Sequence[Lit]) -> Holding | None:
        world = super().world(lits)
        self.charge(_TERM * self.circuit.size if world else 0)
        return world

    def forced(self, lits: Sequence[Lit], given: Sequence[Lit], worlds: list[Holding]) -> list[Lit]:
        """Those literals that hold whenever the given ones do: the backbone.

        `worlds` holds worlds that are known to fit what is given, and gains those found on the way.
        """
        self.charge(len(lits) * len(worlds) // 10)
        open_, found = list(lits), []
        for known in worlds:
            open_ = [lit for lit in open_ if lit in known]
        while open_:
            lit = open_.pop()
            if world := self.world([*given, -lit]):
                worlds.append(world)
                open_ = [other for other in open_ if other in world]
            else:
                found.append(lit)
        return found[::-1]
