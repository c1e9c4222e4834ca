"""Questions, each with its answer in every world."""

from collections.abc import Sequence
from random import Random

import numpy as np

from rmath_agent.tuning.generator.attributes import Attribute
from rmath_agent.tuning.generator.clauses import Mask, Numbers, Subject, Trait
from rmath_agent.tuning.generator.draft import Question
from rmath_agent.tuning.generator.wording import NUMBERS, affirm, conjugate, expand, invert, listing, say


def _sets(members: Mask) -> Numbers:
    """One number for each world's set of subjects."""
    return np.asarray(members @ (2 ** np.arange(members.shape[1])))


def who(rng: Random, trait: Trait, reading: str = "", things: bool = False) -> Question:
    """Who has a trait that exactly one subject has."""
    did, count = affirm(expand(rng, trait.phrase)), NUMBERS[trait.cells.shape[1]]
    text = say(rng, "what" if things else "who", did=did, n=count)
    return Question(text, reading or f"ask who = {trait.name}", _sets(trait.holders))


def who_all(rng: Random, trait: Trait, positive: bool = True) -> Question:
    opposite = not positive and trait.opposite and rng.random() < 0.3
    did = affirm(trait.opposite) if opposite else conjugate(rng, expand(rng, trait.phrase), "he", positive)
    reading = f"ask who {'=' if positive else '!='} {trait.name}"
    return Question(say(rng, "who_many", did=did), reading, _sets(trait.holders))


def who_spoke(rng: Random, statements: Sequence[Mask], truly: bool) -> Question:
    word = "true" if truly else "false"
    return Question(say(rng, f"who_{word}"), f"ask who = {word}", _sets(np.array(statements).T))


def how_many(rng: Random, trait: Trait) -> Question:
    text = say(rng, "count", did=affirm(expand(rng, trait.phrase), "they"), n=NUMBERS[trait.cells.shape[1]])
    return Question(text, f"ask count = {trait.name}", trait.holders.sum(axis=1))


def whether(rng: Random, subject: Subject, trait: Trait) -> Question:
    phrase = expand(rng, trait.phrase)
    text = say(rng, "yes_no", inverted=invert(phrase, subject.text), plain=f"{subject.text} {affirm(phrase)}")
    return Question(text, f"ask {subject.name} = {trait.name}", trait.of(subject).astype(np.intp))


def value(rng: Random, subject: Subject, attribute: Attribute) -> Question:
    frame = attribute.frame
    slots = {"s": subject.text, "whose": f"{subject.text}'s", "label": attribute.label}
    if "verb" in frame:
        slots |= {
            "inverted": invert(frame["verb"], subject.text),
            "plain": f"{subject.text} {affirm(frame['verb'])}",
        }
        text = say(rng, "value", **slots)
    else:
        text = expand(rng, frame.get("ask", "{what is|so what is} $whose $label?"), **slots)
    if " who " in subject.text and slots["whose"] in text:
        text = f"what is the {attribute.label} of {subject.text}?"
    return Question(text, f"ask {attribute.label}({subject.name})", subject.column(attribute.cells))


def table(rng: Random, attributes: Sequence[Attribute]) -> Question:
    key = "order_table" if len(attributes) == 1 and attributes[0].ordinal else "table"
    text = say(rng, key, labels=listing(rng, [attribute.label for attribute in attributes]))
    return Question(text, "ask table", np.arange(len(attributes[0].cells)))


def about(rng: Random, cast: Sequence[Subject], attributes: Sequence[Attribute]) -> Question:
    """Any question on a table of attributes."""
    attribute, subject, roll = rng.choice(attributes), rng.choice(cast), rng.random()
    trait = attribute.trait(rng.randrange(len(attribute.names)))
    if roll < 0.4:
        others = [other for other in attributes if other is not attribute]
        if others and rng.random() < 0.25:
            subject = rng.choice(others).holder(rng, rng.randrange(len(cast)))
        return value(rng, subject, attribute)
    if roll < 0.8:
        return who(rng, trait) if (trait.holders.sum(axis=1) == 1).all() else who_all(rng, trait)
    return whether(rng, subject, trait) if roll < 0.88 else table(rng, attributes)
