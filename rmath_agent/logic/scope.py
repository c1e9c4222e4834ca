"""What a set of declarations lets a line say, for decoding that cannot misuse a name."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from rmath_agent.logic import syntax as s
from rmath_agent.logic.circuit import Circuit
from rmath_agent.logic.relations import Relations
from rmath_agent.logic.symbols import Symbols, fold

Names = tuple[s.Name, ...]
_MOST_NAMES = 120


@dataclass(frozen=True)
class Scope:
    related: dict[s.Name, Names]
    """Every name that refers to entities, with the names that it may be equal to."""
    entities: Names
    labels: Names
    facts: Names
    askable: Names
    """Labels that make a question alone, as in `ask culprit`."""
    scaled: bool
    """Whether anything is ordered."""


def scope_of(declarations: Iterable[s.Declaration]) -> Scope | None:
    """None where the declarations are wrong in themselves, or too many to pair up."""
    return _scope(tuple(sorted(declarations, key=lambda declaration: declaration.kind != "who")))


@lru_cache(maxsize=64)
def _scope(declarations: tuple[s.Declaration, ...]) -> Scope | None:
    if sum(len(declaration.members) for declaration in declarations) > _MOST_NAMES:
        return None
    symbols = Symbols(Circuit())
    try:
        for declaration in declarations:
            symbols.declare(declaration)
    except s.NotationError:
        return None

    def labels(*kinds: str) -> Names:
        return tuple(s.Name(label.text) for label in symbols.sets if label.kind in kinds)

    entities = tuple(map(s.Name, symbols.entities))
    values = [
        (value.text, label.text) for label in symbols.sets for value in label.values if value.kind == "value"
    ]
    uses = Counter(map(fold, (*symbols.entities, *(text for text, _ in values))))
    terms = [*entities, *labels("property", "one")]
    terms += [s.Name(text, label if uses[fold(text)] > 1 else None) for text, label in values]
    relations = Relations(symbols)
    return Scope(
        related={left: tuple(right for right in terms if _relates(relations, left, right)) for left in terms},
        entities=entities,
        labels=labels("attribute", "property", "one"),
        facts=labels("fact"),
        askable=labels("property", "one"),
        scaled=any(declaration.kind in ("order", "circle", "one") for declaration in declarations),
    )


def _relates(relations: Relations, left: s.Name, right: s.Name) -> bool:
    try:
        relations.equal(left, right)
    except s.NotationError:
        return False
    return True
