"""Matching, ordering and grid puzzles, whose clues are all true."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import numpy as np

from rmath_agent.tuning.generator import questions
from rmath_agent.tuning.generator.attributes import (
    Attribute,
    amounts,
    categories,
    crossed,
    degree,
    places,
    ranking,
)
from rmath_agent.tuning.generator.cast import described, people
from rmath_agent.tuning.generator.clauses import Clause, Mask, Subject, Trait, Voice, subjects
from rmath_agent.tuning.generator.draft import DeadEnd, Draft, Question, conjunction
from rmath_agent.tuning.generator.speech import Quoting, Speech
from rmath_agent.tuning.generator.wording import (
    NUMBERS,
    ORDINALS,
    affirm,
    data,
    entries,
    expand,
    indefinite,
    listing,
    say,
    sentence,
)


def _place(rng: Random, scale: Attribute, code: int) -> Trait:
    """A place, counted from either end."""
    frame, back = scale.frame, len(scale.names) - code
    if not scale.ordinal:
        return scale.trait(code)
    if code == 0 and (frame.get("ends_only") or rng.random() < 0.7):
        return replace(scale.trait(code), phrase=frame["first"])
    if back == 1 and (frame.get("ends_only") or rng.random() < 0.8):
        return Trait("@-1", frame["last"], scale.cells, code)
    if 1 < back <= code + 1 and rng.random() < (0.25 if frame.get("rank") else 0.7):
        return Trait(f"@-{back}", frame["from_end"].replace("$k", ORDINALS[back]), scale.cells, code)
    return scale.trait(code)


def _comparison(voice: Voice, scale: Attribute, x: Subject, y: Subject) -> Clause:
    rng, frame = voice.rng, scale.frame
    weights = {
        "low": 6,
        "high": 6,
        "just_low": 2,
        "just_high": 2,
        "by_low": 1,
        "by_high": 1,
        "next": 3,
        "between": 1,
    }
    if not scale.ordinal:
        weights |= {"by_low": 12, "by_high": 12}
    kinds = [kind for kind in weights if kind in frame]
    kind = rng.choices(kinds, [weights[kind] for kind in kinds])[0]
    ahead, other, positive = (
        x.column(scale.cells) - y.column(scale.cells),
        voice.accusative(y),
        rng.random() < 0.9,
    )
    if kind == "between":
        gap = rng.choice([1, 1, 2])
        noun = frame[kind] if gap > 1 else {"people": "person", "items": "item"}[frame[kind]]
        text = say(
            rng,
            "gap",
            n=NUMBERS[gap],
            noun=noun,
            be="are" if gap > 1 else "is",
            x=voice.accusative(x),
            y=other,
        )
        return Clause(text, f"gap ({x.name}, {y.name}) = {gap}", np.abs(ahead) == gap + 1)
    if kind == "next":
        positive = rng.random() < 0.6
        text = voice.predicate(x, frame[kind], positive, o=other)
        return Clause(
            text, f"{'' if positive else 'not '}{x.name} next to {y.name}", (np.abs(ahead) == 1) == positive
        )
    sign = -1 if kind.endswith("low") else 1
    if kind in ("low", "high"):
        formula = f"{'' if positive else 'not '}{x.name} {'<' if sign < 0 else '>'} {y.name}"
        return Clause(
            voice.predicate(x, frame[kind], positive, o=other), formula, (ahead * sign > 0) == positive
        )
    steps = 1 if kind.startswith("just") else rng.choice([2, 2, 3] if scale.ordinal else [1, 1, 2])
    amount, unit = steps * scale.step, frame.get("unit", "")
    words = f"{unit}{amount}" if unit or amount > 8 or rng.random() < 0.4 else NUMBERS[amount]
    phrase = frame[kind].replace("[s]", "s" if amount > 1 else "")
    formula = f"{x.name} = {y.name} {'-' if sign < 0 else '+'} {amount}"
    return Clause(voice.predicate(x, phrase, o=other, d=words), formula, ahead * sign == steps)


def _order_clue(voice: Voice, cast: list[Subject], scale: Attribute) -> Clause:
    rng, roll = voice.rng, voice.rng.random()
    x, y, z = rng.sample(cast, 3)
    if roll < 0.45:
        return voice.atom(x, _place(rng, scale, rng.randrange(len(cast))), roll < 0.4)
    if roll < 0.48:
        ends = [
            Trait(name, scale.frame[key], scale.cells, code)
            for name, key, code in (("1", "first", 0), ("@-1", "last", len(cast) - 1))
        ]
        return voice.join(voice.atom(x, ends[0], False), voice.atom(x, ends[1], False), "and")
    if roll < 0.53 and "between" in scale.frame:
        a, b, c = (subject.column(scale.cells) for subject in (x, y, z))
        text = voice.predicate(x, "is somewhere between $y and $z", y=y.text, z=z.text)
        return Clause(text, f"{x.name} between ({y.name}, {z.name})", (a - b) * (a - c) < 0)
    if roll < 0.6:
        a, b, c = (subject.column(scale.cells) for subject in (x, y, z))
        high, low = (affirm(expand(rng, scale.frame[key], o=s.text)) for key, s in (("high", y), ("low", z)))
        low = low.removeprefix("is ") if high.startswith("is ") else low
        text = f"{x.text} {high} {rng.choice(['but', 'and'])} {low}"
        return Clause(text, f"{x.name} > {y.name} and {x.name} < {z.name}", (a > b) & (a < c), True)
    return _comparison(voice, scale, x, y)


def _options(draft: Draft, cast: list[Subject], scale: Attribute, alive: Mask) -> None:
    """A multiple-choice question with one right option."""
    rng, voice = draft.rng, Voice(draft.rng)
    form = rng.choices(["which", "which could", "which cannot"], [12, 1, 1])[0]
    trait = _place(rng, scale, rng.randrange(len(cast)))
    trait = replace(trait, phrase=expand(rng, trait.phrase))
    if form == "which" and draft.chance(0.7):
        options = [voice.atom(subject, trait) for subject in cast]
    else:
        options = [
            voice.atom(s, _place(rng, scale, rng.randrange(len(cast))))
            for s in rng.sample(cast, min(4, len(cast)))
        ]
    held = np.array([option.holds[alive] for option in options])
    fits = {"which": held.all(axis=1), "which could": held.any(axis=1), "which cannot": ~held.any(axis=1)}
    if fits[form].sum() != 1:
        raise DeadEnd
    draft.add(say(rng, form.replace(" ", "_")), f"ask {form}")
    draft.maybe(0.3, "<option_heading>")
    template, stop = say(rng, "option"), rng.choice([".", ".", ""])
    for letter, option in zip("ABCDEFG", options, strict=False):
        text = expand(rng, template, k=letter, x=sentence(option.text)[:-1] + stop)
        draft.rows.append((text, f"option {letter}: {option.formula}"))


def ordering(draft: Draft) -> None:
    rng, voice = draft.rng, Voice(draft.rng)
    size = rng.choice([3, 3, 4, 4, 5, 5, 5, 6, 7])
    frame = degree(rng, draft.chance(0.5)) if draft.chance(0.4) else rng.choice(data("settings")["scales"])
    things, scale = "items" in frame, places(frame, size)
    if things:
        cast = subjects(
            described(rng.sample(entries(rng.choice(frame["items"]).removeprefix("the: ")), size))
        )
        slots = draft.cast_slots(cast)
        if draft.chance(0.6):
            slots["names"] = listing(rng, [indefinite(subject.name) for subject in cast])
        draft.declare("who", [subject.name for subject in cast])
        draft.declare(f"order {scale.label}:", [f"1..{size}"])
        draft.add(expand(rng, frame["setup"], label=scale.label, **slots), "setup")
    else:
        cast = subjects(people(rng, size))
        draft.introduce(cast, [scale])
    choices, roll = draft.goal == "solved" and draft.chance(0.5), rng.random()
    if choices or roll < 0.15:
        question = questions.table(rng, [scale])
    elif roll < 0.3 and "ask" in frame:
        question = questions.value(rng, rng.choice(cast), scale)
    else:
        question = questions.who(rng, _place(rng, scale, rng.randrange(size)), things=things)
    everything = np.ones(len(scale.cells), dtype=bool)
    clues = draft.gather(lambda: _order_clue(voice, cast, scale), question.answers, everything, size + 1)
    draft.require(conjunction(clues), question)
    if not choices:
        draft.state(clues)
        draft.ask(question)
        return
    clues = clues[:-1] if len(clues) > 2 and draft.chance(0.2) else clues
    draft.state(clues)
    _options(draft, cast, scale, conjunction(clues))


def _reference(
    rng: Random, cast: Sequence[Subject], attributes: Sequence[Attribute], direct: float
) -> Subject:
    if not attributes or rng.random() < direct:
        return rng.choice(cast)
    return rng.choice(attributes).holder(rng, rng.randrange(len(cast)))


def _match_clue(voice: Voice, cast: list[Subject], attributes: Sequence[Attribute]) -> Clause:
    rng, roll, attribute = voice.rng, voice.rng.random(), voice.rng.choice(attributes)
    others = [other for other in attributes if other is not attribute]
    first, second = (attribute.trait(code) for code in rng.sample(range(len(cast)), 2))
    if attribute.ordinal and rng.random() < 0.2:
        return voice.atom(
            rng.choice(cast), _place(rng, attribute, rng.choice([0, len(cast) - 1])), roll < 0.3
        )
    subject = _reference(rng, cast, others, 0.45)
    if roll < 0.14:
        return voice.choice(subject, first, second, roll < 0.05)
    if roll < 0.24:
        return voice.group(rng.sample(cast, 2), first, "neither" if roll < 0.21 else "either")
    if roll < 0.31:
        return voice.cleft(rng.choice(cast), first, roll < 0.26)
    if roll < 0.34:
        x, y = rng.sample(cast, 2)
        return voice.join(
            voice.atom(x, first, rng.random() < 0.5), voice.atom(y, second, rng.random() < 0.5), "if"
        )
    if roll < 0.4:
        person, holder = rng.choice(cast), attribute.holder(rng, first.code)
        text = say(rng, "acquainted", x=person.text, y=holder.text)
        return Clause(text, f"{person.name} != {holder.name}", ~first.of(person))
    if roll < 0.5 and "low" in attribute.frame:
        other = rng.choice([person for person in cast if person is not subject])
        return _comparison(voice, attribute, subject, other)
    return voice.atom(subject, first, rng.random() < 0.45)


def _grid_clue(voice: Voice, cast: list[Subject], attributes: Sequence[Attribute]) -> Clause:
    rng, roll, (*kinds, scale) = voice.rng, voice.rng.random(), attributes
    x, y = _reference(rng, cast, kinds, 0.5), _reference(rng, cast, kinds, 0.5)
    if x.name == y.name or roll < 0.25:
        return _match_clue(voice, cast, attributes)
    if roll < 0.65:
        return _comparison(voice, scale, x, y)
    person, holder = rng.choice(cast), kinds[0].holder(rng, rng.randrange(len(cast)))
    first, second = (scale.trait(code) for code in rng.sample(range(len(cast)), 2))
    if roll < 0.72:
        trio = [person, holder, scale.holder(rng, first.code)]
        a, b, c = (subject.column(scale.cells) for subject in trio)
        text = say(rng, "all_differ", names=voice.names(trio))
        return Clause(text, f"differ ({', '.join(s.name for s in trio)})", (a != b) & (a != c) & (b != c))
    if len(kinds) > 1:
        second = kinds[1].trait(rng.randrange(len(cast)))
    straight = first.of(person) & second.of(holder) & ~first.of(holder) & ~second.of(person)
    swapped = first.of(holder) & second.of(person) & ~first.of(person) & ~second.of(holder)
    x_did, y_did = (affirm(expand(rng, trait.phrase)) for trait in (first, second))
    text = say(rng, "pair", names=voice.names([person, holder]), x=x_did, y=y_did)
    return Clause(
        text, f"pair ({person.name}, {holder.name}) with ({first.name}, {second.name})", straight | swapped
    )


def _settle(draft: Draft, clues: list[Clause], question: Question) -> None:
    draft.require(conjunction(clues), question)
    draft.state(clues)
    draft.ask(question)


def _compared(draft: Draft) -> None:
    """Matching by way of a scale that the set-up never mentions: "Ada is older than the tailor"."""
    rng, voice = draft.rng, Voice(draft.rng)
    cast = subjects(people(rng, 3))
    attribute, scale = crossed([*categories(rng, 1, 3), places(degree(rng, things=False), 3)])
    draft.introduce(cast, [attribute])
    draft.declare(f"order {scale.label}:", ["1..3"])

    def clue() -> Clause:
        person, holder = rng.choice(cast), attribute.holder(rng, rng.randrange(3))
        if draft.chance(0.75):
            return _comparison(voice, scale, *rng.sample([person, holder], 2))
        text = say(rng, "unlike", x=person.text, y=holder.text, label=scale.label)
        holds = person.column(scale.cells) != holder.column(scale.cells)
        return Clause(text, f"differ ({person.name}, {holder.name}) by {scale.label}", holds)

    trait = attribute.trait(rng.randrange(3))
    question = (
        questions.who(rng, trait) if draft.chance(0.6) else questions.value(rng, rng.choice(cast), attribute)
    )
    _settle(draft, draft.gather(clue, question.answers, np.ones(len(scale.cells), dtype=bool), 4), question)


def matching(draft: Draft) -> None:
    rng, voice = draft.rng, Voice(draft.rng)
    if draft.chance(0.12):
        _compared(draft)
        return
    count = rng.choices([1, 2, 3], [55, 38, 7])[0]
    cast = subjects(people(rng, [draft.size(), rng.choice([3, 3, 3, 4]), 3][count - 1]))
    attributes = categories(rng, count, len(cast))
    if draft.chance(0.3):
        attributes[-1] = ranking(rng, len(cast))
    attributes = crossed(attributes)
    draft.introduce(cast, attributes)
    question, everything = (
        questions.about(rng, cast, attributes),
        np.ones(len(attributes[0].cells), dtype=bool),
    )
    if count == 1 and draft.chance(0.15):
        _told(draft, cast, attributes[0], question)
        return
    _settle(
        draft,
        draft.gather(lambda: _match_clue(voice, cast, attributes), question.answers, everything, 6),
        question,
    )


def _told(draft: Draft, cast: list[Subject], attribute: Attribute, question: Question) -> None:
    """Clues that the subjects speak. No rule judges them, so they read as plain facts."""
    rng, quoting = draft.rng, Quoting(draft.rng, cast)
    speeches = []
    for speaker in cast[: rng.choice([len(cast), len(cast) - 1])]:
        voice, (first, second) = quoting.voice(speaker), map(attribute.trait, rng.sample(range(len(cast)), 2))
        subject, roll = speaker if draft.chance(0.75) else rng.choice(cast), rng.random()
        clue = (
            voice.choice(subject, first, second, False)
            if roll < 0.4
            else voice.atom(subject, first, roll < 0.6)
        )
        speeches.append(Speech(speaker, [clue]))
    draft.require(conjunction([speech.claims[0] for speech in speeches]), question)
    for speech in speeches:
        quoting.write(draft, [speech])
        draft.rows[-1] = (draft.rows[-1][0], speech.claims[0].lines)
    draft.ask(question)


def grid(draft: Draft) -> None:
    rng, voice = draft.rng, Voice(draft.rng)
    size, count = rng.choice([(3, 1), (4, 1), (4, 1), (3, 2)])
    cast = subjects(people(rng, size))
    attributes = crossed([*categories(rng, count, size), amounts(rng, size)])
    draft.introduce(cast, attributes)
    question, everything = (
        questions.about(rng, cast, attributes),
        np.ones(len(attributes[0].cells), dtype=bool),
    )
    _settle(
        draft,
        draft.gather(lambda: _grid_clue(voice, cast, attributes), question.answers, everything, 6),
        question,
    )
