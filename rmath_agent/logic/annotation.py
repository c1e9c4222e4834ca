"""The paper's annotation as a pydantic schema. It and the notation convert to each other without loss."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import from_json

from rmath_agent.logic import syntax as s
from rmath_agent.logic.expand import expand
from rmath_agent.logic.parser import parse, parse_line
from rmath_agent.logic.printer import print_line, print_reading, show
from rmath_agent.logic.problem import Category, Claim, Problem
from rmath_agent.logic.syntax import NotationError

TruthValue = Literal["true", "false", "uncertain"]


class _Model(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Entry(_Model):
    """What every part of an annotation has: its place, and the text that it came from."""

    line: int
    """Its place in the notation, from 1."""
    sentences: list[int] = []
    span: tuple[int, int] | None = None


class ObjectSet(Entry):
    kind: s.SetKind
    label: str | None = None
    members: list[str]
    sizes: list[int] | None = None


class Proposition(Entry):
    formula: str
    """In the notation."""
    truth: TruthValue
    statement: bool = False
    speaker: str | None = None


class Group(_Model):
    """Class B statements that are counted together."""

    name: str
    """`all`, or a speaker."""
    statements: list[Proposition]
    true_count: int | None = None
    """The paper's `B_num`, where the rules fix it outright."""


class ClassB(_Model):
    groups: list[Group] = []
    rules: list[Proposition] = []


class Asked(Entry):
    formula: str
    options: list[Proposition] = []
    candidates: list[str] = []
    """The Class C propositions, by the answer that each would give. All are uncertain."""


class Untranslated(Entry):
    kind: s.MarkKind


class Annotation(_Model):
    schema_version: Literal[1] = 1
    category: Category
    object_sets: list[ObjectSet]
    class_a: list[Proposition]
    class_b: ClassB
    class_c: list[Asked]
    untranslated: list[Untranslated] = []

    @classmethod
    def from_notation(cls, notation: str) -> "Annotation":
        return annotate(expand(parse(notation)))

    def to_notation(self) -> str:
        return print_reading(_reading(self))


def annotate(problem: Problem) -> Annotation:
    reading = problem.reading
    truths: dict[int, TruthValue] = {
        claim.constraint.line: "uncertain" if claim.settled is None else "true" if claim.settled else "false"
        for claim in problem.claims
    }

    def proposition(number: int) -> Proposition:
        line = reading[number - 1]
        body, place = line.body, _place(number, line)
        if isinstance(body, s.Statement):
            speaker = show(body.speaker) or None
            formula = show(body.formula)
            return Proposition(
                **place, formula=formula, truth=truths[number], statement=True, speaker=speaker
            )
        return Proposition(
            **place, formula=show(body), truth="uncertain" if isinstance(body, s.Option) else "true"
        )

    sets, marks = [], []
    for number, line in enumerate(reading, 1):
        if isinstance(body := line.body, s.Declaration):
            sizes = list(body.sizes) if max(body.sizes) > 1 else None
            members = list(body.members)
            sets.append(
                ObjectSet(
                    **_place(number, line), kind=body.kind, label=body.label, members=members, sizes=sizes
                )
            )
        elif isinstance(body, s.Mark):
            marks.append(Untranslated(**_place(number, line), kind=body.kind))
    return Annotation(
        category=problem.category,
        object_sets=sets,
        class_a=[proposition(clue.line) for clue in problem.class_a],
        class_b=ClassB(
            groups=[
                Group(name=name, statements=list(map(proposition, lines)), true_count=count)
                for name, lines, count in _groups(problem)
            ],
            rules=[proposition(clue.line) for clue in problem.class_b if clue.line not in truths],
        ),
        class_c=[
            Asked(
                **_place(question.line, reading[question.line - 1]),
                formula=show(reading[question.line - 1].body),
                options=list(map(proposition, question.options)),
                candidates=[text for text, _ in question.candidates],
            )
            for question in problem.questions
        ],
        untranslated=marks,
    )


def load(document: str) -> Problem:
    """Expand annotation JSON. Its truth values and counts must agree with its formulas."""
    try:
        found = from_json(document)
    except ValueError as error:
        raise NotationError(f"the annotation is not valid JSON: {error}") from None
    try:
        given = Annotation.model_validate(found.get("annotation", found))  # a saved result holds one
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the document"
        raise NotationError(f"the annotation is not valid at {where}: {first['msg']}") from None
    problem = expand(_reading(given))
    derived = annotate(problem)
    for ours, theirs in zip(_propositions(derived), _propositions(given), strict=True):
        if ours.truth != theirs.truth:
            reason = f"`{theirs.formula}` is marked {theirs.truth}, but the formulas make it {ours.truth}"
            raise NotationError(f"{reason}: edit a formula instead", theirs.line)
    counts = [[(group.name, group.true_count) for group in a.class_b.groups] for a in (given, derived)]
    if any(count is not None and (name, count) not in counts[1] for name, count in counts[0]):
        raise NotationError("a true_count disagrees with the Class B rules: edit the rule instead")
    return problem


def _place(number: int, line: s.Line) -> dict[str, Any]:
    return {"line": number, "sentences": list(line.sentences), "span": line.span}


def _groups(problem: Problem) -> Iterator[tuple[str, list[int], int | None]]:
    """One group for each speaker when the rules count that way, and otherwise one for all."""
    claims = [claim for claim in problem.claims if claim.settled is None]
    required = {part for rule in problem.class_b for part in problem.circuit.conjuncts(rule.lit)}

    def true_count(lits: list[int]) -> int | None:
        return problem.circuit.fixed_count(lits, required)

    speakers: dict[str, list[Claim]] = {}
    for claim in claims:
        speakers.setdefault(claim.speaker or "", []).append(claim)
    counted = [(name, own, true_count([claim.truth for claim in own])) for name, own in speakers.items()]
    if claims and ("" in speakers or all(count is None for _, _, count in counted)):
        counted = [("all", claims, true_count([claim.truth for claim in claims]))]
    for name, own, count in counted:
        yield name, [claim.constraint.line for claim in own], count


def _propositions(annotation: Annotation) -> list[Proposition]:
    statements = (statement for group in annotation.class_b.groups for statement in group.statements)
    options = (option for asked in annotation.class_c for option in asked.options)
    return sorted(
        [*annotation.class_a, *annotation.class_b.rules, *statements, *options], key=lambda p: p.line
    )


def _reading(annotation: Annotation) -> s.Reading:
    entries: list[tuple[Entry, str]] = [(mark, mark.kind) for mark in annotation.untranslated]
    entries += [(asked, asked.formula) for asked in annotation.class_c]
    for found in annotation.object_sets:
        sizes = found.sizes or [1] * len(found.members)
        if len(sizes) != len(found.members) or not sizes:
            raise NotationError("an object set needs members, and one size for each if any", found.line)
        entries.append(
            (found, show(s.Declaration(found.kind, found.label, tuple(found.members), tuple(sizes))))
        )
    for stated in _propositions(annotation):
        lead = f"{stated.speaker} says " if stated.speaker else "claim " if stated.statement else ""
        entries.append((stated, lead + stated.formula))
    reading = []
    for entry, text in sorted(entries, key=lambda pair: pair[0].line):
        lines = parse_line(text, entry.line)
        if len(lines) != 1 or lines[0].sentences:
            raise NotationError("an entry holds one formula, with no citation", entry.line)
        if entry.span and not entry.sentences:
            raise NotationError("a span needs the number of its sentence", entry.line)
        reading += parse_line(
            print_line(s.Line(lines[0].body, tuple(entry.sentences), entry.span)), entry.line
        )
    return tuple(reading)
