"""Order, distance and offsets along an attribute or a `one`."""

import operator
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from rmath_agent.logic.circuit import FALSE, TRUE, Circuit, Lit
from rmath_agent.logic.symbols import Symbol
from rmath_agent.logic.syntax import NotationError

COMPARISONS: dict[str, Callable[[Decimal, Decimal], bool]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_AMOUNT = re.compile(
    r"(\D*?)((?<![\w])-)?([0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(\.[0-9]+)?(?:st|nd|rd|th)?(\D*?)s?"
)
_CLOCK = re.compile(r"o.?clock|[ap]\.?m\b|[点时]", re.IGNORECASE)

Spread = dict[Decimal, Lit]
"""Where something lies: for each coordinate, the literal that says it lies there."""


def amount_of(text: str) -> tuple[Decimal, tuple[str, str]] | None:
    """The number in a value such as "$1,200" or "3 days", and the unit around it."""
    if not (found := _AMOUNT.fullmatch(text)):
        return None
    before, sign, whole, fraction, after = found.groups("")
    return Decimal(sign + whole.replace(",", "") + fraction), (before.strip(), after.strip())


@dataclass
class Scale:
    label: str
    values: list[Symbol]
    """From low to high."""
    amounts: list[Decimal] | None
    circular: bool

    @classmethod
    def of(cls, symbol: Symbol) -> "Scale":
        circular = bool(symbol.declaration and symbol.declaration.kind == "circle")
        parsed = [amount for value in symbol.values if (amount := amount_of(value.text))]
        numbers = [number for number, _ in parsed]
        one_unit = len(set(numbers)) == len(symbol.values) and len({unit for _, unit in parsed}) == 1
        # Twelve comes before one on a clock, so such a list keeps its own order.
        wraps = 12 in numbers and max(numbers) == 12 and _CLOCK.search(symbol.values[0].text)
        if circular or not one_unit or (wraps and numbers != sorted(numbers)):
            return cls(symbol.text, symbol.values, None, circular)
        ranked = sorted(zip(numbers, symbol.values, strict=True), key=lambda pair: pair[0])
        return cls(symbol.text, [value for _, value in ranked], sorted(numbers), circular)

    def coordinates(self, *, steps: bool) -> list[Decimal]:
        if self.amounts is None or steps:
            return [Decimal(rank) for rank in range(len(self.values))]
        return self.amounts

    def shift(self, spread: Spread, amount: Decimal) -> Spread:
        if not self.circular:
            return {at + amount: lit for at, lit in spread.items()}
        size = len(self.values)
        return {((at + amount) % size + size) % size: lit for at, lit in spread.items()}

    def compare(self, circuit: Circuit, left: Spread, op: str, right: Spread) -> Lit:
        """Linear in the scale's length: `<` shares a chain of "here or higher" gates."""
        if op in ("=", "!="):
            equal = circuit.any(circuit.both(lit, right.get(at, FALSE)) for at, lit in left.items())
            return equal if op == "=" else -equal
        if self.circular:
            raise NotationError("a circle has no before or after: use an offset, `next to` or `opposite`")
        if op in (">", ">="):
            left, right = right, left
        points = sorted(right)
        from_here = [FALSE]
        for at in reversed(points):
            from_here.append(circuit.any((right[at], from_here[-1])))
        from_here.reverse()
        first = bisect_left if op.endswith("=") else bisect_right
        return circuit.any(circuit.both(lit, from_here[first(points, at)]) for at, lit in left.items())

    def apart(self, circuit: Circuit, left: Spread, right: Spread, op: str, amount: Decimal) -> Lit:
        """Compare the distance between two things, the shorter way round on a circle."""

        def fits(here: Decimal, there: Decimal) -> bool:
            distance = abs(here - there)
            if self.circular:
                distance = min(distance, len(self.values) - distance)
            return COMPARISONS[op](distance, amount)

        return circuit.any(
            circuit.both(lit, circuit.any(other for there, other in right.items() if fits(here, there)))
            for here, lit in left.items()
        )


def fixed(at: Decimal) -> Spread:
    return {at: TRUE}
