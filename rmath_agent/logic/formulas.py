"""Formulas to circuit literals: connectives, counts and the truth of statements."""

from collections.abc import Sequence
from dataclasses import dataclass

from rmath_agent.logic import syntax as s
from rmath_agent.logic.circuit import TRUE, Lit
from rmath_agent.logic.printer import show
from rmath_agent.logic.relations import Relations
from rmath_agent.logic.symbols import Symbol, Symbols
from rmath_agent.logic.syntax import NotationError

Members = list[tuple[Lit, Lit]]
"""For each possible member of a group: whether it belongs, and whether it passes the test."""


@dataclass(frozen=True)
class Habit:
    """A rule such as `all knave = false`: what one kind of speaker always does."""

    group: s.Having
    truthful: bool


class Formulas(Relations):
    def __init__(self, symbols: Symbols) -> None:
        super().__init__(symbols)
        self.spoken: dict[Symbol, list[Lit]] = {}
        """For each speaker, the variables that say which of their statements are true."""
        self.habits: list[Habit] = []

    def lit(self, formula: s.Formula) -> Lit:
        circuit = self.circuit
        match formula:
            case s.Fact(name):
                symbol = self.symbols.resolve(name, label=True)
                if symbol.kind != "fact":
                    reason = (
                        f"{name.text!r} is not a `fact`: compare it with something, as in `X = {show(name)}`"
                    )
                    raise NotationError(reason, column=name.column)
                return symbol.lit
            case s.Compare():
                return self._compare(formula)
            case s.Relation():
                return self.relation(formula)
            case s.Apart():
                return self.apart(formula)
            case s.Pair():
                return self.pair(formula)
            case s.Quantified(quantity, test):
                if not self.spoken and formula == s.Quantified(
                    s.Quantity("all"), s.Test(None, False, s.Truth(True))
                ):
                    return TRUE
                return self._quantify(quantity, self.members(test))
            case s.CountOf(quantity, parts):
                return self._count(quantity, [self.lit(part) for part in parts])
            case s.WouldSay(speaker, inner):
                return self._would_say(self.referent(speaker), self.lit(inner))
            case s.Not(inner):
                return -self.lit(inner)
            case s.Junction(op, parts):
                lits = [self.lit(part) for part in parts]
                if op == "xor":
                    return -circuit.iff(*lits)
                return circuit.all(lits) if op == "and" else circuit.any(lits)
            case s.Conditional(op, left, right):
                first, second = self.lit(left), self.lit(right)
                if op == "iff":
                    return circuit.iff(first, second)
                return circuit.implies(-first if op == "unless" else first, second)

    def members(self, test: s.Test) -> Members:
        target = test.target
        if isinstance(target, s.Truth):
            members = self._speakers(test.group, target)
        elif isinstance(test.group, s.Listed):
            members = [(TRUE, self.equal(term, target)) for term in test.group.terms]
        else:
            members = self._holders(test.group, self.referent(target))
        return [(belongs, -passes if test.negated else passes) for belongs, passes in members]

    def _compare(self, node: s.Compare) -> Lit:
        if isinstance(node.right, s.Truth):
            if node.op not in ("=", "!=") or node.by:
                raise NotationError(f"`{show(node.right)}` can only follow `=` or `!=`")
            holds = self._truth_of(node.left, node.right)
        elif node.by or node.op not in ("=", "!="):
            return self.order(node.left, node.op, node.right, node.by)
        else:
            holds = self.equal(node.left, node.right)
        return holds if node.op == "=" else -holds

    def _holders(self, group: s.Speakers | s.Having | None, target: Symbol) -> Members:
        if group is None:
            if target.kind == "entity":
                raise NotationError(f"{target.text!r} is not a value or a property, so it cannot be counted")
            return [(TRUE, lit) for lit in target.holders.values()]
        if isinstance(group, s.Speakers):
            return [(TRUE, self.meets(speaker, target)) for speaker in self._everyone()]
        kind, sign = self.referent(group.name), -1 if group.negated else 1
        if kind.kind == "entity" or kind.holders.keys().isdisjoint(target.holders):
            reason = f"{kind.text!r} does not name a group that could be {target.text!r}"
            raise NotationError(reason, column=group.name.column)
        return [(sign * lit, target.holders.get(key, -TRUE)) for key, lit in kind.holders.items()]

    def _everyone(self) -> list[Symbol]:
        if not self.spoken:
            raise NotationError("nobody makes a statement: write one as `Ada says ...` or `claim ...`")
        return list(self.spoken)

    def _speakers(self, group: s.Group | None, truth: s.Truth) -> Members:
        speakers = self._everyone()
        if group is None and truth.quantity is None:
            return [(TRUE, lit if truth.value else -lit) for who in speakers for lit in self.spoken[who]]
        if isinstance(group, s.Listed):
            return [(TRUE, self._truth_of(term, truth)) for term in group.terms]
        if not isinstance(group, s.Having):
            return [(TRUE, self._record(speaker, truth)) for speaker in speakers]
        kind = self.referent(group.name)
        speakers = [who for who in speakers if not who.holders.keys().isdisjoint(kind.holders)]
        if not speakers:
            raise NotationError(f"no speaker could be {kind.text!r}", column=group.name.column)
        return [(self._belongs(who, group), self._record(who, truth)) for who in speakers]

    def _belongs(self, who: Symbol, group: s.Having) -> Lit:
        lit = self.meets(who, self.referent(group.name))
        return -lit if group.negated else lit

    def _truth_of(self, term: s.Term, truth: s.Truth) -> Lit:
        symbol = self.referent(term)
        if symbol in self.spoken:
            return self._record(symbol, truth)
        if symbol.kind == "entity" or not isinstance(term, s.Name):
            column = term.column if isinstance(term, s.Name) else 0
            raise NotationError(f"{symbol.text!r} makes no statement", column=column)
        return self._quantify(s.Quantity("all"), self._speakers(s.Having(term, False), truth))

    def _record(self, speaker: Symbol, truth: s.Truth) -> Lit:
        """The speaker has this many true, or false, statements."""
        lits = [lit if truth.value else -lit for lit in self.spoken[speaker]]
        return self._count(truth.quantity or s.Quantity("all"), lits)

    def _would_say(self, speaker: Symbol, content: Lit) -> Lit:
        if not self.habits:
            raise NotationError("`would say` needs rules such as `all knight = true ; all knave = false`")
        return self.circuit.all(
            self.circuit.implies(self._belongs(speaker, habit.group), content if habit.truthful else -content)
            for habit in self.habits
        )

    def _quantify(self, quantity: s.Quantity, members: Members) -> Lit:
        circuit = self.circuit
        if quantity.kind == "all":
            return circuit.all(circuit.implies(*member) for member in members)
        if quantity.kind == "half" and any(belongs != TRUE for belongs, _ in members):
            raise NotationError("`half` needs a group of known size: give a number")
        return self._count(quantity, [circuit.both(*member) for member in members])

    def _count(self, quantity: s.Quantity, lits: Sequence[Lit]) -> Lit:
        circuit, number = self.circuit, quantity.number or 0
        match quantity.kind:
            case "all":
                return circuit.all(lits)
            case "at least":
                return circuit.at_least(lits, number)
            case "at most" | "no":
                return circuit.at_most(lits, number)
            case "more than":
                return circuit.at_least(lits, number + 1)
            case "fewer than":
                return circuit.at_most(lits, number - 1)
            case "half":
                if len(lits) % 2:
                    raise NotationError(f"there is no half of {len(lits)}: write each claim on its own line")
                return circuit.exactly(lits, len(lits) // 2)
        return circuit.exactly(lits, number)
