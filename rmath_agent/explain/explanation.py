"""All that is said about a verdict. Each part has its own allowance, and is left out if that runs dry."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from rmath_agent.checker.verdict import Verdict
from rmath_agent.errors import SolverError
from rmath_agent.explain import effort
from rmath_agent.explain.assumed import in_chinese
from rmath_agent.explain.derive import derive
from rmath_agent.explain.effort import MeteredOracle
from rmath_agent.explain.facts import Facts
from rmath_agent.explain.language import Language, language_of
from rmath_agent.explain.model import Entry, Explanation, Quoted, Statement, Step
from rmath_agent.explain.narrate import narrate
from rmath_agent.explain.quoting import Quoter
from rmath_agent.explain.setter import Setter
from rmath_agent.explain.words import Words
from rmath_agent.logic import syntax as s
from rmath_agent.logic.circuit import FALSE, Lit
from rmath_agent.logic.problem import Problem

T = TypeVar("T")


def language_for(problem: Problem, sentences: Sequence[str]) -> Language:
    """The language of the text, or of the declared names when there is no text."""
    declared = (line.body for line in problem.reading if isinstance(line.body, s.Declaration))
    names = [
        name for body in declared for name in (body.label or "", *body.members) if len(name.encode()) > 1
    ]
    if sentences:
        return language_of(" ".join(sentences))
    return "zh" if 2 * sum(language_of(name) == "zh" for name in names) >= max(1, len(names)) else "en"


def explain(
    problem: Problem, verdict: Verdict, sentences: Sequence[str], assumptions: Sequence[str]
) -> Explanation:
    language = language_for(problem, sentences)
    quoter = Quoter(Words(problem, language, " ".join(sentences)), sentences)
    say, notes = quoter.say, []

    def within_bounds(work: Callable[[], T], note: str) -> T | None:
        try:
            return work()
        except (SolverError, s.NotationError):  # the second: our own gates took the circuit past its limit
            notes.append(note)
            return None

    table = mends = settlements = unneeded = None
    advice = say("The advice for setters took too long to find.", "给出题者的建议耗时过长，已略去。")
    if verdict.conflict:
        mends = within_bounds(lambda: Setter(problem, verdict, quoter).mends(), advice)
    else:
        table = within_bounds(
            lambda: _table(problem, quoter), say("The table took too long to fill.", "表格耗时过长，已略去。")
        )
        statuses = {question.status for question in verdict.questions}
        if "ambiguous" in statuses:
            settlements = within_bounds(lambda: Setter(problem, verdict, quoter).settlements(), advice)
        elif statuses == {"solved"}:
            unneeded = within_bounds(lambda: Setter(problem, verdict, quoter).unneeded(), advice)
    too_long = say("The proof is too long to show. The verdict stands.", "证明过长，无法列出；结论不受影响。")
    steps = within_bounds(lambda: _proof(problem, verdict, quoter), too_long)
    return Explanation(
        language=language,
        questions=[
            quoter.sentence(asked.line) or quoter.words.line(asked.line) for asked in problem.questions
        ],
        steps=steps or [],
        table=table[0] if table else [],
        statements=table[1] if table else [],
        clash=[Quoted(line=line, text=quoter.quote(line, exact=True)) for line in verdict.conflict],
        mends=mends,
        settlements=settlements,
        unneeded=unneeded,
        assumptions=list(map(in_chinese, assumptions) if language == "zh" else assumptions),
        notes=notes,
    )


def _table(problem: Problem, quoter: Quoter) -> tuple[list[Entry], list[Statement]]:
    lits = [-lit for cell in problem.cells for _, lit in cell.choices]
    lits += [sign * claim.truth for claim in problem.claims for sign in (1, -1)]
    forced = set(MeteredOracle(problem, effort.TABLE).forced(lits, [clue.lit for clue in problem.clues], []))
    entries = [
        Entry(
            subject=cell.subject,
            label=cell.label,
            values=[value for value, lit in cell.choices if -lit not in forced],
            yes_no=cell.yes_no,
        )
        for cell in problem.cells
    ]
    statements = [
        Statement(
            line=claim.constraint.line,
            text=quoter.quote(claim.constraint.line),
            speaker=claim.speaker,
            true=True if claim.truth in forced else False if -claim.truth in forced else None,
        )
        for claim in problem.claims
    ]
    return entries, statements


def _proof(problem: Problem, verdict: Verdict, quoter: Quoter) -> list[Step]:
    facts, oracle = Facts(problem), MeteredOracle(problem, effort.PROOF)
    if verdict.conflict:
        clashing = [clue for clue in problem.clues if clue.line in verdict.conflict]
        return narrate(derive(facts, oracle, clashing, [FALSE]), facts, quoter)
    return narrate(derive(facts, oracle, problem.clues, _goals(facts, oracle, verdict)), facts, quoter)


def _goals(facts: Facts, oracle: MeteredOracle, verdict: Verdict) -> list[Lit]:
    """What the verdict rests on: each answer, or for an open question whatever is certain about it."""
    problem = facts.problem
    clues, goals = [clue.lit for clue in problem.clues], []
    for question, result in zip(problem.questions, verdict.questions, strict=True):
        if question.kind == "table":
            asked = [lit for cell in problem.cells_for(question) for _, lit in cell.choices]
            goals += oracle.forced(asked, clues, [])
            continue
        true = [lit for _, lit in question.candidates]
        false = [-lit for lit in true]
        certain = oracle.forced([*true, *false], clues, [])
        if result.status == "solved" and question.kind != "who":
            certain = [
                lit for lit in certain if lit in (true if question.kind in ("value", "must") else false)
            ] or certain
        trivial = oracle.forced(certain, [], [])
        wanted = [lit for lit in certain if lit not in trivial] or [
            lit for lit in certain if abs(lit) != abs(FALSE)
        ]
        for answer, lit in question.candidates:
            if lit in wanted or -lit in wanted:
                goals.append(facts.add_goal(question, answer, lit, lit in wanted))
    return goals
