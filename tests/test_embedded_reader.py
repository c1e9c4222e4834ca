"""When the embedded model's reading is trusted: first with a scripted model, then with the real one."""

import math
from dataclasses import replace

import pytest

from rmath_agent import check, solve
from rmath_agent.models.base import Reply
from rmath_agent.translate import transcript
from rmath_agent.translate.review import review
from rmath_agent.translate.rivals import outcome
from rmath_agent.translate.sentences import split

TEXT = "Ada and Bo keep a gecko and a pony, one each. Ada does not keep the pony. What does Bo keep?"
SETS = "who Ada, Bo ; match pet: gecko, pony"


class Scripted:
    """Reads the clue one way when the declarations come first, and another when they come last."""

    identity = "scripted"

    def __init__(self, first, last, chance, sets=(SETS,)):
        self.clues, self.chance, self.sets = (last, first), chance, list(sets)

    def complete(self, prompt, *, grammar, max_tokens, temperature=0.0, seed=0):
        cue, chance = prompt.rsplit("\n", 1)[1], 1.0
        if cue == transcript.SETS_CUE:
            row = self.sets.pop(0) if len(self.sets) > 1 else self.sets[0]
        elif "does not" in cue:
            row, chance = self.clues[transcript.SETS_CUE in prompt], self.chance
        else:
            row = "ask pet(Bo)" if "?" in cue else "setup"
        text = transcript.reply(row)
        return Reply(text, 1, 1, logprobs=(math.log(chance),), pieces=(text,))


def test_a_certain_reading_is_read_once():
    result = solve(TEXT, model=Scripted("Ada != pony", "Ada = pony", 0.999))
    assert result.answer == "pony" and len(result.attempts) == 1


def test_a_doubtful_reading_stands_when_the_other_order_agrees():
    result = solve(TEXT, model=Scripted("Ada != pony", "pony != Ada", 0.55))
    assert result.answer == "pony" and [attempt.kind for attempt in result.attempts] == ["first", "fresh"]


@pytest.mark.parametrize(
    "other", ["not Ada != pony", "Ada = pony ; Ada != pony", "Ada = pony or Ada != pony"]
)
def test_a_solved_reading_does_not_win_a_disagreement(other):
    for model in (Scripted("Ada != pony", other, 0.7), Scripted(other, "Ada != pony", 0.7)):
        result = solve(TEXT, model=model)
        assert result.status == "unread" and result.draft and "--model" in result.message


def test_blaming_the_puzzle_takes_more_confidence_than_solving_it():
    clash = "Ada != pony ; Ada = pony"
    assert solve(TEXT, model=Scripted(clash, clash, 0.5)).status == "unread"
    assert solve(TEXT, model=Scripted(clash, clash, 0.75)).status == "contradictory"


def test_a_truth_rule_that_fails_whatever_is_said_is_not_blamed_on_the_puzzle():
    miscount = "Bo says Ada != pony ; all = true ; all = false"
    result = solve(TEXT, model=Scripted(miscount, miscount, 0.99))
    assert (result.status, result.failed_sentence) == ("unread", 2) and "truth rule" in result.message
    clash = "Bo says Ada != pony ; Bo says Ada != gecko ; all = true"
    assert solve(TEXT, model=Scripted(clash, clash, 0.99)).status == "contradictory"


@pytest.mark.parametrize("slip", ["Ada != pony", "Ada says Ada != pony"])
def test_the_rest_of_a_quotation_stays_with_its_speaker(slip):
    class Forgetful(Scripted):
        def complete(self, prompt, **options):
            ends = {
                'pony." >> Bo says': "Ada != pony",
                "gecko. >>": "Bo says Bo = gecko",
                "lies. >>": "all = false",
            }
            row = next((row for end, row in ends.items() if prompt.endswith(end)), None)
            if row is None:
                return super().complete(prompt, **options)
            return Reply(transcript.reply(row), logprobs=(0.0,), pieces=(transcript.reply(row),))

    speech = 'Bo says, "I keep the gecko. Ada does not keep the pony." Bo always lies.'
    result = solve(TEXT.replace("Ada does not keep the pony.", speech), model=Forgetful(slip, slip, 0.99))
    assert result.status == "contradictory" and "] Bo says Ada != pony" in result.notation


def test_a_lone_answer_needs_less_confidence_than_a_lone_flaw():
    assert solve(TEXT, model=Scripted("Ada != pony", "Ada != Bo", 0.7)).answer == "pony"
    assert solve(TEXT, model=Scripted("Ada != pony", "Ada != Bo", 0.5)).status == "unread"
    assert solve(TEXT, model=Scripted("Ada != pony ; Ada = pony", "Ada != Bo", 0.7)).status == "unread"


def test_a_subject_that_is_declared_twice_counts_once():
    model = Scripted("Ada != pony", "Ada != pony", 0.99, sets=("who Ada, Ada, Bo ; match pet: gecko, pony",))
    assert solve(TEXT, model=model).answer == "pony"


def test_a_line_written_twice_is_not_trusted():
    twice = "Ada != pony ; Ada != pony"
    assert "repeats a line" in solve(TEXT, model=Scripted(twice, twice, 0.7)).message


def test_readings_agree_whatever_the_order_of_columns_or_a_word_that_all_names_share():
    def read(text, notation):
        return outcome(review(notation, split(text)))

    text = "Ada and Bo have a hen, a cat, tea and milk. Ada has the hen and tea. Who has what?"
    sets = ["match pet: hen, cat", "match drink: tea, milk"]
    rows = "[1] setup\n[2] Ada = hen ; Ada = tea\n[3] ask table"
    one, other = (read(text, "\n".join(["who Ada, Bo", *order, rows])) for order in (sets, sets[::-1]))
    assert one == other != read(text, "\n".join(["who Ada, Bo", *sets, rows.replace("= tea", "!= tea")]))
    plural = [sets[0].replace("hen", "hens"), sets[1], rows.replace("hen", "hens")]
    assert one == read(text.replace("hen", "hens"), "\n".join(["who Ada, Bo", *plural]))
    text = "The red box or the blue box is full. Not the red box. Which is?"
    notation = "one full: red box, blue box\n[1] setup\n[2] red box != full\n[3] ask full"
    assert read(text, notation) == read(text, notation.replace(" box", "")) != []
    assert read(text, notation) != read(text, notation.replace("!=", "="))


def test_agreement_on_an_unlikely_reading_is_not_enough():
    result = solve(TEXT, model=Scripted("Ada != pony", "Ada != pony", 0.01))
    assert (result.status, result.failed_sentence) == ("unread", 2)


def test_declarations_that_do_not_fit_the_rows_are_drawn_again():
    model = Scripted("Ada != pony", "Ada != pony", 0.55, sets=("who Ada, Bo ; match pet: gecko, horse", SETS))
    result = solve(TEXT, model=model)
    assert result.answer == "pony" and [a.status for a in result.attempts] == ["unread", "solved", "solved"]


def test_a_faulty_row_is_not_mended_into_filler():
    class Tempted(Scripted):
        def complete(self, prompt, *, temperature=0.0, **options):
            self.clues = ("filler", "filler") if temperature else ("Ada != Bo", "Ada != Bo")
            return super().complete(prompt, **options)

    result = solve(TEXT, model=Tempted("", "", 0.95))
    assert (result.status, result.failed_sentence) == ("unread", 2)


def test_a_line_written_twice_is_not_mended_by_writing_it_once():
    class Halving(Scripted):
        def complete(self, prompt, *, temperature=0.0, **options):
            self.clues = ["Ada != pony" if temperature else "Ada != pony ; Ada != pony"] * 2
            return super().complete(prompt, **options)

    assert "repeats a line" in solve(TEXT, model=Halving("", "", 0.7)).message


def test_a_lost_denial_is_not_trusted_though_both_readings_share_it():
    result = solve(TEXT, model=Scripted("Ada = pony", "Ada = pony", 0.7))
    assert (result.status, result.failed_sentence) == ("unread", 2) and "denies" in result.message


class Hesitant(Scripted):
    """Nearly starts its clue with another token, and would then finish it with `ending`."""

    def __init__(self, rival, ending, clue="Ada != pony"):
        super().__init__(clue, clue, 0.5)
        self.rival, self.ending = rival, ending

    def complete(self, prompt, **options):
        if prompt.endswith(">>" + self.rival):
            return Reply(self.ending + "\n")
        reply = super().complete(prompt, **options)
        return replace(reply, rivals=(((self.rival, math.log(0.45)),),))


def test_a_hesitation_between_two_forms_of_one_clue_costs_no_confidence():
    result = solve(TEXT, model=Hesitant(" pony", " != Ada"))
    assert result.answer == "pony" and [attempt.confidence for attempt in result.attempts] == [0.95]
    assert "Ada != pony" in result.notation


@pytest.mark.parametrize("ending", [" = Ada", " != Cy", " !="])
def test_a_rival_with_another_verdict_or_none_leaves_the_doubt(ending):
    result = solve(TEXT, model=Hesitant(" pony", ending), repairs=0)
    assert result.status == "unread" and result.attempts[0].confidence == 0.5


def test_a_rival_that_solves_a_flawed_reading_is_not_taken():
    result = solve(TEXT, model=Hesitant(" pony", " != Ada", "Ada != pony ; Ada = pony"))
    assert result.status == "unread" and {a.status for a in result.attempts} == {"contradictory"}


def test_a_doubted_rival_lends_no_confidence_though_its_verdict_is_the_same():
    result = solve(TEXT, model=Hesitant(" pony", " != Ada ; pony != Ada"), repairs=0)
    assert result.status == "unread" and result.attempts[0].confidence == 0.5


def test_a_doubt_that_confidence_outweighs_is_shown_as_an_assumption():
    def caveats(clue):
        return [
            line for line in solve(TEXT, model=Scripted(clue, clue, 0.99)).assumptions if "although" in line
        ]

    assert caveats("Ada = pony") == [
        "Sentence 2 is read rightly, although it denies something, and its reading does not."
    ]
    assert not caveats("Ada != pony")


@pytest.mark.parametrize(("question", "answer"), [("ask count = false", "1"), ("ask pet(Bo)", None)])
def test_statements_need_no_truth_rule_only_when_the_question_is_about_their_truth(question, answer):
    class Asking(Scripted):
        def complete(self, prompt, **options):
            reply = super().complete(prompt, **options)
            return replace(reply, text=reply.text.replace("ask pet(Bo)", question))

    clue = "Ada != pony ; Bo says Ada = pony"
    assert solve(TEXT, model=Asking(clue, clue, 0.99), repairs=0).answer == answer
    ruled = solve(f"All of them told the truth. {TEXT}", model=Asking(clue, clue, 0.99), repairs=0)
    assert "no line says which statements are true" in ruled.message


def test_another_language_is_sent_to_a_stronger_model():
    result = solve("小舟和小禾一个养猫，一个养狗。小舟不养猫。小禾养什么？", model="embedded")
    assert result.status == "unread" and "--model" in result.message and not result.attempts


@pytest.mark.parametrize(
    ("text", "status", "answer"),
    [
        (
            "Mira, Tom and Yusuf each play a different instrument: flute, drums or violin. Tom does not play "
            "the flute. Mira plays the violin. Who plays the flute?",
            "solved",
            "Yusuf",
        ),
        (
            'One of Pia, Raj and Sol hid the remote. Pia said, "Raj hid it." Raj said, "I did not hide it." '
            'Sol said, "I did not hide it." Only one of them told the truth. Who hid the remote?',
            "solved",
            "Sol",
        ),
        (
            "Mira, Tom and Yusuf each play a different instrument: flute, drums or violin. Tom does not play "
            "the flute. Who plays the flute?",
            "ambiguous",
            None,
        ),
        ("A train travels 120 km in two hours. What is its average speed?", "unread", None),
    ],
    ids=["direct", "hypothetical", "flawed", "not a puzzle"],
)
def test_the_real_model(text, status, answer):
    result = solve(text, model="embedded")
    assert (result.status, result.answer) == (status, answer)
    if result.notation:
        assert check(result.notation, text).questions == result.questions
