"""langchain-tests' standard tool tests, and what they leave out."""

import asyncio

import pytest
from langchain_core.language_models import FakeListChatModel
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_tests.integration_tests import ToolsIntegrationTests
from langchain_tests.unit_tests import ToolsUnitTests
from tool_puzzles import CALL, NOTATION, TEXT

from rmath_agent import Result
from rmath_agent.tools import CheckPuzzleTool, SolvePuzzleTool


class Check:
    tool_constructor = CheckPuzzleTool
    tool_invoke_params_example = CALL


class Solve:
    tool_constructor = SolvePuzzleTool
    tool_constructor_params = {"model": FakeListChatModel(responses=[NOTATION]), "cache": False}
    tool_invoke_params_example = {"text": TEXT}


class TestCheckUnit(Check, ToolsUnitTests):
    pass


class TestSolveUnit(Solve, ToolsUnitTests):
    pass


class Integration(ToolsIntegrationTests):
    # The standard tests that are coroutines carry no mark, and the mark warns on those that are not.
    pytestmark = [pytest.mark.asyncio, pytest.mark.filterwarnings("ignore:.*is not an async function")]


class TestCheckIntegration(Check, Integration):
    pass


class TestSolveIntegration(Solve, Integration):
    pass


def tool_call(tool, arguments):
    return {"type": "tool_call", "id": "1", "name": tool.name, "args": arguments}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [(CheckPuzzleTool(), CALL), (SolvePuzzleTool(**Solve.tool_constructor_params), {"text": TEXT})],
)
def test_sync_and_async_calls_give_the_text_and_the_result(tool, arguments):
    call = tool_call(tool, arguments)
    for message in (tool.invoke(call), asyncio.run(tool.ainvoke(call))):
        assert message.content.startswith("VERDICT: solved")
        assert Result.model_validate(message.artifact).answer == "pony"


def test_wrong_arguments_go_back_to_the_model():
    tool = CheckPuzzleTool()
    message = tool.invoke(tool_call(tool, {"notation": NOTATION, "puzzle": TEXT}))
    assert message.status == "error"
    assert "puzzle: Extra inputs" in message.content


def test_a_short_description_still_brings_the_guide_to_the_model():
    function = convert_to_openai_tool(CheckPuzzleTool(short_description=True))["function"]
    assert len(function["description"]) <= 1024
    assert function["parameters"]["properties"]["notation"]["description"].endswith("END OF GUIDE")
