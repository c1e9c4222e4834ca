"""Clauses: English, its formula, and the possible worlds in which it holds, built together."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.typing import NDArray

from rmath_agent.tuning.generator.cast import Member
from rmath_agent.tuning.generator.wording import (
    NUMBERS,
    Person,
    affirm,
    auxiliary,
    conjugate,
    expand,
    listing,
    say,
)

Mask = NDArray[np.bool_]
Numbers = NDArray[np.intp]


@dataclass(frozen=True)
class Subject(Member):
    index: int | Numbers = 0
    """Who is meant: in every world, or in each world for an indirect reference."""

    def column(self, cells: Numbers) -> Numbers:
        if isinstance(self.index, int):
            return cells[:, self.index]
        return cells[np.arange(len(cells)), self.index]


def subjects(cast: Sequence[Member]) -> list[Subject]:
    return [Subject(member.name, member.text, member.pronoun, index) for index, member in enumerate(cast)]


@dataclass(frozen=True)
class Trait:
    """Something that a subject has or lacks: it has it where its cell (world by subject) equals `code`."""

    name: str
    phrase: str
    cells: Numbers
    code: int = 1
    opposite: str = ""

    def of(self, subject: Subject) -> Mask:
        return np.asarray(subject.column(self.cells) == self.code)

    @property
    def holders(self) -> Mask:
        return np.asarray(self.cells == self.code)


@dataclass(frozen=True)
class Clause:
    text: str
    formula: str
    holds: Mask
    separable: bool = False
    """Whether the formula is a plain conjunction, which a narrator's sentence writes as separate lines."""

    @property
    def lines(self) -> str:
        return self.formula.replace(" and ", " ; ") if self.separable else self.formula


@dataclass(frozen=True)
class Voice:
    """Words clauses as the narrator would, or as a speaker who calls themselves `pronoun`."""

    rng: Random
    speaker: str = ""
    pronoun: str = ""

    def _own(self, subject: Member) -> str:
        return self.pronoun if subject.name == self.speaker else ""

    def nominative(self, subject: Member) -> str:
        return self._own(subject) or subject.text

    def accusative(self, subject: Member) -> str:
        return {"I": "me", "he": "him", "she": "her"}.get(self._own(subject), subject.text)

    def person(self, subject: Member) -> Person:
        return "I" if self._own(subject) == "I" else "he"

    def names(self, group: Sequence[Member], word: str = "and") -> str:
        return listing(self.rng, [self.nominative(member) for member in group], word)

    def predicate(self, subject: Member, phrase: str, positive: bool = True, **slots: object) -> str:
        verb = conjugate(self.rng, expand(self.rng, phrase, **slots), self.person(subject), positive)
        return f"{self.nominative(subject)} {verb}"

    def atom(self, subject: Subject, trait: Trait, positive: bool = True) -> Clause:
        roll = self.rng.random()
        if not positive and trait.opposite and roll < 0.25:
            text = self.predicate(subject, trait.opposite)
        elif roll > 0.985 and not positive:
            text = say(self.rng, "denial", x=self.predicate(subject, trait.phrase))
        else:
            text = self.predicate(subject, trait.phrase, positive)
        formula = f"{subject.name} {'=' if positive else '!='} {trait.name}"
        return Clause(text, formula, trait.of(subject) == positive)

    def cleft(self, subject: Subject, trait: Trait, positive: bool, bare: bool = False) -> Clause:
        """ "It was not Ada who did it", for a trait that only one subject has."""
        plain = self.atom(subject, trait, positive)
        did = affirm(expand(self.rng, trait.phrase))
        slots = {"not": "" if positive else "not ", "o": self.accusative(subject), "did": did}
        text = say(self.rng, "bare_it" if bare else "cleft", **slots)
        if bare and "did/do it" in trait.phrase and self.rng.random() < 0.4:
            text = say(self.rng, "passive", done="done", **slots)
        if self.rng.random() < 0.3:
            text = text.replace("was not ", "wasn't ", 1).replace("is not ", "isn't ", 1)
        return Clause(text, plain.formula, plain.holds)

    def group(self, group: Sequence[Subject], trait: Trait, kind: str) -> Clause:
        """Several subjects and one trait. The kinds are the keys of the table below."""
        phrase = expand(self.rng, trait.phrase)
        last = affirm(phrase, self.person(group[-1]))
        count = np.sum([trait.of(subject) for subject in group], axis=0)
        has = [f"{subject.name} = {trait.name}" for subject in group]
        among = f"({', '.join(subject.name for subject in group)}) = {trait.name}"
        nor = " nor ".join(self.nominative(subject) for subject in group)
        both, one = ("both", "neither") if len(group) == 2 else ("all", "none")
        template, formula, holds = {
            "neither": (
                "{neither $nor $last|neither $nor $last|$all $lack|$none of $all $one}",
                " and ".join(part.replace(" = ", " != ") for part in has),
                count == 0,
            ),
            "both": (
                "{$all $many|both $all $many}" if len(group) == 2 else "$all $many",
                " and ".join(has),
                count == len(group),
            ),
            "either": ("{either |}$any $last", " or ".join(has), count > 0),
            "xor": ("{either |}$any $last, but not both", " xor ".join(has), count == 1),
            "not both": (
                "{it is not true that|it cannot be that} $both of $all $many",
                f"not ({' and '.join(has)})",
                count < len(group),
            ),
            "exactly": ("{exactly |only |just |}one of $all $one", f"exactly 1 {among}", count == 1),
            "at least": (
                "{at least one of $all|of $all, at least one} $one",
                f"at least 1 {among}",
                count > 0,
            ),
            "at most": ("{at most|no more than} one of $all $one", f"at most 1 {among}", count < 2),
        }[kind]
        slots = {"nor": nor, "last": last, "all": self.names(group), "any": self.names(group, "or")}
        slots |= {"one": affirm(phrase), "many": affirm(phrase, "they"), "both": both, "none": one}
        text = expand(self.rng, template, lack=conjugate(self.rng, phrase, "they", False), **slots)
        return Clause(text, formula, holds, kind in ("neither", "both"))

    def choice(self, subject: Subject, first: Trait, second: Trait, positive: bool) -> Clause:
        """One subject has either, or neither, of two traits whose phrases may share their first words."""
        seed = self.rng.random()
        left, right = (
            affirm(expand(Random(seed), t.phrase), self.person(subject)).split() for t in (first, second)
        )
        shared = next(i for i, (a, b) in enumerate(zip(left, right, strict=False)) if a != b)
        while shared and left[shared - 1] in ("a", "an", "the"):
            shared -= 1
        stem, x, y = " ".join(left[:shared]), " ".join(left[shared:]), " ".join(right[shared:])
        holds = first.of(subject) | second.of(subject)
        who = self.nominative(subject)
        if positive:
            text = f"{who} {stem} {self.rng.choice(['either ', ''])}{x} or {y}"
            return Clause(text, f"{subject.name} = {first.name} or {subject.name} = {second.name}", holds)
        denied = self.predicate(subject, expand(Random(seed), first.phrase), False)
        text = self.rng.choice([f"{who} {stem} neither {x} nor {y}", f"{denied} or {y}"])
        return Clause(
            text, f"{subject.name} != {first.name} and {subject.name} != {second.name}", ~holds, True
        )

    def contrast(self, first: Subject, second: Subject, trait: Trait, positive: bool) -> Clause:
        """ "Ada won, but Bo did not"."""
        phrase = expand(self.rng, trait.phrase)
        left = self.atom(first, Trait(trait.name, phrase, trait.cells, trait.code), positive)
        right = self.atom(second, trait, not positive)
        short = auxiliary(self.rng, phrase, self.person(second), not positive)
        word = self.rng.choice([", but", " but", " and", ", while"])
        text = f"{left.text}{word} {self.nominative(second)} {short}"
        return Clause(text, f"{left.formula} and {right.formula}", left.holds & right.holds, True)

    def count(self, trait: Trait, total: int, wanted: int) -> Clause:
        """A true count of the subjects, given that `wanted` of `total` have the trait."""
        rng, them = self.rng, "us" if self.speaker else self.rng.choice(["them", f"the {NUMBERS[total]}"])
        phrase, counts = expand(rng, trait.phrase), trait.holders.sum(axis=1)
        if wanted in (0, total):
            word, formula = ("none", "no") if wanted == 0 else ("all", "all")
            text = f"{word} of {them} {affirm(phrase, 'they' if wanted else 'he')}"
            return Clause(text, f"{formula} = {trait.name}", counts == wanted)
        if wanted == total - 1 and rng.random() < 0.4:
            text = expand(rng, "all but one{| of $them} $did", them=them, did=affirm(phrase, "they"))
            return Clause(text, f"exactly 1 != {trait.name}", counts == wanted)
        positive = rng.random() < (0.15 if wanted == total - 1 else 0.85)
        number, counts = (wanted, counts) if positive else (total - wanted, total - counts)
        bound = rng.choices(["exactly", "at least", "at most"], [10, 1, 1])[0]
        holds = {"exactly": counts == number, "at least": counts >= number, "at most": counts <= number}[
            bound
        ]
        did = conjugate(rng, phrase, "he" if number == 1 else "they", positive)
        amount = (say(rng, "only") if bound == "exactly" else f"{bound} ") + NUMBERS[number]
        noun = "person" if number == 1 else "people"
        text = expand(
            rng,
            "{$q of $them|$q of $them|$q $noun|among $them, $q} $did",
            q=amount,
            them=them,
            did=did,
            noun=noun,
        )
        return Clause(text, f"{bound} {number} {'=' if positive else '!='} {trait.name}", holds)

    def join(self, x: Clause, y: Clause, kind: str) -> Clause:
        """Two clauses under a connective. The kinds are the keys of the table below."""
        template, connective, holds = {
            "if": ("<conditional>", "then", ~x.holds | y.holds),
            "trailing if": ("$x {if|if|provided that|as long as} $y", "if", x.holds | ~y.holds),
            "only if": ("$x only {if|if|when} $y", "only if", ~x.holds | y.holds),
            "unless": ("$x unless $y", "unless", x.holds | y.holds),
            "iff": ("<iff>", "iff", x.holds == y.holds),
            "or": ("<either>", "or", x.holds | y.holds),
            "and": ("<both>", "and", x.holds & y.holds),
        }[kind]
        formula = f"{'if ' if kind == 'if' else ''}{x.formula} {connective} {y.formula}"
        return Clause(expand(self.rng, template, x=x.text, y=y.text), formula, holds, kind == "and")

    def verdict(self, speaker: Member, statement: Mask, positive: bool) -> Clause:
        """ "Ada is lying", about another speaker's statement."""
        slots = {"s": speaker.text, "be": "is", "whose": f"{speaker.text}'s"}
        keys = (
            ("disagreement", "agreement")
            if self.pronoun == "I" and self.rng.random() < 0.15
            else ("lying", "truthful")
        )
        text = say(self.rng, keys[positive], **slots)
        return Clause(text, f"{speaker.name} = {'true' if positive else 'false'}", statement == positive)
