import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nine_step_oracle import DECLARATIONS, WORLDS, formula, nine_steps, random_puzzle

from rmath_agent import check
from rmath_agent.checker.agreement import same_worlds
from rmath_agent.checker.oracle import Oracle
from rmath_agent.errors import SolverError
from rmath_agent.logic.circuit import Circuit
from rmath_agent.logic.expand import expand
from rmath_agent.logic.parser import parse
from rmath_agent.result import verdict_on

TRIO = "who Ada, Bo, Cy ; "
ROW = "who Ada, Bo, Cy, Di ; order place: 1..4 ; "
RING = "who Ada, Bo, Cy, Di ; circle seat: 1..4 ; "
ISLAND = TRIO + "each type: knight, knave ; all knight = true ; all knave = false ; "


def verdict(notation):
    return verdict_on(expand(parse(notation)))


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.integers(0, 2**32))
def test_agrees_with_the_literal_nine_steps(seed):
    puzzle = random_puzzle(random.Random(seed))
    expected = nine_steps(puzzle)
    result = verdict(puzzle.notation)
    question = result.questions[0]
    assert {candidate.answer: candidate.step for candidate in question.candidates} == expected
    fitting = [answer for answer, step in expected.items() if step == 9]
    assert result.answers == fitting
    assert result.status == {0: "contradictory", 1: "solved"}.get(len(fitting), "ambiguous")
    for answer, found in zip(question.answers, question.worlds, strict=True):
        world = next(w for w in WORLDS if describes(found, w))
        assert puzzle.class_c[answer](world) and all(fact(world) for fact in puzzle.class_a)
        truths = tuple(statement.true for statement in found.statements)
        assert truths == tuple(bool(says(world)) for says in puzzle.class_b) and truths in puzzle.hypotheses


def describes(found, w):
    rows = {p: {"pet": w.pet[p], "year": str(w.year[p]), "won": "yes" if w.won[p] else "no"} for p in w.pet}
    return found.subjects == rows and found.unknowns == {"thief": w.thief}


def test_conflicts_are_minimal():
    seen = 0
    for seed in range(30):
        rng = random.Random(seed)
        texts, meanings = zip(*(formula(rng) for _ in range(12)), strict=True)
        if not (conflict := verdict("\n".join([*DECLARATIONS, *texts, "ask thief"])).conflict):
            continue
        facts = [meanings[clue.line - len(DECLARATIONS) - 1] for clue in conflict]
        assert not any(all(fact(w) for fact in facts) for w in WORLDS)
        for dropped in facts:
            assert any(all(fact(w) for fact in facts if fact is not dropped) for w in WORLDS)
        seen += 1
    assert seen >= 10


@pytest.mark.parametrize(
    ("notation", "answers"),
    [
        (TRIO + "match role: doctor * 2, nurse ; Ada = nurse ; ask who = doctor", ["Bo, Cy"]),
        (TRIO + "each hue: red, blue ; Ada = red ; ask hue(Bo)", ["red", "blue"]),
        (TRIO + "match hue: red, blue, tan, pink ; all != pink ; ask who = pink", ["nobody"]),
        (TRIO + "property won ; Ada = won ; Bo = won ; Cy != won ; ask count = won", ["2"]),
        (
            TRIO + "property won ; at least 2 = won ; Ada = won ; Bo = won ; ask won",
            ["Ada, Bo", "Ada, Bo, Cy"],
        ),
        ("fact rain, late ; late if rain ; rain ; ask late", ["yes"]),
        ("fact rain, late ; late if rain ; late ; ask rain", ["yes", "no"]),
        ("one age: 5..9 ; age > 6 ; age < 8 ; ask age", ["7"]),
        (ROW + "Ada = 2 ; Bo next to Ada ; ask place(Bo)", ["1", "3"]),
        (ROW + "Ada = @-2 ; Bo = Ada - 2 ; ask who = @1", ["Bo"]),
        (ROW + "Ada = 4 ; Bo = 1 ; Cy < Di ; ask who = Ada - 1", ["Di"]),
        (RING + "Ada = 4 ; Bo = Ada + 1 ; ask seat(Bo)", ["1"]),
        (RING + "Ada next to Bo ; Ada next to Cy ; ask who opposite Ada", ["Di"]),
        (TRIO + 'order fee: "$1,200", $300, $900 ; Ada = Bo + 600 ; ask fee(Cy)', ["$1,200"]),
        (TRIO + "order time: 11am, 12pm, 1pm ; Ada = @-1 ; ask time(Ada)", ["1pm"]),
        (TRIO + "order time: 11 o'clock, 12 o'clock, 1 o'clock ; Ada = @1 ; ask time(Ada)", ["11 o'clock"]),
        (TRIO + "each hat: red, tan ; each coat: red, tan ; Ada = red[coat] ; ask coat(Ada)", ["red"]),
        (TRIO + "order age: 7, 8, 9 ; order rank: 1..3 ; 9 < 8 by rank ; 7 = 1 ; ask age(3)", ["8"]),
        (ISLAND + "Ada says Ada = knave and Bo = knave ; ask type(Bo)", ["knight"]),
        (ISLAND + "Ada says Ada = knave ; ask type(Bo)", []),
        (
            ISLAND + "Ada = knight ; Cy = knight ; Ada says Bo would say (Cy = knave) ; ask type(Bo)",
            ["knave"],
        ),
        (
            "one thief: Ada, Bo ; Ada says Bo = thief ; Bo says Ada = false ; Ada = thief ; ask who = false",
            ["Ada"],
        ),
        (
            "one thief: Ada, Bo ; Ada says Bo != thief ; Bo says Bo != thief ; thief = false ; ask thief",
            ["Bo"],
        ),
        (
            "one pick: x, y ; claim pick = x ; claim pick = x ; claim pick = y ; exactly 2 = true ; ask pick",
            ["x"],
        ),
        (ROW + "Ada = 1 ; ask which ; option A: Bo = 2 ; option B: Ada < Bo", ["B"]),
        (ROW + "Ada = 1 ; ask which could ; option A: Bo = 2 ; option B: Bo < Ada", ["A"]),
        (ROW + "Ada = 1 ; ask which cannot ; option A: Bo = 2 ; option B: Bo < Ada", ["B"]),
        (
            "who Ada, Bo ; match pet: cat, dog ; property won ; no = won ; Bo = cat ; ask table",
            ["Ada | dog | not won\nBo | cat | not won"],
        ),
        (
            "who Ada, Bo, Cy ; match job: cook, vet, spy ; order age: 1..3 ; Ada > cook ; Bo > cook"
            " ; Ada != vet ; ask table (job)",
            ["Ada | spy\nBo | vet\nCy | cook"],
        ),
    ],
)
def test_constructs(notation, answers):
    result = verdict(notation)
    assert result.answers == answers
    assert result.status == {0: "contradictory", 1: "solved"}.get(len(answers), "ambiguous")


def test_an_option_that_is_only_possible_is_not_an_answer():
    result = verdict(ROW + "Ada = 1 ; ask which ; option A: Bo = 2 ; option B: Bo = 1")
    assert (result.status, result.answer, result.message) == ("ambiguous", None, "No option is certain.")


def test_contradictory_clues_entail_no_option():
    result = verdict(ROW + "Ada = 1 ; Bo = 1 ; ask which ; option A: Bo = 2 ; option B: Bo = 1")
    assert result.status == "contradictory" and [clue.notation for clue in result.conflict] == [
        "Ada = 1",
        "Bo = 1",
    ]


def test_each_question_has_its_own_verdict():
    result = verdict(ROW + "Ada = 1 ; ask place(Ada) ; ask place(Bo)")
    assert [q.status for q in result.questions] == ["solved", "ambiguous"] and result.answer == "1"


def test_lists_stop_at_twenty():
    result = verdict(ROW + "ask table")
    assert result.truncated and len(set(result.answers)) == 20 and result.table is None


@pytest.mark.parametrize(
    ("clues", "category"),
    [
        ("Ada = won", "direct"),
        ("Ada says if Ada = won then Bo = won ; all = true", "nested"),
        ("Ada says Ada = won ; Bo says Bo = won ; exactly 1 = true", "hypothetical"),
    ],
)
def test_category(clues, category):
    assert verdict(f"{TRIO}property won ; {clues} ; ask won").annotation.category == category


def test_deep_and_cyclic_chains():
    facts = "fact " + ", ".join(f"f{i}" for i in range(150))
    chain = [f"if f{i} then f{(i + 1) % 150}" for i in range(150)]
    assert verdict("\n".join([facts, *chain, "f75", "ask f74"])).answer == "yes"
    assert verdict("\n".join([facts, *chain, "not f75", "ask f76"])).answer == "no"
    assert verdict("\n".join([facts, *chain, "ask f0"])).status == "ambiguous"


def test_parallel_calls_with_the_same_names_do_not_mix():
    def ask(index):
        value = ("a|b", "张三", "José")[index % 3]
        return check(f"one x: a|b, 张三, José ; x = {value} ; ask x").answer == value

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(ask, range(48)))


def test_a_spent_budget_is_an_error_and_never_a_verdict():
    circuit = Circuit()
    pigeons = [[circuit.var() for _ in range(8)] for _ in range(9)]
    rules = [*map(circuit.any, pigeons), *(circuit.at_most(hole, 1) for hole in zip(*pigeons, strict=True))]
    with pytest.raises(SolverError, match="gave up"):
        Oracle(circuit, [], effort=1000).consistent(rules)


def test_a_world_that_breaks_a_clue_is_caught(monkeypatch):
    monkeypatch.setattr("z3.Z3_get_bool_value", lambda *_: -1)
    result = check("fact rain ; rain ; ask rain")
    assert result.status == "error" and "breaks a clue" in result.message


def test_same_worlds_sees_through_layout():
    def problem(notation):
        return expand(parse(notation))

    by_person = problem("who Ada, Bo ; match pet: cat, dog ; Ada = cat ; ask table")
    assert same_worlds(by_person, problem("who cat, dog ; match owner: Bo, Ada ; cat != Bo ; ask table"))
    assert not same_worlds(by_person, problem("who Ada, Bo ; each pet: cat, dog ; Ada = cat ; ask table"))
