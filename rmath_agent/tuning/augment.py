"""Varying a training puzzle's surface without changing its logic."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from random import Random

from rmath_agent.translate.sentences import split
from rmath_agent.translate.speeches import QUOTATION_MARK
from rmath_agent.tuning.example import Example
from rmath_agent.tuning.renaming import declared, rename, speakers, whole
from rmath_agent.tuning.slips import (
    MARKER,
    Rows,
    drop_articles,
    garble_list,
    lose_stops,
    mistype,
    run_on,
    squeeze,
    strand_initial,
)

_MARKERS = [
    "{n}. ",
    "{n}. ",
    "({n}) ",
    "({n}) ",
    "({n})",
    "{n}) ",
    "{n}, ",
    "{n}, ",
    "{n}.",
    "{n}、",
    "- ",
    "* ",
    "• ",
    "{circled} ",
    "Clue {n}: ",
]
_CITES_A_ROW = re.compile(
    r"\b(?:statement|clue|sentence|claim|rule|condition|line|item|fact|note|remark)s? \(?\d|"
    r"\(\d\)|[①-⑳]|#\d|\bnumbered\b|\b(?:previous|preceding|former|latter)\b|"
    r"\b(?:first|second|third|fourth|last|next) (?:two |three )?"
    r"(?:statement|clue|sentence|claim|speaker|remark)",
    re.I,
)
_LEANS = re.compile(
    r"\b(?:s?he|his|hers?|him|they|them|their|you|your|this|these|those|too|also|either\W*$|as well|so|"
    r"others?|otherwise|same|agrees?|however|instead|again|else|finally|lastly|moreover|furthermore|besides|"
    r"addition|added|replied|reply)\b|^(?:and|but|then|that|it|nor|neither (?:is|was|did|does)|yet)\b|"
    r"^\(?(?:[a-h]|[ivx]+)[.)]|^\w+ \d+:|^(?:first|second|third|next|last)(?:ly)?,",
    re.I,
)
_CONTRACTIONS = {
    **{f"{verb} not": f"{verb}n't" for verb in ("is", "are", "was", "were", "do", "does", "did")},
    "will not": "won't",
    "cannot": "can't",
}
_OPENINGS = ["Question:", "Q:", "Puzzle:", "Problem:", "Given:", "Logic puzzle:", "Solve this:", "Exercise:"]
_REQUESTS = [
    "Can you help me with this one?",
    "Please solve the following puzzle.",
    "Here is a puzzle.",
    "Logic problem",
    "Read and answer.",
]
_ASKING = ["Question:", "Question:", "Q:", "Ask:", "The question is:", "Please answer:"]


def is_clue(reading: str) -> bool:
    return not re.search(r"^(?:setup|filler|unsupported)$|(?:^| ; )(?:ask|option) ", reading)


def _is_whole(sentence: str) -> bool:
    """Whether the row is a sentence of its own, and not a piece of a longer speech."""
    balanced = sentence.count('"') % 2 == 0 and sentence.count("“") == sentence.count("”")
    return balanced and not sentence[0].islower()


def _cites_rows(example: Example) -> bool:
    prose = "\n".join(MARKER.sub("", sentence) for sentence in example.sentences)
    return bool(
        _CITES_A_ROW.search(prose)
        or re.search(
            r"\d\)? says |\d\)? !?= (?:true|false)",
            re.sub(r"(?:exactly|least|most) \d", "", example.notation),
        )
    )


def _longest_run(flags: list[bool]) -> range:
    runs = [[i for i, _ in group] for flag, group in groupby(enumerate(flags), lambda pair: pair[1]) if flag]
    best = max(runs, key=len, default=[])
    return range(best[0], best[-1] + 1) if best else range(0)


def _is_rule(reading: str) -> bool:
    return " says " not in reading and bool(re.search(r"\b(?:true|false)\b", reading))


def _closes(row: tuple[str, str]) -> bool:
    """Whether a row is a rule or a question that cannot be leaning on the clue before it."""
    sentence, reading = row
    general = _is_rule(reading) or reading.startswith("ask ")
    return general and not re.search(r"\b(?:s?he|his|her|him)\b", sentence, re.I)


def shuffle_clues(example: Example, rng: Random) -> Rows:
    """Reorder a run of clues, each of which names all that it is about."""
    rows, names = (
        list(example.rows),
        [name for name in declared(example, "who|one|match|each|order") if ".." not in name],
    )
    if _cites_rows(example) or re.search(r"who !?= (?:true|false)", example.notation) or not names:
        return rows

    def free(sentence: str, reading: str) -> bool:
        needed = [*whole(*names).findall(reading), *speakers(reading)]
        complete = bool(needed) and all(name.lower() in sentence.lower() for name in needed)
        plain = _is_whole(sentence) and not MARKER.match(sentence) and re.search(r"\.[\"”]?$", sentence)
        judges = re.search(r"\b(?:true|false)\b", reading)
        return bool(is_clue(reading) and complete and plain and not judges and not _LEANS.search(sentence))

    run = _longest_run([free(*row) for row in rows])
    if run and run.stop < len(rows) and not _closes(rows[run.stop]):
        run = run[:-1]  # The clue that follows may lean on the last of the run.
    # A set that the text has not listed by now is declared in the order of the clues.
    before = " ".join(example.sentences[: run.start]).lower()
    if all(name.lower() in before for name in names):
        rows[run.start : run.stop] = rng.sample(rows[run.start : run.stop], len(run))
    return rows


def renumber(example: Example, rng: Random) -> Rows:
    """Strip, change or add the markers of a list of clues."""
    rows = list(example.rows)
    if _cites_rows(example):
        return rows
    listed = [index for index, (sentence, _) in enumerate(rows) if MARKER.match(sentence)]
    marker = rng.choice(_MARKERS) if not listed or rng.random() < 0.6 else ""
    if not listed:
        rules_too = rng.random() < 0.4
        listed = list(_longest_run([is_clue(line) and (rules_too or not _is_rule(line)) for _, line in rows]))
        if len(listed) < 2 or not all(
            _is_whole(rows[i][0]) and not re.match(r"\w+ \d+:", rows[i][0]) for i in listed
        ):
            return rows
    for number, index in enumerate(listed, 1):
        sentence, reading = rows[index]
        rows[index] = (
            marker.format(n=number, circled=chr(0x245F + number)) + MARKER.sub("", sentence),
            reading,
        )
    return rows


def requote(example: Example, rng: Random) -> Rows:
    if '"' in example.notation:
        return list(example.rows)
    opening, closing = rng.choice(
        [("“", "”"), ("“", "”"), ("'", "'"), ("‘", "’"), ("", ""), ("", ""), ('"', '"')]
    )

    def mark(match: re.Match[str]) -> str:
        return opening if match["opening"] else closing

    return [(QUOTATION_MARK.sub(mark, text), reading) for text, reading in example.rows]


def swap_contractions(example: Example, rng: Random) -> Rows:
    contract, apostrophe = rng.random() < 0.6, rng.choice(["'", "'", "'", "’"])
    pairs = _CONTRACTIONS | ({} if "I" in declared(example) else {"I am not": "I'm not"})
    table = (
        {k: v.replace("'", apostrophe) for k, v in pairs.items()}
        if contract
        else {v: k for k, v in pairs.items()}
    )

    def swap(sentence: str) -> str:
        return sentence if "?" in sentence else whole(*table).sub(lambda match: table[match[0]], sentence)

    return [(swap(sentence), reading) for sentence, reading in example.rows]


def add_lead_in(example: Example, rng: Random) -> Rows:
    rows, roll = list(example.rows), rng.random()
    if roll < 0.2:
        return [(rng.choice([*_REQUESTS, *_OPENINGS]), "filler"), *rows]
    asks = [index for index, (_, reading) in enumerate(rows) if reading.startswith("ask ")]
    index, choices = (asks[0], _ASKING) if asks and roll < 0.65 else (0, _OPENINGS)
    sentence, reading = rows[index]
    if ":" not in sentence[:20] and not MARKER.match(sentence):
        rows[index] = (f"{rng.choice(choices)} {sentence}", reading)
    return rows


_EDITS: dict[Callable[[Example, Random], Rows], float] = {
    shuffle_clues: 0.5,
    renumber: 0.25,
    run_on: 0.1,
    swap_contractions: 0.2,
    requote: 0.25,
    lose_stops: 0.06,
    add_lead_in: 0.12,
    strand_initial: 0.15,
    garble_list: 0.12,
    drop_articles: 0.06,
    squeeze: 0.06,
    mistype: 0.15,
}


def vary(example: Example, rng: Random) -> Example:
    """The same puzzle with other names and a new surface. Its verdict stands; its answer is renamed."""
    if rng.random() < 0.8:
        joined, cut = rename(replace(example, rows=example.rows + example.spares), rng), len(example.rows)
        example = replace(joined, rows=joined.rows[:cut], spares=joined.rows[cut:])
    for edit, probability in _EDITS.items():
        if rng.random() < probability:
            rows = edit(example, rng)
            if all(len(split(row[0])) == 1 for row in rows if row not in example.rows):
                example = replace(example, rows=tuple(rows))
    return example
