"""Atoms about who is who and what lies where, as circuit literals."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations

from rmath_agent.logic import syntax as s
from rmath_agent.logic.circuit import FALSE, Lit
from rmath_agent.logic.printer import show
from rmath_agent.logic.scales import Scale, Spread, amount_of, fixed
from rmath_agent.logic.symbols import Symbol, Symbols
from rmath_agent.logic.syntax import NotationError


class Relations:
    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.circuit = symbols.circuit
        self.who: Symbol | None = None
        """What `who` stands for, while a question's candidate is expanded."""
        self.scales_used: dict[str, Scale] = {}

    def referent(self, term: s.Term) -> Symbol:
        """The symbol for a term that refers to entities."""
        if isinstance(term, s.Who):
            if self.who is None:
                raise NotationError("`who` belongs in a question, as in `ask who = pony`")
            return self.who
        if not isinstance(term, s.Name):
            raise NotationError(f"`{show(term)}` is a place, and a name is needed here")
        symbol = self.symbols.resolve(term)
        if not symbol.holders:
            use = "write it alone" if symbol.kind == "fact" else "name a subject and one of its values"
            raise NotationError(f"{term.text!r} is not a person or a value: {use}", column=term.column)
        return symbol

    def meets(self, left: Symbol, right: Symbol) -> Lit:
        """Some entity is both."""
        few, many = sorted((left.holders, right.holders), key=len)
        return self.circuit.any(self.circuit.both(lit, many.get(key, FALSE)) for key, lit in few.items())

    def equal(self, left: s.Term, right: s.Term, *, strict: bool = True) -> Lit:
        """`left = right`. Strict mode refuses pairs that could never be equal, which mark a misreading."""
        if isinstance(left, s.Place | s.Offset) or isinstance(right, s.Place | s.Offset):
            return self.order(left, "=", right, None)
        a, b = self.referent(left), self.referent(right)
        column = right.column if isinstance(right, s.Name) else 0
        if not (a.unique or b.unique):
            raise NotationError(
                f"several subjects may be {a.text!r}, and several {b.text!r}: say how many, "
                f"as in `all {show(left)} = {show(right)}`",
                column=column,
            )
        if strict and s.Who() not in (left, right):
            if a.attribute and a.attribute is b.attribute:
                reason = f"{a.text!r} and {b.text!r} are both values of {a.attribute.text!r}"
                raise NotationError(reason, column=column)
            if a is b or a.holders.keys().isdisjoint(b.holders):
                raise NotationError(f"the declarations do not relate {a.text!r} to {b.text!r}", column=column)
        return self.meets(a, b)

    def order(self, left: s.Term, op: str, right: s.Term, by: s.Name | None) -> Lit:
        scale, (here, there) = self._locate((left, right), by)
        return scale.compare(self.circuit, here, op, there)

    def apart(self, node: s.Apart) -> Lit:
        gap = node.kind == "gap"
        scale, (here, there) = self._locate(node.terms, node.by, steps=gap)
        return scale.apart(self.circuit, here, there, node.op, node.amount + gap)

    def pair(self, node: s.Pair) -> Lit:
        (a, b), (x, y), circuit = node.left, node.right, self.circuit
        ax, ay, bx, by = (self.equal(p, q, strict=False) for p in (a, b) for q in (x, y))
        return circuit.any((circuit.all((ax, by, -ay, -bx)), circuit.all((ay, bx, -ax, -by))))

    def relation(self, node: s.Relation) -> Lit:
        if node.kind in ("same", "differ"):
            return self._alike(node)
        circuit = self.circuit
        scale, spreads = self._locate(node.terms, node.by, steps=True)
        if node.kind == "between":
            middle, one, other = spreads
            return circuit.any(
                circuit.both(
                    scale.compare(circuit, low, "<", middle), scale.compare(circuit, middle, "<", high)
                )
                for low, high in ((one, other), (other, one))
            )
        if node.kind == "opposite" and (not scale.circular or len(scale.values) % 2):
            raise NotationError("`opposite` needs a `circle` with an even number of places")
        distance = len(scale.values) // 2 if node.kind == "opposite" else 1
        return scale.apart(circuit, spreads[0], spreads[1], "=", Decimal(distance))

    def _alike(self, node: s.Relation) -> Lit:
        circuit = self.circuit
        if len(node.terms) < 2:
            raise NotationError(f"`{node.kind}` needs two or more names")
        label = self.symbols.resolve(node.by, label=True) if node.by else None
        if label is None:
            pairs = [self.equal(a, b, strict=False) for a, b in combinations(node.terms, 2)]
            if all(lit == FALSE for lit in pairs) and all(self._is_entity(term) for term in node.terms):
                raise NotationError(f"say in what they are compared, as in `{show(node)} by colour`")
        elif label.kind in ("property", "one"):
            has = [self.equal(term, s.Name(label.text)) for term in node.terms]
            pairs = [circuit.iff(a, b) for a, b in combinations(has, 2)]
        else:
            scale, spreads = self._locate(node.terms, node.by, ordered=False)
            pairs = [scale.compare(circuit, a, "=", b) for a, b in combinations(spreads, 2)]
        return circuit.all(pairs) if node.kind == "same" else -circuit.any(pairs)

    def _is_entity(self, term: s.Term) -> bool:
        return isinstance(term, s.Name) and self.referent(term).kind == "entity"

    def _locate(
        self, terms: Sequence[s.Term], by: s.Name | None, *, steps: bool = False, ordered: bool = True
    ) -> tuple[Scale, list[Spread]]:
        owner = self._scale_for(terms, by)
        scale = self.scales_used.get(owner.text) or Scale.of(owner)
        if ordered:
            self.scales_used[owner.text] = scale
        offsets = [term for term in terms if isinstance(term, s.Offset)]
        steps = steps or any(term.steps or isinstance(term.base, s.Place) for term in offsets)
        if steps and scale.amounts and not all(term.steps for term in offsets):
            units = {b - a for a, b in zip(scale.amounts, scale.amounts[1:], strict=False)}
            if units != {1}:
                raise NotationError("an offset here counts places: add `step` after the number")
        return scale, [self._spread(term, owner, scale, steps) for term in terms]

    def _scale_for(self, terms: Sequence[s.Term], by: s.Name | None) -> Symbol:
        if by is not None:
            label = self.symbols.resolve(by, label=True)
            if not label.values:
                raise NotationError(f"{by.text!r} is not the label of a set of values", column=by.column)
            return label
        names = [node for term in terms for node in s.walk(term) if isinstance(node, s.Name)]
        named = [symbol for name in names if (symbol := self.symbols.find(name))]
        ordered = [
            x for x in self.symbols.sets if x.declaration and x.declaration.kind in ("order", "circle")
        ]
        subjects = {subject.text for subject in self.symbols.subjects}
        ones = [x for x in named if x.kind == "one" and not (ordered and subjects.issuperset(x.holders))]
        if ones:
            return ones[0]
        if len(ordered) == 1:
            return ordered[0]
        if not ordered:
            raise NotationError("nothing is ordered: declare a scale, as in `order place: 1..5`")
        raise NotationError(f"several sets are ordered: add {' or '.join(f'`by {x.text}`' for x in ordered)}")

    def _spread(self, term: s.Term, owner: Symbol, scale: Scale, steps: bool) -> Spread:
        points = scale.coordinates(steps=steps)
        if isinstance(term, s.Offset):
            return scale.shift(self._spread(term.base, owner, scale, steps), term.amount)
        if isinstance(term, s.Place):
            return fixed(points[self._rank(term, owner)])
        if isinstance(term, s.Name) and term.within is None:
            own = self.symbols.find(s.Name(term.text, owner.text))
            if own and not (owner.kind == "attribute" and term.text in self.symbols.entities):
                return fixed(points[scale.values.index(own)])
            if scale.amounts and not steps and not self.symbols.find(term) and (bare := amount_of(term.text)):
                return fixed(bare[0])
        symbol = self.referent(term)
        if symbol in scale.values:
            return fixed(points[scale.values.index(symbol)])
        if not symbol.unique:
            raise NotationError(f"several subjects may be {symbol.text!r}, so it has no one place")
        if symbol.holders.keys().isdisjoint(key for value in scale.values for key in value.holders):
            raise NotationError(f"{symbol.text!r} has no {scale.label}")
        return {at: self.meets(symbol, value) for at, value in zip(points, scale.values, strict=True)}

    def _rank(self, place: s.Place, owner: Symbol) -> int:
        size = len(owner.values)
        if not 1 <= abs(place.index) <= size:
            raise NotationError(f"{owner.text!r} has {size} places, so there is no @{place.index}")
        full = size == len(self.symbols.subjects) and all(value.unique for value in owner.values)
        if owner.kind == "attribute" and not full:
            raise NotationError(f"some places in {owner.text!r} may be empty: name the value, or use `<`")
        return place.index - 1 if place.index > 0 else size + place.index
