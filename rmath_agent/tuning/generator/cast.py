"""The people and things that a puzzle is about."""

from dataclasses import dataclass
from random import Random

from rmath_agent.tuning.generator.wording import ORDINALS, data, entries


@dataclass(frozen=True)
class Member:
    name: str
    """As the notation writes it."""
    text: str
    """As a sentence writes it."""
    pronoun: str = "he"


def personal_name(rng: Random, style: str, pronoun: str) -> str:
    names = data("names")
    given = rng.choice(entries(names[pronoun]["given"]))
    syllable = rng.choice(entries(names[pronoun]["pinyin"]))
    family = rng.choice(entries(names["family"]))
    surname = rng.choice(entries(names["surnames"]))
    return {
        "given": given,
        "full": f"{given} {surname}",
        "surname": surname,
        "xiao": f"Xiao {syllable}",
        "fused": f"Xiao{syllable.lower()}",
        "doubled": syllable + syllable.lower(),
        "pinyin": f"{family} {syllable}",
        "familiar": f"{rng.choice(['Xiao', 'Xiao', 'Lao'])} {family}",
        "family": family,
    }[style]


def name_style(rng: Random) -> str:
    weights = {"given": 46, "full": 4, "surname": 4, "xiao": 13, "fused": 8}
    weights |= {"doubled": 3, "pinyin": 9, "familiar": 6, "family": 3}
    return rng.choices(list(weights), list(weights.values()))[0]


def overlap(first: str, second: str) -> bool:
    """Whether one name could be mistaken for the other."""
    return f" {first} ".lower() in f" {second} ".lower() or f" {second} ".lower() in f" {first} ".lower()


def described(nouns: list[str]) -> list[Member]:
    return [Member(noun, f"the {noun}") for noun in nouns]


def people(rng: Random, count: int, taken: tuple[Member, ...] = ()) -> list[Member]:
    """People named in one style, none of whom can be mistaken for another or for one of `taken`."""
    while True:
        cast = _draw(rng, count)
        names = [member.name for member in (*cast, *taken)]
        if not any(overlap(name, other) for i, name in enumerate(names) for other in names[:i]):
            return cast


def _draw(rng: Random, count: int) -> list[Member]:
    names = data("names")
    roll = rng.random()
    if roll < 0.19:
        prefix = rng.choice(["Student ", "Player "]) if roll < 0.01 else ""
        return [Member(letter, prefix + letter) for letter in rng.choice(entries(names["letters"]))[:count]]
    if roll < 0.205:
        return [Member(stem, stem) for stem in entries(names["stems"])[:count]]
    if roll < 0.235:
        role = rng.choice(entries(names["roles"]))
        return described([f"{ordinal} {role}" for ordinal in ORDINALS[1 : count + 1]])
    if roll < 0.28:
        title = rng.choice(entries(names["titles"]))
        pronoun = "she" if title in ("Ms", "Mrs", "Miss", "Aunt") else "he"
        surnames = rng.sample(entries(names[rng.choice(["surnames", "family"])]), count)
        return [Member(surname, f"{title} {surname}", pronoun) for surname in surnames]
    style = name_style(rng)
    pronouns = rng.choices(["he", "she"], k=count)
    drawn = [personal_name(rng, style, pronoun) for pronoun in pronouns]
    cast = [Member(name, name, pronoun) for name, pronoun in zip(drawn, pronouns, strict=True)]
    return sorted(cast, key=lambda member: member.name) if rng.random() < 0.3 else cast


def outsiders(rng: Random, count: int, cast: list[Member]) -> list[Member]:
    """Speakers who are not subjects."""
    if rng.random() < 0.15:
        return described(rng.sample(entries(data("names")["outsiders"]), count))
    return people(rng, count, tuple(cast))
