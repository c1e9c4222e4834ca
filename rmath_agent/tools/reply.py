"""A result as a model reads it: the verdict first, then the detail, then what to do next."""

from dataclasses import dataclass

from rmath_agent.render.plain import inert
from rmath_agent.render.terminal import render
from rmath_agent.result import Result
from rmath_agent.translate.prompts import numbered, template
from rmath_agent.translate.review import NOT_A_PUZZLE

_CITE = "Cite every sentence by these numbers, as `filler` if it has no bearing:"


@dataclass(frozen=True)
class ToolReply:
    text: str
    """For the model."""
    result: Result
    """For the program."""


def reply_to(result: Result, *, own_reading: bool = False) -> ToolReply:
    """`own_reading` says that the caller wrote the notation, so it can mend it and needs no copy of it."""
    advice = _advice(result, own_reading)
    text = _joined(_headline(result), _detail(result, own_reading), _clashing_lines(result), *advice)
    # Some MCP clients show the model only the structured content, so that carries the advice too.
    message = _joined(result.message, *advice) or None
    return ToolReply(inert(text), result.model_copy(update={"message": message}))


def sentence_list(sentences: list[str]) -> str:
    return f"{_CITE}\n{numbered(sentences)}" if sentences else ""


def _headline(result: Result) -> str:
    if not result.questions:
        return f"NO VERDICT ({result.status})"
    statuses = ", ".join(question.status for question in result.questions)
    basis = "reading checked against the text" if result.reading_checked else "UNCHECKED READING"
    return f"VERDICT: {statuses} ({basis})"


def _detail(result: Result, own_reading: bool) -> str:
    if result.questions:
        return render(result)
    # The terminal's account of a failure tells a person which commands to run.
    draft = f"Best draft, not trusted:\n{result.draft}" if result.draft and not own_reading else ""
    return _joined(result.message, draft)


def _clashing_lines(result: Result) -> str:
    rows = [f"  {clue.sentences or ''} {clue.notation}" for clue in result.conflict if clue.text]
    return "\n".join(["The lines that clash, given the declarations:", *rows]) if rows else ""


def _advice(result: Result, own_reading: bool) -> list[str]:
    if result.message == NOT_A_PUZZLE:
        return ["Tell the user that nothing was proved."]
    if not result.questions:
        if own_reading or result.status == "unread":
            return [sentence_list(result.sentences), template("tool-repair")]
        return []
    advice = [] if result.reading_checked else [template("tool-unchecked")]
    if any(question.status != "solved" for question in result.questions):
        advice.append(template("tool-flawed"))
    return advice


def _joined(*parts: str | None) -> str:
    return "\n\n".join(part for part in parts if part)
