"""Questions to their Class C candidates."""

from rmath_agent.logic import syntax as s
from rmath_agent.logic.circuit import Lit
from rmath_agent.logic.formulas import Formulas
from rmath_agent.logic.problem import Question
from rmath_agent.logic.symbols import Symbol
from rmath_agent.logic.syntax import NotationError


def expand_question(formulas: Formulas, line: int, ask: s.Ask) -> Question:
    """The candidates of `ask which` are left empty: its option lines add them."""
    symbols, circuit = formulas.symbols, formulas.circuit
    match ask:
        case s.AskTable(names):
            labels = [symbols.resolve(name, label=True) for name in names]
            for name, label in zip(names, labels, strict=True):
                if label not in symbols.sets:
                    raise NotationError(f"{name.text!r} is not the label of a set", column=name.column)
            return Question(line, "table", (), labels=tuple(label.text for label in labels))
        case s.AskWhich(mode):
            return Question(
                line, "could" if mode == "could" else "cannot" if mode == "cannot" else "must", ()
            )
        case s.AskCount(test):
            lits = [circuit.both(*member) for member in formulas.members(test)]
            return Question(
                line, "value", tuple((str(n), circuit.exactly(lits, n)) for n in range(len(lits) + 1))
            )
        case s.AskValue(name, term):
            label = symbols.resolve(name, label=True)
            if label.kind in ("property", "one"):
                return _yes_no(line, formulas.equal(term, name))
            if label.kind != "attribute":
                raise NotationError(f"{name.text!r} is not the label of an attribute", column=name.column)
            if isinstance(term, s.Name) and not formulas.referent(term).unique:
                raise NotationError(f"several subjects may be {term.text!r}", column=term.column)
            values = [(value.text, s.Name(value.text, label.text)) for value in label.values]
            return Question(
                line, "value", tuple((text, formulas.equal(term, value)) for text, value in values)
            )
        case s.AskFormula(s.Fact(name)) if (label := symbols.resolve(name, label=True)).kind != "fact":
            if label.kind in ("attribute", "entity"):
                reason = f"say what is asked about {name.text!r}, as in `ask pet(Ada)` or `ask table`"
                raise NotationError(reason, column=name.column)
            return Question(line, "value" if label.kind == "one" else "who", tuple(label.holders.items()))
        case s.AskFormula(formula):
            if s.Who() not in s.walk(formula):
                return _yes_no(line, formulas.lit(formula))
            candidates = []
            for candidate in _range_of_who(formulas, formula):
                formulas.who = candidate
                candidates.append((candidate.text, formulas.lit(formula)))
            formulas.who = None
            return Question(line, "who", tuple(candidates))
    raise TypeError(f"not a question: {ask!r}")


def _yes_no(line: int, lit: Lit) -> Question:
    return Question(line, "value", (("yes", lit), ("no", -lit)))


def _range_of_who(formulas: Formulas, formula: s.Formula) -> list[Symbol]:
    """Those of whom the question can be asked: speakers, the candidates of a `one`, or the subjects."""
    symbols = formulas.symbols
    for node in s.walk(formula):
        if isinstance(node, s.Compare) and node.op in ("=", "!=") and s.Who() in (node.left, node.right):
            other = node.right if node.left == s.Who() else node.left
            if isinstance(other, s.Truth) and formulas.spoken:
                return list(formulas.spoken)
            if isinstance(other, s.Name):
                symbol = symbols.resolve(other)
                if symbol.kind == "one":
                    return symbol.values
                if symbol.kind == "entity" and node is formula and not node.by:
                    reason = f"{other.text!r} is a subject: ask for its value, as in `ask pet({other.text})`"
                    raise NotationError(reason, column=other.column)
    if not symbols.subjects:
        raise NotationError("`who` has no subjects to range over: add a `who` line")
    return symbols.subjects
