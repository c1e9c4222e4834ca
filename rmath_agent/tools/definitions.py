"""What a model is told about the two tools: their names, descriptions and arguments."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from rmath_agent.translate.prompts import fill, template

CHECK = "check_puzzle"
SOLVE = "solve_puzzle"
_TEXT = "The whole puzzle with its question, exactly as the user gave it, line breaks included."
_NOTATION = "Your whole reading of the puzzle, in the notation."


class Arguments(BaseModel):
    # A misspelt `text` must be an error: ignoring it would skip the faithfulness checks.
    model_config = ConfigDict(extra="forbid")


class CheckArguments(Arguments):
    notation: str = Field(description=_NOTATION)
    text: str | None = Field(default=None, description=_TEXT)


class SolveArguments(Arguments):
    text: str = Field(description=_TEXT)


@dataclass(frozen=True)
class Definition:
    name: str
    description: str
    arguments: type[Arguments]

    def schema(self) -> dict[str, Any]:
        """The arguments as JSON Schema, without the titles and defaults that some services refuse."""
        schema = self.arguments.model_json_schema()
        del schema["title"]
        for field in schema["properties"].values():
            del field["title"]
            field.pop("default", None)
        return schema


def guide() -> str:
    return f"{template('notation')}\n\nEND OF GUIDE"


def check_definition(short_description: bool = False) -> Definition:
    """A short description fits in 1,024 characters, because the guide moves to the argument's description."""
    if not short_description:
        return Definition(CHECK, f"{fill('tool-check', where='follows')}\n\n{guide()}", CheckArguments)
    notation = (str, Field(description=f"{_NOTATION}\n\n{guide()}"))
    arguments = create_model("CheckArguments", __base__=CheckArguments, notation=notation)
    return Definition(CHECK, fill("tool-check", where="is in the description of `notation`"), arguments)


def solve_definition() -> Definition:
    return Definition(SOLVE, template("tool-solve"), SolveArguments)
