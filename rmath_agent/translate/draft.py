"""What the embedded model wrote for one puzzle, and how likely it found each part."""

import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache

from rmath_agent.logic import syntax as s
from rmath_agent.logic.parser import parse_line
from rmath_agent.models.base import Reply


@dataclass(frozen=True)
class Passage:
    """What one row translates: a sentence, or a clause of one."""

    text: str
    sentence: int


@dataclass(frozen=True)
class Draft:
    passages: tuple[Passage, ...]
    sets: Reply
    rows: tuple[Reply, ...]
    sets_first: bool

    @property
    def notation(self) -> str:
        if self.sets.text.strip() == "nonpuzzle":
            return "nonpuzzle"
        pairs = zip(self.passages, self.rows, strict=False)
        cited = (f"[{passage.sentence}] {row.text.strip()}" for passage, row in pairs)
        return "\n".join([self.sets.text.strip().replace(" ; ", "\n"), *cited])

    @property
    def parts(self) -> tuple[Reply, ...]:
        """The declarations, and then each row under its passage's number."""
        return (self.sets, *self.rows)

    @property
    def order(self) -> list[int]:
        """The parts' numbers, as they were written."""
        rows = range(1, len(self.rows) + 1)
        return [0, *rows] if self.sets_first else [*rows, 0]

    def with_part(self, number: int, reply: Reply) -> "Draft":
        sets, *rows = (reply if at == number else part for at, part in enumerate(self.parts))
        return replace(self, sets=sets, rows=tuple(rows))

    @property
    def choices(self) -> list[dict[int, float]]:
        """For each part, the probability of each token by its position.

        Any word would do for a label, so its first use is left out.
        """
        unused = {
            label
            for body in bodies(self.sets)
            if isinstance(body, s.Declaration) and body.kind != "who"
            for label in ([body.label] if body.label else body.members)
        }
        choices: list[dict[int, float]] = [{} for _ in self.parts]
        for number in self.order:
            reply, offset = self.parts[number], 0
            text = "".join(reply.pieces)
            first = {
                label: found for label in unused if (found := re.search(rf" {re.escape(label)}\b", text))
            }
            unused -= first.keys()
            for at, (piece, logprob) in enumerate(zip(reply.pieces, reply.logprobs, strict=True)):
                if not any(found.start() <= offset < found.end() for found in first.values()):
                    choices[number][at] = math.exp(logprob)
                offset += len(piece)
        return choices

    @property
    def chances(self) -> list[float]:
        """The probability of the least likely token in each part."""
        return [
            0.0 if part.truncated else min(tokens.values(), default=1.0)
            for part, tokens in zip(self.parts, self.choices, strict=True)
        ]


def bodies(*rows: Reply) -> list[s.Body]:
    return [body for row in rows for body in _parsed(row.text.strip())]


@lru_cache(maxsize=1024)
def _parsed(text: str) -> tuple[s.Body, ...]:
    try:
        return tuple(line.body for line in parse_line(text))
    except s.NotationError:
        return ()


def credited(reply: Reply, at: int, chance: float) -> Reply:
    """The reply with another probability for one of its tokens."""
    logprob = math.log(min(chance, 1.0) or 1e-9)
    return replace(reply, logprobs=(*reply.logprobs[:at], logprob, *reply.logprobs[at + 1 :]))
