"""Proofs, help for setters and the nine-step trace. Steps are checked without Z3."""

import random
import re

import pytest
from grid_puzzles import grid
from nine_step_oracle import nine_steps as literal_nine_steps
from nine_step_oracle import random_puzzle
from step_checker import StepChecker

from rmath_agent import Result, check
from rmath_agent.explain import effort
from rmath_agent.explain.assumed import in_chinese
from rmath_agent.explain.derive import derive
from rmath_agent.explain.facts import Facts
from rmath_agent.explain.language import language_of
from rmath_agent.explain.nine_steps import nine_steps
from rmath_agent.explain.words import Words
from rmath_agent.logic.expand import expand
from rmath_agent.logic.parser import parse

VASE_TEXT = (
    'Ada, Bo or Cy broke the vase. Ada says, "It was Bo." Bo says, "It was not me." Cy says, "Nor me." '
    "Only one of them is right. Who broke it?"
)
VASE = """one culprit: Ada, Bo, Cy
[1] setup
[2] Ada says Bo = culprit
[3] Bo says Bo != culprit
[4] Cy says Cy != culprit
[5] exactly 1 = true
[6] ask culprit"""
PETS = "who Ada, Bo, Cy ; match pet: gecko, parrot, pony ; "
ROW = "who Ada, Bo, Cy ; order place: 1..3 ; "
ISLAND = "who Ada, Bo, Cy ; each type: knight, knave ; all knight = true ; all knave = false ; "
NESTED = ISLAND + "Bo says Ada = knave ; Cy says Ada = knight xor Bo = knight ; ask count = knight"
PUZZLES = [
    VASE,
    NESTED,
    ISLAND + "Ada says Ada = knave ; ask type(Bo)",
    ISLAND + "Ada says all = knave ; Bo says exactly 1 = knight ; ask who = knave",
    ISLAND + "Ada says Bo would say (Cy = knave) ; Bo = knave ; Ada = knight ; ask type(Cy)",
    PETS + "Ada = pony ; Bo != gecko ; ask table ; ask pet(Bo) ; ask Cy = gecko ; ask who != pony",
    PETS
    + "match city: Oslo, Lima, Cairo ; Oslo = pony ; Ada = Oslo ; Bo != Lima ; Cairo = gecko ; ask table",
    PETS + "Ada = pony and Bo = pony ; ask pet(Cy)",
    PETS + "ask Ada = gecko or Ada = parrot or Ada = pony",
    ROW + "Ada < Bo ; Bo < Cy ; ask which ; option A: Ada = 1 ; option B: Cy = 2",
    ROW + "Ada < Bo ; ask which could ; option A: Ada = 3 ; option B: Cy = 2 ; option C: Bo = 1",
    ROW + "Ada < Bo ; ask which cannot ; option A: Ada > Bo ; option B: Cy = 2",
    ROW + "Ada < Bo ; ask which ; option A: Ada = 3 ; option B: Bo = 1",
    "who A, B, C, D ; match job: doctor * 2, nurse, porter ; A = nurse ; B != doctor ; ask who = doctor",
    "who A, B ; match hat: red, blue, green ; A != red ; A != blue ; B != red ; ask hat(B)",
    "who A, B, C, D ; circle seat: 1..4 ; A = 1 ; A opposite B ; C = B + 1 ; ask seat(D)",
    "who A, B, C ; property won ; more than 1 = won ; if A = won then B != won ; ask C = won",
    "fact p, q, r ; p xor q ; q xor r ; p xor r ; ask p",
    "one age: 5..9 ; claim age > 6 ; claim age < 8 ; claim age = 5 ; exactly 2 = true ; age != 5 ; ask age",
]


def texts(notation, text=None):
    return [step.text for step in check(notation, text).explanation.steps]


@pytest.mark.parametrize("notation", PUZZLES)
def test_each_step_follows_from_what_it_cites(notation):
    result = check(notation)
    assert result.explanation.steps
    assert StepChecker(notation).faults(result) == []
    assert Result.model_validate_json(result.model_dump_json()) == result


def test_random_puzzles_are_proved_and_traced():
    for seed in range(25):
        puzzle = random_puzzle(random.Random(seed))
        assert StepChecker(puzzle.notation).faults(check(puzzle.notation)) == [], puzzle.notation
        fitting = [answer for answer, step in literal_nine_steps(puzzle).items() if step == 9]
        ending = {0: "No answer fits.", 1: f"Answer: {''.join(fitting)}"}
        last = nine_steps(expand(parse(puzzle.notation)), "en").split("\n")[-1]
        assert last == ending.get(len(fitting), f"Several answers fit: {' / '.join(fitting)}")


def test_the_step_checker_catches_a_missing_citation():
    result = check(VASE)
    steps = result.explanation.steps
    steps[0] = steps[0].model_copy(update={"lines": steps[0].lines[1:]})
    assert StepChecker(VASE).faults(result) == ["step 1 does not follow"]


@pytest.mark.parametrize("seed", [0, 6, 7])
def test_a_five_by_four_grid_takes_under_forty_steps(seed):
    notation = grid(seed)
    result = check(notation)
    assert 0 < len(result.explanation.steps) < 40
    assert StepChecker(notation).faults(result) == []
    assert result.explanation.unneeded == []


@pytest.mark.parametrize("notation", [VASE, PUZZLES[3], PUZZLES[6], PUZZLES[15]])
def test_every_inference_is_a_minimal_core(notation):
    checker = StepChecker(notation)
    problem = expand(parse(notation))
    facts, oracle = Facts(problem), effort.MeteredOracle(problem, effort.PROOF)
    world = oracle.world([clue.lit for clue in problem.clues])
    goals = [lit for cell in problem.cells for _, lit in cell.choices if lit in world]
    goals = oracle.forced(goals, [clue.lit for clue in problem.clues], [])
    for inference in derive(facts, oracle, problem.clues, goals):
        core = [checker.clue[line] for line in inference.lines]
        core += [checker.lit(facts.meaning[lit]) for lit in inference.uses]
        denied = -checker.lit(facts.meaning[inference.fact])
        assert not checker.consistent([*core, denied])
        assert all(checker.consistent([*core[:at], *core[at + 1 :], denied]) for at in range(len(core)))


def test_a_case_reads_in_the_puzzles_own_words():
    explanation = check(VASE, VASE_TEXT).explanation
    assert explanation.steps[0].text == (
        "If the culprit is Ada, then Bo's and Cy's statements are both true [3, 4]. "
        "But that goes against [5] “Only one of them is right.” So the culprit is not Ada."
    )
    assert explanation.steps[0].quotes == ['[3] “Bo says, "It was not me."”', '[4] “Cy says, "Nor me."”']
    assert [(said.speaker, said.true) for said in explanation.statements] == [
        ("Ada", False),
        ("Bo", True),
        ("Cy", False),
    ]


def test_cases_nest_rather_than_leap():
    assert "In that case" in texts(NESTED)[0]
    assert not any("no arrangement" in text for text in texts(NESTED))


def test_only_the_steps_that_the_answer_needs():
    steps = check(
        PETS + "match city: Oslo, Lima, Cairo ; Bo = Lima ; Ada = pony ; ask pet(Ada)"
    ).explanation.steps
    assert [step.text for step in steps] == ["[line 5] Ada's pet is pony."]


def test_the_proof_ends_by_naming_the_option():
    assert "option A is true" in texts(PUZZLES[9])[-1]


@pytest.mark.parametrize("notation", PUZZLES)
def test_steps_and_traces_hold_no_notation(notation):
    problem = expand(parse(notation))
    prose = [*texts(notation), nine_steps(problem, "en"), nine_steps(problem, "zh")]
    assert not re.search(r"[=<>@]|\b(xor|iff)\b", " ".join(prose))


@pytest.mark.parametrize(
    ("line", "english", "chinese"),
    [
        ("not (Ada < Bo)", "Ada's place is at least Bo's place", "Ada的place不小于Bo的place"),
        ("Ada = Bo - 1", "Ada's place is Bo's place minus 1", "Ada的place等于Bo的place减1"),
        ("Ada = @-1", "Ada is the last by place", "Ada是最后一个（按place）"),
        ("not (Ada between (Bo, Cy))", "Ada is not between Bo and Cy", "Ada不在Bo和Cy之间"),
        (
            "gap (Ada, Bo) < 1",
            "the number of places between Ada and Bo is less than 1",
            "Ada和Bo之间的位置数小于1",
        ),
        ("rain only if late", "“rain” is true only if “late” is true", "只有“late”成立，才有“rain”成立"),
        ("rain unless late", "“rain” is true unless “late” is true", "除非“late”成立，否则“rain”成立"),
        ("fewer than 2 != won", "“won” is not true of fewer than 2 of them", "他们中少于2个不符合“won”"),
        ("won != Ada", "Ada has not won", "Ada不符合“won”"),
    ],
)
def test_formulas_in_words(line, english, chinese):
    problem = expand(parse(f"{ROW}fact rain, late ; property won ; {line} ; ask rain"))
    assert (Words(problem, "en").line(5), Words(problem, "zh").line(5)) == (english, chinese)


def test_the_language_follows_the_text_or_else_the_names():
    assert language_of("Ada、Bo和Cy各养一只宠物，Ada养的是什么？") == "zh"
    assert language_of("Does 小芸 or 小兰 keep the cat that the others do not?") == "en"
    notation = "who 甲, 乙 ; match 宠物: 猫, 狗 ; 甲 = 猫 ; ask 宠物(乙)"
    assert texts(notation) == ["[第3行] 甲的宠物是猫。由排除法，乙的宠物是狗。"]


def test_every_kind_of_assumption_has_a_chinese_wording():
    problem = expand(
        parse(
            "who 甲, 乙, 丙 ; match 子: 一 * 2, 二 ; each 丑: 三, 四 ; order 寅: 1..3 ; circle 卯: 4..6 ; "
            "one 辰: 五, 六 ; 甲 says 甲 < 乙 by 寅 ; if 甲 next to 乙 by 卯 then 甲 = 三 or 甲 = 一 ; ask 辰"
        )
    )
    assert len(problem.assumptions) == 10
    assert not re.search("[a-z]", "".join(map(in_chinese, problem.assumptions)))


def test_the_table_shows_as_certain_only_what_is_forced():
    result = check(PETS + "Ada = pony ; Bo says Cy = gecko ; ask pet(Ada)")
    assert result.status == "solved"
    assert [entry.values for entry in result.explanation.table] == [["pony"], *[["gecko", "parrot"]] * 2]
    assert result.explanation.statements[0].true is None


def test_mends_are_the_clues_in_every_clash():
    result = check(PETS + "Ada = pony ; Bo = pony ; Ada != pony ; Cy = gecko ; ask pet(Ada)")
    assert [(mend.line, mend.answer) for mend in result.explanation.mends] == [(3, "parrot")]


def test_two_separate_clashes_have_no_single_mend():
    notation = PETS + "Ada = pony ; Ada != pony ; Bo = gecko ; Bo != gecko ; ask pet(Cy)"
    assert check(notation).explanation.mends == []


def test_removing_a_statement_changes_what_is_counted():
    notation = "one thief: A, B ; A says A = thief ; B says B = thief ; exactly 2 = true ; ask thief"
    assert [mend.line for mend in check(notation).explanation.mends] == [4]


def test_unneeded_clues_are_each_unneeded_alone():
    notation = PETS + "Ada = pony ; Bo = gecko ; Cy != pony ; Bo != parrot ; ask table"
    assert [clue.line for clue in check(notation).explanation.unneeded] == [3, 4, 5, 6]
    assert check(PETS + "Ada = pony ; Bo = gecko ; ask table").explanation.unneeded == []


def test_making_values_differ_is_suggested_first():
    notation = "who A, B, C ; each hat: red, blue, green ; A = red ; B = blue ; ask hat(C)"
    first, second = check(notation).explanation.settlements
    assert (first.kind, first.notation, first.answer) == (
        "distinct",
        ["match hat: red, blue, green"],
        "green",
    )
    assert second.kind == "clue"


@pytest.mark.parametrize(
    "notation",
    [
        PETS + "Ada != pony ; ask pet(Ada)",
        PETS + "ask table",
        PETS + "ask who != pony",
        ROW + "Ada < Bo ; ask which ; option A: Ada = 1 ; option B: Cy = 2",
        ROW + "ask which could ; option A: Ada = 1 ; option B: Cy = 2",
        ROW + "ask which cannot ; option A: Ada = 1 ; option B: Cy = 2",
        "who A, B ; match hat: red, blue ; match coat: red, blue ; ask hat(A)",
        "fact rain ; rain ; A says B = false ; B says A = false ; ask who = false",
    ],
)
def test_the_suggested_clue_settles_it(notation):
    (found,) = check(notation).explanation.settlements
    assert check(" ; ".join([notation, *found.notation]), explain=False).answer == found.answer


def test_a_spent_allowance_leaves_the_verdict_and_a_note(monkeypatch):
    monkeypatch.setattr(effort, "PROOF", 1000)
    result = check(VASE)
    assert (result.answer, result.explanation.steps) == ("Cy", [])
    assert result.explanation.notes == ["The proof is too long to show. The verdict stands."]
    assert result.explanation.table


def test_a_bare_verdict_has_no_explanation():
    assert check(VASE, explain=False).explanation is None


def test_the_trace_walks_few_combinations_and_sums_up_many():
    lines = nine_steps(expand(parse(VASE)), "en").split("\n")
    assert "Step 4. Combinations that the rules allow for Class B: 3." in lines
    assert "- B3 true; B1, B2 false. Step 5. These values are impossible for B1 and B2." in lines
    assert lines[-1] == "Answer: Cy"
    many = ISLAND + "Ada says Bo = knave ; Bo says Cy = knave ; Cy says Ada = knight ; D says Ada = knave ; "
    assert "take them together" in nine_steps(expand(parse(many + "ask type(Ada)")), "en")


@pytest.mark.parametrize("notation", PUZZLES)
def test_the_trace_ends_with_the_checkers_verdict(notation):
    result, last = check(notation, explain=False), nine_steps(expand(parse(notation)), "zh").split("\n")[-1]
    if result.status == "solved":
        assert last == "Answer: " + result.answer.replace("\n", "; ")
    else:
        assert not last.startswith("Answer")
