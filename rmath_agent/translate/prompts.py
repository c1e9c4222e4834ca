"""The messages that a chat model is sent, filled in from the files in prompts/."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cache
from string import Template

from rmath_agent.checker.verdict import World
from rmath_agent.models.base import Message
from rmath_agent.resources import bundled
from rmath_agent.result import Result
from rmath_agent.translate.sentences import Sentence

_FILES = ("system", "notation", "puzzle", "faults", "contradiction", "ambiguity", "fresh")
_RIVALS_SHOWN = 3


@cache
def template(name: str) -> str:
    return bundled("prompts", f"{name}.md").read_text(encoding="utf-8").strip()


def fill(name: str, **values: str) -> str:
    return Template(template(name)).substitute(values)


def prompt_hash() -> str:
    return hashlib.sha256("\0".join(map(template, _FILES)).encode()).hexdigest()[:16]


def numbered(sentences: Iterable[str]) -> str:
    return "\n".join(f"[{number}] {text}" for number, text in enumerate(sentences, 1))


def opening(sentences: Sequence[Sentence], name: str = "puzzle", **values: str) -> list[Message]:
    return [
        Message("system", fill("system", notation=template("notation"))),
        Message("user", fill(name, sentences=numbered(sentence.text for sentence in sentences), **values)),
    ]


def about_faults(problems: Sequence[str]) -> str:
    return fill("faults", faults="\n".join(f"- {problem}" for problem in problems))


def about_verdict(result: Result) -> str:
    """Quote the clashing clues, or show the rival worlds, of the first question that is not solved."""
    if result.conflict:
        quoted = (f"- `{clue.notation}`, from {clue.sentences}: {clue.text}" for clue in result.conflict)
        return fill("contradiction", detail="These lines cannot all hold:\n\n" + "\n".join(quoted))
    question = next(question for question in result.questions if question.status != "solved")
    if not question.answers:
        return fill("contradiction", detail=question.note or "")
    rivals = list(zip(question.answers, question.worlds, strict=True))[:_RIVALS_SHOWN]
    shown = [
        f"- {_world(world)}" + ("" if "|" in answer else f" (answer: {answer})") for answer, world in rivals
    ]
    return fill("ambiguity", detail="\n".join([*shown, question.note or ""]).strip())


def _world(world: World) -> str:
    def listed(values: dict[str, str]) -> str:
        return ", ".join(f"{label} = {value}" for label, value in values.items())

    parts = [f"{subject}: {listed(values)}" for subject, values in world.subjects.items()]
    return "; ".join([*parts, listed(world.unknowns)] if world.unknowns else parts)
