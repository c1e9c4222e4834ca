"""Proposition expansion: a reading becomes background rules and the paper's Classes A, B and C."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from rmath_agent.logic import limits
from rmath_agent.logic import syntax as s
from rmath_agent.logic.assumptions import assumptions
from rmath_agent.logic.circuit import TRUE, Circuit, Lit
from rmath_agent.logic.formulas import Formulas, Habit
from rmath_agent.logic.problem import Category, Cell, Claim, Constraint, Problem, Question
from rmath_agent.logic.questions import expand_question
from rmath_agent.logic.symbols import Symbol, Symbols
from rmath_agent.logic.syntax import NotationError


def expand(reading: s.Reading) -> Problem:
    """Raises NotationError where a line misuses the declarations, or nothing is asked."""
    if len(reading) > limits.LINES:
        raise NotationError(f"the notation has more than {limits.LINES:,} lines")
    circuit = Circuit()
    formulas = Formulas(Symbols(circuit))
    background = _declare(reading, formulas.symbols)
    truths = _introduce_speakers(reading, formulas)
    formulas.habits = list(_habits(reading))

    clues: list[Constraint] = []
    claims: list[Claim] = []
    for index, line in enumerate(reading, 1):
        with _located(line):
            if isinstance(line.body, s.Clue):
                clues.append(Constraint(index, formulas.lit(line.body.formula)))
            elif isinstance(line.body, s.Statement):
                speaker, truth = truths[index]
                content = formulas.lit(line.body.formula)
                claims.append(
                    Claim(Constraint(index, circuit.iff(truth, content)), speaker, truth, content, None)
                )
    questions = _questions(reading, formulas)

    # A clue that gives statements' truth outright makes them Class A. Other talk of truth is Class B.
    variables = {claim.truth for claim in claims}
    settling = [clue for clue in clues if variables.issuperset(map(abs, circuit.conjuncts(clue.lit)))]
    settled = {abs(lit): lit > 0 for clue in settling for lit in circuit.conjuncts(clue.lit)}
    claims = [replace(claim, settled=settled.get(claim.truth)) for claim in claims]
    class_b = [claim.constraint for claim in claims if claim.settled is None]
    if class_b:
        class_b += [c for c in clues if c not in settling and _mentions_truth(reading[c.line - 1])]
    uncertain = set(class_b)
    class_a = [c for c in (*clues, *(claim.constraint for claim in claims)) if c not in uncertain]
    return Problem(
        reading=reading,
        circuit=circuit,
        category="hypothetical" if class_b else _certain_category(reading),
        background=tuple(background),
        class_a=tuple(sorted(class_a, key=lambda clue: clue.line)),
        class_b=tuple(sorted(class_b, key=lambda clue: clue.line)),
        claims=tuple(claims),
        questions=tuple(questions),
        cells=tuple(_cells(formulas.symbols)),
        assumptions=tuple(assumptions(reading, formulas)),
    )


@contextmanager
def _located(line: s.Line) -> Iterator[None]:
    try:
        yield
    except NotationError as error:
        raise NotationError(error.reason, line.number, error.column) from None


def _declare(reading: s.Reading, symbols: Symbols) -> list[Constraint]:
    declared = [
        (i, line, line.body) for i, line in enumerate(reading, 1) if isinstance(line.body, s.Declaration)
    ]
    background = []
    for index, line, declaration in sorted(declared, key=lambda entry: entry[2].kind != "who"):
        with _located(line):
            background.append(Constraint(index, symbols.declare(declaration)))
    return [rule for rule in background if rule.lit != TRUE]


def _introduce_speakers(reading: s.Reading, formulas: Formulas) -> dict[int, tuple[str | None, Lit]]:
    """Give every statement its truth variable first, since statements may refer to later ones."""
    truths = {}
    for index, line in enumerate(reading, 1):
        if isinstance(line.body, s.Statement):
            name = line.body.speaker
            with _located(line):
                speaker = Symbol("entity", f"line {index}", unique=True)
                if name:
                    speaker = formulas.symbols.find(name) or formulas.symbols.entity(name.text)
            truth = formulas.circuit.var()
            formulas.spoken.setdefault(speaker, []).append(truth)
            truths[index] = (speaker.text if name else None, truth)
    return truths


def _habits(reading: s.Reading) -> Iterator[Habit]:
    for line in reading:
        if isinstance(line.body, s.Clue):
            formula = line.body.formula
            for part in (
                formula.parts if isinstance(formula, s.Junction) and formula.op == "and" else [formula]
            ):
                match part:
                    case s.Quantified(
                        s.Quantity("all"), s.Test(s.Having() as group, False, s.Truth(value, None))
                    ):
                        yield Habit(group, value)


def _questions(reading: s.Reading, formulas: Formulas) -> list[Question]:
    asked = [(i, line, line.body) for i, line in enumerate(reading, 1) if isinstance(line.body, s.Ask)]
    if not 1 <= len(asked) <= limits.QUESTIONS:
        many = f"there are more than {limits.QUESTIONS} questions"
        raise NotationError(many if asked else "nothing is asked: add an `ask` line")
    questions = {}
    for index, line, ask in asked:
        with _located(line):
            questions[index] = expand_question(formulas, index, ask)
    choices = [index for index, _, ask in asked if isinstance(ask, s.AskWhich)]
    for index, line in enumerate(reading, 1):
        if isinstance(line.body, s.Option):
            with _located(line):
                if not choices:
                    raise NotationError("an `option` needs an `ask which` line")
                owner = questions[max((at for at in choices if at < index), default=choices[0])]
                if line.body.label in dict(owner.candidates):
                    raise NotationError(f"option {line.body.label} is given twice")
                option = (line.body.label, formulas.lit(line.body.formula))
                questions[owner.line] = replace(
                    owner, candidates=(*owner.candidates, option), options=(*owner.options, index)
                )
    for index, line, ask in asked:
        if index in choices and len(questions[index].candidates) < 2:
            raise NotationError("`ask which` needs two or more `option` lines", line.number)
        if isinstance(ask, s.AskTable) and not formulas.symbols.sets:
            raise NotationError("`ask table` needs a declared set of values or a property", line.number)
    return list(questions.values())


def _mentions_truth(line: s.Line) -> bool:
    return any(isinstance(node, s.Truth) for node in s.walk(line.body))


def _certain_category(reading: s.Reading) -> Category:
    clues = (line.body for line in reading if isinstance(line.body, s.Clue | s.Statement))
    nested = any(isinstance(node, s.Conditional) for clue in clues for node in s.walk(clue))
    return "nested" if nested else "direct"


def _cells(symbols: Symbols) -> Iterator[Cell]:
    def yes_no(subject: str | None, label: str, lit: Lit) -> Cell:
        return Cell(subject, label, (("yes", lit), ("no", -lit)), yes_no=True)

    for subject in (subject.text for subject in symbols.subjects):
        for label in symbols.sets:
            if label.kind == "attribute":
                yield Cell(subject, label.text, tuple((v.text, v.holders[subject]) for v in label.values))
            elif label.kind == "property":
                yield yes_no(subject, label.text, label.holders[subject])
    for label in symbols.sets:
        if label.kind == "one":
            yield Cell(None, label.text, tuple(label.holders.items()))
        elif label.kind == "fact":
            yield yes_no(None, label.text, label.lit)
