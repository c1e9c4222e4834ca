from random import Random

import pytest

from rmath_agent.resources import bundled
from rmath_agent.translate.sentences import split
from rmath_agent.tuning import augment
from rmath_agent.tuning.corpus import label, problems
from rmath_agent.tuning.example import Example, read_examples
from rmath_agent.tuning.generator import generate
from rmath_agent.tuning.generator.families import FAMILIES, VERDICTS, compose
from rmath_agent.tuning.generator.wording import affirm, conjugate, invert
from rmath_agent.tuning.renaming import rename


def example(declarations, *rows, answer=None):
    return Example(tuple(declarations), tuple(tuple(row.split(" >> ")) for row in rows), "solved", answer)


def renamings(original):
    return [rename(original, Random(seed)) for seed in range(20)]


def test_a_seed_fixes_the_puzzle():
    assert generate(Random(1)) == generate(Random(1)) != generate(Random(2))


@pytest.mark.parametrize("goal", VERDICTS)
@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)
def test_the_checker_agrees_with_enumeration_on_a_faithful_reading(family, goal):
    for seed in range(6 if goal == "solved" else 2):
        puzzle = label(compose(Random(seed), family, goal))
        assert (puzzle.status, problems(puzzle)) == (goal, []), str(puzzle)


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)
def test_each_row_is_one_finished_sentence(family):
    rng = Random(0)
    for _ in range(20):
        for sentence in compose(rng, family, "solved").sentences:
            assert len(split(sentence)) == 1
            assert not any(mark in sentence for mark in ("{", "}", "<", "|", "/", "[", "  ", " ,")), sentence
            assert not any(piece[0].isalpha() for piece in sentence.split("$")[1:]), sentence


def test_verbs_agree_in_person_and_tense():
    assert affirm("is late", "I") == "am late"
    assert affirm("has/have the key", "they") == "have the key"
    assert invert("won/win the race", "Ada") == "did Ada win the race"
    assert conjugate(Random(0), "keeps the cat", "I", positive=False) == "do not keep the cat"


def test_varying_a_generated_puzzle_keeps_its_verdict():
    rng = Random(3)
    originals = [generate(rng) for _ in range(40)]
    varied = [augment.vary(original, rng) for original in originals]
    assert [problems(puzzle) for puzzle in varied] == [[]] * 40
    assert sum(new != old for new, old in zip(varied, originals, strict=True)) > 25


def test_varying_a_written_puzzle_keeps_its_verdict():
    written = [
        one for path in sorted(bundled("data", "training").glob("*.txt")) for _, one in read_examples(path)
    ]
    rng = Random(4)
    for original in rng.sample(written, 30):
        assert problems(original) or not problems(augment.vary(original, rng)), str(original)


def test_a_name_that_is_also_spaced_another_way_is_not_renamed():
    rows = (
        ("Sanbao or Erhu won.", "setup"),
        ("San Bao lost.", "Sanbao != winner"),
        ("Who won?", "ask winner"),
    )
    puzzle = Example(("who Sanbao, Erhu", "one winner: Sanbao, Erhu"), rows, "solved", "Erhu")
    renamed = augment.rename(puzzle, Random(0))
    assert renamed.rows[1] == rows[1] and renamed.answer != "Erhu"


def test_renaming_reaches_possessives_and_the_answer():
    original = example(
        ["one thief: Ada, Bo"],
        "The thief is Ada or Ada's friend Bo. >> setup",
        "It is not Bo. >> Bo != thief",
        "Who is it? >> ask thief",
        answer="Ada",
    )
    for renamed in renamings(original):
        assert f"{renamed.answer} or {renamed.answer}'s friend" in renamed.sentences[0]
        assert problems(renamed) == []
    assert len({renamed.answer for renamed in renamings(original)}) > 10


def test_renaming_spares_the_article_a():
    original = example(
        ["one thief: A, B"],
        "A ring was stolen. >> filler",
        "A or B took it. >> setup",
        "Who was it? >> ask thief",
    )
    assert {renamed.sentences[0] for renamed in renamings(original)} == {"A ring was stolen."}
    assert len({renamed.sentences[1] for renamed in renamings(original)}) > 10


@pytest.mark.parametrize(
    "original",
    [
        example(["one thief: H, I"], "H or I took it. >> setup", "Who did? >> ask thief"),
        example(["who A, B"], "Who won, A or B? >> ask which", "(A) B won. >> option A: B = won"),
        example(["who Brown", "match hat: brown"], "Who wears brown, Brown? >> ask who = brown"),
        example(["one city: Oslo, Lima"], "Is it Oslo or Lima? >> ask city"),
        example(["who Ada, Bo"], "Ada and Bo sit in alphabetical order, so who is first? >> unsupported"),
    ],
    ids=["pronoun", "option letters", "name as a value", "places", "spelling matters"],
)
def test_unsafe_names_are_kept(original):
    assert set(renamings(original)) == {original}


def test_numbers_that_are_cited_stay():
    original = example(
        ["fact rain"],
        "1. It rained. >> 1 says rain",
        "2. Statement 1 is false. >> 2 says 1 = false",
    )
    assert all(augment.renumber(original, Random(seed)) == list(original.rows) for seed in range(10))


def test_a_clue_stays_behind_the_one_it_leans_on():
    original = example(
        ["who Ada, Bo, Cy", "property won"],
        "Ada, Bo and Cy played. >> setup",
        "Cy won. >> Cy = won",
        "Bo won. >> Bo = won",
        "Ada won. >> Ada = won",
        "She beat Bo. >> unsupported",
    )
    orders = {tuple(augment.shuffle_clues(original, Random(seed))) for seed in range(10)}
    assert len(orders) == 2
    assert all(rows[3:] == original.rows[3:] for rows in orders)


def test_a_run_on_drops_setup_beside_a_clue():
    original = example(["one thief: Ada, Bo"], "Ada or Bo did it. >> setup", "Bo did not. >> Bo != thief")
    [(sentence, reading)] = augment.run_on(original, Random(0))
    assert (sentence.replace(",", ""), reading) == ("Ada or Bo did it Bo did not.", "Bo != thief")
