"""Puzzles in which some statements are false."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from rmath_agent.tuning.generator import questions
from rmath_agent.tuning.generator.attributes import (
    Attribute,
    arrangements,
    assignments,
    categories,
    crossed,
    ranking,
)
from rmath_agent.tuning.generator.cast import Member, outsiders, people
from rmath_agent.tuning.generator.clauses import Clause, Subject, Trait, Voice, subjects
from rmath_agent.tuning.generator.draft import DeadEnd, Draft, Question, outcome
from rmath_agent.tuning.generator.speech import Quoting, Speech, conclude, testimony
from rmath_agent.tuning.generator.wording import (
    NUMBERS,
    affirm,
    data,
    entries,
    expand,
    listing,
    say,
    sentence,
)


def _speakers(draft: Draft, cast: Sequence[Member], outside: float) -> list[Member]:
    if draft.chance(outside):
        return outsiders(draft.rng, draft.rng.choice([3, 3, 4]), list(cast))
    return list(cast[:-1] if len(cast) > 3 and draft.chance(0.15) else cast)


def _target(voice: Voice, cast: Sequence[Subject], own: float = 0.25) -> Subject:
    """Whom a speaker talks about: often themselves."""
    selves = [subject for subject in cast if subject.name == voice.speaker]
    return selves[0] if selves and voice.rng.random() < own else voice.rng.choice(cast)


def deed(rng: Random, count: int) -> tuple[Trait, Trait, str]:
    """Something that one subject did: in any wording, in its plainest wording, and its story."""
    frame = rng.choice(data("settings")["deeds"])
    thing = rng.choice(entries(frame["things"]))
    does, main, scene = (frame[key].replace("$x", thing) for key in ("does", "main", "scene"))
    trait = Trait(frame["label"], does, np.eye(count, dtype=np.intp))
    return trait, replace(trait, phrase=main), scene


def culprit(draft: Draft, double: bool = False) -> None:
    rng = draft.rng
    cast = subjects(people(rng, draft.size()))
    trait, plain, scene = deed(rng, len(cast))
    listed = not draft.chance(0.15)
    draft.declare(f"one {trait.name}:", [member.name for member in cast], listed)
    slots = draft.cast_slots(cast, listed) | {"did": affirm(plain.phrase)}
    draft.maybe(0.55, scene)
    if listed and draft.chance(0.25):
        draft.add(say(rng, "cast", **slots), "setup")
        draft.add(say(rng, "one_after_cast", **slots), "setup")
    else:
        draft.add(say(rng, "one_setup" if listed else "one_unnamed", **slots), "setup")

    def claim(voice: Voice) -> Clause:
        roll, subject, positive = rng.random(), _target(voice, cast), rng.random() < 0.5
        if roll < 0.62:
            return voice.atom(subject, trait, positive)
        if roll < 0.78:
            return voice.cleft(subject, trait if roll < 0.73 else plain, positive, bare=roll < 0.73)
        pair = sorted(
            rng.sample(cast, 3 if len(cast) > 3 and roll > 0.98 else 2), key=lambda s: s.name == voice.speaker
        )
        if roll < 0.81:
            return voice.contrast(pair[0], pair[1], trait, positive)
        return voice.group(pair, trait, rng.choice(["either", "either", "neither", "neither", "exactly"]))

    speakers = _speakers(draft, cast, 0.18)
    quoting = Quoting(rng, [*cast, *speakers])
    question = questions.who(rng, plain if draft.chance(0.7) else trait, f"ask {trait.name}")
    if double:
        _judge_pairs(
            draft,
            quoting,
            speakers,
            question,
            lambda voice: [voice.atom(s, trait, draft.chance(0.35)) for s in rng.sample(cast, 2)],
        )
        return
    speeches, rule = testimony(draft, quoting, speakers, claim, question)
    statements = [speech.claims[0].holds for speech in speeches]
    if draft.goal == "solved" and draft.chance(0.07):
        question = questions.who_spoke(rng, statements, "true" in rule.formula)
    elif len(speakers) == len(cast) and speakers[0] is cast[0] and draft.chance(0.05):
        holds = (trait.holders != np.array(statements).T).all(axis=1)
        formula = f"all {trait.name} = false ; all not {trait.name} = true"
        rule = Clause(say(rng, "guilty_lie", **slots), formula, np.asarray(holds))
    fact = Voice(rng).atom(rng.choice(cast), plain, False) if draft.chance(0.08) else None
    draft.require(rule.holds & fact.holds if fact else rule.holds, question)
    conclude(draft, quoting, speeches, rule, question, fact=fact)


def unknown_thing(draft: Draft, double: bool = False) -> None:
    rng = draft.rng
    frame, count = rng.choice(data("settings")["unknowns"]), draft.size()
    pool = entries(frame["values"])
    names = rng.sample(pool, count)
    if frame["label"] in ("day", "number"):
        names.sort(key=pool.index)
    cells = np.arange(count).reshape(-1, 1)
    unknown = Attribute("one", frame["label"], names, {"at": f"is {frame['form']}"}, cells)
    it, listed = expand(rng, frame["it"]), not draft.chance(0.2)
    draft.declare(f"one {unknown.label}:", names, listed)
    draft.maybe(0.6 if listed else 1, frame["scene"])
    if listed:
        forms = [unknown.fill(frame["form"], code) for code in range(count)]
        slots = {"it": it, "any": listing(rng, forms, "or"), "all": listing(rng, forms), "n": NUMBERS[count]}
        draft.add(say(rng, "thing_setup", **slots), "setup")

    def claim(voice: Voice) -> Clause:
        subject, roll = Subject(unknown.label, it if draft.chance(0.4) else "it"), rng.random()
        first, second = (unknown.trait(code) for code in rng.sample(range(count), 2))
        if roll < 0.7:
            return voice.atom(subject, first, rng.random() < 0.55)
        if roll < 0.9:
            return voice.choice(subject, first, second, rng.random() < 0.6)
        return voice.join(
            voice.atom(subject, first, False), voice.atom(replace(subject, text="it"), second), "and"
        )

    text = say(rng, "thing_question", it=it) if "the $v" not in frame["form"] else f"where is {it}?"
    if frame["label"] in ("day", "city", "colour"):
        text = expand(
            rng,
            "{what|which|so what} $label is $it$end?",
            label=unknown.label,
            it=it,
            end=" from" * (unknown.label == "city"),
        )
    question = Question(text, f"ask {unknown.label}", cells[:, 0])
    speakers = people(rng, draft.size())
    quoting = Quoting(rng, speakers)
    if draft.chance(0.4):
        draft.add(say(rng, "guessers", **draft.cast_slots(speakers)), "filler")

    def pair(voice: Voice) -> list[Clause]:
        first, second = (unknown.trait(code) for code in rng.sample(range(count), 2))
        subject = Subject(unknown.label, "it")
        return [voice.atom(subject, first, False), voice.atom(subject, second, draft.chance(0.6))]

    if double:
        _judge_pairs(draft, quoting, speakers, question, pair)
    else:
        conclude(draft, quoting, *testimony(draft, quoting, speakers, claim, question), question)


def _sized(draft: Draft, cast: Sequence[Subject]) -> Attribute:
    """Introduce a set such as two doctors and a nurse."""
    rng = draft.rng
    sizes = rng.choice(
        {3: [[2, 1], [1, 2]], 4: [[2, 2], [2, 1, 1], [3, 1], [1, 1, 2]], 5: [[3, 2], [2, 2, 1]]}[len(cast)]
    )
    attribute = categories(rng, 1, len(sizes))[0]
    frame = attribute.frame | {
        "form": attribute.frame["form"].replace("the $v", "$a")
        if "direct" in attribute.frame
        else attribute.frame["form"]
    }
    verb = expand(rng, frame.get("direct") or frame["verb"])
    codes = tuple(code for code, size in enumerate(sizes) for _ in range(size))
    attribute = replace(attribute, cells=arrangements(codes), frame=frame | {"at": f"{verb} {frame['form']}"})
    parts = []
    for code, size in enumerate(sizes):
        phrase = (
            f"{verb} {attribute.names[code]}s"
            if size > 1 and "direct" in frame
            else attribute.trait(code).phrase
        )
        parts.append(f"{NUMBERS[size]} {affirm(phrase, 'they' if size > 1 else 'he')}")
    draft.declare("who", [member.name for member in cast])
    values = [
        name + (f" * {size}" if size > 1 else "") for name, size in zip(attribute.names, sizes, strict=True)
    ]
    draft.declare(f"match {attribute.label}:", values)
    draft.add(say(rng, "sized_setup", ones=listing(rng, parts), **draft.cast_slots(cast)), "setup")
    return attribute


def attribute_claims(draft: Draft) -> None:
    rng, roll = draft.rng, draft.rng.random()
    cast = subjects(people(rng, rng.choice([3, 3, 3, 4])))
    if roll < 0.2:
        attribute = _sized(draft, cast)
    else:
        attribute = ranking(rng, len(cast)) if roll < 0.4 else categories(rng, 1, len(cast))[0]
        if roll > 0.9:
            attribute = replace(
                attribute, kind="each", names=attribute.names[:2], cells=assignments(2, len(cast))
            )
        draft.introduce(cast, [attribute])

    def claim(voice: Voice) -> Clause:
        first, second = (attribute.trait(code) for code in rng.sample(range(len(attribute.names)), 2))
        subject, roll = _target(voice, cast, 0.45), rng.random()
        if roll < 0.05 and len(attribute.names) > 2:
            return voice.choice(subject, first, second, rng.random() < 0.5)
        if roll < 0.12:
            one, other = rng.sample(cast, 2)
            return voice.join(voice.atom(one, first), voice.atom(other, second, rng.random() < 0.5), "and")
        return voice.atom(subject, first, rng.random() < 0.45)

    question = questions.about(rng, cast, [attribute])
    speakers = _speakers(draft, cast, 0.15)
    quoting = Quoting(rng, [*cast, *speakers])
    speeches, rule = testimony(draft, quoting, speakers, claim, question)
    if any(
        "= true" in s.claims[0].formula or "= false" in s.claims[0].formula for s in speeches
    ) or draft.chance(0.85):
        conclude(draft, quoting, speeches, rule, question)
        return
    draft.add(say(rng, "claims_heading", n=NUMBERS[len(speeches)]), "filler")
    for _ in range(25):
        claims = [claim(Voice(rng)) for _ in speeches]
        counts = np.sum([one.holds for one in claims], axis=0)
        if outcome(counts == 1, question.answers) == draft.goal:
            marker = rng.choice(["({}) ", "{}. ", "Statement {}: ", ""])
            draft.rows += [
                (marker.format(i) + sentence(one.text), f"claim {one.formula}")
                for i, one in enumerate(claims, 1)
            ]
            draft.ask(question, (say(rng, "one_claim_true", n=NUMBERS[len(claims)]), "exactly 1 = true"))
            return
    raise DeadEnd


def _pattern(rng: Random, scores: list[int]) -> tuple[str, str]:
    """The text and the reading of a rule on how many of their two claims the speakers got right."""
    if set(scores) == {1}:
        key, each = rng.choices(
            [
                ("half_right", ["half true"]),
                ("one_right_each", ["exactly 1 true"]),
                ("one_wrong_each", ["exactly 1 false"]),
                ("one_of_each", ["exactly 1 true", "exactly 1 false"]),
            ],
            [10, 5, 1, 3],
        )[0]
        return say(rng, key), " ; ".join(f"all speakers = {part}" for part in each)
    texts: list[str] = []
    readings = []
    for score in rng.choice([(2, 1, 0), (2, 0, 1), (2, 1, 0), (0, 1, 2)]):
        if count := scores.count(score):
            key, part = [("all_false", "all false"), ("half", "half true"), ("all_true", "all true")][score]
            did = say(rng, f"pattern_{key}")
            who = NUMBERS[count] + ("" if texts else rng.choice([" of them", ""]))
            texts.append(f"{who} {did if count == 1 else did.replace('was ', 'were ')}")
            readings.append(f"exactly {count} speakers = {part}")
    return listing(rng, texts), " ; ".join(readings)


def _judge_pairs(
    draft: Draft,
    quoting: Quoting,
    speakers: Sequence[Member],
    question: Question,
    pair: Callable[[Voice], list[Clause]],
    half_right: float = 0.35,
) -> None:
    """Two claims from each speaker, drawn until they score in a hidden world as the rule will say."""
    rng = draft.rng
    scores = [1] * len(speakers)
    if not draft.chance(half_right):
        scores = [0, 2, 1, *rng.choices([0, 1, 2], k=len(speakers) - 3)]

    def speak(speaker: Member, score: int, hidden: int) -> Speech:
        for _ in range(30):
            claims = pair(quoting.voice(speaker))
            if draft.goal == "contradictory" or sum(bool(claim.holds[hidden]) for claim in claims) == score:
                return Speech(speaker, claims)
        raise DeadEnd

    for _ in range(6):
        hidden = rng.randrange(len(question.answers))
        shuffled = rng.sample(scores, len(scores))
        speeches = [speak(speaker, score, hidden) for speaker, score in zip(speakers, shuffled, strict=True)]
        got = np.array([np.sum([claim.holds for claim in speech.claims], axis=0) for speech in speeches]).T
        holds = np.asarray((np.sort(got, axis=1) == sorted(scores)).all(axis=1))
        if outcome(holds, question.answers) == draft.goal:
            rule = Clause(*_pattern(rng, scores), holds)
            conclude(draft, quoting, speeches, rule, question, apart=draft.chance(0.3))
            return
    raise DeadEnd


def double_claims(draft: Draft) -> None:
    rng, roll = draft.rng, draft.rng.random()
    if roll < 0.22:
        rng.choice([culprit, unknown_thing])(draft, double=True)
        return
    cast = subjects(people(rng, 3 if roll > 0.92 else rng.choice([3, 3, 4, 4, 4, 5])))
    attributes = (
        [ranking(rng, len(cast))] if roll < 0.72 else categories(rng, 2 if roll > 0.92 else 1, len(cast))
    )
    attributes = crossed(attributes)
    draft.introduce(cast, attributes)
    speakers = _speakers(draft, cast, 0.4)
    negative, terse = rng.choice([0, 0, 0, 0.3]), attributes[0].ordinal and draft.chance(0.25)

    def pair(voice: Voice) -> list[Clause]:
        first = _target(voice, cast)
        second = first if len(attributes) > 1 else rng.choice([other for other in cast if other is not first])
        codes = rng.sample(range(len(cast)), 2)
        claims: list[Clause] = []
        for subject, attribute, code in zip(
            (first, second), (attributes[0], attributes[-1]), codes, strict=True
        ):
            claim = voice.atom(subject, attribute.trait(code), terse or not draft.chance(negative))
            short = f"{voice.nominative(subject)} {attribute.word(code)}"
            claims.append(
                replace(claim, text=short) if terse and voice.person(subject) == "he" and claims else claim
            )
        return claims

    question = questions.about(rng, cast, attributes)
    _judge_pairs(draft, Quoting(rng, [*cast, *speakers]), speakers, question, pair, half_right=0.8)
