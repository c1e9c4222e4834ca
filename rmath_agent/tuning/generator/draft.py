"""A puzzle being written: its rows, and the worlds that they still allow."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random

import numpy as np

from rmath_agent.tuning.example import Example
from rmath_agent.tuning.generator.attributes import Attribute
from rmath_agent.tuning.generator.cast import Member
from rmath_agent.tuning.generator.clauses import Clause, Mask, Numbers
from rmath_agent.tuning.generator.wording import NUMBERS, affirm, expand, listing, say, sentence

Row = tuple[str, str]


class DeadEnd(Exception):
    """The random choices so far cannot give the puzzle that was wanted."""


def outcome(alive: Mask, answers: Numbers) -> str:
    """The verdict by enumeration, given each world's answer."""
    left = answers[alive]
    if not len(left):
        return "contradictory"
    return "solved" if (left == left[0]).all() else "ambiguous"


@dataclass(frozen=True)
class Question:
    text: str
    reading: str
    answers: Numbers


@dataclass
class Draft:
    rng: Random
    goal: str
    rows: list[Row] = field(default_factory=list)
    _declarations: list[tuple[str, list[str], bool]] = field(default_factory=list)

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def size(self) -> int:
        return self.rng.choices([3, 4, 5], [48, 40, 12])[0]

    def declare(self, head: str, names: Sequence[str], listed: bool = True) -> None:
        """A set that the text never lists is declared in the order of first mention."""
        self._declarations.append((head, list(names), listed))

    def add(self, text: str, reading: str) -> None:
        self.rows.append((sentence(text), reading))

    def maybe(self, probability: float, template: str) -> None:
        if self.chance(probability):
            self.add(expand(self.rng, template), "filler")

    def cast_slots(self, cast: Sequence[Member], listed: bool = True) -> dict[str, str]:
        texts = [member.text for member in cast]
        names = listing(self.rng, texts) if self.chance(0.9) else ", ".join(texts)
        slots = {"n": NUMBERS[len(cast)], "group": say(self.rng, "group"), "all": names}
        if cast[0].text.startswith("the "):
            slots["group"] = "people"
        unnamed = say(self.rng, "unnamed", **slots)
        them = say(self.rng, "them", **slots) if listed else unnamed
        if listed and cast[0].text.startswith("the "):
            them = names
        any_of = listing(self.rng, texts, "or")
        return slots | {"them": them, "names": names if listed else unnamed, "any": any_of}

    def introduce(self, cast: Sequence[Member], attributes: Sequence[Attribute]) -> None:
        """Declare the subjects and their attributes, and write the set-up."""
        listed = not self.chance(0.1)
        slots = self.cast_slots(cast, listed)
        self.declare("who", [member.name for member in cast], listed)
        named = listed and not attributes[0].ordinal and self.chance(0.3)
        if named:
            self.add(say(self.rng, "cast", **slots), "setup")
        for attribute in attributes:
            self._introduce(attribute, slots, named)
            named = True

    def _introduce(self, attribute: Attribute, cast: dict[str, str], named: bool) -> None:
        rng, frame, head = self.rng, attribute.frame, f"{attribute.kind} {attribute.label}:"
        codes = range(len(attribute.names))
        listed = attribute.kind != "match" or not self.chance(0.12)
        counted = attribute.names == [str(code + 1) for code in codes]
        self.declare(head, [f"1..{len(codes)}"] if counted else attribute.names, listed)
        slots = cast | {"label": attribute.label, "plural": frame.get("plural", "")}
        if attribute.ordinal:
            self.add(expand(rng, frame["setup"], **slots | ({"them": "they"} if named else {})), "setup")
            return
        slots["bare"] = listing(rng, attribute.names)
        if "verb" not in frame:
            slots["bare"] = f"1 to {len(codes)}" if counted and self.chance(0.5) else slots["bare"]
            self.add(say(rng, "amounts_more" if named else "amounts_setup", **slots), "setup")
            return
        forms = [attribute.fill(frame["form"], code) for code in codes]
        verb, different = expand(rng, frame.get("direct") or frame["verb"]), f"a different {attribute.label}"
        slots |= {
            "all": listing(rng, forms),
            "any": listing(rng, forms, "or"),
            "verb": affirm(verb, "they"),
            "verbs": affirm(verb),
            "have": affirm(frame["verb"], "they"),
            "differ": f"{affirm(frame['verb'], 'they')} {different}",
            "differs": f"{affirm(frame['verb'])} {different}",
            "ones": listing(rng, [f"one {affirm(verb)} {form}" for form in forms]),
        }
        key = "each" if attribute.kind == "each" else "match"
        self.add(
            say(rng, key + ("_more" if named else "_setup") + ("" if listed else "_unlisted"), **slots),
            "setup",
        )

    def gather(
        self, make: Callable[[], Clause], answers: Numbers, alive: Mask, limit: int = 7
    ) -> list[Clause]:
        """Clues that hold in a hidden world and each rule something out, as many as the goal needs."""
        hidden = self.rng.choice(np.flatnonzero(alive))
        clues: list[Clause] = []
        for _ in range(150):
            if outcome(alive, answers) == "solved" and (len(clues) > 2 or clues and alive.sum() == 1):
                break
            clue = make()
            if clue.holds[hidden] and (alive & ~clue.holds).any():
                clues.append(clue)
                alive = alive & clue.holds
        return self._bend(clues, make, answers, alive, limit)

    def _bend(
        self, clues: list[Clause], make: Callable[[], Clause], answers: Numbers, alive: Mask, limit: int
    ) -> list[Clause]:
        if not clues:
            raise DeadEnd
        if self.goal == "contradictory":
            clues += [clue for clue in (make() for _ in range(8)) if not (alive & clue.holds).any()][:1]
        self.rng.shuffle(clues)
        for clue in list(clues):
            rest = [other for other in clues if other is not clue]
            surplus = len(clues) > limit or len(clues) > 3 and self.chance(0.6)
            if surplus and outcome(conjunction(rest), answers) == self.goal:
                clues = rest
        if self.goal == "ambiguous":
            clues.pop()
        if not 1 < len(clues) <= limit:
            raise DeadEnd
        return clues

    def require(self, alive: Mask, question: Question) -> None:
        if outcome(alive, question.answers) != self.goal:
            raise DeadEnd

    def state(self, clues: Sequence[Clause]) -> None:
        """Write clues as the narrator's facts, in prose or as a list."""
        rng = self.rng
        self.maybe(0.3, "<clue_heading>")
        marker = rng.choice(["{}. ", "({}) ", "{}) ", "- "]) if self.chance(0.3) else ""
        stop = ";" if self.chance(0.1) else "."
        rows: list[Row] = []
        joinable = False
        for clue in clues:
            simple = (
                not re.search(r"\b(if|iff|or|xor|unless|and|not)\b", clue.formula) and "," not in clue.text
            )
            if simple and joinable and self.chance(0.3):
                text, reading = rows.pop()
                rows.append((say(rng, "both", x=text, y=clue.text), f"{reading} ; {clue.lines}"))
                joinable = self.chance(0.3)
                continue
            lead = say(rng, "also" if rows else "known") if not marker and self.chance(0.15) else ""
            rows.append((lead + clue.text, clue.lines))
            joinable = simple
        for number, (text, reading) in enumerate(rows, 1):
            self.rows.append(
                (marker.format(number) + sentence(text + (stop if number < len(rows) else ".")), reading)
            )

    def ask(self, question: Question, premise: Row | None = None) -> None:
        if (
            premise
            and question.text.endswith("?")
            and not re.match(r"so|then|in that|from|based|acc|may", question.text)
            and self.chance(0.3)
        ):
            self.add(
                say(self.rng, "premise", x=premise[0], y=question.text), f"{premise[1]} ; {question.reading}"
            )
        else:
            if premise:
                self.add(say(self.rng, "known") + premise[0], premise[1])
            self.add(question.text, question.reading)
        self.maybe(0.04, "<closing>")

    def example(self) -> Example:
        readings = "\n".join(reading for _, reading in self.rows)
        lines = []
        for head, names, listed in self._declarations:
            if not listed:
                found = {name: re.search(rf"(?<!\w){re.escape(name)}(?!\w)", readings) for name in names}
                places = {name: match.start() for name, match in found.items() if match}
                if len(places) < len(names):
                    raise DeadEnd
                names = sorted(names, key=places.__getitem__)
            lines.append(f"{head} {', '.join(names)}")
        return Example(tuple(lines), tuple(self.rows), self.goal)


def conjunction(clauses: Sequence[Clause]) -> Mask:
    return np.asarray(np.all([clause.holds for clause in clauses], axis=0))
