"""Declarations to symbols: what each name stands for, and the background rules that come with it."""

import difflib
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from rmath_agent.logic import limits
from rmath_agent.logic import syntax as s
from rmath_agent.logic.circuit import TRUE, Circuit, Lit
from rmath_agent.logic.printer import quote
from rmath_agent.logic.syntax import NotationError


def fold(text: str) -> str:
    """The form in which names are compared: without case, width or the style of apostrophes."""
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("‘", "'")


@dataclass(eq=False)
class Symbol:
    """A declared name. An entity is a subject, a candidate of a `one`, or a speaker."""

    kind: Literal["entity", "value", "property", "one", "fact", "attribute"]
    text: str
    holders: dict[str, Lit] = field(default_factory=dict)
    """For each entity that the name could refer to, the literal that says it does."""
    unique: bool = False
    """Whether it refers to one entity at most."""
    attribute: "Symbol | None" = None
    values: list["Symbol"] = field(default_factory=list)
    declaration: s.Declaration | None = None
    lit: Lit = TRUE


class Symbols:
    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.subjects: list[Symbol] = []
        self.sets: list[Symbol] = []
        """Attributes, properties, `one`s and facts, in declared order."""
        self.entities: dict[str, Symbol] = {}
        self._named: dict[str, list[Symbol]] = defaultdict(list)

    def declare(self, declaration: s.Declaration) -> Lit:
        """Add a declaration's names, and return its background rule."""
        kind, members = declaration.kind, declaration.members
        if len(members) > limits.SET_MEMBERS:
            raise NotationError(f"a set may have at most {limits.SET_MEMBERS} members")
        if repeated := next((m for index, m in enumerate(members) if m in members[:index]), None):
            hint = f"; write `{quote(repeated)} * 2` for a sized set" if kind == "match" else ""
            raise NotationError(f"{repeated!r} is listed twice{hint}")
        if kind != "match" and set(declaration.sizes) != {1}:
            raise NotationError("only a `match` set may give sizes")
        if kind == "who":
            if self.subjects:
                raise NotationError("there is a second `who` line; declare the other set with `match`")
            self.subjects = [self.entity(member) for member in members]
            return TRUE
        if kind == "fact":
            for member in members:
                self._label(Symbol("fact", member, lit=self.circuit.var()))
            return TRUE
        if kind == "one":
            return self._one(declaration)
        if not self.subjects:
            raise NotationError(f"`{kind}` needs a `who` line that lists the subjects")
        if kind == "property":
            for member in members:
                self._label(Symbol("property", member, self._fresh(self.subjects)))
            return TRUE
        return self._attribute(declaration)

    def entity(self, text: str) -> Symbol:
        if text not in self.entities:
            self.entities[text] = self._add(Symbol("entity", text, {text: TRUE}, unique=True))
        return self.entities[text]

    def find(self, name: s.Name, *, label: bool = False) -> Symbol | None:
        """What a name stands for. With `label`, a set wins over a member of the same name."""
        found = self._named.get(fold(name.text), [])
        if name.within is not None:
            sets = [x for x in self._named.get(fold(name.within), []) if x.values]
            found = [x for x in found if any(x in owner.values for owner in sets)]
        found = [x for x in found if (x in self.sets) == label] or found
        found = [x for x in found if x.text == name.text] or found
        found = [x for x in found if x.kind == "entity"] or found
        if len(found) > 1:
            forms = (quote(x.text) + (f"[{quote(x.attribute.text)}]" if x.attribute else "") for x in found)
            raise NotationError(f"{name.text!r} could be {' or '.join(forms)}: write one", column=name.column)
        return found[0] if found else None

    def resolve(self, name: s.Name, *, label: bool = False) -> Symbol:
        if symbol := self.find(name, label=label):
            return symbol
        where = f" in {name.within!r}" if name.within else ""
        nearest = difflib.get_close_matches(fold(name.text)[:200], self._named, n=1, cutoff=0)
        hint = f"; the nearest declared name is {self._named[nearest[0]][0].text!r}" if nearest else ""
        raise NotationError(f"{name.text!r} is not declared{where}{hint}", column=name.column)

    def _one(self, declaration: s.Declaration) -> Lit:
        options = [self.entity(member) for member in declaration.members]
        holders = self._fresh(options)
        self._label(Symbol("one", declaration.label or "", holders, True, None, options, declaration))
        return self.circuit.exactly(list(holders.values()), 1)

    def _attribute(self, declaration: s.Declaration) -> Lit:
        circuit, distinct = self.circuit, declaration.kind != "each"
        spare = sum(declaration.sizes) - len(self.subjects)
        if distinct and spare < 0:
            raise NotationError(
                f"{len(self.subjects)} subjects cannot each take a different one of {sum(declaration.sizes)} "
                "values; list them all, give sizes (`doctor * 2`), or use `each` if values may repeat"
            )
        attribute = self._label(Symbol("attribute", declaration.label or "", declaration=declaration))
        rules = []
        for member, size in zip(declaration.members, declaration.sizes, strict=True):
            value = Symbol("value", member, self._fresh(self.subjects), distinct and size == 1, attribute)
            attribute.values.append(self._add(value))
            if distinct:
                count = circuit.at_most if spare else circuit.exactly
                rules.append(count(list(value.holders.values()), size))
        for subject in self.subjects:
            rules.append(circuit.exactly([value.holders[subject.text] for value in attribute.values], 1))
        return circuit.all(rules)

    def _fresh(self, entities: list[Symbol]) -> dict[str, Lit]:
        return {entity.text: self.circuit.var() for entity in entities}

    def _label(self, symbol: Symbol) -> Symbol:
        same = self._named.get(fold(symbol.text), [])
        if any(other in self.sets for other in same):
            raise NotationError(f"the label {symbol.text!r} is declared twice")
        self.sets.append(symbol)
        return self._add(symbol)

    def _add(self, symbol: Symbol) -> Symbol:
        self._named[fold(symbol.text)].append(symbol)
        return symbol
