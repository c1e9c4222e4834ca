"""New training puzzles from written ones, by changing what the text says about the truth of its clues.

The same sentence is a fact in one puzzle and an unsigned statement in another, and only a rule that stands
elsewhere tells which. Few written puzzles teach that. The checker gives each recast puzzle its new verdict.
"""

import re
from dataclasses import replace
from random import Random

from rmath_agent.logic.syntax import NotationError
from rmath_agent.translate.sentences import split
from rmath_agent.tuning.augment import is_clue
from rmath_agent.tuning.corpus import label, problems
from rmath_agent.tuning.example import Example
from rmath_agent.tuning.generator.wording import NUMBERS, capital, listing, say, sentence
from rmath_agent.tuning.renaming import speakers
from rmath_agent.tuning.slips import MARKER, Rows

_SIMPLE = re.compile(r"(?!if |exactly |all |at |no )[\w ]+ !?= [\w ]+")
_CONNECTIVE = re.compile(r"\b(?:x?or|and|if|iff|unless)\b")
_VOUCHING = re.compile(
    r"\b(?:true|truth\w*|false|correct|right|wrong|facts?|sure|reliable|said|says)\b", re.I
)
_NAMED_RULES = {
    "all = true": ("named_true", "true"),
    "all speakers = half true": ("named_half", "half true"),
}


def _clues(example: Example) -> range:
    """The rows of a puzzle's clues, if they are plain facts that stand together as whole sentences."""
    at = [index for index, (_, reading) in enumerate(example.rows) if is_clue(reading)]
    if not 3 <= len(at) <= 8 or at[-1] - at[0] >= len(at) or not at[0]:
        return range(0)
    whole = all(re.fullmatch(r'[A-Z][^":]*[.;]', MARKER.sub("", example.rows[index][0])) for index in at)
    judged = re.search(r"\b(?:says|claim|true|false)\b", example.notation)
    plain = whole and not judged and not _VOUCHING.search(" ".join(example.sentences[: at[-1] + 1]))
    return range(at[0], at[-1] + 1) if plain else range(0)


def _with_rule(example: Example, clues: range, statements: Rows, rule: tuple[str, str], first: bool) -> Rows:
    ruled = [rule, *statements] if first else [*statements, rule]
    return [*example.rows[: clues.start], *ruled, *example.rows[clues.stop :]]


def _marked(texts: list[str], rng: Random) -> list[str]:
    marker = say(rng, "claim_marker")
    return [marker.replace("#", str(number)) + text for number, text in enumerate(texts, 1)]


def as_claims(example: Example, rng: Random) -> Rows | None:
    """The clues as numbered statements, of which only some are true."""
    clues = _clues(example)
    rows = example.rows[clues.start : clues.stop]
    if not 3 <= len(rows) <= 6 or any(" ; " in line and _CONNECTIVE.search(line) for _, line in rows):
        return None
    count, truth = rng.choice([1, 1, rng.randrange(1, len(rows))]), rng.choice(["true", "false"])
    first = rng.random() < 0.25
    rule = say(
        rng,
        "claims_rule",
        these=say(rng, "claims_below" if first else "claims_above", n=NUMBERS[len(rows)]),
        q=say(rng, "only") + NUMBERS[count],
        be="is" if count == 1 else "are",
        truth=say(rng, f"claim_{truth}"),
    )
    texts = [MARKER.sub("", text) for text, _ in rows]
    *texts, numbered = _marked([*texts, sentence(rule)], rng)
    as_item = not first and not numbered[0].isalpha() and rng.random() < 0.3
    ruling = numbered if as_item else sentence(rule), f"exactly {count} = {truth}"
    claims = [f"claim {line.replace(' ; ', ' and ')}" for _, line in rows]
    return _with_rule(example, clues, list(zip(texts, claims, strict=True)), ruling, first)


def in_halves(example: Example, rng: Random) -> Rows | None:
    """The simplest clues in numbered pairs, with one of each pair true."""
    clues = _clues(example)
    simple = [
        (MARKER.sub("", text)[:-1], line)
        for text, line in example.rows[clues.start : clues.stop]
        if _SIMPLE.fullmatch(line) and not _CONNECTIVE.search(line) and "," not in text
        if all(name.lower() in text.lower() for name in re.split(" !?= ", line))
    ]
    pairs = list(zip(simple[::2], simple[1::2], strict=False))
    if len(pairs) < 2:
        return None
    noun, comma = say(rng, "pair_noun"), rng.choice([", ", ", ", ", and "])
    statements = []
    for number, ((one, x), (other, y)) in enumerate(pairs, 1):
        other = re.sub(r"^(?:The|It)\b", lambda word: word[0].lower(), other)
        speaker = f"{capital(noun)} {number}"
        statements.append((f"{speaker}: {one}{comma}{other}.", f"{speaker} says {x} ; {speaker} says {y}"))
    key, share = rng.choice(
        [("pair_half", "half true"), ("pair_true", "exactly 1 true"), ("pair_false", "exactly 1 false")]
    )
    rule = sentence(say(rng, key, noun=noun)), f"all speakers = {share}"
    return _with_rule(example, clues, statements, rule, rng.random() < 0.4)


def by_name(example: Example, rng: Random) -> Rows | None:
    """A rule on every speaker, as one that lists them."""
    rows = list(example.rows)
    names = list(dict.fromkeys(speakers("\n".join(reading for _, reading in rows))))
    at = [index for index, (_, reading) in enumerate(rows) if reading in _NAMED_RULES]
    if len(at) != 1 or not 2 <= len(names) <= 4 or not all(name.istitle() for name in names):
        return None
    if any(" says " in reading for _, reading in rows[at[0] :]):
        return None
    key, share = _NAMED_RULES[rows[at[0]][1]]
    text = say(rng, "known") + say(
        rng, key, names=listing(rng, names), both="both" if len(names) == 2 else "all"
    )
    rows[at[0]] = sentence(text), f"all ({', '.join(names)}) = {share}"
    return rows


_RECASTS = {by_name: 0.6, in_halves: 0.8, as_claims: 0.18}


def recast(example: Example, rng: Random) -> Example:
    """Now and then another puzzle that is made from this one, and otherwise the same."""
    for change, probability in _RECASTS.items():
        if rng.random() < probability and (rows := change(example, rng)):
            try:
                other = label(replace(example, rows=tuple(rows), spares=()))
            except NotationError:
                continue
            if all(len(split(text)) == 1 for text in other.sentences) and not problems(other):
                return other
    return example
