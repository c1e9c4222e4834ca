"""Attributes and scales: their values, their possible worlds, and the sentences that introduce them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import permutations, product
from random import Random
from typing import Any

import numpy as np

from rmath_agent.tuning.generator.clauses import Numbers, Subject, Trait
from rmath_agent.tuning.generator.wording import ORDINALS, data, entries, expand, indefinite

Frame = dict[str, Any]


@cache
def arrangements(codes: tuple[int, ...]) -> Numbers:
    return np.array(sorted(set(permutations(codes))))


@cache
def assignments(values: int, count: int) -> Numbers:
    return np.array(list(product(range(values), repeat=count)))


@dataclass(frozen=True)
class Attribute:
    kind: str
    label: str
    names: list[str]
    frame: Frame
    """Its wording, from settings.toml. `at` is the verb phrase for having the value $v."""
    cells: Numbers
    ordinal: bool = False
    step: int = 1

    def word(self, code: int) -> str:
        return ORDINALS[code + 1] if self.ordinal else self.names[code]

    def fill(self, template: str, code: int) -> str:
        return template.replace("$a", indefinite(self.word(code))).replace("$v", self.word(code))

    def trait(self, code: int) -> Trait:
        return Trait(self.names[code], self.fill(self.frame["at"], code), self.cells, code)

    def holder(self, rng: Random, code: int) -> Subject:
        """An indirect reference to whoever has a value."""
        if "noun" in self.frame and rng.random() < 0.65:
            text = expand(rng, self.fill(self.frame["noun"], code))
        else:
            verb, _, rest = expand(rng, self.trait(code).phrase).partition(" ")
            text = expand(rng, f"the {{one|person}} who {verb.partition('/')[0]} {rest}")
        return Subject(self.names[code], text, index=(self.cells == code).argmax(axis=1))


def _worded(rng: Random, frame: Frame) -> Frame:
    verb, form = expand(rng, frame["verb"]), expand(rng, frame["form"])
    return frame | {"verb": verb, "form": form, "at": f"{frame.get('direct', verb)} {form}"}


def categories(rng: Random, count: int, size: int) -> list[Attribute]:
    """Unordered attributes that share no value, and no wording that could confuse them."""
    while True:
        frames = rng.sample(data("settings")["attributes"], count)
        values = [rng.sample(entries(frame["values"]), size) for frame in frames]
        distinct = len({value for names in values for value in names}) == count * size
        if distinct and sum("direct" in frame for frame in frames) < 2:
            cells = arrangements(tuple(range(size)))
            pairs = zip(frames, values, strict=True)
            return [
                Attribute("match", frame["label"], names, _worded(rng, frame), cells)
                for frame, names in pairs
            ]


def places(frame: Frame, size: int) -> Attribute:
    names = [str(place) for place in range(1, size + 1)]
    return Attribute("order", frame["label"], names, frame, arrangements(tuple(range(size))), ordinal=True)


def amounts(rng: Random, size: int, label: str = "") -> Attribute:
    frame = rng.choice([frame for frame in data("settings")["amounts"] if label in ("", frame["label"])])
    start, step = rng.choice(frame["starts"]), rng.choice(frame["steps"])
    names = [f"{frame.get('unit', '')}{start + step * i}" for i in range(size)]
    return Attribute("order", frame["label"], names, frame, arrangements(tuple(range(size))), step=step)


def ranking(rng: Random, size: int) -> Attribute:
    """Finishing places, prizes, days or numbers, used as values more than as a scale."""
    roll = rng.random()
    if roll < 0.55:
        return places(rng.choice([frame for frame in data("settings")["scales"] if frame.get("rank")]), size)
    if roll < 0.7:
        return amounts(rng, size, rng.choice(["number", "number", "floor"]))
    named = [
        item for item in data("settings")["named_scales"].items() if len(entries(item[1]["values"])) >= size
    ]
    label, frame = rng.choice([named[0], *named])
    names = entries(frame["values"])[:size]
    return Attribute("order", label, names, _worded(rng, frame), arrangements(tuple(range(size))))


def degree(rng: Random, things: bool) -> Frame:
    """The frame of a scale such as height, from its comparatives and superlatives."""
    degrees = data("settings")["degrees"]
    label, _, words = rng.choice(degrees["things" if things else "people"]).partition(": ")
    less, least, more, most = entries(words)
    return {
        "label": label,
        "setup": degrees["things_setup" if things else "setup"],
        "at": f"is the $v{{ | |-}}{least}",
        "low": f"is {less} than $o",
        "high": f"is {more} than $o",
        "first": f"is the {least}",
        "last": f"is the {most}",
        "from_end": f"is the $k{{ | |-}}{most}",
        "ends_only": True,
    } | ({"items": degrees["items"]} if things else {})


def crossed(attributes: Sequence[Attribute]) -> list[Attribute]:
    """The same attributes over one list of worlds: every combination of theirs."""
    picks = np.indices([len(attribute.cells) for attribute in attributes]).reshape(len(attributes), -1)
    return [replace(one, cells=one.cells[pick]) for one, pick in zip(attributes, picks, strict=True)]
