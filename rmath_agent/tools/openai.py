"""The tools as OpenAI function definitions."""

from typing import Any, Literal

from rmath_agent.errors import InputError
from rmath_agent.tools.definitions import Definition, check_definition, solve_definition


def openai_tools(
    api: Literal["chat", "responses"] = "chat", *, solve: bool = True, short_description: bool = False
) -> list[Any]:
    """The `tools` argument for Chat Completions or Responses. Pass the calls that come back to `dispatch`.

    `solve=False` offers only check_puzzle, which needs no second model. `short_description` is for
    services that refuse a description of more than 1,024 characters.
    """
    definitions = [check_definition(short_description), *([solve_definition()] if solve else [])]
    if api == "chat":
        return [{"type": "function", "function": _function(found)} for found in definitions]
    if api == "responses":
        return [{"type": "function", **_function(found)} for found in definitions]
    raise InputError(f'api must be "chat" or "responses", not {api!r}')


def _function(definition: Definition) -> dict[str, Any]:
    schema = definition.schema()
    # Strict mode requires every argument; an optional one may be null.
    schema["required"] = list(schema["properties"])
    return {
        "name": definition.name,
        "description": definition.description,
        "parameters": schema,
        "strict": True,
    }
