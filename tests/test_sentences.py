import textwrap

import pytest

from rmath_agent.translate.faithful import Vocabulary
from rmath_agent.translate.language import is_english
from rmath_agent.translate.numbers import numbers_in
from rmath_agent.translate.sentences import split

STORY = (
    "Ada, Bo and Cy Okafor each keep a different pet, which is a gecko, a parrot or a pony. The pony does "
    "not belong to Ada Okafor, and the keeper of the gecko is neither Bo nor Cy. "
    "Which of them keeps the gecko?"
)


def texts(text):
    return [sentence.text for sentence in split(text)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Okafor paid $2.50 at 9 a.m. on Monday.", "Who paid more?"],
        ["Clues:", "1. Ada has hat 2.", "2. Bo has hat 1.", "Who has hat 3?"],
        ["Given:", "1, Ada sings,", "2, Bo dances."],
        ["The seats are numbered: 1, 2, 3 and 4.", "Ada sits in No. 2."],
        ['"It was Bo!" said Ada.', '"Never," said Bo.'],
        ["Who won?", "(A) Ada", "(B) Bo"],
        ["小舟说：“不是我。”", "小禾说：“是小舟；", "不是我。”"],
    ],
)
def test_boundaries(sentences):
    assert texts(" ".join(sentences)) == sentences


def test_no_space_after_the_full_stop():
    assert texts("Ada sings.Bo dances.Who acts?") == ["Ada sings.", "Bo dances.", "Who acts?"]


def test_lines_without_full_stops_stay_apart():
    lines = [
        "one of these three took my charger and only one is being honest",
        "ada said not me",
        "bo: ada",
        "who was it",
    ]
    assert texts("\n".join(lines)) == lines


@pytest.mark.parametrize("width", range(36, 101, 4))
def test_hard_wrapping_changes_nothing(width):
    assert texts("\r\n".join(textwrap.wrap(STORY, width))) == texts(STORY)


def test_offsets_point_into_the_text():
    text = "  Ada sings.\n\n  Bo\u00a0dances.  "
    assert [text[s.start : s.end] for s in split(text)] == ["Ada sings.", "Bo\u00a0dances."]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("twenty-five", 25),
        ("the third", 3),
        ("both", 2),
        ("$1,200", 1200),
        ("onlytwo", 2),
        ("the last stop but one", 2),
        ("the last but two", 3),
        ("next to rightmost", 2),
        ("only one parcel is lighter than hers", 2),
        ("he was only faster than one boat", 2),
        ("next to heaviest", 2),
        ("两句", 2),
        ("二十五岁", 25),
    ],
)
def test_numbers(text, number):
    assert number in numbers_in(text) and 9 not in numbers_in(text)


def test_names_may_differ_by_number_and_case():
    words = Vocabulary("The Ponies, the firemen and PQR live in the second house.")
    assert all(map(words.has, ["pony", "fireman", "Q", "2", "2nd house"]))
    assert not any(map(words.has, ["horse", "Z", "3"]))


def test_a_name_may_be_run_together():
    assert Vocabulary("Anan won.").has("An An") and not Vocabulary("Anan won in 12.").has("1 2")


def test_language():
    assert is_english(STORY) and is_english("张三, José and Ödön each keep a pet. Who keeps the pony?")
    assert not is_english("小舟和小禾一个养猫，一个养狗。小禾养什么？")
    assert not is_english(
        "Ana, Beto y Carla tienen un gato, un perro y un loro. Ana no tiene el gato. ¿Quién lo tiene?"
    )
