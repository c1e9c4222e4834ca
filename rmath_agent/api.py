"""`solve` and `check`: everything else is a thin shell over these two."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from rmath_agent.errors import InputError, ModelError, ModelUnavailableError, SolverError
from rmath_agent.logic import annotation, limits
from rmath_agent.logic.annotation import Annotation
from rmath_agent.logic.expand import expand
from rmath_agent.logic.parser import parse
from rmath_agent.logic.printer import print_reading
from rmath_agent.result import Attempt, Result, Usage, explained, verdict_on
from rmath_agent.translate.review import declined, rejected, review_reading
from rmath_agent.translate.sentences import Sentence, split

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from rmath_agent.models.base import ChatModel, TunedModel

REPAIRS = 3


def solve(
    text: str,
    *,
    model: "str | BaseChatModel | ChatModel | TunedModel | None" = None,
    base_url: str | None = None,
    cache: bool = True,
    repairs: int = REPAIRS,
    on_attempt: Callable[[Attempt], None] | None = None,
    explain: bool = True,
) -> Result:
    """Translate a puzzle with a model, and let the checker decide it.

    `model` is a name such as "openai:NAME", or any LangChain chat model; the default is RMATH_MODEL, or else
    the embedded model. `repairs` bounds the rereadings. `on_attempt` is called after each reading.
    `explain=False` leaves out the proof and the help for setters, which cost more than the verdict.

    Raises InputError for text that cannot be a puzzle, and ModelUnavailableError when no request could
    succeed. Any other failure of the model or the solver gives status "error", and keeps the attempts.
    """
    from rmath_agent.models.base import TunedModel
    from rmath_agent.models.select import open_model
    from rmath_agent.translate.embedded import EmbeddedReader
    from rmath_agent.translate.feedback import FeedbackLoop

    if repairs < 0:
        raise InputError(f"repairs must be 0 or more, not {repairs}")
    sentences = sentences_of(text)
    opened = open_model(model, base_url=base_url, cache=cache)
    attempts: list[Attempt] = []

    def record(attempt: Attempt) -> None:
        attempts.append(attempt)
        if on_attempt:
            on_attempt(attempt)

    try:
        if isinstance(opened, TunedModel):
            result = EmbeddedReader(opened, sentences, record).run(repairs)
        else:
            result = FeedbackLoop(opened, sentences, record).run(repairs)
    except ModelUnavailableError:
        raise
    except (ModelError, SolverError) as error:
        result = Result(status="error", message=str(error), sentences=[found.text for found in sentences])
    result.model, result.attempts = opened.identity, attempts
    result.usage = Usage(
        input_tokens=sum(attempt.usage.input_tokens for attempt in attempts),
        output_tokens=sum(attempt.usage.output_tokens for attempt in attempts),
        calls=sum(attempt.usage.calls for attempt in attempts),
    )
    return explained(result) if explain else result


def check(notation: str | Annotation, text: str | None = None, *, explain: bool = True) -> Result:
    """Decide a reading, given as notation, an Annotation, or the JSON of one or of a result.

    With the puzzle's text, a reading that is not faithful to it is "unread". Without it, the result's
    `reading_checked` is false. Raises NotationError, with the line and column, for notation that is wrong.
    """
    if isinstance(notation, Annotation):
        notation = notation.model_dump_json()
    if not isinstance(notation, str):
        raise InputError(f"the notation must be a string, not {type(notation).__name__}")
    if re.match(r'\ufeff?\s*\{\s*"', notation):
        reading = annotation.load(notation.removeprefix("\ufeff")).reading
        notation = print_reading(reading)
    else:
        reading = parse(notation)
    try:
        if text is not None:
            result = review_reading(reading, notation, sentences_of(text)).result
        elif refusal := declined(reading, []):
            result = rejected(notation, [], [refusal[0]]).result
        else:
            result = verdict_on(expand(reading))
    except SolverError as error:
        return Result(status="error", message=str(error))
    return explained(result) if explain else result


def sentences_of(text: str) -> list[Sentence]:
    """The puzzle's sentences. Raises InputError for text that is empty, binary or too long."""
    if not isinstance(text, str):
        raise InputError(f"the puzzle must be a string, not {type(text).__name__}")
    if len(text) > limits.TEXT_CHARACTERS:
        raise InputError(
            f"the puzzle has {len(text):,} characters, and the limit is {limits.TEXT_CHARACTERS:,}"
        )
    if re.search("[\0\ud800-\udfff]", text):
        raise InputError("the puzzle holds binary data, not text")
    if not (sentences := split(text)):
        raise InputError("the puzzle is empty" if not text.strip() else "the puzzle holds no words")
    return sentences
