"""RMath's gold annotation and a reading, both as (subject, value, polarity) over the record's object sets."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from rmath_agent.datasets import Proposition, RMathRecord
from rmath_agent.evaluation.choices import Choices
from rmath_agent.evaluation.words import negations, words
from rmath_agent.logic import syntax as s
from rmath_agent.logic.annotation import annotate
from rmath_agent.logic.problem import Problem

Triple = tuple[str, str, bool]
Atom = tuple[str, str, bool] | None
"""Two names from a reading, and whether they go together. None for anything else, such as an order."""

_ABOUT_TRUTH = frozenset(words("lie lied lying truth true false 谎 假 真"))


@dataclass(frozen=True)
class Classes:
    """Each class's propositions. None counts those that could not be mapped."""

    a: Counter[Triple | None]
    b: Counter[Triple | None]
    c: Counter[Triple | None]
    b_num: list[int]


class Objects:
    """A record's sets. One with a single member, often a phrase such as "won the prize", is implied."""

    def __init__(self, record: RMathRecord) -> None:
        subjects, *values = list(record.objects.values()) or [()]
        names = [name for found in values for name in found]
        affirmative = [name for name in names if not negations(words(name))]
        paired = len(names) == 2 and len(affirmative) == 1  # "can swim" and "cannot swim" are one value
        self.subjects, self.values = Choices(subjects), Choices(affirmative if paired else names)
        self._known = [word for name in (*self.subjects.names, *self.values.names) for word in words(name)]

    def of_text(self, proposition: Proposition) -> Triple | None:
        rest = tuple(map(self._mended, words(proposition.text)))
        positive = negations(rest) % 2 == (proposition.truth == "false")
        names = []
        for choices in (self.subjects, self.values):
            if len(choices.names) == 1:
                names.append(choices.names[0])
                continue
            mentions = choices.mentions(rest)
            if len({name for _, _, name in mentions}) != 1:
                return None
            start, end, name = mentions[0]
            names.append(name)
            rest = (*rest[:start], *rest[end:])
        return None if _ABOUT_TRUTH.intersection(rest) - set(self._known) else (names[0], names[1], positive)

    def of_atom(self, atom: Atom) -> Triple | None:
        if atom is None:
            return None
        left, right, positive = atom
        for one, other in ((left, right), (right, left)):
            subject, value = _member(self.subjects, one), _member(self.values, other)
            if subject and value:
                return subject, value, positive != bool(negations((*words(one), *words(other))) % 2)
        return None

    def _mended(self, word: str) -> str:
        return next(iter(get_close_matches(word, self._known, 1, 0.8)), word) if len(word) > 4 else word


def _member(choices: Choices, name: str) -> str | None:
    return choices.names[0] if len(choices.names) == 1 else gold_name(choices, name)


def gold_name(choices: Choices, name: str) -> str | None:
    """The member of a gold set that is this name, allowing for a typo in a long one."""
    near = get_close_matches(name, choices.names, 2, 0.82) if len(name) > 6 else []
    return choices.resolve(name) or (near[0] if len(near) == 1 else None)


def gold_classes(record: RMathRecord, objects: Objects) -> Classes:
    class_b = [part for group in record.class_b.values() for statement in group for part in statement]
    a, b, c = (Counter(map(objects.of_text, found)) for found in (record.class_a, class_b, record.class_c))
    return Classes(a, b, c, sorted(record.b_num.values()))


def reading_classes(problem: Problem, objects: Objects) -> Classes:
    """By the gold's conventions: if-thens are a Class B group, and so are the values that a denial leaves."""
    settled = {claim.constraint.line: claim.settled for claim in problem.claims}
    class_a: list[Atom] = []
    class_b: list[Atom] = []
    conditionals = 0
    for number, line in enumerate(problem.reading, 1):
        if not isinstance(body := line.body, s.Clue | s.Statement):
            continue
        if (truth := settled.get(number, True)) is None:
            class_b += _atoms(body.formula, True)
        elif any(isinstance(node, s.Conditional) for node in s.walk(body)):
            class_b += _atoms(body.formula, True)
            conditionals += 1
        elif not _is_rule(body.formula):
            class_a += _atoms(body.formula, truth)
    b_num = [group.true_count for group in annotate(problem).class_b.groups if group.true_count is not None]
    b_num += [conditionals] if conditionals else []
    if problem.category == "direct":
        expansions = list(filter(None, (_left_open(atom, problem) for atom in class_a)))
        class_b += [atom for group in expansions for atom in group]
        b_num += [1] * len(expansions)
    a, b, c = (Counter(map(objects.of_atom, found)) for found in (class_a, class_b, _candidates(problem)))
    return Classes(a, b, c, sorted(b_num))


def _is_rule(formula: s.Formula) -> bool:
    """Talk of truth, and a count over everyone such as "exactly one won", are no propositions in the gold."""
    counts_all = isinstance(formula, s.Quantified) and formula.test.group is None
    return counts_all or any(isinstance(node, s.Truth) for node in s.walk(formula))


def _atoms(formula: s.Formula, positive: bool) -> Iterator[Atom]:
    match formula:
        case s.Not(inner):
            yield from _atoms(inner, not positive)
        case s.Junction(_, parts) | s.CountOf(_, parts):
            for part in parts:
                yield from _atoms(part, positive)
        case s.Conditional(_, left, right):
            yield from (*_atoms(left, positive), *_atoms(right, positive))
        case s.Compare(s.Name(left), "=" | "!=" as op, s.Name(right)):
            yield left, right, positive == (op == "=")
        case s.Quantified(quantity, s.Test(s.Listed(terms), negated, s.Name(target))):
            sign = positive ^ negated ^ (quantity.kind == "no")
            yield from ((term.text, target, sign) if isinstance(term, s.Name) else None for term in terms)
        case _:
            yield None


def _left_open(atom: Atom, problem: Problem) -> list[Atom]:
    """The paper's expansion: "Ada is not from Oslo" leaves each other city."""
    if atom and not atom[2]:
        for subject, value in (atom[:2], atom[1::-1]):
            for line in problem.reading:
                if isinstance(found := line.body, s.Declaration) and found.label and value in found.members:
                    return [(subject, other, True) for other in found.members if other != value]
    return []


def _candidates(problem: Problem) -> Iterable[Atom]:
    question = problem.questions[0]
    answers = [answer for answer, _ in question.candidates]
    match problem.reading[question.line - 1].body:
        case s.AskValue(label, s.Name(subject)) if answers == ["yes", "no"]:
            return [(subject, label.text, sign) for sign in (True, False)]
        case s.AskValue(_, s.Name(name)) | s.AskFormula(s.Fact(s.Name(name))):
            return [(name, answer, True) for answer in answers]
        case s.AskFormula(s.Compare(s.Who(), op, s.Name(name)) | s.Compare(s.Name(name), op, s.Who())):
            return [(answer, name, op == "=") if op in ("=", "!=") else None for answer in answers]
        case s.AskFormula(s.Compare(s.Name(), "=" | "!=", s.Name()) as formula):
            return [*_atoms(formula, True), *_atoms(formula, False)]
    return [None] * len(answers)
