"""Knights and knaves, under many names."""

from dataclasses import replace

import numpy as np

from rmath_agent.tuning.generator import questions
from rmath_agent.tuning.generator.attributes import assignments
from rmath_agent.tuning.generator.cast import people
from rmath_agent.tuning.generator.clauses import Clause, Subject, Trait, Voice, subjects
from rmath_agent.tuning.generator.draft import DeadEnd, Draft, Question, outcome
from rmath_agent.tuning.generator.speech import Quoting, Speech
from rmath_agent.tuning.generator.wording import data, entries, indefinite, say


def _plural(noun: str) -> str:
    irregular = dict(pair.split("/") for pair in entries(data("settings")["lists"]["plurals"]))
    return str(irregular.get(noun, noun + "s"))


def _claim(voice: Voice, cast: list[Subject], types: list[Trait]) -> Clause:
    rng, roll = voice.rng, voice.rng.random()
    pair = sorted(rng.sample(cast, 2), key=lambda subject: subject.name == voice.speaker)
    trait = rng.choice(types)
    first, second = (voice.atom(s, rng.choice(types), rng.random() < 0.9) for s in rng.sample(pair, 2))
    if roll < 0.25:
        return first
    if roll < 0.72:
        return voice.join(first, second, rng.choice(["and", "or", "if", "iff"]))
    if roll < 0.8:
        same = rng.random() < 0.5
        text = say(rng, "types_same" if same else "types_differ", names=voice.names(pair))
        formula = f"{'same' if same else 'differ'} ({pair[0].name}, {pair[1].name}) by type"
        return Clause(text, formula, (trait.of(pair[0]) == trait.of(pair[1])) == same)
    if roll < 0.9:
        clause = voice.group(pair, trait, rng.choice(["both", "either", "at least", "exactly"]))
    else:
        clause = voice.count(trait, len(cast), rng.randint(0, len(cast)))
    text = clause.text
    for verb in ("are", "are not", "aren't"):
        text = text.replace(f"{verb} {indefinite(trait.name)}", f"{verb} {_plural(trait.name)}")
    return replace(clause, text=text)


def _question(draft: Draft, cast: list[Subject], types: list[Trait], slots: dict[str, str]) -> Question:
    rng, roll = draft.rng, draft.rng.random()
    subject, trait = rng.choice(cast), rng.choice(types)
    if roll < 0.5:
        return Question(say(rng, "types_table", **slots), "ask table", np.arange(len(trait.cells)))
    if roll < 0.72:
        text = say(rng, "types_person", s=subject.text, **slots)
        return Question(text, f"ask type({subject.name})", subject.column(trait.cells))
    if roll < 0.8:
        return replace(
            questions.how_many(rng, trait), text=say(rng, "types_count", goods=_plural(trait.name))
        )
    return questions.whether(rng, subject, trait) if roll < 0.88 else questions.who_all(rng, trait)


def knights(draft: Draft) -> None:
    rng = draft.rng
    cast = subjects(people(rng, rng.choice([2, 2, 3, 3, 3, 4, 4, 5])))
    good, bad = rng.choice(entries(data("settings")["lists"]["types"])).split("/")
    cells = assignments(2, len(cast))
    types = [Trait(name, f"is {indefinite(name)}", cells, code) for code, name in enumerate((good, bad))]
    slots = {"good": indefinite(good), "bad": indefinite(bad), "goods": _plural(good), "bads": _plural(bad)}
    draft.declare("who", [member.name for member in cast])
    draft.declare("each type:", [good, bad])
    honest, lying, roll = f"all {good} = true", f"all {bad} = false", rng.random()
    if roll < 0.2:
        draft.add(say(rng, "types_joined", **slots), f"{honest} ; {lying}")
    else:
        draft.add(say(rng, "types_setup", **slots), "setup")
        if roll < 0.35:
            draft.add(say(rng, "types_good", **slots), honest)
            draft.add(say(rng, "types_bad", **slots), lying)
        elif roll < 0.42:
            draft.add(say(rng, "types_rule_reversed", **slots), f"{lying} ; {honest}")
        else:
            draft.add(say(rng, "types_rule", **slots), f"{honest} ; {lying}")
    draft.add(say(rng, "types_meet", **draft.cast_slots(cast)), "setup")
    question, quoting = _question(draft, cast, types, slots), Quoting(rng, cast)
    speakers = cast[:-1] if draft.chance(0.15) else cast
    for _ in range(20):
        said = [_claim(quoting.voice(speaker), cast, types) for speaker in speakers]
        alive = np.all([one.holds == types[0].of(s) for s, one in zip(speakers, said, strict=True)], axis=0)
        if outcome(np.asarray(alive), question.answers) == draft.goal:
            quoting.write(draft, [Speech(s, [one]) for s, one in zip(speakers, said, strict=True)])
            draft.ask(question)
            return
    raise DeadEnd
