"""The only module that talks to Z3: is this set of literals consistent, and in which world?"""

from collections.abc import Iterable, Sequence

import z3

from rmath_agent.errors import SolverError
from rmath_agent.logic.circuit import Circuit, Gate, Lit

EFFORT = 50_000_000
"""Z3's resource limit for one query. Unlike a timeout, it gives the same outcome on every machine."""

Holding = set[Lit]
"""A world: every literal that is true in it."""


class Oracle:
    """Answers queries about one circuit, which may keep growing. Each oracle has its own Z3 context."""

    def __init__(self, circuit: Circuit, background: Iterable[Lit], effort: int = EFFORT) -> None:
        self.circuit = circuit
        self._background = list(background)
        self._context = z3.Context()
        self._solver = z3.SolverFor("QF_FD", ctx=self._context)
        # Left to itself Z3 swallows Ctrl-C, with a signal handler that threads would race over.
        self._solver.set(rlimit=effort, ctrl_c=False)
        self._sent = 1
        self._terms: dict[Lit, z3.BoolRef] = {}
        self._declarations: list[tuple[Lit, z3.FuncDeclRef]] = []
        self._send("".join(f"(assert {_smt(lit)})" for lit in self._background))

    def consistent(self, lits: Sequence[Lit]) -> bool:
        if self._sent < len(self.circuit.gates):
            self._send()
        terms = (z3.Ast * len(lits))(*(self._term(lit).as_ast() for lit in lits))
        outcome = z3.Z3_solver_check_assumptions(self._context.ref(), self._solver.solver, len(lits), terms)
        if outcome == z3.Z3_L_UNDEF:
            raise SolverError(
                f"the solver gave up before it reached a verdict ({self._solver.reason_unknown()})"
            )
        return bool(outcome == z3.Z3_L_TRUE)

    def world(self, lits: Sequence[Lit]) -> Holding | None:
        """A world where the literals hold, re-evaluated without Z3; None when there is none."""
        if not self.consistent(lits):
            return None
        model, context = self._solver.model(), self._context.ref()
        for variable in self.circuit.variables[len(self._declarations) :]:
            self._declarations.append((variable, self._term(variable).decl()))
        true = set()
        for variable, declaration in self._declarations:
            value = z3.Z3_model_get_const_interp(context, model.model, declaration.ast)
            if value and z3.Z3_get_bool_value(context, value) == z3.Z3_L_TRUE:
                true.add(variable)
        holding = self.circuit.evaluate(true)
        if not holding.issuperset([*self._background, *lits]):
            raise SolverError("the solver returned a world that breaks a clue")
        return holding

    def core(self, soft: Sequence[Lit], hard: Sequence[Lit] = ()) -> list[Lit]:
        """A minimal subset of `soft` that clashes, given `hard`, by deletion with core refinement."""
        if self.consistent([*hard, *soft]):
            raise ValueError("the literals do not clash")
        needed: list[Lit] = []
        rest = self._blamed(list(dict.fromkeys(soft)))
        while rest:
            lit = rest.pop()
            if self.consistent([*hard, *needed, *rest]):
                needed.append(lit)
            else:
                rest = self._blamed(rest)
        return needed[::-1]

    def _blamed(self, lits: list[Lit]) -> list[Lit]:
        blamed = {term.get_id() for term in self._solver.unsat_core()}
        return [lit for lit in lits if self._term(lit).get_id() in blamed]

    def _term(self, lit: Lit) -> z3.BoolRef:
        if lit not in self._terms:
            self._terms[lit] = z3.Bool(_smt(lit), self._context) if lit > 0 else z3.Not(self._term(-lit))
        return self._terms[lit]

    def _send(self, extra: str = "") -> None:
        """Define the gates that Z3 has not seen. Names are indices, so users' words never reach it."""
        gates = self.circuit.gates
        self._solver.from_string("".join(_define(i, gates[i]) for i in range(self._sent, len(gates))) + extra)
        self._sent = len(gates)


def _smt(lit: Lit) -> str:
    return f"g{lit}" if lit > 0 else f"(not g{-lit})"


def _define(index: int, gate: Gate) -> str:
    declared = f"(declare-const g{index} Bool)"
    if gate.op == "var":
        return declared
    if gate.op == "true":
        return f"{declared}(assert g{index})"
    op = {"and": "and", "iff": "=", "atleast": f"(_ at-least {gate.bound})"}[gate.op]
    return f"{declared}(assert (= g{index} ({op} {' '.join(map(_smt, gate.inputs))})))"
