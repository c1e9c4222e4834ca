"""The bundled word lists, their template syntax, and the English grammar that the templates need."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from random import Random
from string import Template
from typing import Any, Literal

from rmath_agent.resources import bundled

Person = Literal["I", "he", "they"]

NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight"]
ORDINALS = ["", "first", "second", "third", "fourth", "fifth", "sixth", "seventh"]
_AUXILIARIES = {
    "is": {"I": "am", "he": "is", "they": "are"},
    "was": {"I": "was", "he": "was", "they": "were"},
    "will": {"I": "will", "he": "will", "they": "will"},
    "can": {"I": "can", "he": "can", "they": "can"},
}
_CONTRACTED = {"will": "won't", "can": "can't", "am": "am not"}


@cache
def data(name: str) -> dict[str, Any]:
    return tomllib.loads(bundled("data", "generator", f"{name}.toml").read_text(encoding="utf-8"))


def entries(text: str) -> list[str]:
    return text.split(", ")


def expand(rng: Random, template: str, /, **slots: object) -> str:
    """Resolve each <key> and {a|b} at random, then fill the $slots that are given."""
    found = 1
    while found:
        template, keys = re.subn(r"<(\w+)>", lambda m: rng.choice(data("phrases")[m[1]]), template)
        template, choices = re.subn(r"\{([^{}]*)\}", lambda m: rng.choice(m[1].split("|")), template)
        found = keys + choices
    return Template(template).safe_substitute(slots)


def say(rng: Random, key: str, /, **slots: object) -> str:
    return expand(rng, f"<{key}>", **slots)


def capital(text: str) -> str:
    return re.sub(r'^"?\w', lambda m: m[0].upper(), text)


def sentence(text: str) -> str:
    text = re.sub(r",([,.:])", r"\1", text).rstrip(",")
    return capital(text if text[-1] in '.?!:";' else text + ".")


def indefinite(noun: str) -> str:
    return ("an " if noun[0] in "aeiou" else "a ") + noun


def listing(rng: Random, items: Sequence[str], word: str = "and") -> str:
    if len(items) < 3:
        return f" {word} ".join(items)
    return ", ".join(items[:-1]) + rng.choice([" ", ", "]) + f"{word} {items[-1]}"


def _parse(phrase: str, person: Person) -> tuple[str, str, str]:
    """A verb phrase's affirmative form, its auxiliary, and what follows the auxiliary."""
    head, space, rest = phrase.partition(" ")
    if head in _AUXILIARIES:
        auxiliary = _AUXILIARIES[head][person]
        return auxiliary + space + rest, auxiliary, rest
    finite, _, base = head.partition("/")
    bare = (base or finite[:-1]) + space + rest
    if not finite.endswith("s"):
        return finite + space + rest, "did", bare
    return (finite + space + rest, "does", bare) if person == "he" else (bare, "do", bare)


def affirm(phrase: str, person: Person = "he") -> str:
    return _parse(phrase, person)[0]


def auxiliary(rng: Random, phrase: str, person: Person = "he", positive: bool = True) -> str:
    """The short form of a verb phrase, as in "but Bo didn't"."""
    word = _parse(phrase, person)[1]
    if positive:
        return word
    if rng.random() < 0.3:
        return _CONTRACTED.get(word, word + "n't")
    return "cannot" if word == "can" else f"{word} not"


def conjugate(rng: Random, phrase: str, person: Person = "he", positive: bool = True) -> str:
    affirmative, _, rest = _parse(phrase, person)
    return affirmative if positive else f"{auxiliary(rng, phrase, person, False)} {rest}"


def invert(phrase: str, subject: str) -> str:
    _, word, rest = _parse(phrase, "he")
    return f"{word} {subject} {rest}".strip()
