"""Answer matching. Above all, it must not credit a wrong answer."""

from dataclasses import replace

import pytest

from rmath_agent.datasets import Item, RMathRecord
from rmath_agent.evaluation.answers import chance, same_answer, same_answers
from rmath_agent.evaluation.free_text import answer_in, conclusion, flaw_in, published_answer


def item(options="", text="Which is it?", answers=()):
    listed = tuple(filter(None, options.split("|")))
    return Item("1", text, "en", "dev", "1", "", listed, None, "sound", tuple(answers))


@pytest.mark.parametrize(
    ("given", "expected", "options"),
    [
        ("3", "third", "first|second|third"),
        ("3rd", "third prize", "first prize|second prize|third prize"),
        ("third place", "3", "1|2|3"),
        ("No. 2", "2", "1|2|3"),
        ("second son", "second", "first|second|third"),
        ("the eldest", "first", "first|second|third"),
        ("potters", "potter", "potter|weaver"),
        ("cherries", "cherry", "cherry|peach"),
        ("heroes", "hero", "hero|villain"),
        ("peaches", "a peach", ""),
        ("Master Oda", "Oda", "Oda|Ueno"),
        ("Oda", "Mr. Oda", "Mr. Oda|Mr. Ueno"),
        ("Xiaoyu", "Xiao Yu", "Xiao Yu|Xiao Pei"),
        ("Diane", "Diane Roe", "Diane Roe|Ines Roe|Kit Lam"),
        ("a", "A", "A|B"),
        ("(C)", "C", "A|B|C"),
        ("Team A", "A", "A|B"),
        ("yes", "会", "不会|会"),
        ("No.", "不会", "不会|会"),
        ("3", "三等奖", "一等奖|二等奖|三等奖"),
        ("2", "老二", "老大|老二"),
        ("１", "第一名", "第一名|第二名"),
        ("紫", "紫色", "紫色|白色"),
        ("Bo and Ada", "Ada, Bo", "Ada|Bo|Cy"),
        ("乙、甲", "甲和乙", "甲|乙|丙"),
        ("fish and chips", "Fish and chips", "fish and chips|fish|chips"),
        ("$1,000", "1000", ""),
        ("nobody", "none", ""),
    ],
)
def test_the_same_answer_in_other_words(given, expected, options):
    assert same_answer(item(options), given, expected)


@pytest.mark.parametrize(
    ("given", "expected", "options"),
    [
        ("not Ada", "Ada", "Ada|Bo"),
        ("guilty", "not guilty", "not guilty|unproven"),
        ("会", "不会", "不会|会"),
        ("second to last", "second", "first|second|third"),
        ("second youngest", "second", "first|second|third"),
        ("倒数第二名", "第二名", "第一名|第二名"),
        ("13", "3", ""),
        ("-3", "3", ""),
        ("3.5", "35", ""),
        ("1 2", "12", ""),
        ("A+", "A", ""),
        ("3", "孙三", "孙三|周四"),
        ("Mrs Oda", "Mr Oda", ""),
        ("Oda", "Mr Oda", "Mr Oda|Mrs Oda"),
        ("Andrea", "Andreas", ""),
        ("Andrea", "Andreas", "Andrea|Andreas"),
        ("driver", "bus driver", "driver|bus driver"),
        ("driver", "bus driver", ""),
        ("bus driver", "driver", "driver|cook"),
        ("prize", "first prize", "first prize|second prize"),
        ("a cook", "A", "A|B"),
        ("Ada, Bo", "Ada", "Ada|Bo"),
        ("Ada", "Ada, Bo", "Ada|Bo"),
        ("Ada or Bo", "Ada", "Ada|Bo"),
        ("Ada, Zed", "Ada", "Ada|Bo"),
        ("", "Ada", "Ada"),
    ],
)
def test_a_different_answer_is_never_credited(given, expected, options):
    assert not same_answer(item(options), given, expected)


def test_a_word_that_every_candidate_has_tells_nothing():
    boxes = item("brass|glass")
    assert not same_answer(boxes, "brass casket", "brass")
    assert same_answer(boxes, "brass casket", "brass", ["brass casket", "glass casket"])
    assert not same_answer(item("2|3"), "2 from left", "2", ["2 from left", "3 from left"])


def test_rival_answers_must_all_be_listed():
    open_ended = item("first|second|third", answers=["first", "third"])
    assert same_answers(open_ended, ["3", "1"])
    assert not any(same_answers(open_ended, given) for given in (["1"], ["1", "first"], ["1", "2", "3"]))


GRID = "6 minutes | Ada | red\n8 minutes | Bo | green\n10 minutes | Cy | blue"
KNIGHTS = "Ada | knight\nBo | knave\nCy | knave"


@pytest.mark.parametrize(
    ("given", "expected", "same"),
    [
        ("Cy | blue | 10\nAda | red | 6\nBo | green | 8", GRID, True),
        (
            "| who | min | hue |\n|---|---|---|\n| Cy | 10 | blue |\n| Ada | 6 | red |\n| Bo | 8 | green |",
            GRID,
            True,
        ),
        ("Ada | red | 6; Bo | green | 8; Cy | blue | 10", GRID, True),
        ("Cy | red | 10\nAda | blue | 6\nBo | green | 8", GRID, False),
        ("Ada | red\nBo | green\nCy | blue", GRID, False),
        ("Ada | red | 6\nBo | green | 8", GRID, False),
        ("Ada | 2 | 1\nBo | 3 | 2\nCy | 1 | 3", "Ada | 1 | 1\nBo | 2 | 2\nCy | 3 | 3", False),
        ("Bo | not knight\nAda | knight\nCy | not knight", KNIGHTS, True),
        ("Ada is a knight, Bo is a knave, and Cy is a knave.", KNIGHTS, True),
        ("Ada is not a knight, Bo is a knave, and Cy is a knave.", KNIGHTS, False),
        ("Ada | knave\nBo | knight\nCy | knight", KNIGHTS, False),
        ("Ada | knave\nBo | knave", "Ada | knight\nBo | knight", False),
        ("Ada | not knight\nBo | not knight", "Ada | knight\nBo | knight", False),
    ],
)
def test_tables(given, expected, same):
    assert same_answer(item(), given, expected) is same


def test_chance():
    assert chance(item("A|B|C|D")) == 1 / 4
    assert chance(item(answers=[GRID])) == pytest.approx(1 / 36)
    assert chance(item(answers=[KNIGHTS])) == 1 / 8
    assert chance(item(answers=["Ada"])) is None


TRADE = item("potter|weaver|glass blower", "Oda and Ueno have trades. What is Oda's trade?")
WINNER = item("A|B|I", "A, B and I ran. Who won the race?")
LOSER = item("A|B|C", "A, B and C ran. Who did not finish?")
BESIDE = item("Ada|Bo|Cy", "Ada, Bo and Cy sit. Who sits next to Ada?")
SWIM = item("no|yes", "Ada and Bo are here. Can Bo swim?")
LETTERS = item("A|B|C", "Which is true?\nA) x\nB) y\nC) z")
JOB = item("花匠|木匠", "甲和乙各有职业。甲是什么职业？")
ABSENT = item("甲|乙", "甲和乙报了名。谁没有来？")
ROW = item("不会|会", "甲和乙在湖边。乙会划船吗？")


@pytest.mark.parametrize(
    ("puzzle", "sentence", "answer"),
    [
        (TRADE, "So Oda works as a glass blower.", "glass blower"),
        (TRADE, "Oda is a potter, not a weaver.", "potter"),
        (TRADE, "Oda is a potter because Ueno is the weaver.", "potter"),
        (TRADE, "Oda isn't a potter.", None),
        (TRADE, "Ueno is the potter.", None),
        (TRADE, "Oda is a potter or a weaver.", None),
        (TRADE, "If Oda is a potter, it fits.", None),
        (WINNER, "B won a race.", "B"),
        (WINNER, "A won.", "A"),
        (WINNER, "I think B won.", "B"),
        (WINNER, "B did not win.", None),
        (WINNER, "B is lying.", None),
        (LOSER, "C didn't finish.", "C"),
        (LOSER, "It is C.", "C"),
        (LOSER, "C finished.", None),
        (LOSER, "It is not C.", None),
        (LOSER, "C is not the one who did not finish.", None),
        (BESIDE, "Cy sits next to Ada.", "Cy"),
        (SWIM, "Yes, he can.", "yes"),
        (SWIM, "Bo cannot swim.", "no"),
        (SWIM, "Ada can swim.", None),
        (SWIM, "I do not know whether Bo can swim.", None),
        (LETTERS, "B) A heron is not the oldest.", "B"),
        (LETTERS, "A) or B)", None),
        (JOB, "所以甲是木匠。", "木匠"),
        (JOB, "甲不是木匠。", None),
        (JOB, "乙是木匠。", None),
        (ABSENT, "乙没有来。", "乙"),
        (ABSENT, "乙来了。", None),
        (ROW, "乙不会划船。", "不会"),
        (ROW, "乙会划船。", "会"),
    ],
)
def test_the_answer_in_a_sentence(puzzle, sentence, answer):
    assert answer_in(puzzle, sentence) == answer


@pytest.mark.parametrize(
    ("reply", "truncated", "found"),
    [
        ("Answer: Ada\nWait, no.\n**Answer:** Bo\nI hope that helps.", False, "Bo"),
        ("Ada lies. So it was Mr. Oda.", False, "So it was Mr. Oda."),
        ("推理如下。答案是：乙。", False, "乙。"),
        ("Answer:\nAda | red\nBo | blue\nDone.", False, "Ada | red\nBo | blue"),
        ("Suppose Ada did it. Then Bo", True, None),
        ("Answer: Ada", True, None),
        ("Answer: Ada\nAnd so on and so", True, "Ada"),
        ("", False, None),
    ],
)
def test_a_replys_conclusion(reply, truncated, found):
    assert conclusion(reply, truncated) == found


@pytest.mark.parametrize(
    ("reply", "flaw"),
    [
        ("Answer: ambiguous", "ambiguous"),
        ("Several answers fit: Ada / Bo", "ambiguous"),
        ("No answer is certain.", "ambiguous"),
        ("No answer fits.", "contradictory"),
        ("答案：无法确定", "ambiguous"),
        ("Answer: not a puzzle", "declined"),
        ("Answer: Ada, since all else is contradictory", None),
    ],
)
def test_a_reply_may_call_the_puzzle_flawed(reply, flaw):
    assert flaw_in(conclusion(reply)) == flaw


@pytest.mark.parametrize(
    ("puzzle", "gold", "short"),
    [
        (TRADE, "Oda is a weaverr", "weaver"),
        (TRADE, "Oda is a pilot", None),
        (LOSER, "B didn't finish", "B"),
        (SWIM, "Bo can't swim", "no"),
        (ROW, "乙会划船", "会"),
        (BESIDE, "Bo is beside Ada", "Bo"),
    ],
)
def test_published_sentences(puzzle, gold, short):
    record = RMathRecord(1, "direct", puzzle.text, gold, (), {}, {}, (), {}, ())
    assert published_answer(replace(puzzle, gold=gold, record=record, status="ambiguous")) == short
