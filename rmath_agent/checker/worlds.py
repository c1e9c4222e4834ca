"""Reading a world out of the literals that hold in it."""

from rmath_agent.checker.oracle import Holding
from rmath_agent.checker.verdict import StatementTruth, World
from rmath_agent.logic.problem import Cell, Problem, Question


def value_of(cell: Cell, holding: Holding) -> str:
    return next(text for text, lit in cell.choices if lit in holding)


def world_of(problem: Problem, question: Question, holding: Holding) -> World:
    subjects: dict[str, dict[str, str]] = {}
    unknowns: dict[str, str] = {}
    for cell in problem.cells_for(question):
        row = unknowns if cell.subject is None else subjects.setdefault(cell.subject, {})
        row[cell.label] = value_of(cell, holding)
    statements = [
        StatementTruth(line=claim.constraint.line, speaker=claim.speaker, true=claim.truth in holding)
        for claim in problem.claims
    ]
    return World(subjects=subjects, unknowns=unknowns, statements=statements)


def table_of(problem: Problem, question: Question, holding: Holding) -> list[list[str]]:
    """A row for each subject, then one for each `one` and fact."""
    rows: dict[tuple[bool, str], list[str]] = {}
    for cell in problem.cells_for(question):
        value, head = value_of(cell, holding), cell.subject or cell.label
        if cell.yes_no and cell.subject is not None:
            value = cell.label if value == "yes" else f"not {cell.label}"
        rows.setdefault((cell.subject is None, head), [head]).append(value)
    return list(rows.values())
