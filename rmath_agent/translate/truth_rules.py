"""The lines that say which statements are true, and the signs that one was misread."""

import re
from collections.abc import Sequence

from rmath_agent.logic import syntax as s

_COUNTED_TRUTHS = re.compile(
    r"\b(?:one|two|three|four|half|all|none|both|[0-9])\b.*"
    r"\b(?:tru(?:e|th\w*)|false|li(?:e[ds]?|ars?)|lying)\b",
    re.IGNORECASE,
)


def counts_truths(sentence: str) -> bool:
    """Whether an English sentence may say how many statements are true."""
    return bool(_COUNTED_TRUTHS.search(sentence))


def is_truth_rule(body: s.Body) -> bool:
    return isinstance(body, s.Clue) and any(isinstance(node, s.Truth) for node in s.walk(body))


def miscounted(conflict: Sequence[s.Body]) -> bool:
    """Whether truth rules clash whatever the speakers say. Misreadings do that far more than puzzles."""
    return bool(conflict) and all(map(is_truth_rule, conflict))


def miscast(lines: Sequence[s.Body]) -> bool:
    """Whether a rule counts within each speaker's statements, though nobody makes two."""
    named = [body.speaker for body in lines if isinstance(body, s.Statement) and body.speaker]
    nodes = (node for body in filter(is_truth_rule, lines) for node in s.walk(body))
    shares = {node.quantity.kind for node in nodes if isinstance(node, s.Truth) and node.quantity}
    return bool(shares & {"exactly", "half"}) and len(set(named)) == len(named)
