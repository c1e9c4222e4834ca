"""If-then puzzles over yes/no properties and facts."""

from itertools import pairwise

import numpy as np

from rmath_agent.tuning.generator import questions
from rmath_agent.tuning.generator.attributes import Attribute, assignments
from rmath_agent.tuning.generator.cast import people
from rmath_agent.tuning.generator.clauses import Clause, Subject, Trait, Voice, subjects
from rmath_agent.tuning.generator.draft import DeadEnd, Draft, Question, conjunction, outcome
from rmath_agent.tuning.generator.liars import deed
from rmath_agent.tuning.generator.speech import Quoting, Speech, count_rule, named_rule
from rmath_agent.tuning.generator.wording import affirm, auxiliary, data, entries, expand, listing, say

_CONNECTIVES = {"if": 74, "trailing if": 5, "only if": 7, "unless": 4, "iff": 3, "or": 7}


def _connect(voice: Voice, x: Clause, y: Clause) -> Clause:
    return voice.join(x, y, voice.rng.choices(list(_CONNECTIVES), list(_CONNECTIVES.values()))[0])


def _condition(voice: Voice, cast: list[Subject], trait: Trait, first: Subject, second: Subject) -> Clause:
    rng, roll = voice.rng, voice.rng.random()
    if roll < 0.12:
        pair = sorted([first, second], key=lambda subject: subject.name == voice.speaker)
        return voice.group(
            pair, trait, rng.choice(["either", "xor", "not both", "exactly", "at least", "at most"])
        )
    x, y = voice.atom(first, trait, rng.random() < 0.75), voice.atom(second, trait, rng.random() < 0.7)
    if roll < 0.22:
        third = rng.choice([subject for subject in cast if subject is not first and subject is not second])
        both = voice.group([second, third], trait, rng.choice(["both", "neither", "either"]))
        return voice.join(x, both, "if") if rng.random() < 0.5 else voice.join(both, x, "if")
    return _connect(voice, x, y)


def _link(voice: Voice, trait: Trait, first: Subject, second: Subject) -> Clause:
    """ "If Ada passed, then so did Bo"."""
    clause = voice.join(voice.atom(first, trait), voice.atom(second, trait), "if")
    rng, phrase, person = voice.rng, expand(voice.rng, trait.phrase), voice.person(second)
    text = clause.text + rng.choice(["", "", " too", " as well"])
    if rng.random() < 0.3:
        slots = {"aux": auxiliary(rng, phrase, person), "did": affirm(phrase, person)}
        text = say(rng, "link", x=voice.predicate(first, phrase), y=voice.nominative(second), **slots)
    return Clause(text, clause.formula, clause.holds)


def chain(draft: Draft) -> None:
    rng = draft.rng
    cast = subjects(people(rng, rng.choice([3, 4, 4, 4, 5])))
    frame = rng.choice(data("settings")["properties"])
    phrase = expand(rng, frame["does"]) if draft.chance(0.8) else frame["does"]
    trait = Trait(frame["label"], phrase, assignments(2, len(cast)), 1, frame.get("opposite", ""))
    listed, spoken, plain = not draft.chance(0.12), draft.chance(0.55), draft.chance(0.4)
    draft.declare("who", [member.name for member in cast], listed)
    draft.declare("property", [trait.name])
    draft.add(expand(rng, frame["scene"], **draft.cast_slots(cast, listed)), "setup")
    quoting = Quoting(rng, cast)
    wanted, roll = rng.choice([len(cast) - 1, len(cast) - 1, 2, 2, 1]), rng.random()
    if roll < 0.85:
        question = questions.who_all(rng, trait, rng.random() < (0.2 if wanted == len(cast) - 1 else 0.9))
    else:
        question = questions.whether(rng, rng.choice(cast), trait)
    for _ in range(20):
        order = cast if draft.chance(0.6) else rng.sample(cast, len(cast))
        pairs, clues = list(pairwise(order)), []
        if not plain and draft.chance(0.3):
            pairs.append((order[-1], rng.choice(order[:-1])))
        for first, second in pairs:
            voice = quoting.voice(first) if spoken else Voice(rng)
            if not plain and draft.chance(0.3):
                second = rng.choice([subject for subject in cast if subject is not first])
            ends = (first, second) if draft.chance(0.8) else (second, first)
            simple = plain or draft.chance(0.2)
            clues.append(_link(voice, trait, *ends) if simple else _condition(voice, cast, trait, *ends))
        count = Voice(rng).count(trait, len(cast), wanted)
        if draft.chance(0.15):
            count = Voice(rng).atom(rng.choice(cast), trait, draft.chance(0.5))
        if outcome(conjunction([*clues, count]), question.answers) == draft.goal:
            break
    else:
        raise DeadEnd
    early = draft.chance(0.2)
    if early and draft.chance(0.4):
        draft.add(f"{draft.rows.pop()[0][:-1]}, and {count.text}", count.formula)
    elif early:
        draft.add(say(rng, "known") + count.text, count.formula)
    if not spoken:
        draft.state(clues)
        draft.ask(question, None if early else (count.text, count.formula))
        return
    speeches = [Speech(first, [clue]) for (first, _), clue in zip(pairs, clues, strict=True)]
    draft.maybe(0.2, "<speech_heading>")
    quoting.write(draft, speeches)
    rule = (
        named_rule(rng, speeches)
        if draft.chance(0.3)
        else count_rule(rng, [c.holds for c in clues], len(clues))
    )
    if early:
        draft.ask(question, (rule.text, rule.formula))
    elif draft.chance(0.5):
        x, y = (rule, count) if draft.chance(0.75) else (count, rule)
        draft.ask(
            question, (expand(rng, "$x, {and|but|yet} $y", x=x.text, y=y.text), f"{x.formula} ; {y.formula}")
        )
    else:
        draft.add(say(rng, "known") + rule.text, rule.formula)
        draft.ask(question, (count.text, count.formula))


def facts(draft: Draft) -> None:
    rng, voice = draft.rng, Voice(draft.rng)
    chosen = [
        entry.split(": ")
        for entry in rng.sample(entries(data("settings")["lists"]["facts"]), rng.choice([3, 4]))
    ]
    cells = assignments(2, len(chosen))
    draft.declare("fact", [name for name, _, _ in chosen], listed=False)
    draft.maybe(0.6, "<facts_setup>")
    asked = rng.randrange(len(chosen))

    def literal(index: int) -> Clause:
        name, yes, no = chosen[index]
        holds = cells[:, index] == 1
        return Clause(yes, name, holds) if draft.chance(0.65) else Clause(no, f"not {name}", ~holds)

    def clue() -> Clause:
        first, second = rng.sample(range(len(chosen)), 2)
        return (
            literal(first)
            if first != asked and draft.chance(0.25)
            else _connect(voice, literal(first), literal(second))
        )

    text = say(rng, "fact_question", x=chosen[asked][1])
    question = Question(text, f"ask {chosen[asked][0]}", cells[:, asked])
    clues = draft.gather(clue, question.answers, np.ones(len(cells), dtype=bool), 5)
    draft.require(conjunction(clues), question)
    draft.state(clues)
    draft.ask(question)


def several_unknowns(draft: Draft) -> None:
    rng, voice = draft.rng, Voice(draft.rng)
    cast = subjects(people(rng, 3))
    _, role, _ = deed(rng, 3)
    frame = rng.choice(data("settings")["unknowns"])
    cells, names = assignments(3, 2), rng.sample(entries(frame["values"]), 3)
    role = Trait(role.name, role.phrase, role.cells[cells[:, 0]])
    unknown = Attribute("one", frame["label"], names, {"at": f"is {frame['form']}"}, cells[:, 1:])
    it = Subject(unknown.label, expand(rng, frame["it"]))
    draft.declare(f"one {role.name}:", [member.name for member in cast])
    draft.declare(f"one {unknown.label}:", names)
    draft.add(say(rng, "one_setup", did=affirm(role.phrase), **draft.cast_slots(cast)), "setup")
    forms = [unknown.fill(frame["form"], code) for code in range(3)]
    draft.add(
        say(
            rng, "thing_setup", it=it.text, any=listing(rng, forms, "or"), all=listing(rng, forms), n="three"
        ),
        "setup",
    )

    def clue() -> Clause:
        x = voice.atom(rng.choice(cast), role, draft.chance(0.6))
        y = voice.atom(it, unknown.trait(rng.randrange(3)), draft.chance(0.5))
        return y if draft.chance(0.25) else _connect(voice, *rng.sample([x, y], 2))

    question = questions.who(rng, role, f"ask {role.name}")
    clues = draft.gather(clue, question.answers, np.ones(len(cells), dtype=bool), 5)
    draft.require(conjunction(clues), question)
    draft.state(clues)
    draft.ask(question)
