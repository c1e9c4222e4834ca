"""From notation and text to a verdict, or to the reasons why the reading gets none."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rmath_agent.logic import syntax as s
from rmath_agent.logic.expand import expand
from rmath_agent.logic.parser import parse
from rmath_agent.logic.problem import Problem
from rmath_agent.result import Result, verdict_on
from rmath_agent.translate.faithful import doubtful_filler, faults
from rmath_agent.translate.sentences import Sentence

NOT_A_PUZZLE = "This does not read as a logic puzzle with a question."


@dataclass(frozen=True)
class Review:
    notation: str
    result: Result
    problems: list[str] = field(default_factory=list)
    problem: Problem | None = None
    """Set only for a faithful reading, which is the only kind that gets a verdict."""
    declined: bool = False
    """The reading itself says that the text cannot be translated."""


def review(notation: str, sentences: Sequence[Sentence]) -> Review:
    """Review what a model wrote, where a notation error is one more thing to report."""
    try:
        return review_reading(parse(notation), notation, sentences)
    except s.NotationError as error:
        row = notation.splitlines()[error.line - 1] if error.line else ""
        cited = row.lstrip().removeprefix("[").partition("]")[0]
        sentence = int(cited) if cited.isdecimal() and 0 < int(cited[:9]) <= len(sentences) else None
        return rejected(notation, sentences, [f"{error} (in `{row[:300]}`)" if row else str(error)], sentence)


def review_reading(reading: s.Reading, notation: str, sentences: Sequence[Sentence]) -> Review:
    texts = [sentence.text for sentence in sentences]
    if refusal := declined(reading, texts):
        return replace(rejected(notation, sentences, [refusal[0]], refusal[1]), declined=True)
    problem = expand(tuple(_with_span(line, sentences) for line in reading))
    if found := faults(reading, texts):
        sentence = next((fault.sentence for fault in found if fault.sentence), None)
        return rejected(notation, sentences, list(dict.fromkeys(map(str, found))), sentence)
    result = verdict_on(problem, texts)
    result.assumptions += [
        f"Sentence {n} is not a clue: {texts[n - 1]}" for n in doubtful_filler(reading, texts)
    ]
    return Review(notation, result, problem=problem)


def declined(reading: s.Reading, texts: Sequence[str]) -> tuple[str, int | None] | None:
    """Why the reading declines to translate the text, if it does, and the sentence to blame."""
    for line in reading:
        if line.body == s.Mark("nonpuzzle"):
            return NOT_A_PUZZLE, None
        if line.body == s.Mark("unsupported"):
            number = next((cited for cited in line.sentences if 1 <= cited <= len(texts)), None)
            which = f"sentence {number}: {texts[number - 1]}" if number else "one of the clues."
            return f"The notation cannot express {which}", number
    return None


def rejected(
    notation: str, sentences: Sequence[Sentence], problems: list[str], sentence: int | None = None
) -> Review:
    result = Result(
        status="unread",
        message="\n".join(problems),
        draft=notation if notation.strip() not in ("", "nonpuzzle") else None,
        failed_sentence=sentence,
        sentences=[found.text for found in sentences],
    )
    return Review(notation, result, problems)


def _with_span(line: s.Line, sentences: Sequence[Sentence]) -> s.Line:
    cited = [sentences[number - 1] for number in line.sentences if 1 <= number <= len(sentences)]
    return replace(line, span=(min(c.start for c in cited), max(c.end for c in cited))) if cited else line
