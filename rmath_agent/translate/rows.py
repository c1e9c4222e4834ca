"""The embedded model's reading, a row at a time: one row for each passage, and one for the declarations."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from rmath_agent.logic import syntax as s
from rmath_agent.logic.printer import show
from rmath_agent.logic.scope import Scope, scope_of
from rmath_agent.models.base import Reply, TunedModel
from rmath_agent.result import Usage
from rmath_agent.translate import transcript
from rmath_agent.translate.declarations import tidied
from rmath_agent.translate.draft import Draft, Passage, bodies, credited
from rmath_agent.translate.mentions import aliases_in, possible_speakers, respellings_in, spelt_out
from rmath_agent.translate.row_grammar import (
    ANY_LINE,
    Kind,
    declarations_gbnf,
    free_gbnf,
    scoped_gbnf,
    with_clocks_quoted,
)
from rmath_agent.translate.speeches import numbered, rejoined, still_speaking, strays

_DECLARATION_TOKENS, _ROW_TOKENS = 250, 100
_MARKS = (" setup", " filler")
_SET_DRAWS = 3
_WARM = 1.0


class RowReader:
    def __init__(self, model: TunedModel, passages: Sequence[Passage]) -> None:
        self.model, self.passages = model, tuple(passages)
        self.sentences = [passage.text for passage in passages]
        self.opening = transcript.opening(self.sentences)
        self._usage = Usage()

    def over(self, passages: Sequence[Passage]) -> "RowReader":
        """A reader of the same puzzle in other passages, which takes over the count of tokens."""
        reader = RowReader(self.model, passages)
        reader._usage = self.spent()
        return reader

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
        return Draft(self.passages, sets, self._rows(sets) if _scope(sets) else (), sets_first=True)

    def redeclared(self, rows: Sequence[Reply], seed: int) -> Draft:
        """These rows, under declarations that are written after them: the likeliest for seed 0."""
        sets = self._sets(rows, seed)
        scope = _scope(sets)
        return Draft(self.passages, sets, tuple(_spelt_out(row, scope) for row in rows), sets_first=False)

    def redrawn(self, draft: Draft, at: int, seed: int, kind: Kind = "entry") -> Draft:
        """The same draft, with one row drawn afresh to fit all the others: the likeliest for seed 0."""
        prompt = self._before_row(draft, at)
        scope, speakers = _scope(draft.sets), _speakers(draft.rows)
        if not (speakers and bodies(draft.rows[at])) or _speakers([draft.rows[at]]):
            speakers = self._may_speak(draft.rows, at, scope)  # a rule keeps to those who do speak
        return draft.with_part(at + 1, self._row(prompt, draft.rows[:at], scope, speakers, kind, seed))

    def supplied(self, draft: Draft, kind: Kind, places: Sequence[int]) -> Draft:
        """Put a missing question or truth rule in whichever of these rows the model finds likeliest."""
        drafts = {at: self.redrawn(draft, at, 0, kind) for at in places}
        return drafts[max(drafts, key=lambda at: sum(drafts[at].rows[at].logprobs))]

    def branched(self, draft: Draft, number: int, start: str) -> Draft:
        """The same draft, with one part finished from this start, under no grammar. The rest is unchanged."""
        if number:
            before = self._before_row(draft, number - 1)
            prompt, limit = before + transcript.cue(self.sentences[number - 1]), _ROW_TOKENS
        else:
            before = self._read_so_far(None, () if draft.sets_first else draft.rows)
            prompt, limit = before + transcript.SETS_CUE, _DECLARATION_TOKENS
        rest = "" if "\n" in start else self._complete(prompt + start, ANY_LINE, limit).text
        part = Reply(with_clocks_quoted(start + rest))
        part = _spelt_out(part, _scope(draft.sets)) if number else self._tidied(part, draft.rows)
        return draft.with_part(number, part)

    def _before_row(self, draft: Draft, at: int) -> str:
        return self._read_so_far(draft.sets if draft.sets_first else None, draft.rows[:at])

    def _read_so_far(self, sets: Reply | None, rows: Sequence[Reply]) -> str:
        turns = (transcript.cue(text) + row.text for text, row in zip(self.sentences, rows, strict=False))
        return self.opening + (transcript.SETS_CUE + sets.text if sets else "") + "".join(turns)

    def _sets(self, rows: Sequence[Reply], seed: int) -> Reply:
        prompt = self._read_so_far(None, rows) + transcript.SETS_CUE
        grammar = declarations_gbnf(may_decline=not seed)
        return self._tidied(self._complete(prompt, grammar, _DECLARATION_TOKENS, seed), rows)

    def _tidied(self, sets: Reply, rows: Sequence[Reply]) -> Reply:
        return _rewritten(sets, tidied(bodies(sets), bodies(*rows), self.sentences))

    def _rows(self, sets: Reply | None) -> tuple[Reply, ...]:
        rows: list[Reply] = []
        scope = _scope(sets) if sets else None
        while (at := len(rows)) < len(self.sentences) and not (rows and rows[-1].truncated):
            speakers = self._may_speak(rows, at, scope)
            rows.append(self._row(self._read_so_far(sets, rows), rows, scope, speakers))
        return tuple(map(_rewritten, rows, numbered([bodies(row) for row in rows])))

    def _may_speak(self, rows: Sequence[Reply], at: int, scope: Scope | None) -> list[str]:
        declared = [name.text for name in scope.entities] if scope else []
        heard = _speakers(rows)
        following = [str(len(heard) + 1)] if all(map(str.isdecimal, heard)) else []  # "another guessed"
        return list(dict.fromkeys([*heard, *following, *declared, *possible_speakers(self.sentences, at)]))

    def _row(
        self,
        before: str,
        rows: Sequence[Reply],
        scope: Scope | None,
        speakers: list[str],
        kind: Kind = "entry",
        seed: int = 0,
    ) -> Reply:
        """The row that follows these."""
        sentence = self.sentences[len(rows)]
        prompt = before + transcript.cue(sentence)
        row = self._complete(prompt, _grammar(kind, sentence, scope, speakers), _ROW_TOKENS, seed)
        speaker = still_speaking(self.sentences, [bodies(earlier) for earlier in rows])
        if speaker and strays(bodies(_spelt_out(row, scope)), speaker):
            start, grammar = f" {show(speaker)} says", _grammar("formula", sentence, scope, speakers)
            row = _begun(start, self._complete(prompt + start, grammar, _ROW_TOKENS, seed))
        if row.rivals and row.text.rstrip() in _MARKS:
            # The two marks mean the same to the checker, so their chances add up.
            other = sum(math.exp(logprob) for piece, logprob in row.rivals[0] if piece in _MARKS)
            rivals = tuple(rival for rival in row.rivals[0] if rival[0] not in _MARKS)
            row = replace(row, rivals=(rivals, *row.rivals[1:]))
            return credited(row, 0, math.exp(row.logprobs[0]) + other)
        return _spelt_out(_rewritten(row, rejoined(bodies(row), sentence, bodies(*rows))), scope)

    def _complete(self, prompt: str, grammar: str, max_tokens: int, seed: int = 0) -> Reply:
        """The likeliest continuation for seed 0, and a random draw for any other."""
        reply = self.model.complete(
            prompt, grammar=grammar, max_tokens=max_tokens, temperature=_WARM if seed else 0.0, seed=seed
        )
        self._usage.input_tokens += reply.input_tokens
        self._usage.output_tokens += reply.output_tokens
        self._usage.calls += 1
        return replace(reply, text=with_clocks_quoted(reply.text))


def _grammar(kind: Kind, sentence: str, scope: Scope | None, speakers: Sequence[str]) -> str:
    if not scope:
        return free_gbnf(kind, speakers)
    aliases = aliases_in(scope) | respellings_in(scope, sentence)
    return scoped_gbnf(kind, speakers, scope, aliases, re.findall("[0-9]+", sentence))


def _begun(start: str, rest: Reply) -> Reply:
    """A row whose start was given to the model, and so costs no confidence."""
    rivals = ((), *rest.rivals) if rest.rivals else ()
    pieces, logprobs = (start, *rest.pieces), (0.0, *rest.logprobs)
    return replace(rest, text=start + rest.text, pieces=pieces, logprobs=logprobs, rivals=rivals)


def _scope(sets: Reply) -> Scope | None:
    declared = [body for body in bodies(sets) if isinstance(body, s.Declaration)]
    return scope_of(declared) if declared or not sets.text.strip() else None


def _speakers(rows: Sequence[Reply]) -> list[str]:
    said = (body for body in bodies(*rows) if isinstance(body, s.Statement))
    return list(dict.fromkeys(body.speaker.text for body in said if body.speaker))


def _spelt_out(row: Reply, scope: Scope | None) -> Reply:
    return _rewritten(row, [spelt_out(body, scope) for body in bodies(row)]) if scope else row


def _rewritten(row: Reply, lines: list[s.Body]) -> Reply:
    """The row's tokens and their probabilities stay as the model wrote them."""
    return row if lines == bodies(row) else replace(row, text=transcript.reply(" ; ".join(map(show, lines))))
