"""The prompts under which a model answers by itself. Tuning and evaluation share them."""

import hashlib

from rmath_agent.models.base import Message
from rmath_agent.translate.prompts import template


def conversation(instruction: str, puzzle: str) -> list[Message]:
    """One user turn, since not every chat template takes a system message."""
    return [Message("user", f"{instruction}\n\n{puzzle}".strip())]


def messages_for(method: str, puzzle: str) -> list[Message]:
    return conversation(template(method), puzzle)


def prompt_digest(method: str) -> str:
    return hashlib.sha256(template(method).encode()).hexdigest()[:16]
