"""The embedded model's reading, a row at a time: the declarations, then each sentence's lines."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from rmath_agent.logic import syntax as s
from rmath_agent.logic.decoding import declarations_gbnf, entries_gbnf
from rmath_agent.logic.parser import parse_line
from rmath_agent.logic.printer import quote
from rmath_agent.models.base import Reply, TunedModel
from rmath_agent.result import Usage
from rmath_agent.translate import transcript

_DECLARATION_TOKENS, _ROW_TOKENS = 300, 120
_LABELS = re.compile(r"(?:^|;) *(?:(?:match|each|order|circle|one)( [^:;]+:)|(?:property|fact)( [^;\n]+))")
_OTHER_MARK = {"setup": "filler", "filler": "setup"}
_SURE = 0.9


@dataclass(frozen=True)
class Row:
    text: str
    chance: float
    """The model's probability for its least likely token, leaving out choices that change nothing."""


class RowReader:
    def __init__(self, model: TunedModel, sentences: Sequence[str]) -> None:
        self.model, self.sentences = model, sentences
        self.usage = Usage()

    def finish(self, rows: Sequence[Row]) -> list[Row]:
        """Complete a reading with the likeliest rows. It stops early at a row that does not parse."""
        rows = list(rows)
        while len(rows) <= len(self.sentences) and (not rows or _goes_on(rows[-1])):
            rows.append(self.next_row(rows))
        return rows

    def next_row(self, rows: Sequence[Row], temperature: float = 0.0, seed: int = 0) -> Row:
        prompt = transcript.opening(self.sentences)
        for row, sentence in zip(rows, self.sentences, strict=False):
            prompt += transcript.reply(row.text) + transcript.cue(sentence)
        if not rows:
            reply = self._complete(prompt, declarations_gbnf(), _DECLARATION_TOKENS, temperature, seed)
            return Row(reply.text.strip(), _chance(reply))
        grammar = entries_gbnf(_names(rows, self.sentences[len(rows) - 1]))
        reply = self._complete(prompt, grammar, _ROW_TOKENS, temperature, seed)
        text, chance = reply.text.strip(), _chance(reply)
        if text in _OTHER_MARK and chance < _SURE:
            chance += _chance(self._complete(prompt, f'root ::= " {_OTHER_MARK[text]}\\n"', 8, 0.0, 0))
        return Row(text, min(chance, 1.0))

    def _complete(self, prompt: str, grammar: str, max_tokens: int, temperature: float, seed: int) -> Reply:
        reply = self.model.complete(
            prompt, grammar=grammar, max_tokens=max_tokens, temperature=temperature, seed=seed
        )
        self.usage.input_tokens += reply.input_tokens
        self.usage.output_tokens += reply.output_tokens
        self.usage.calls += 1
        return reply


def notation_of(rows: Sequence[Row]) -> str:
    cited = (f"[{number}] {row.text}" for number, row in enumerate(rows[1:], 1))
    return "\n".join([rows[0].text.replace(" ; ", "\n"), *cited])


def _bodies(row: Row) -> list[s.Body]:
    try:
        return [line.body for line in parse_line(row.text)]
    except s.NotationError:
        return []


def _goes_on(row: Row) -> bool:
    return row.text != "nonpuzzle" and bool(_bodies(row))


def _chance(reply: Reply) -> float:
    if reply.truncated:
        return 0.0
    labels = [found.span(found.lastindex or 0) for found in _LABELS.finditer("".join(reply.pieces))]
    least, offset = 0.0, 0
    for piece, logprob in zip(reply.pieces, reply.logprobs, strict=True):
        if not any(start <= offset < end for start, end in labels):
            least = min(least, logprob)
        offset += len(piece)
    return math.exp(least)


def _names(rows: Sequence[Row], sentence: str) -> list[str]:
    """The names that a row may use: those declared, the speakers so far, and any that this sentence may add."""
    names: list[str] = []
    for body in (body for row in rows for body in _bodies(row)):
        if isinstance(body, s.Declaration):
            names += [*body.members, *([body.label] if body.label else [])]
        elif isinstance(body, s.Statement) and body.speaker:
            names.append(body.speaker.text)
    # A rule may name speakers who have not spoken yet, and a bound may be a number that is nobody's value.
    capitalised = re.findall(r"(?=\b([A-Z]\w*)( [A-Z]\w*)?)", sentence)
    names += [name for first, second in capitalised for name in (first, first + second)]
    names += re.findall(r"[0-9]+", sentence)
    return list(dict.fromkeys(map(quote, names)))
