import json
import random
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from llguidance import LLMatcher, LLTokenizer, grammar_from
from nine_step_oracle import random_puzzle

from rmath_agent import Annotation, NotationError, check
from rmath_agent.logic import syntax as s
from rmath_agent.logic.decoding import reading_gbnf, reading_lark
from rmath_agent.logic.expand import expand
from rmath_agent.logic.grammar import KEYWORDS
from rmath_agent.logic.parser import parse
from rmath_agent.logic.printer import print_reading, quote
from rmath_agent.tuning.example import read_examples

ROOT = Path(__file__).parent.parent
SEEDED = settings(max_examples=200, derandomize=True, deadline=None, database=None)
PETS = "who Ada, Bo\nmatch pet: gecko, pony\n"
WRITTEN = [
    example.notation
    for path in sorted((ROOT / "data/training").glob("*-01.txt"))
    for _, example in read_examples(path)
    if example.status != "unread"
]


def test_notation_and_annotation_convert_without_loss():
    for notation in [*WRITTEN, *(random_puzzle(random.Random(seed)).notation for seed in range(60))]:
        annotation = Annotation.from_notation(notation)
        assert parse(annotation.to_notation()) == parse(notation)
        stored = Annotation.model_validate_json(annotation.model_dump_json())
        assert Annotation.from_notation(stored.to_notation()) == annotation


def test_annotation_has_the_papers_parts():
    annotation = Annotation.from_notation(
        PETS + "[1@0-9] Ada = pony\n[2] Ada says Bo = pony\n[3] Bo says Bo = pony\n[4] claim Bo != pony\n"
        "[5] exactly 2 = false\n[6] ask pet(Bo)"
    )
    (fact,), (group,) = annotation.class_a, annotation.class_b.groups
    assert (fact.formula, fact.truth, fact.span) == ("Ada = pony", "true", (0, 9))
    assert (group.name, group.true_count, [p.truth for p in group.statements]) == (
        "all",
        1,
        ["uncertain"] * 3,
    )
    assert annotation.class_c[0].candidates == ["gecko", "pony"]


def test_counts_per_speaker_make_a_group_each():
    said = "Ada says Ada = pony ; Ada says Bo = pony ; Bo says Bo = gecko ; Bo says Ada = gecko"
    groups = Annotation.from_notation(f"{PETS}{said}\nall speakers = half true\nask table").class_b.groups
    assert [(group.name, group.true_count) for group in groups] == [("Ada", 1), ("Bo", 1)]


def test_a_statement_known_to_be_false_is_class_a():
    annotation = Annotation.from_notation(PETS + "Ada says Bo = pony\nAda = false\nask pet(Bo)")
    assert annotation.class_a[0].truth == "false" and not annotation.class_b.groups


def test_an_edit_to_a_derived_field_is_not_silently_ignored():
    document = Annotation.from_notation(PETS + "Ada = pony\nask pet(Bo)").model_dump()
    assert check(json.dumps(document)).answer == "gecko"
    document["class_a"][0]["truth"] = "false"
    with pytest.raises(NotationError, match="marked false"):
        check(json.dumps(document))


def test_stored_formats_open():
    stored = ROOT / "tests/stored"
    for name in ("notation-1.rmath", "annotation-1.json", "result-1.json"):
        assert check((stored / name).read_text(encoding="utf-8")).answer == "parrot"


@SEEDED
@given(st.text(min_size=1, max_size=12).filter(str.strip) | st.sampled_from(sorted(KEYWORDS)))
def test_any_name_survives_printing(name):
    clue = s.Clue(s.Compare(s.Name(name), "=", s.Name(name)))
    reading = (s.Line(s.Declaration("one", name, (name, "other"), (1, 1))), s.Line(clue))
    assert parse(print_reading(reading)) == reading, quote(name)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Ada = ponny", "line 3, column 7: 'ponny' is not declared; the nearest declared name is 'pony'"),
        ("Ada = = pony", "line 3, column 7: unexpected '='"),
        ("if Ada = pony", "line 3, column 14: the line ends too soon"),
        ("Ada = Bo", "do not relate 'Ada' to 'Bo'"),
        ("gecko = pony", "both values of 'pet'"),
        ("Ada < Bo", "nothing is ordered"),
        ("Ada = false", "'Ada' makes no statement"),
        ("exactly 1 = true", "nobody makes a statement"),
        ("who = pony", "`who` belongs in a question"),
        ("match hat: red", "2 subjects cannot each take a different one of 1 values"),
        ("each hat: red, red", "'red' is listed twice"),
        ("each toy: pony, kite ; Ada = pony", "could be pony[pet] or pony[toy]"),
        ("property tall, old ; tall = old", "say how many"),
        ("order age: 1..5 ; Ada = @1", "may be empty"),
        ("order age: 1..999999", "at most 200 numbers"),
        ("not " * 60 + "Ada = pony", "nested more than 50 deep"),
        ("format 2", "upgrade rmath-agent"),
    ],
)
def test_errors_name_the_place_and_the_cause(line, message):
    with pytest.raises(NotationError, match=re.escape(message)):
        check(f"{PETS}{line}\nask pet(Bo)")


def test_full_width_punctuation_comments_and_case():
    assert (
        check("# 宠物\r\nwho 小芸，Bo\r\nmatch 宠物：猫，狗\r\nbo ＝ 猫  # known\r\nask 宠物（小芸）").answer
        == "狗"
    )


@SEEDED
@given(st.randoms(use_true_random=False), st.text(max_size=4))
def test_damaged_notation_gives_only_notation_errors(rng, noise):
    words = rng.choice(WRITTEN).split(" ")
    for _ in range(rng.randint(1, 3)):
        words[rng.randrange(len(words))] = rng.choice(
            [noise, rng.choice(words), rng.choice(sorted(KEYWORDS))]
        )
    try:
        assert expand(parse(" ".join(words))).questions
    except NotationError as error:
        assert error.reason


@pytest.mark.parametrize("page", ["docs/notation.md", "prompts/notation.md"])
def test_worked_examples_are_faithful_and_solved(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    examples = re.findall(r"((?:^\[\d\] .*\n)+)(?:```\n)?\n```rmath\n([^`]*)```", text, re.MULTILINE)
    assert examples
    for sentences, notation in examples:
        assert check(notation, re.sub(r"\[\d\] ", "", sentences)).status == "solved"


def accepts(syntax, grammar, text):
    tokenizer = LLTokenizer("byte")
    matcher = LLMatcher(tokenizer, grammar_from(syntax, grammar), log_level=0)
    assert not matcher.is_error(), matcher.get_error()
    return matcher.consume_tokens(tokenizer.tokenize_str(text)) and matcher.is_accepting()


@pytest.mark.parametrize(
    ("syntax", "grammar"), [("gbnf", reading_gbnf()), ("lark", reading_lark())], ids=["gbnf", "lark"]
)
def test_decoding_grammars_accept_what_the_parser_does(syntax, grammar):
    for notation in [*WRITTEN[::8], random_puzzle(random.Random(1)).notation]:
        assert accepts(syntax, grammar, notation), notation
    assert not accepts(syntax, grammar, "[1] Ada = = pony")
