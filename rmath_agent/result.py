"""The one result object: `--json`, batch rows, evaluation rows and the tools all give this."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from rmath_agent.checker.loop import decide
from rmath_agent.checker.verdict import QuestionResult, Verdict
from rmath_agent.errors import SolverError
from rmath_agent.explain.model import Explanation
from rmath_agent.logic import syntax as s
from rmath_agent.logic.annotation import Annotation, annotate
from rmath_agent.logic.expand import expand
from rmath_agent.logic.parser import parse
from rmath_agent.logic.printer import print_reading, show
from rmath_agent.logic.problem import Problem

Status = Literal["solved", "ambiguous", "contradictory", "unread", "error"]


class _Model(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Clue(_Model):
    """A line of the notation, with the text that it translates."""

    line: int
    notation: str
    sentences: list[int]
    text: str | None


class Usage(_Model):
    input_tokens: int = 0
    output_tokens: int = 0
    calls: int = 0


class Attempt(_Model):
    """One reading by the model, and what became of it."""

    kind: Literal["first", "repair", "fresh"]
    """A fresh reading is made without any feedback, to confirm another."""
    notation: str
    status: Status
    """What this reading alone would give."""
    answer: str | None = None
    problems: list[str] = []
    feedback: str | None = None
    """What the model was told about it."""
    confidence: float | None = None
    """The embedded model's probability for its least certain row."""
    usage: Usage = Field(default_factory=Usage)


class Result(_Model):
    schema_version: Literal[1] = 1
    status: Status
    answer: str | None = None
    answers: list[str] = []
    table: list[list[str]] | None = None
    truncated: bool = False
    message: str | None = None
    """Why the puzzle is unread, what failed, or a remark on the verdict."""
    notation: str | None = None
    """The reading that the verdict is about. None when unread."""
    draft: str | None = None
    """When unread: the best reading that was not trusted, to correct and pass to `check`."""
    failed_sentence: int | None = None
    """When unread: the number of the sentence that failed, if one is to blame."""
    reading_checked: bool = False
    """Whether the notation was checked against the puzzle's text."""
    sentences: list[str] = []
    questions: list[QuestionResult] = []
    conflict: list[Clue] = []
    explanation: Explanation | None = None
    """The proof, the table and the help for setters. None without a verdict, or when not asked for."""
    trace: str | None = None
    """The paper's nine steps in words, when asked for."""
    assumptions: list[str] = []
    annotation: Annotation | None = None
    model: str | None = None
    attempts: list[Attempt] = []
    usage: Usage = Field(default_factory=Usage)


def verdict_on(problem: Problem, sentences: list[str] | None = None) -> Result:
    """Run the checker. Pass the sentences only for a reading that is faithful to them."""
    verdict = decide(problem)
    first = verdict.questions[0]
    return Result(
        status=first.status,
        answer=first.answer,
        answers=first.answers,
        table=first.table,
        truncated=first.truncated,
        message=first.note,
        notation=print_reading(problem.reading),
        reading_checked=sentences is not None,
        sentences=sentences or [],
        questions=verdict.questions,
        conflict=[clue_at(problem.reading, line, sentences or []) for line in verdict.conflict],
        assumptions=list(problem.assumptions),
        annotation=annotate(problem),
    )


def explained(result: Result) -> Result:
    """The result with its explanation, which costs far more than the verdict did."""
    from rmath_agent.explain.explanation import explain

    if result.notation is None:
        return result
    verdict = Verdict(questions=result.questions, conflict=[clue.line for clue in result.conflict])
    explanation = explain(expand(parse(result.notation)), verdict, result.sentences, result.assumptions)
    return result.model_copy(update={"explanation": explanation})


def traced(result: Result) -> Result:
    """The result with the paper's nine steps for its first question."""
    from rmath_agent.explain.explanation import language_for
    from rmath_agent.explain.nine_steps import nine_steps

    if result.notation is None:
        return result
    problem = expand(parse(result.notation))
    try:
        trace = nine_steps(problem, language_for(problem, result.sentences))
    except (SolverError, s.NotationError):
        trace = "The trace is too long to show. The verdict stands."
    return result.model_copy(update={"trace": trace})


def clue_at(reading: s.Reading, number: int, sentences: list[str]) -> Clue:
    line = reading[number - 1]
    text = " ".join(sentences[cited - 1] for cited in line.sentences if 1 <= cited <= len(sentences))
    return Clue(line=number, notation=show(line.body), sentences=list(line.sentences), text=text or None)
