"""The embedded model's reading, a row at a time: one row for each sentence, and one for the declarations."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rmath_agent.logic import syntax as s
from rmath_agent.logic.parser import parse_line
from rmath_agent.logic.printer import show
from rmath_agent.logic.scope import Scope, scope_of
from rmath_agent.models.base import Reply, TunedModel
from rmath_agent.result import Usage
from rmath_agent.translate import transcript
from rmath_agent.translate.mentions import aliases_in, in_the_texts_words, possible_speakers, spelt_out
from rmath_agent.translate.row_grammar import Kind, declarations_gbnf, free_gbnf, scoped_gbnf

_DECLARATION_TOKENS, _ROW_TOKENS = 250, 100
_OTHER_MARK = {"setup": "filler", "filler": "setup"}
_SET_DRAWS = 3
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
        return self.redeclared(self._rows(None), 0)

    def sets_first(self) -> Draft:
        """Declarations that are wrong in themselves are drawn again before any row is spent on them."""
        for seed in range(_SET_DRAWS):
            sets = self._sets((), seed)
            if _scope(sets) or sets.text.strip() == "nonpuzzle":
                break
        return Draft(sets, self._rows(sets) if _scope(sets) else (), sets_first=True)

    def redeclared(self, rows: Sequence[Reply], seed: int) -> Draft:
        """These rows, under declarations that are written after them: the likeliest for seed 0."""
        sets = self._sets(rows, seed)
        scope = _scope(sets)
        return Draft(sets, tuple(_spelt_out(row, scope) for row in rows), sets_first=False)

    def redrawn(self, draft: Draft, at: int, seed: int, kind: Kind = "entry") -> Draft:
        """The same draft, with one row drawn afresh to fit all the others: the likeliest for seed 0."""
        prompt = self._read_so_far(draft.sets if draft.sets_first else None, draft.rows[:at])
        scope, speakers = _scope(draft.sets), _speakers(draft.rows)
        if not (speakers and bodies(draft.rows[at])) or _speakers([draft.rows[at]]):
            speakers = self._may_speak(draft.rows, at, scope)  # a rule keeps to those who do speak
        return draft.with_row(at, self._row(prompt, at, scope, speakers, kind, seed))

    def supplied(self, draft: Draft, kind: Kind, places: Sequence[int]) -> Draft:
        """Put a missing question or truth rule in whichever of these rows the model finds likeliest."""
        drafts = {at: self.redrawn(draft, at, 0, kind) for at in places}
        return drafts[max(drafts, key=lambda at: sum(drafts[at].rows[at].logprobs))]

    def _read_so_far(self, sets: Reply | None, rows: Sequence[Reply]) -> str:
        turns = (transcript.cue(text) + row.text for text, row in zip(self.sentences, rows, strict=False))
        return self.opening + (transcript.SETS_CUE + sets.text if sets else "") + "".join(turns)

    def _sets(self, rows: Sequence[Reply], seed: int) -> Reply:
        prompt = self._read_so_far(None, rows) + transcript.SETS_CUE
        sets = self._complete(prompt, declarations_gbnf(may_decline=not seed), _DECLARATION_TOKENS, seed)
        return _rewritten(sets, [in_the_texts_words(body, self.sentences) for body in bodies(sets)])

    def _rows(self, sets: Reply | None) -> tuple[Reply, ...]:
        rows: list[Reply] = []
        scope = _scope(sets) if sets else None
        while (at := len(rows)) < len(self.sentences) and not (rows and rows[-1].truncated):
            speakers = self._may_speak(rows, at, scope)
            rows.append(self._row(self._read_so_far(sets, rows), at, scope, speakers))
        return tuple(rows)

    def _may_speak(self, rows: Sequence[Reply], at: int, scope: Scope | None) -> list[str]:
        declared = [name.text for name in scope.entities] if scope else []
        return list(dict.fromkeys([*_speakers(rows), *declared, *possible_speakers(self.sentences, at)]))

    def _row(
        self,
        before: str,
        at: int,
        scope: Scope | None,
        speakers: list[str],
        kind: Kind = "entry",
        seed: int = 0,
    ) -> Reply:
        prompt = before + transcript.cue(self.sentences[at])
        if scope:
            numbers = re.findall("[0-9]+", self.sentences[at])
            grammar = scoped_gbnf(kind, speakers, scope, aliases_in(scope), numbers)
        else:
            grammar = free_gbnf(kind, speakers)
        row = self._complete(prompt, grammar, _ROW_TOKENS, seed)
        if (other := _OTHER_MARK.get(row.text.strip())) and _chance(row) < _SURE:
            # The two marks mean the same to the checker, so their chances add up.
            either = _chance(row) + _chance(self._complete(prompt, f'root ::= " {other}\\n"', 8))
            return replace(row, pieces=(row.text,), logprobs=(math.log(min(either, 1.0) or 1e-9),))
        return _spelt_out(row, scope)

    def _complete(self, prompt: str, grammar: str, max_tokens: int, seed: int = 0) -> Reply:
        """The likeliest continuation for seed 0, and a random draw for any other."""
        reply = self.model.complete(
            prompt, grammar=grammar, max_tokens=max_tokens, temperature=_WARM if seed else 0.0, seed=seed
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


def _scope(sets: Reply) -> Scope | None:
    declared = [body for body in bodies(sets) if isinstance(body, s.Declaration)]
    return scope_of(declared) if declared or not sets.text.strip() else None


def _speakers(rows: Sequence[Reply]) -> list[str]:
    said = (body for row in rows for body in bodies(row) if isinstance(body, s.Statement))
    return list(dict.fromkeys(body.speaker.text for body in said if body.speaker))


def _spelt_out(row: Reply, scope: Scope | None) -> Reply:
    return _rewritten(row, [spelt_out(body, scope) for body in bodies(row)]) if scope else row


def _rewritten(row: Reply, lines: list[s.Body]) -> Reply:
    """The row's tokens and their probabilities stay as the model wrote them."""
    return row if lines == bodies(row) else replace(row, text=transcript.reply(" ; ".join(map(show, lines))))
