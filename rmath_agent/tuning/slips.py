"""The slips of typing, scanning and machine translation, added to a training puzzle's sentences."""

import re
from dataclasses import replace
from itertools import pairwise
from random import Random

from rmath_agent.translate.numbers import numbers_in
from rmath_agent.tuning.example import Example
from rmath_agent.tuning.renaming import declared, whole

Rows = list[tuple[str, str]]

MARKER = re.compile(r"^(?:\(\d{1,2}\) ?|\d{1,2}[.),] |\d{1,2}、|[①-⑳] ?|[-*•] )")
_STOP = re.compile(r"[.;]([\"”'’]?)$")
_SAYS = re.compile(r"[A-Z]\w*(?: [A-Z]\w*)?(?: said| says|:)")
_LONGEST_READING = 200


def mistype(example: Example, rng: Random) -> Rows:
    """Misspell one word or fuse two, sparing numbers and every word that the reading uses."""
    rows, notation = list(example.rows), example.notation.lower()
    index = rng.randrange(len(rows))
    sentence, reading = rows[index]
    fuse = rng.random() < 0.4
    pattern = r"(?<![\w'’-])[a-z]{2,} [a-z]{2,}\b" if fuse else r"(?<![\w'’-])[a-z]{5,}\b"
    spots = [
        match
        for match in re.finditer(pattern, sentence)
        if not numbers_in(match[0]) and not any(word[:3] in notation for word in match[0].split())
    ]
    if spots:
        spot = rng.choice(spots)
        word, at = spot[0], rng.randrange(1, len(spot[0]) - 2)
        slips = [
            word[:at] + word[at + 1] + word[at] + word[at + 2 :],
            word[:at] + word[at + 1 :],
            word[: at + 1] + word[at:],
        ]
        typo = word.replace(" ", "") if fuse else rng.choice(slips)
        rows[index] = (sentence[: spot.start()] + typo + sentence[spot.end() :], reading)
    return rows


def _can_run_on(first: tuple[str, str], second: tuple[str, str]) -> bool:
    """Whether the second row would still be read apart, and not as more of a speech or a condition."""
    stop = _STOP.search(first[0])
    if not stop or MARKER.match(second[0]):
        return False
    speech_ends = " says " not in first[1] or bool(stop[1]) or " says " in second[1]
    both = f"{first[1]} {second[1]}"
    new_speech = " says " in second[1] and _SAYS.match(second[0])
    if len(both) > _LONGEST_READING or re.search(r"\b(?:option|unsupported)\b", both):
        return False
    return speech_ends and bool(new_speech or not re.search(r"\b(?:if|unless|iff)\b", both))


def run_on(example: Example, rng: Random) -> Rows:
    """Merge two rows, as when a full stop is lost."""
    rows = list(example.rows)
    spots = [index for index, pair in enumerate(pairwise(rows)) if _can_run_on(*pair)]
    if spots:
        index = rng.choice(spots)
        (first, x), (second, y) = rows[index : index + 2]
        lines = [reading for reading in (x, y) if reading not in ("setup", "filler")]
        reading = " ; ".join(lines) or ("setup" if "setup" in (x, y) else "filler")
        if (
            re.match(r"(?:The|It|Who|What|Which|Only|Each|One|They|There|We|In|So|Then)\b", second)
            and second.split()[0] not in example.notation
        ):
            second = second[0].lower() + second[1:]
        rows[index : index + 2] = [
            (_STOP.sub(r"\1", first) + rng.choice([", ", ", ", " "]) + second, reading)
        ]
    return rows


def lose_stops(example: Example, rng: Random) -> Rows:
    for _ in range(rng.randint(2, 4)):
        example = replace(example, rows=tuple(run_on(example, rng)))
    return list(example.rows)


def garble_list(example: Example, rng: Random) -> Rows:
    """Lose or change the separators in lists of three or more subjects. Letters may run together."""
    names = [name for name in declared(example, "who|one") if name.istitle() and name.isalpha()]
    if len(names) < 3:
        return list(example.rows)
    name, separator = whole(*names).pattern, r"(,? and |, )"
    marks = ["", "", " ", ",", "、"] if max(map(len, names)) == 1 else [" ", ",", "、"]
    mark, share = rng.choice(marks), rng.choice([0.4, 1.0])

    def garbled(match: re.Match[str]) -> str:
        return re.sub(separator, lambda found: mark if rng.random() < share else found[0], match[0])

    run = re.compile(rf"{name}(?:, {name})+,? and {name}(?!['’])")
    return [
        (sentence if " says " in reading else run.sub(garbled, sentence), reading)
        for sentence, reading in example.rows
    ]


def strand_initial(example: Example, rng: Random) -> Rows:
    """Move the first of a list of letters to the front, as translation does when it takes it for a marker."""
    letters = "".join(name for name in declared(example, "who|one") if re.fullmatch("[A-Z]", name))
    if len(letters) < 3 or "option " in example.notation:
        return list(example.rows)
    run = re.compile(rf"\b([{letters}]), (?=[{letters}](?:, [{letters}])*,? and [{letters}]\b(?!['’]))")

    def stranded(sentence: str, reading: str) -> str:
        found = run.search(sentence)
        if not found or " says " in reading or MARKER.match(sentence) or rng.random() < 0.3:
            return sentence
        return f"{found[1]}. {sentence[: found.start()]}{sentence[found.end() :]}"

    return [(stranded(sentence, reading), reading) for sentence, reading in example.rows]


def drop_articles(example: Example, rng: Random) -> Rows:
    def dropped(match: re.Match[str]) -> str:
        return "" if rng.random() < 0.6 else match[0]

    article = re.compile(r"(?<= )(?:the|an?) (?=[a-z]{3})(?!and|one|few|other|only|two|three|four)")
    return [(article.sub(dropped, sentence), reading) for sentence, reading in example.rows]


def squeeze(example: Example, rng: Random) -> Rows:
    """Lose the spaces after commas or colons."""
    gap = re.compile(rf"(?<=[A-Za-z]{rng.choice([',', ':', '[,:]'])}) (?=[A-Za-z])")
    return [(gap.sub("", sentence), reading) for sentence, reading in example.rows]
