"""Running a tool call. The MCP server, the LangChain tools and OpenAI function calling all end up here."""

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import ValidationError

from rmath_agent import api
from rmath_agent.errors import InputError, RMathError
from rmath_agent.logic.parser import parse
from rmath_agent.logic.syntax import NotationError
from rmath_agent.render.plain import inert
from rmath_agent.result import Attempt, Result
from rmath_agent.tools.citations import miscounted
from rmath_agent.tools.definitions import CHECK, SOLVE, Arguments, CheckArguments, SolveArguments, guide
from rmath_agent.tools.reply import ToolReply, reply_to, sentence_list
from rmath_agent.translate.review import rejected

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_Arguments = TypeVar("_Arguments", bound=Arguments)
_FENCE = re.compile(r"^```[a-z]*[ \t\r]*$", re.MULTILINE)


def dispatch(
    name: str,
    arguments: str | Mapping[str, Any],
    *,
    model: "str | BaseChatModel | None" = None,
    base_url: str | None = None,
    cache: bool = True,
    repairs: int = api.REPAIRS,
    on_attempt: Callable[[Attempt], None] | None = None,
) -> ToolReply:
    """Run the call that a model asked for; `arguments` is a JSON string or a mapping.

    The keywords are those of `rmath_agent.solve`, and only solve_puzzle uses them. A bad call or a failed
    model does not raise: the reply has status "error", and says what to correct.
    """
    try:
        if name == CHECK:
            return _check(_validated(CheckArguments, arguments))
        if name != SOLVE:
            raise InputError(f"there is no tool named {name!r}: use {CHECK} or {SOLVE}")
        text = _validated(SolveArguments, arguments).text
        result = api.solve(
            text, model=model, base_url=base_url, cache=cache, repairs=repairs, on_attempt=on_attempt
        )
    except RMathError as error:
        result = Result(status="error", message=inert(str(error)))
    return reply_to(result)


def argument_faults(error: ValidationError) -> str:
    faults = (": ".join([*map(str, fault["loc"]), fault["msg"]]) for fault in error.errors())
    return f"the arguments are wrong: {'; '.join(faults)}"


def _validated(shape: type[_Arguments], arguments: str | Mapping[str, Any]) -> _Arguments:
    try:
        if isinstance(arguments, str):
            return shape.model_validate_json(arguments)
        return shape.model_validate(arguments)
    except ValidationError as error:
        raise InputError(argument_faults(error)) from None


def _check(call: CheckArguments) -> ToolReply:
    # Models send an empty string for an argument that they mean to leave out.
    text = call.text if call.text and call.text.strip() else None
    sentences = api.sentences_of(text) if text else []
    texts = [sentence.text for sentence in sentences]
    # Blanking the fences keeps the line numbers of errors right.
    notation = _FENCE.sub("", call.notation)
    if re.search("[\ud800-\udfff]", notation):
        raise InputError("the notation holds binary data, not text")
    if notation.strip().lower() in ("help", ""):
        message = inert(f"{guide()}\n\n{sentence_list(texts)}".strip())
        return ToolReply(message, Result(status="unread", message=message, sentences=texts))
    try:
        result = api.check(notation, text)
    except NotationError as error:
        result = Result(status="error", message=_quoting(error, notation), sentences=texts)
    if result.reading_checked and result.notation:
        faults = miscounted(parse(result.notation), texts)
        if faults:
            result = rejected(notation, sentences, list(map(str, faults)), faults[0].sentence).result
    return reply_to(result, own_reading=True)


def _quoting(error: NotationError, notation: str) -> str:
    """A model cannot count to a line and a column, so show it the line."""
    rows = re.split(r"\r\n?|\n", notation)
    return f"{error} (in `{rows[error.line - 1][:300]}`)" if 0 < error.line <= len(rows) else str(error)
