"""The transcripts that the translator is trained on: written puzzles, varied, among generated ones."""

import random
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from rmath_agent.errors import InputError
from rmath_agent.resources import bundled
from rmath_agent.translate.transcript import cue, reply, segments
from rmath_agent.tuning.augment import vary
from rmath_agent.tuning.corpus import problems
from rmath_agent.tuning.example import Example, read_examples
from rmath_agent.tuning.generator import generate
from rmath_agent.tuning.recasting import recast
from rmath_agent.tuning.revaluing import revalue, values_by_label

GENERATED_SHARE = 0.1
SETS_FIRST_SHARE = 0.62
REVALUED_SHARE = 0.4
_PLAIN_CLUE = re.compile(r"(?!ask |exactly |all |at |no )[^;]*[=<>][^;]*")
_SKIPPED_CLUES, _SKIPPED_OTHERS = 0.25, 0.05
_CHARACTERS_PER_TOKEN = 3.7  # a little high, so that the stream outlasts the budget


def translation_examples(
    files: Sequence[Path] | None, tokens: int, seed: int
) -> list[list[tuple[str, bool]]]:
    """Enough transcripts for the budget. The same files and seed give the same list."""
    files = files or sorted(bundled("data", "training").glob("*.txt"))
    candidates = [example for path in files for _, example in read_examples(path)]
    written = [example for example in candidates if not problems(example)]
    print(f"{len(written)} of {len(candidates)} written puzzles pass the checker.", file=sys.stderr)
    if not written:
        raise InputError(
            "no training puzzle passes the checker; `python -m rmath_agent.tuning.corpus FILE` says why"
        )
    transcripts, characters = [], 0
    rng = random.Random(seed)
    stream = _stream(written, rng)
    while characters < tokens * _CHARACTERS_PER_TOKEN:
        example, sets_first = next(stream), rng.random() < SETS_FIRST_SHARE
        skip = _easy_rows(example, rng) if sets_first else ()
        transcript = list(segments(example.declarations, example.rows, sets_first=sets_first, skip=skip))
        if sets_first:
            for sentence, notation in rng.sample(example.spares, len(example.spares)):
                transcript += [(cue(sentence), False), (reply(notation), True)]
        transcripts.append(transcript)
        characters += sum(len(text) for text, _ in transcripts[-1])
    return transcripts


def _easy_rows(example: Example, rng: random.Random) -> set[int]:
    """Plain clues are learnt early. Leaving some out spends the budget on set-ups, rules and questions."""
    return {
        at
        for at, (_, notation) in enumerate(example.rows)
        if rng.random() < (_SKIPPED_CLUES if _PLAIN_CLUE.fullmatch(notation) else _SKIPPED_OTHERS)
    }


def _stream(written: list[Example], rng: random.Random) -> Iterator[Example]:
    """Each pass takes every puzzle once, varied afresh."""
    pools = values_by_label(written)
    while True:
        for example in rng.sample(written, len(written)):
            while rng.random() < GENERATED_SHARE:
                yield vary(generate(rng), rng)
            example = recast(example, rng)
            yield vary(revalue(example, pools, rng) if rng.random() < REVALUED_SHARE else example, rng)
