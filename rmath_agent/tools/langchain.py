"""The tools for LangChain. `ainvoke` is BaseTool's own, which runs the call in a worker thread."""

from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.tools import BaseTool
from pydantic import ValidationError

from rmath_agent.api import REPAIRS
from rmath_agent.result import Result
from rmath_agent.tools.calls import argument_faults, dispatch
from rmath_agent.tools.definitions import CHECK, SOLVE, Definition, check_definition, solve_definition
from rmath_agent.tools.reply import ToolReply, reply_to


class CheckPuzzleTool(BaseTool):
    """The calling model translates the puzzle, and the checker decides it.

    `short_description` is for services that refuse a description of more than 1,024 characters.
    """

    def __init__(self, *, short_description: bool = False, **fields: Any) -> None:
        super().__init__(**_fields(check_definition(short_description)) | fields)

    def _run(self, notation: str, text: str | None = None) -> tuple[str, dict[str, Any]]:
        return _output(dispatch(CHECK, {"notation": notation, "text": text}))


class SolvePuzzleTool(BaseTool):
    """Another model translates the puzzle. The fields are the keywords of `rmath_agent.solve`."""

    model: str | BaseChatModel | None = None
    base_url: str | None = None
    cache: bool = True
    repairs: int = REPAIRS

    def __init__(self, **fields: Any) -> None:
        super().__init__(**_fields(solve_definition()) | fields)

    def _run(self, text: str) -> tuple[str, dict[str, Any]]:
        reply = dispatch(
            SOLVE,
            {"text": text},
            model=self.model,
            base_url=self.base_url,
            cache=self.cache,
            repairs=self.repairs,
        )
        return _output(reply)


def _fields(definition: Definition) -> dict[str, Any]:
    return {
        "name": definition.name,
        "description": definition.description,
        "args_schema": definition.arguments,
        "response_format": "content_and_artifact",
        "handle_validation_error": _refusal,
    }


def _refusal(error: ValidationError) -> str:
    return reply_to(Result(status="error", message=argument_faults(error))).text


def _output(reply: ToolReply) -> tuple[str, dict[str, Any]]:
    """The text for the model, and the result's JSON as the message's artifact."""
    return reply.text, reply.result.model_dump(mode="json")
