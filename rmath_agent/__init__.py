"""Solve logic puzzles: a language model translates, and Z3 decides.

The names here and those in `rmath_agent.tools` are the public interface. Every other module is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rmath_agent.errors import InputError, ModelUnavailableError, RMathError

if TYPE_CHECKING:
    from rmath_agent.api import check, solve
    from rmath_agent.logic.annotation import Annotation
    from rmath_agent.logic.syntax import NotationError
    from rmath_agent.result import Result

__all__ = [
    "Annotation",
    "InputError",
    "ModelUnavailableError",
    "NotationError",
    "RMathError",
    "Result",
    "check",
    "solve",
]

_HOMES = {
    "check": "api",
    "solve": "api",
    "Annotation": "logic.annotation",
    "NotationError": "logic.syntax",
    "Result": "result",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `--help` does not pay for Z3 and pydantic."""
    if name not in _HOMES:
        raise AttributeError(f"module 'rmath_agent' has no attribute {name!r}")
    return getattr(import_module(f"rmath_agent.{_HOMES[name]}"), name)
