"""Other solvers behind the checker's own loop, so that all get the same constraints and queries."""

from collections.abc import Iterable, Sequence
from typing import Any

import clingo
import cpmpy

from rmath_agent.checker.oracle import Holding, Oracle
from rmath_agent.logic.circuit import Circuit, Lit


class _Rival(Oracle):
    """Incremental, with assumptions and the solver's own cores, as the Z3 oracle is."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.true: set[Lit] = set()
        self.blamed: set[Lit] = set()

    def world(self, lits: Sequence[Lit]) -> Holding | None:
        return self.circuit.evaluate(self.true) if self.consistent(lits) else None

    def _blamed(self, lits: list[Lit]) -> list[Lit]:
        return [lit for lit in lits if lit in self.blamed]


class CpmpyOracle(_Rival):
    """CPMpy's default solver, OR-Tools, on one worker: several are slower on problems this small."""

    def __init__(self, circuit: Circuit, background: Iterable[Lit]) -> None:
        super().__init__(circuit)
        self.solver = cpmpy.SolverLookup.get("ortools")
        self.terms: list[Any] = [None]
        self._define()
        self.solver.add([self._literal(lit) for lit in background])

    def consistent(self, lits: Sequence[Lit]) -> bool:
        self._define()
        assumed = {lit: self._literal(lit) for lit in lits}
        if self.solver.solve(assumptions=list(assumed.values()), num_search_workers=1):
            self.true = {variable for variable in self.circuit.variables if self.terms[variable].value()}
            return True
        core = {str(term) for term in self.solver.get_core()} if assumed else set()
        self.blamed = {lit for lit, term in assumed.items() if str(term) in core}
        return False

    def _literal(self, lit: Lit) -> Any:
        return self.terms[lit] if lit > 0 else ~self.terms[-lit]

    def _define(self) -> None:
        constraints = []
        for op, inputs, bound in self.circuit.gates[len(self.terms) :]:
            self.terms.append(term := cpmpy.boolvar())
            parts = [self._literal(lit) for lit in inputs]
            if op == "true":
                constraints.append(term)
            elif op == "and":
                constraints.append(term == cpmpy.all(parts))
            elif op == "iff":
                constraints.append(term == (parts[0] == parts[1]))
            elif op == "atleast":
                constraints.append(term == (cpmpy.sum(parts) >= bound))
        self.solver.add(constraints)


class ClingoOracle(_Rival):
    """Through clingo's backend, which skips its parser and grounder."""

    def __init__(self, circuit: Circuit, background: Iterable[Lit]) -> None:
        super().__init__(circuit)
        self.control = clingo.Control(["--warn=none"])
        self.atoms = [0]
        self._define()
        with self.control.backend() as backend:
            for lit in background:
                backend.add_rule([], [-self._literal(lit)])

    def consistent(self, lits: Sequence[Lit]) -> bool:
        self._define()
        with self.control.solve([self._literal(lit) for lit in lits], yield_=True) as handle:
            if (model := handle.model()) is not None:
                self.true = {var for var in self.circuit.variables if model.is_true(self.atoms[var])}
                return True
        self.blamed = set(lits)  # clingo's cores name one literal for all that it found equivalent
        return False

    def _literal(self, lit: Lit) -> int:
        return self.atoms[lit] if lit > 0 else -self.atoms[-lit]

    def _define(self) -> None:
        if len(self.atoms) == len(self.circuit.gates):
            return
        with self.control.backend() as backend:
            for op, inputs, bound in self.circuit.gates[len(self.atoms) :]:
                self.atoms.append(atom := backend.add_atom())
                parts = [self._literal(lit) for lit in inputs]
                if op == "iff":
                    backend.add_rule([atom], parts)
                    backend.add_rule([atom], [-part for part in parts])
                elif op == "atleast":
                    backend.add_weight_rule([atom], bound, [(part, 1) for part in parts])
                else:
                    backend.add_rule([atom], parts, choice=op == "var")
