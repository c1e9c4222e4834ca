"""A result as plain text: the answer, how each clue was read, and the assumptions made."""

from collections.abc import Iterator

from rmath_agent.checker.verdict import QuestionResult
from rmath_agent.logic.parser import parse
from rmath_agent.logic.printer import show
from rmath_agent.render.plain import inert
from rmath_agent.result import Result


def render(result: Result) -> str:
    sections = (_verdict(result), _conflict(result), _reading(result), _assumptions(result))
    return inert("\n\n".join(text for section in sections if (text := "\n".join(section))))


def _verdict(result: Result) -> Iterator[str]:
    if not result.questions:
        yield f"{result.status.capitalize()}: {result.message}"
    for number, question in enumerate(result.questions, 1):
        yield (f"Question {number}. " if len(result.questions) > 1 else "") + _answer(question)


def _answer(question: QuestionResult) -> str:
    if question.answer is not None:
        return "Answer:" + ("\n" if question.table else " ") + question.answer
    if question.status == "contradictory":
        return f"Contradictory: no answer fits. {question.note or ''}".rstrip()
    joint = "\n\n" if any("\n" in answer for answer in question.answers) else "; "
    listed = joint.join([*question.answers, *(["..."] if question.truncated else [])])
    return f"Ambiguous: these answers all fit:{joint.lstrip(';')}{listed}\n{question.note or ''}".rstrip()


def _conflict(result: Result) -> Iterator[str]:
    if result.conflict:
        yield "These clues cannot all hold:"
        yield from (f"  {clue.text or clue.notation}" for clue in result.conflict)


def _reading(result: Result) -> Iterator[str]:
    if result.notation is None:
        if result.draft:
            yield "Best draft, not trusted:"
            yield from (f"  {row}" for row in result.draft.splitlines())
        return
    reading = parse(result.notation)
    yield "Read as:" if result.reading_checked else "Read as (not checked against a text):"
    yield from (f"  {show(line.body)}" for line in reading if not (line.sentences and result.sentences))
    for number, sentence in enumerate(result.sentences, 1):
        yield f"  [{number}] {sentence}"
        yield from (f"      => {show(line.body)}" for line in reading if number in line.sentences)


def _assumptions(result: Result) -> Iterator[str]:
    if result.assumptions:
        yield "Assumed:"
        yield from (f"  {assumption}" for assumption in result.assumptions)
