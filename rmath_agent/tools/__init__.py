"""`check_puzzle` and `solve_puzzle` as tools for a chat model. `rmath-agent mcp` serves the same two."""

from typing import TYPE_CHECKING, Any

from rmath_agent.tools.calls import dispatch
from rmath_agent.tools.openai import openai_tools
from rmath_agent.tools.reply import ToolReply

if TYPE_CHECKING:
    from rmath_agent.tools.langchain import CheckPuzzleTool, SolvePuzzleTool

__all__ = ["CheckPuzzleTool", "SolvePuzzleTool", "ToolReply", "dispatch", "openai_tools"]


def __getattr__(name: str) -> Any:
    """Import LangChain only for those who use it."""
    if name not in ("CheckPuzzleTool", "SolvePuzzleTool"):
        raise AttributeError(f"module 'rmath_agent.tools' has no attribute {name!r}")
    from rmath_agent.tools import langchain

    return getattr(langchain, name)
