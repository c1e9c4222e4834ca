"""Statements, how they are quoted, and the rules that say how many are true."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from rmath_agent.tuning.generator.cast import Member
from rmath_agent.tuning.generator.clauses import Clause, Mask, Voice
from rmath_agent.tuning.generator.draft import DeadEnd, Draft, Question, outcome
from rmath_agent.tuning.generator.wording import NUMBERS, capital, data, expand, listing, say, sentence


@dataclass(frozen=True)
class Speech:
    speaker: Member
    claims: list[Clause]


class Quoting:
    """One puzzle's way of quoting its speakers."""

    def __init__(self, rng: Random, cast: Sequence[Member], reported: bool = True) -> None:
        self.rng = rng
        self.key = rng.choices(["speech", "speech_after", "speech_reported"], [84, 5, 11 * reported])[0]
        self.template = rng.choice(data("phrases")[self.key])
        self.own_names = rng.random() < 0.12 or any(member.name == "I" for member in cast)

    def voice(self, speaker: Member) -> Voice:
        if self.own_names:
            return Voice(self.rng, speaker.name)
        return Voice(self.rng, speaker.name, speaker.pronoun if self.key == "speech_reported" else "I")

    def write(self, draft: Draft, speeches: Sequence[Speech], apart: bool = False) -> None:
        """Each speech in one sentence or, if `apart`, in one sentence for each claim."""
        rng = self.rng
        fixed = expand(rng, self.template) if rng.random() < 0.7 else self.template
        if rng.random() < 0.2:
            fixed = f"<{self.key}>"
        for speech in speeches:
            who, name = speech.speaker.text, speech.speaker.name
            texts = [claim.text for claim in speech.claims]
            readings = [f"{name} says {claim.formula}" for claim in speech.claims]
            if self.key != "speech_reported" and not self.own_names and rng.random() < 0.05:
                texts[0] = say(rng, "hedge") + texts[0]
            if len(texts) > 1 and not (apart and self.key == "speech"):
                texts, readings = [say(rng, "both", x=texts[0], y=texts[1])], [" ; ".join(readings)]
            if self.key == "speech":
                stop = "!" if rng.random() < 0.03 else "."
                what = "\n".join(capital(text) + stop for text in texts)
            else:
                what = texts[0] if self.key == "speech_reported" else capital(texts[0])
            lines = sentence(expand(rng, fixed, who=who, whose=f"{who}'s", what=what)).split("\n")
            draft.rows.extend(zip(lines, readings, strict=True))


def count_rule(rng: Random, statements: Sequence[Mask], true: int) -> Clause:
    """A rule that holds when `true` of the statements are."""
    total, counts = len(statements), np.sum(statements, axis=0)
    false, n = total - true, NUMBERS[total]
    if true == 0 or false == 0:
        quantifier, word = rng.choice(
            [("all", "false"), ("no", "true")] if true == 0 else [("all", "true")] * 4 + [("no", "false")]
        )
        return Clause(say(rng, f"{quantifier}_{word}", n=n), f"{quantifier} = {word}", counts == true)
    if rng.random() < 0.14:
        slots = {"t": NUMBERS[true], "f": NUMBERS[false]}
        slots |= {"twas": "was" if true == 1 else "were", "fwas": "was" if false == 1 else "were"}
        parts, step = [f"exactly {true} = true", f"exactly {false} = false"], rng.choice([1, 1, -1])
        text = say(rng, "split_counts" if step == 1 else "split_counts_reversed", **slots)
        return Clause(text, " ; ".join(parts[::step]), counts == true)
    truly = rng.random() < (0.5 if true == false else 0.85 if true < false else 0.15)
    word, number, counts = ("true", true, counts) if truly else ("false", false, total - counts)
    bound = rng.choices(["exactly", "at least", "at most"], [30, 1, 1])[0]
    holds = {"exactly": counts == number, "at least": counts >= number, "at most": counts <= number}[bound]
    amount = (say(rng, "only") if bound == "exactly" else f"{bound} ") + (
        NUMBERS[number] if rng.random() < 0.95 else str(number)
    )
    return Clause(
        say(rng, f"{'one' if number == 1 else 'many'}_{word}", q=amount, n=n),
        f"{bound} {number} = {word}",
        holds,
    )


def named_rule(rng: Random, speeches: Sequence[Speech]) -> Clause:
    """The listed speakers are all right."""
    speakers = [speech.speaker for speech in speeches]
    names = listing(rng, [speaker.text for speaker in speakers])
    text = say(rng, "named_true", names=names, both="both" if len(speakers) == 2 else "all")
    holds = np.all([speech.claims[0].holds for speech in speeches], axis=0)
    return Clause(text, f"all ({', '.join(speaker.name for speaker in speakers)}) = true", np.asarray(holds))


def testimony(
    draft: Draft,
    quoting: Quoting,
    speakers: Sequence[Member],
    claim: Callable[[Voice], Clause],
    question: Question,
) -> tuple[list[Speech], Clause]:
    """One statement from each speaker, and a count of the true ones that gives the draft its goal."""
    rng = draft.rng
    true = rng.choices([1, len(speakers) - 1, 2, 0, len(speakers)], [46, 32, 16, 3, 3])[0]
    for _ in range(25):
        said: dict[int, Clause] = {}
        for turn in rng.sample(range(len(speakers)), len(speakers)):
            voice, roll = quoting.voice(speakers[turn]), rng.random()
            earlier = [other for other in said if other < turn or roll < 0.02]
            if earlier and roll < 0.2:
                other = rng.choice(earlier)
                said[turn] = voice.verdict(speakers[other], said[other].holds, rng.random() < 0.2)
            else:
                said[turn] = claim(voice)
        rule = count_rule(rng, [clause.holds for clause in said.values()], true)
        if outcome(rule.holds, question.answers) == draft.goal:
            return [Speech(speaker, [said[turn]]) for turn, speaker in enumerate(speakers)], rule
    raise DeadEnd


def conclude(
    draft: Draft,
    quoting: Quoting,
    speeches: Sequence[Speech],
    rule: Clause,
    question: Question,
    apart: bool = False,
    fact: Clause | None = None,
) -> None:
    """Write the statements, the rule (before them, inside the set-up or after them) and the question."""
    rng, roll = draft.rng, draft.rng.random()
    if roll < 0.08 and draft.rows and draft.rows[-1][1] == "setup":
        setup = draft.rows.pop()[0][:-1]
        draft.add(say(rng, "rule_in_setup", x=setup, y=rule.text), rule.formula)
    elif roll < 0.2:
        draft.add(say(rng, "rule_first", x=rule.text), rule.formula)
    else:
        draft.maybe(0.3, "<speech_heading>")
    quoting.write(draft, speeches, apart)
    if fact:
        draft.add(say(rng, "also") + fact.text, fact.lines)
    draft.ask(question, None if roll < 0.2 else (rule.text, rule.formula))
