"""Where a run-on sentence is parted for the embedded model, and how its clauses are read and cited."""

import math

import pytest

from rmath_agent import check, solve
from rmath_agent.logic.parser import parse_line
from rmath_agent.models.base import Reply
from rmath_agent.translate import transcript
from rmath_agent.translate.clauses import clauses, parted


@pytest.mark.parametrize(
    ("sentence", "parts"),
    [
        (
            "Ada is not the vet, the chef lives in Oslo, Bo keeps a pony.",
            ["Ada is not the vet.", "The chef lives in Oslo.", "Bo keeps a pony."],
        ),
        ('Ada said "Bo did it", Bo said "I did not".', ['Ada said "Bo did it."', 'Bo said "I did not".']),
        ('Ada said "Bo did it," Bo said "I did not".', ['Ada said "Bo did it."', 'Bo said "I did not".']),
        (
            "Ada says Bo is first, Cy is last, Bo says Cy is first.",
            ["Ada says Bo is first, Cy is last.", "Bo says Cy is first."],
        ),
        ("If Ada is in, Bo is out, Cy is in too.", ["If Ada is in, Bo is out.", "Cy is in too."]),
        ("Ada is not in, Ming is in too.", ["Ada is not in.", "Ming is in too."]),
        ("Ada is not the vet, so who is?", ["Ada is not the vet.", "So who is?"]),
        ("① Ada is not last ② Bo is in 2", ["① Ada is not last.", "② Bo is in 2"]),
        ("1, Ada has tea 2, Bo has milk", ["1, Ada has tea.", "2, Bo has milk"]),
    ],
)
def test_whole_clauses_are_parted(sentence, parts):
    assert clauses(sentence) == parts


@pytest.mark.parametrize(
    "sentence",
    [
        "If Ada is the vet, Bo is the chef.",
        "Once Ada is in, Bo is out.",
        "Ada is taller than Bo, Cy and Di.",
        "Ada, Bo and Cy are in the team.",
        "Ada is the vet, or Bo is the chef.",
        "Ada is the vet, unless Bo is the chef.",
        'Ada said "Bo is first, Cy is last".',
        '"Bo is first," Ada said at once.',
        "Ada (she is tall, Bo is not so) keeps the pony.",
        "Of them, only ① and ② are true.",
        "1, 2 and 3 are true.",
        "Ada says ① Bo is not last ② Cy is not first.",
        "If ① Bo is not last ② Cy is not first, Ada wins.",
        "",
    ],
)
def test_nothing_else_is(sentence):
    assert len(clauses(sentence)) == 1


@pytest.mark.parametrize(
    ("row", "count"),
    [
        ("Ada = vet ; Bo = chef", 2),
        ("if Ada = vet then Bo = chef", 1),
        ("claim Ada = vet ; claim Bo = chef", 1),
        ("Cy says Ada = vet ; Cy says Bo = chef", 1),
        ("option A: Ada = vet and Bo = chef", 1),
        ("setup", 1),
    ],
)
def test_a_sentence_is_parted_only_if_it_was_read_as_several_clues(row, count):
    lines = [line.body for line in parse_line(row)]
    assert len(parted("Ada is the vet, Bo is the chef.", lines)) == count


RUN_ON = "Ada is not the vet, Ada is not the chef, Bo is not the vet."
TEXT = f"Ada, Bo and Cy are a vet, a chef and a pilot, one each. {RUN_ON} Who is the vet?"


class Muddled:
    """Loses a clue of the run-on sentence. `second` lists its draws for the second clause."""

    identity = "scripted"

    def __init__(self, chance, second=(("Ada != chef", 1.0),)):
        self.rows = {
            transcript.SETS_CUE: [("who Ada, Bo, Cy ; match job: vet, chef, pilot", 1.0)],
            transcript.cue(RUN_ON): [("Ada != chef ; Bo != vet", chance)],
            transcript.cue("Ada is not the vet."): [("Ada != vet", 1.0)],
            transcript.cue("Ada is not the chef."): list(second),
            transcript.cue("Bo is not the vet."): [("Bo != vet", 1.0)],
            transcript.cue("Who is the vet?"): [("ask who = vet", 1.0)],
        }
        self.calls = 0

    def complete(self, prompt, **options):
        self.calls += 1
        draws = self.rows.get(prompt.rsplit("\n", 1)[1], [("setup", 1.0)])
        row, chance = draws.pop(0) if len(draws) > 1 else draws[0]
        text = transcript.reply(row)
        return Reply(text, 1, 1, logprobs=(math.log(chance),), pieces=(text,))


def test_an_unsure_run_on_is_read_by_its_clauses_and_cited_as_one_sentence():
    result = solve(TEXT, model=(model := Muddled(0.6)))
    assert result.answer == "Cy" and result.notation.count("[2@") == len(result.sentences) == 3
    assert check(result.notation, TEXT).questions == result.questions
    assert result.usage.calls == model.calls


def test_a_sure_one_is_not_read_again_though_parting_would_solve_it():
    assert solve(TEXT, model=Muddled(0.95)).status == "ambiguous"


def test_parting_may_not_leave_the_sentence_untranslated():
    model = Muddled(0.6)
    model.rows |= {transcript.cue(clause): [("filler", 1.0)] for clause in clauses(RUN_ON)}
    result = solve(TEXT, model=model)
    assert all("[2] Ada != chef ; Bo != vet" in attempt.notation for attempt in result.attempts)
    assert len(result.attempts) == 2 and result.usage.calls == model.calls


def test_the_faulty_clause_is_the_one_drawn_again():
    result = solve(TEXT, model=Muddled(0.6, second=[("Ada = chef", 0.7), ("Ada != chef", 0.95)]))
    assert result.answer == "Cy" and [attempt.kind for attempt in result.attempts] == ["first", "repair"]


def test_a_faulty_clause_is_not_mended_into_filler():
    draws = [("Ada = chef", 0.7), ("filler", 0.99)]
    result = solve(TEXT, model=Muddled(0.6, second=draws))
    assert [attempt.status for attempt in result.attempts if attempt.kind != "fresh"] == ["unread"] * 3
