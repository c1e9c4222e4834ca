"""The embedded model's reading, a row at a time: one row for each sentence, and one for the declarations."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rmath_agent.logic import syntax as s
from rmath_agent.logic.decoding import declarations_gbnf, entries_gbnf
from rmath_agent.logic.parser import parse_line
from rmath_agent.logic.printer import quote
from rmath_agent.models.base import Reply, TunedModel
from rmath_agent.result import Usage
from rmath_agent.translate import transcript

_DECLARATION_TOKENS, _ROW_TOKENS = 250, 100
_OTHER_MARK = {"setup": "filler", "filler": "setup"}
_SURE = 0.9
_WARM = 1.0


@dataclass(frozen=True)
class Draft:
    sets: Reply
    rows: tuple[Reply, ...]
    sets_first: bool

    @property
    def notation(self) -> str:
        if self.sets.text.strip() == "nonpuzzle":
            return "nonpuzzle"
        cited = (f"[{number}] {row.text.strip()}" for number, row in enumerate(self.rows, 1))
        return "\n".join([self.sets.text.strip().replace(" ; ", "\n"), *cited])

    def with_row(self, at: int, row: Reply) -> "Draft":
        return replace(self, rows=(*self.rows[:at], row, *self.rows[at + 1 :]))

    @property
    def chances(self) -> list[float]:
        """The probability of the least likely token in the declarations, and then in each sentence's row.

        Any word would do for a label, so its first use does not count.
        """
        unused = {
            label
            for body in bodies(self.sets)
            if isinstance(body, s.Declaration) and body.kind != "who"
            for label in ([body.label] if body.label else body.members)
        }
        chances = []
        for reply in (self.sets, *self.rows) if self.sets_first else (*self.rows, self.sets):
            text = "".join(reply.pieces)
            first = {
                label: found for label in unused if (found := re.search(rf" {re.escape(label)}\b", text))
            }
            unused -= first.keys()
            chances.append(_chance(reply, [found.span() for found in first.values()]))
        return chances if self.sets_first else [chances[-1], *chances[:-1]]


class RowReader:
    def __init__(self, model: TunedModel, sentences: Sequence[str]) -> None:
        self.model, self.sentences = model, sentences
        self.opening = transcript.opening(sentences)
        self._usage = Usage()

    def spent(self) -> Usage:
        """The tokens used since this was last asked."""
        usage, self._usage = self._usage, Usage()
        return usage

    def sets_last(self) -> Draft:
        rows = self._rows(None)
        return Draft(self._sets(rows), rows, sets_first=False)

    def sets_first(self, sets: Reply | None = None) -> Draft:
        """Read each sentence under declarations, which are the model's own unless they are given."""
        sets = sets or self._sets(())
        declares = any(isinstance(body, s.Declaration) for body in bodies(sets))
        return Draft(sets, self._rows(sets) if declares else (), sets_first=True)

    def redeclared(self, draft: Draft, seed: int) -> Draft:
        """The same rows, under declarations that are written after them: the likeliest for seed 0."""
        return Draft(self._sets(draft.rows, _WARM if seed else 0.0, seed), draft.rows, sets_first=False)

    def redrawn(self, draft: Draft, at: int, seed: int) -> Draft:
        """The same draft, with one sentence's row drawn afresh."""
        row = self._row(draft.sets if draft.sets_first else None, draft.rows[:at], seed=seed)
        return draft.with_row(at, row)

    def supplied(self, draft: Draft, kind: Literal["question", "rule"], places: Sequence[int]) -> Draft:
        """Put a missing question or truth rule in whichever of these rows the model finds likeliest."""
        sets = draft.sets if draft.sets_first else None
        rows = {at: self._row(sets, draft.rows[:at], kind=kind) for at in places}
        at = max(rows, key=lambda at: sum(rows[at].logprobs))
        return draft.with_row(at, rows[at])

    def _read_so_far(self, sets: Reply | None, rows: Sequence[Reply]) -> str:
        turns = (transcript.cue(text) + row.text for text, row in zip(self.sentences, rows, strict=False))
        return self.opening + (transcript.SETS_CUE + sets.text if sets else "") + "".join(turns)

    def _sets(self, rows: Sequence[Reply], temperature: float = 0.0, seed: int = 0) -> Reply:
        prompt = self._read_so_far(None, rows) + transcript.SETS_CUE
        return self._complete(prompt, declarations_gbnf(), _DECLARATION_TOKENS, temperature, seed)

    def _rows(self, sets: Reply | None) -> tuple[Reply, ...]:
        rows: list[Reply] = []
        while len(rows) < len(self.sentences) and not (rows and rows[-1].truncated):
            rows.append(self._row(sets, rows))
        return tuple(rows)

    def _row(
        self,
        sets: Reply | None,
        rows: Sequence[Reply],
        *,
        kind: Literal["entry", "question", "rule"] = "entry",
        seed: int = 0,
    ) -> Reply:
        sentence = self.sentences[len(rows)]
        prompt = self._read_so_far(sets, rows) + transcript.cue(sentence)
        grammar = entries_gbnf(_names([sets, *rows], sentence) if sets else None, kind)
        row = self._complete(prompt, grammar, _ROW_TOKENS, _WARM if seed else 0.0, seed)
        if (other := _OTHER_MARK.get(row.text.strip())) and _chance(row) < _SURE:
            # The two marks mean the same to the checker, so their chances add up.
            either = _chance(row) + _chance(self._complete(prompt, f'root ::= " {other}\\n"', 8))
            return replace(row, pieces=(row.text,), logprobs=(math.log(min(either, 1.0) or 1e-9),))
        return row

    def _complete(
        self, prompt: str, grammar: str, max_tokens: int, temperature: float = 0.0, seed: int = 0
    ) -> Reply:
        reply = self.model.complete(
            prompt, grammar=grammar, max_tokens=max_tokens, temperature=temperature, seed=seed
        )
        self._usage.input_tokens += reply.input_tokens
        self._usage.output_tokens += reply.output_tokens
        self._usage.calls += 1
        return reply


def bodies(row: Reply) -> list[s.Body]:
    try:
        return [line.body for line in parse_line(row.text.strip())]
    except s.NotationError:
        return []


def _chance(reply: Reply, free: Sequence[tuple[int, int]] = ()) -> float:
    if reply.truncated:
        return 0.0
    least, offset = 0.0, 0
    for piece, logprob in zip(reply.pieces, reply.logprobs, strict=True):
        if not any(start <= offset < end for start, end in free):
            least = min(least, logprob)
        offset += len(piece)
    return math.exp(least)


def _names(rows: Sequence[Reply], sentence: str) -> list[str]:
    """The names that a row may use: those declared, the speakers so far, and any that its sentence adds."""
    names: list[str] = []
    for body in (body for row in rows for body in bodies(row)):
        if isinstance(body, s.Declaration):
            names += [*body.members, *([body.label] if body.label else [])]
        elif isinstance(body, s.Statement) and body.speaker:
            names.append(body.speaker.text)
    # A rule may name speakers who have not spoken yet, and a bound may be a number that is nobody's value.
    capitalised = re.findall(r"(?=\b([A-Z]\w*)( [A-Z]\w*)?)", sentence)
    names += [name for first, second in capitalised for name in (first, first + second)]
    names += re.findall(r"[0-9]+", sentence)
    return list(dict.fromkeys(map(quote, names)))
