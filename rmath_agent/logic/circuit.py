"""Formulas as one shared circuit, which expansion builds, Z3 searches and plain Python rechecks."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from rmath_agent.logic import limits
from rmath_agent.logic.syntax import NotationError

Lit = int
"""A gate's index, or minus that for its negation."""
TRUE: Lit = 1
FALSE: Lit = -1


class Gate(NamedTuple):
    op: Literal["true", "var", "and", "iff", "atleast"]
    inputs: tuple[Lit, ...] = ()
    bound: int = 0


class Circuit:
    """Gates in an order where each follows its inputs. Equal gates are shared and constants are folded."""

    def __init__(self) -> None:
        self.gates = [Gate("true"), Gate("true")]  # index 0 is unused: it has no negation
        self.variables: list[Lit] = []
        self.size = 0
        self._known: dict[Gate, Lit] = {}

    def var(self) -> Lit:
        self.variables.append(self._append(Gate("var")))
        return self.variables[-1]

    def all(self, lits: Iterable[Lit]) -> Lit:
        inputs = set(lits) - {TRUE}
        if FALSE in inputs or any(-lit in inputs for lit in inputs):
            return FALSE
        if len(inputs) <= 1:
            return inputs.pop() if inputs else TRUE
        return self._shared(Gate("and", tuple(sorted(inputs))))

    def any(self, lits: Iterable[Lit]) -> Lit:
        return -self.all(-lit for lit in lits)

    def both(self, left: Lit, right: Lit) -> Lit:
        return self.all((left, right))

    def implies(self, left: Lit, right: Lit) -> Lit:
        return -self.all((left, -right))

    def iff(self, left: Lit, right: Lit) -> Lit:
        left, right = sorted((left, right), key=abs)
        if abs(left) == TRUE:
            return right * left
        if abs(left) == abs(right):
            return TRUE if left == right else FALSE
        return self._shared(Gate("iff", (left, right)))

    def at_least(self, lits: Sequence[Lit], bound: int) -> Lit:
        """A literal that is given twice counts twice."""
        bound -= sum(lit == TRUE for lit in lits)
        inputs = sorted(lit for lit in lits if abs(lit) != TRUE)
        if not 0 < bound <= len(inputs):
            return TRUE if bound <= 0 else FALSE
        if bound == 1:
            return self.any(inputs)
        if bound == len(inputs):
            return self.all(inputs)
        return self._shared(Gate("atleast", tuple(inputs), bound))

    def at_most(self, lits: Sequence[Lit], bound: int) -> Lit:
        return -self.at_least(lits, bound + 1)

    def exactly(self, lits: Sequence[Lit], bound: int) -> Lit:
        return self.both(self.at_least(lits, bound), self.at_most(lits, bound))

    def conjuncts(self, lit: Lit) -> list[Lit]:
        """The parts of a conjunction, flattened."""
        if lit > 0 and self.gates[lit].op == "and":
            return [part for inner in self.gates[lit].inputs for part in self.conjuncts(inner)]
        return [] if lit == TRUE else [lit]

    def fixed_count(self, lits: Sequence[Lit], required: Iterable[Lit]) -> int | None:
        """How many of the literals hold, where the required literals bound that outright from both sides."""
        size, plain, negated = len(lits), tuple(sorted(lits)), tuple(sorted(-lit for lit in lits))
        low, high = 0, size
        for lit in required:
            op, inputs, bound = self.gates[abs(lit)]
            if op in ("and", "atleast") and inputs in (plain, negated):
                bound = size if op == "and" else bound
                least, most = (bound, size) if lit > 0 else (0, bound - 1)
                if inputs == negated:
                    least, most = size - most, size - least
                low, high = max(low, least), min(high, most)
        return low if low == high else None

    def evaluate(self, true_variables: set[Lit]) -> set[Lit]:
        """Every literal that holds when just these variables are true."""
        holding = {TRUE}
        for index, (op, inputs, bound) in enumerate(self.gates[2:], 2):
            if op == "var":
                value = index in true_variables
            elif op == "and":
                value = holding.issuperset(inputs)
            elif op == "iff":
                value = (inputs[0] in holding) == (inputs[1] in holding)
            else:
                value = sum(lit in holding for lit in inputs) >= bound
            holding.add(index if value else -index)
        return holding

    def _shared(self, gate: Gate) -> Lit:
        if gate not in self._known:
            self._known[gate] = self._append(gate)
        return self._known[gate]

    def _append(self, gate: Gate) -> Lit:
        self.size += 1 + len(gate.inputs)
        if self.size > limits.CIRCUIT_SIZE:
            raise NotationError(f"the puzzle is too large: it expands past {limits.CIRCUIT_SIZE:,} terms")
        self.gates.append(gate)
        return len(self.gates) - 1
