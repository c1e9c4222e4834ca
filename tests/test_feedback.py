"""The feedback loop, with a scripted model. It must not repair a flawed puzzle into a solved one."""

import pytest
from langchain_core.language_models import FakeListChatModel

from rmath_agent import check, solve
from rmath_agent.errors import ModelError, ModelUnavailableError
from rmath_agent.models.base import Reply

SETUP = "Ada, Bo and Cy keep a gecko, a parrot and a pony, one each. "
HEAD = "who Ada, Bo, Cy\nmatch pet: gecko, parrot, pony\n[1] setup\n"
SOUND = SETUP + "Ada keeps the pony. Bo does not keep the gecko. What does Bo keep?"
CLASHING = SETUP + "Ada keeps the pony. Bo keeps the pony. What does Bo keep?"
OPEN = SETUP + "Ada keeps the pony. Bo does not keep the pony. What does Bo keep?"


def reading(third, second="Ada = pony"):
    return f"{HEAD}[2] {second}\n[3] {third}\n[4] ask pet(Bo)"


RIGHT = reading("Bo != gecko")


class Scripted:
    """Replies in turn, repeating the last. A later request with no feedback gets `fresh`."""

    identity = "scripted"

    def __init__(self, *replies, fresh=None):
        self.replies, self.fresh, self.requests = list(replies), fresh or replies[0], []

    def chat(self, messages, grammar=None):
        self.requests.append([message.content for message in messages])
        if len(messages) == 2 and len(self.requests) > 1:
            reply = self.fresh
        else:
            reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        if isinstance(reply, Exception):
            raise reply
        return reply if isinstance(reply, Reply) else Reply(reply, 10, 5)


def test_a_right_reading_takes_one_call_and_checks_the_same():
    result = solve(SOUND, model=Scripted(RIGHT))
    assert (result.status, result.answer, result.usage.calls) == ("solved", "parrot", 1)
    start, end = result.annotation.class_a[0].span
    assert SOUND[start:end] == "Ada keeps the pony."
    assert check(result.notation).questions == check(result.notation, SOUND).questions == result.questions


@pytest.mark.parametrize(
    ("wrong", "told"),
    [
        (reading("Bo isn't ="), "line 5, column"),
        (RIGHT.replace("gecko", "lizard"), "'lizard' is not in the text"),
        (RIGHT.replace("[3] Bo != gecko\n", ""), "sentence 3 is neither translated nor marked"),
        (RIGHT.replace("[3] ", "") + "\n[3] filler", "cites no sentence"),
        (reading("exactly 2 != gecko"), "the number 2"),
        (reading("Cy != gecko"), "uses 'Cy', which sentence 3 does not mention"),
        (reading("Bo != pony"), "uses 'pony', which sentence 3 does not mention"),
        (Reply(RIGHT, truncated=True), "cut off"),
        (Reply("", refused=True), "refusal"),
        ("", "empty"),
    ],
)
def test_faults_go_back_to_the_model(wrong, told):
    model = Scripted(wrong, RIGHT)
    result = solve(SOUND, model=model)
    assert told in model.requests[1][-1] and result.attempts[0].feedback == model.requests[1][-1]
    assert result.answer == "parrot" and [a.status for a in result.attempts] == ["unread", "solved"]


def test_a_clue_left_as_filler_is_listed_among_the_assumptions():
    assert (
        check(reading("filler"), SOUND).assumptions[-1]
        == "Sentence 3 is not a clue: Bo does not keep the gecko."
    )


def test_an_unfaithful_reading_never_gets_a_verdict():
    result = solve(SOUND, model=Scripted(RIGHT.replace("gecko", "lizard")), repairs=2)
    assert (result.status, result.notation, len(result.attempts)) == ("unread", None, 3)
    assert "lizard" in result.draft


def test_a_contradiction_is_quoted_and_stands_when_the_reading_survives():
    model = Scripted(reading("Bo = pony"))
    result = solve(CLASHING, model=model)
    assert "Ada keeps the pony." in model.requests[1][-1] and "`Bo = pony`" in model.requests[1][-1]
    assert result.status == "contradictory" and [clue.sentences for clue in result.conflict] == [[2], [3]]


def test_ambiguity_shows_the_rival_worlds_and_stands():
    model = Scripted(reading("Bo != pony"))
    result = solve(OPEN, model=model)
    assert "Bo: pet = gecko" in model.requests[1][-1] and "Bo: pet = parrot" in model.requests[1][-1]
    assert (result.status, result.answers) == ("ambiguous", ["gecko", "parrot"])


@pytest.mark.parametrize("mark", ["filler", "setup"])
def test_dropping_a_clue_is_refused(mark):
    cheat = reading("Bo = pony", second=mark)
    result = solve(CLASHING, model=Scripted(reading("Bo = pony"), cheat))
    assert result.status == "contradictory" and "may not be dropped" in result.attempts[1].problems[0]
    assert solve(CLASHING, model=Scripted(reading("Bo = pony"), cheat, fresh=cheat)).status == "unread"


def test_a_clue_that_did_not_parse_cannot_be_dropped_either():
    result = solve(CLASHING, model=Scripted(reading("Bo = pony", "Ada = ="), reading("Bo = pony", "filler")))
    assert result.status == "unread"


@pytest.mark.parametrize(
    ("text", "honest", "cheat", "status"),
    [
        (CLASHING, reading("Bo = pony"), reading("Bo = pony", "Ada != pony"), "contradictory"),
        (CLASHING, reading("Bo = pony"), reading("Bo = pony").replace("match", "each"), "contradictory"),
        (OPEN, reading("Bo != pony"), reading("Bo != pony ; Bo != gecko"), "ambiguous"),
    ],
    ids=["flipped", "loosened", "invented"],
)
def test_a_repair_that_a_fresh_reading_does_not_share_is_undone(text, honest, cheat, status):
    model = Scripted(honest, cheat)
    result = solve(text, model=model)
    assert [(a.kind, a.status) for a in result.attempts] == [
        ("first", status),
        ("repair", "solved"),
        ("fresh", status),
    ]
    assert (result.status, result.answer) == (status, None)
    assert len(model.requests[2]) == 2 and "flawed" not in model.requests[2][1]


def test_a_true_repair_stands_when_a_fresh_reading_agrees():
    reworded = reading("not (gecko = Bo)").replace("pet", "animal")
    result = solve(SOUND, model=Scripted(reading("Bo != gecko", "Ada != pony"), RIGHT, fresh=reworded))
    assert result.answer == "parrot" and result.attempts[-1].kind == "fresh"


def test_the_same_answer_from_other_worlds_is_not_agreement():
    other = reading("Bo != gecko ; Bo != pony", "Ada != pony ; Ada != parrot")
    assert (
        solve(SOUND, model=Scripted(reading("Bo != gecko", "Ada != pony"), RIGHT, fresh=other)).status
        == "unread"
    )


def test_readings_that_keep_changing_end_as_unread():
    replies = [reading(clue) for clue in ("Bo = pony", "Bo != pony", "Cy = pony", "Cy != pony")]
    result = solve(OPEN, model=Scripted(*replies, fresh=reading("Bo != pony", "Ada != pony")))
    assert result.status == "unread" and "kept changing" in result.message and len(result.attempts) == 5


@pytest.mark.parametrize(("reply", "sentence"), [("nonpuzzle", None), (reading("unsupported"), 3)])
def test_a_model_may_decline(reply, sentence):
    result = solve(SOUND, model=Scripted(reply))
    assert (result.status, result.failed_sentence, result.usage.calls) == ("unread", sentence, 1)


@pytest.mark.parametrize(
    "wrapper",
    [
        "```\n{}\n```",
        "Sure! Here it is:\n\n{}\n\nHope that helps.",
        "<think>\n[1] Bo = pony\n</think>\n```rmath\n{}\n```\nDone.",
    ],
)
def test_fences_chat_and_thinking_are_stripped(wrapper):
    assert solve(SOUND, model=Scripted(wrapper.format(RIGHT)), repairs=0).answer == "parrot"


def test_a_failed_request_keeps_the_attempts_and_a_bad_key_stops():
    result = solve(CLASHING, model=Scripted(reading("Bo = pony"), ModelError("the server hung up")))
    assert (result.status, result.message, len(result.attempts)) == ("error", "the server hung up", 1)
    with pytest.raises(ModelUnavailableError):
        solve(SOUND, model=Scripted(ModelUnavailableError("bad key")))


def test_any_langchain_model_and_chinese():
    text = "小舟和小禾一个养猫，一个养狗。小舟不养猫。小禾养什么？"
    notation = "who 小舟, 小禾\nmatch 宠物: 猫, 狗\n[1] setup\n[2] 小舟 != 猫\n[3] ask 宠物(小禾)"
    assert solve(text, model=FakeListChatModel(responses=[notation]), cache=False).answer == "猫"


def test_an_option_may_leave_out_a_name_that_its_question_gives():
    text = (
        "Ada, Bo and Cy sit in a row. Ada is first. Where could Bo be?\nA) On the left end\nB) In the middle"
    )
    notation = "who Ada, Bo, Cy ; order seat: 1..3\n[1] setup\n[2] Ada = 1\n[3] ask which could\n"
    notation += "[4] option A: Bo = 1\n[5] option B: Bo = 2"
    assert check(notation, text).answer == "B"
    assert "which sentence 5 does not mention" in check(notation.replace("Bo = 2", "Cy = 2"), text).message


def test_a_name_may_be_given_by_an_initial_that_is_its_alone():
    def status(clue, names="Ada, Bo, Cy"):
        text = SOUND.replace("Ada keeps the pony.", clue).replace("Cy", names[-2:])
        return check(reading("Bo != gecko").replace("Ada, Bo, Cy", names), text).status

    assert status("The pony is kept by A.") == "solved"
    assert status("The pony is kept by A.", "Ada, Bo, Al") == status("A pony is kept.") == "unread"


def test_speakers_without_names_may_be_numbered():
    text = SETUP + "Someone guessed Ada keeps the pony. Another guessed Bo keeps the gecko. Ask about Bo."
    assert check(reading("7 says Bo = gecko", "6 says Ada = pony"), text).status == "ambiguous"
    assert "'Zed' is not in the text" in check(reading("Zed says Bo = gecko"), text).message


@pytest.mark.parametrize("marker", ["B)", "(B)", "B.", "B:"])
def test_an_options_letter_is_nobodys_initial(marker):
    text = f"Ada, Bo and Cy sit in a row. Ada is first. Which is true?\nA) Ada is last\n{marker} Cy is second"
    notation = "who Ada, Bo, Cy ; order seat: 1..3\n[1] setup\n[2] Ada = 1\n[3] ask which\n"
    notation += "[4] option A: Ada = @-1\n[5] option B: Bo = 2"
    assert "uses 'Bo', which sentence 5 does not mention" in (check(notation, text).message or "")


@pytest.mark.parametrize("form", ["{})", "({})", "{}."])
def test_a_clues_letter_is_nobodys_initial(form):
    text = "Ada, Bo and Cy sit in a row.\n{} Ada sits first\n{} Cy sits second\nWho sits last?"
    text = text.format(*map(form.format, "AB"))
    notation = "who Ada, Bo, Cy ; order seat: 1..3\n[1] setup\n[2] Ada = 1\n[3] Cy = 2\n[4] ask who = @-1"
    assert check(notation, text).answer == "Bo"
    assert "uses 'Bo', which sentence 3" in (check(notation.replace("Cy = 2", "Bo = 2"), text).message or "")
