"""Spare rows, new values and slips, and the puzzles that are held out of training."""

import re
from dataclasses import replace
from random import Random

from rmath_agent.resources import bundled
from rmath_agent.tuning import slips
from rmath_agent.tuning.augment import vary
from rmath_agent.tuning.corpus import problems
from rmath_agent.tuning.curriculum import translation_examples
from rmath_agent.tuning.example import read_examples
from rmath_agent.tuning.recasting import by_name, recast
from rmath_agent.tuning.renaming import rename
from rmath_agent.tuning.revaluing import revalue, values_by_label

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


def test_a_value_is_replaced_everywhere_with_its_article(tmp_path):
    example = stored(tmp_path, PUZZLE)
    assert values_by_label([example]) == {"pet": ["gecko", "pony"]}
    changed = revalue(example, {"pet": ["owl"]}, Random(0))
    assert changed.sentences[0] == "Ada and Boris keep an owl and a pony, one each."
    assert not problems(changed)


def test_a_value_that_a_clue_only_hints_at_is_kept(tmp_path):
    example = stored(tmp_path, PUZZLE.replace("has no pony", "cannot ride her pet").replace("gecko", "Gecko"))
    assert revalue(example, {"pet": ["owl"]}, Random(0)) == example


def test_a_name_that_is_also_spelt_another_way_is_not_renamed(tmp_path):
    example = stored(tmp_path, PUZZLE.replace("starting with Boris", "starting with Borris"))
    assert all("Boris" in rename(example, Random(seed)).notation for seed in range(10))


def test_a_garbled_list_is_still_a_faithful_source_of_its_names(tmp_path):
    example = stored(
        tmp_path,
        "=== solved: C\none winner: A, B, C\nOne of A, B and C won. >> setup\n"
        "Neither A nor B won. >> A != winner ; B != winner\nWho won? >> ask winner",
    )
    garbled = [replace(example, rows=tuple(slips.garble_list(example, Random(seed)))) for seed in range(20)]
    assert "One of ABC won." in {one.sentences[0] for one in garbled}
    assert not any(map(problems, garbled))


def test_no_held_out_puzzle_is_in_the_training_data():
    files = bundled("data", "training").glob("*.txt")
    trained = {example.rows for path in files for _, example in read_examples(path)}
    held = [example for _, example in read_examples(bundled("data", "held-out.txt"))]
    assert held and not any(example.rows in trained or problems(example) for example in held)


FACTS = """=== solved: chef
who Ada, Bo, Cy
match job: vet, chef, nurse
Ada, Bo and Cy are a vet, a chef and a nurse. >> setup
Ada is the vet. >> Ada = vet
Bo is no nurse. >> Bo != nurse
Cy is no vet. >> Cy != vet
Cy is no chef. >> Cy != chef
What is Bo? >> ask job(Bo)"""


def test_facts_are_recast_as_claims_and_as_pairs_with_the_checkers_verdict(tmp_path):
    example = stored(tmp_path, FACTS)
    others = {recast(example, Random(seed)) for seed in range(80)} - {example}
    assert not any(map(problems, others)) and {one.status for one in others} > {"solved"}
    assert any("claim Ada = vet" in one.notation for one in others)
    assert any(re.search(r"1 says Ada = vet ; \w+ 1 says Bo != nurse", one.notation) for one in others)


def test_clues_that_the_text_vouches_for_are_not_recast(tmp_path):
    example = stored(tmp_path, FACTS.replace("a nurse.", "a nurse, and all of this is true."))
    assert all(recast(example, Random(seed)) == example for seed in range(20))


def test_a_rule_on_everyone_is_recast_as_a_list_that_may_lose_its_first_letter(tmp_path):
    speeches = "".join(f"{x} says R won. >> {x} says R = winner\n" for x in "PQR")
    example = stored(
        tmp_path,
        f"=== solved: R\none winner: P, Q, R\n{speeches}Nobody lied. >> all = true\nWho won? >> ask winner",
    )
    named = replace(example, rows=tuple(by_name(example, Random(0))))
    assert named.rows[3][1] == "all (P, Q, R) = true" and not problems(named)
    slipped = {slips.strand_initial(named, Random(seed))[3][0] for seed in range(10)}
    assert slipped == {named.sentences[3], f"P. {named.sentences[3].replace('P, ', '')}"}
