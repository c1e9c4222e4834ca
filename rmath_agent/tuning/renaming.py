"""Giving the people in a training puzzle new names, where that cannot change its logic."""

import re
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from random import Random

from rmath_agent.tuning.example import Example
from rmath_agent.tuning.generator.cast import name_style, overlap, personal_name
from rmath_agent.tuning.generator.wording import data, entries

_SHAPE = re.compile(r"[A-Z]|[A-Z][a-zà-ÿ]+(?: [A-Z][a-zà-ÿ]+)?")
_TITLE = (
    r"(?:Mrs?|Ms|Miss|Dr|Prof|Professor|Teacher|Master|Captain|Coach|Officer|Uncle|Aunt|Xiao|Lao|Old)\.? "
)
_GENDERED = re.compile(
    r"\b(?:s?he|his|hers?|him|(?:wo)?m[ae]n|girls?|boys?|sisters?|brothers?|(?:fe)?males?)\b", re.I
)
_ABOUT_NAMES = re.compile(
    r"alphabet|\binitials?\b|\bsurname|nickname|\bletters\b|\bnames? (?:start|begin|end|h)", re.I
)
_ARTICLE = re.compile(
    r"(?:^|(?<=[\"“‘'])|(?<=[:.)-] ))A(?= (?!(?:and|or|nor|is|was|has|had|did|does|said|says|will|can|cannot|"
    r"came|won|got|took|thinks|claims|guesses|goes|[a-z]+n't)\b)[a-z])"
)
_HIDDEN_ARTICLE = "\ue000"


def declared(example: Example, kinds: str = r"\w+") -> list[str]:
    """The names in the declarations of the given kinds."""
    lines = [line for line in example.declarations if re.match(rf"(?:{kinds}) ", line)]
    lists = [
        line.partition(" " if line.startswith(("who", "property", "fact")) else ":")[2] for line in lines
    ]
    return [name.partition(" * ")[0].strip() for members in lists for name in members.split(",")]


def speakers(reading: str) -> list[str]:
    return re.findall(r"(?:^| ; )([^;\n]+?) says ", reading, re.M)


def whole(*names: str) -> re.Pattern[str]:
    """A pattern for any of the names, as whole words."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})(?!\w)")


@cache
def _genders() -> dict[str, str]:
    return {name: pronoun for pronoun in ("he", "she") for name in entries(data("names")[pronoun]["given"])}


def _people(example: Example, text: str) -> list[str]:
    """Names that belong to people: speakers, subjects of a "who", and candidates with personal names."""
    spoke = speakers("\n".join(reading for _, reading in example.rows))
    asks_who = bool(re.search(r"\bwho\b", text, re.I))
    members = declared(example, "who|one")
    surnames = {*entries(data("names")["family"]), *entries(data("names")["surnames"])}
    found = [
        name
        for name in members
        if name in _genders()
        or name.split(" ")[0] in surnames
        or name.startswith(("Xiao", "Lao "))
        or (asks_who and (len(name) == 1 or name in declared(example, "who")))
    ]
    names = [name for name in dict.fromkeys([*found, *spoke]) if _SHAPE.fullmatch(name)]
    return [name for name in names if not re.search(rf"\b[Tt]he {name}\b", text)]


def _letters_are_safe(example: Example, letters: list[str], text: str) -> bool:
    """Whether every capital that matches a name is that name, or else plainly the article."""
    if "I" in letters or "option " in example.notation:
        return False
    if re.search(r"\b[A-Z]{2,}\b|\b[A-Z](?: to | through |[-–])[A-Z]\b|^\(?[A-Z][).] ", text, re.M):
        return False
    if re.search(
        r"\b(?i:box|class|team|door|room|group|bag|card|chest|switch|city|school|plan) [A-Z]\b", text
    ):
        return False
    for sentence, reading in example.rows:
        rest, articles = _ARTICLE.subn("", sentence)
        elsewhere = whole("A").search(rest)
        if (
            "A" in letters
            and articles
            and (whole("A").search(reading) or whole(*letters).search(rest) and not elsewhere)
        ):
            return False
    return True


def _renamable(example: Example) -> list[str]:
    text = "\n".join(example.sentences)
    names = _people(example, text)
    if not names or _ABOUT_NAMES.search(text):
        return []
    letters = [name for name in names if len(name) == 1]
    if letters and not _letters_are_safe(example, letters, text):
        names = [name for name in names if len(name) > 1]
    others = [other for other in declared(example) if other not in names]
    rest = (
        whole(*names).sub(" ", f"{text}\n{example.notation}\n{example.answer or ''}").lower() if names else ""
    )

    strangers = set(re.findall(r"\b[A-Z][a-z-]+", whole(*names, *others).sub(" ", text))) if names else ()

    def stands_alone(name: str) -> bool:
        """No part of the name turns up in another name, case, spacing or spelling, or fused to a word."""
        if len(name) > 3 and get_close_matches(
            name, [word for word in strangers if word[0] == name[0]], 1, 0.7
        ):
            return False
        words = [word for word in name.lower().split() if len(word) > 1]
        loose = any(word in rest if len(word) > 3 else re.search(rf"\b{word}s?\b", rest) for word in words)
        if words and re.search(rf"\b{'[ -]?'.join(name.lower().replace(' ', ''))}\b", rest):
            return False
        return (
            bool(whole(name).search(text)) and not loose and not any(overlap(name, other) for other in others)
        )

    safe = [name for name in names if stands_alone(name)]
    kept = [name for name in names if name not in safe]
    return [name for name in safe if not any(overlap(name, other) for other in kept)]


def _lookalikes(rng: Random, count: int) -> list[str]:
    """Names that start alike, as siblings' do, and so have to be copied with care."""
    syllables = sorted(
        {name for pronoun in ("he", "she") for name in entries(data("names")[pronoun]["pinyin"])}
    )
    start = rng.choice([*syllables, *(f"{family} Xiao" for family in entries(data("names")["family"])[:8])])
    return [start + rng.choice(syllables).lower() for _ in range(count)]


def _new_names(rng: Random, names: list[str], rest: str, text: str) -> list[str] | None:
    """As many names that occur nowhere in `rest`, or None when the draws keep colliding."""
    gendered = _GENDERED.search(text)
    titled = any(re.search(_TITLE + re.escape(name), text) for name in names)
    for _ in range(8):
        style = name_style(rng)
        if titled or (gendered and not all(name in _genders() for name in names)):
            style = rng.choice(
                ["surname", "family"] if titled else ["surname", "family", "familiar", "pinyin"]
            )
        pronouns = [_genders().get(name, "he") if gendered else rng.choice(["he", "she"]) for name in names]
        new = [personal_name(rng, style, pronoun) for pronoun in pronouns]
        if rng.random() < 0.15:
            new = _lookalikes(rng, len(names))
        if rng.random() < 0.22 and 2 < len(names) < 8 and "option " not in rest:
            new = list(rng.choice(entries(data("names")["letters"]))[: len(names)])
        words = [word for name in new for word in name.split()]
        taken = whole(*words).search(rest) or any(
            len(w) > 1 and whole(w.lower()).search(rest.lower()) for w in words
        )
        if not taken and not any(overlap(name, other) for i, name in enumerate(new) for other in new[:i]):
            return new
    return None


def rename(example: Example, rng: Random) -> Example:
    """The example with new names for those of its people who can safely have them."""
    names = _renamable(example)
    if not names:
        return example
    old, text = whole(*names), "\n".join(example.sentences)
    new = _new_names(rng, names, old.sub(" ", f"{text}\n{example.notation}"), text)
    if new is None:
        return example
    mapping = dict(zip(names, new, strict=True))

    def swap(line: str) -> str:
        return old.sub(lambda match: mapping[match[0]], line)

    def swap_prose(sentence: str) -> str:
        sentence = re.sub(rf"({old.pattern})(?<=s)(['’])(?= [a-z])", r"\1\2s", sentence)
        return swap(_ARTICLE.sub(_HIDDEN_ARTICLE, sentence)).replace(_HIDDEN_ARTICLE, "A")

    return replace(
        example,
        declarations=tuple(map(swap, example.declarations)),
        rows=tuple((swap_prose(sentence), swap(reading)) for sentence, reading in example.rows),
        answer=example.answer and swap(example.answer),
    )
