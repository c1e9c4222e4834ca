"""Spare rows, and the puzzles that are held out of training."""

from random import Random

from rmath_agent.resources import bundled
from rmath_agent.tuning.augment import vary
from rmath_agent.tuning.corpus import problems
from rmath_agent.tuning.curriculum import translation_examples
from rmath_agent.tuning.example import read_examples

PUZZLE = """=== solved: pony
who Ada, Boris
match pet: gecko, pony
Ada and Boris keep a gecko and a pony, one each. >> setup
Ada has no pony. >> Ada != pony
Who keeps what, starting with Boris? >> ask pet(Boris)
---
Ada rides the pony daily. >> Ada = pony"""


def stored(folder, text):
    (folder / "puzzle.txt").write_text(text, encoding="utf-8")
    return next(read_examples(folder / "puzzle.txt"))[1]


def test_a_spare_row_is_kept_and_does_not_change_the_verdict(tmp_path):
    example = stored(tmp_path, PUZZLE)
    assert (str(example), len(example.rows), problems(example)) == (PUZZLE, 3, [])


def test_a_spare_row_must_be_valid_and_faithful(tmp_path):
    for reading, cause in (("Ada = horse", "not declared"), ("Ada = gecko", "does not mention")):
        assert cause in problems(stored(tmp_path, PUZZLE.replace("Ada = pony", reading)))[0]


def test_a_spare_row_is_renamed_with_its_puzzle(tmp_path):
    varied = [vary(stored(tmp_path, PUZZLE), Random(seed)) for seed in range(10)]
    assert not any(map(problems, varied)) and len({example.spares for example in varied}) > 1


def test_a_spare_row_is_trained_on_but_is_not_in_the_puzzle(tmp_path):
    stored(tmp_path, PUZZLE)
    transcripts = translation_examples([tmp_path / "puzzle.txt"], 1000, 0)
    assert any("daily" in transcript[-2][0] and transcript[-1][1] for transcript in transcripts)
    assert not any("daily" in transcript[0][0] for transcript in transcripts)


def test_no_held_out_puzzle_is_in_the_training_data():
    files = bundled("data", "training").glob("*.txt")
    trained = {example.rows for path in files for _, example in read_examples(path)}
    held = [example for _, example in read_examples(bundled("data", "held-out.txt"))]
    assert held and not any(example.rows in trained or problems(example) for example in held)
