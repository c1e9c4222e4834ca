"""The implementation under every tool: what a model is told, and what it gets back."""

import json
import re
import subprocess
import sys

import pytest
from scripted_server import ScriptedServer, completion, failure
from tool_puzzles import NOTATION, TEXT

from rmath_agent import InputError
from rmath_agent.logic.parser import parse
from rmath_agent.resources import bundled
from rmath_agent.tools import dispatch, openai_tools
from rmath_agent.tools.citations import miscounted

GUIDE = bundled("prompts", "notation.md").read_text(encoding="utf-8").strip()


def check(notation=NOTATION, text=TEXT):
    return dispatch("check_puzzle", json.dumps({"notation": notation, "text": text}))


def test_a_solved_reply_leads_with_the_verdict():
    reply = check()
    assert reply.text.startswith("VERDICT: solved (reading checked against the text)\n\nAnswer: pony")
    assert (reply.result.answer, reply.result.reading_checked) == ("pony", True)


@pytest.mark.parametrize("text", [None, "", " \n"])
def test_a_reading_without_its_text_is_marked_unchecked(text):
    reply = check(text=text)
    assert reply.text.startswith("VERDICT: solved (UNCHECKED READING)")
    assert not reply.result.reading_checked
    assert "UNCHECKED" in reply.result.message


def test_a_conflict_quotes_sentences_and_lines_and_warns_against_bending_them():
    reply = check(NOTATION.replace("Ada != parrot", "Bo = parrot"), TEXT.replace("not with Ada", "with Bo"))
    assert reply.text.startswith("VERDICT: contradictory")
    for part in ("Bo keeps the gecko.", "[2] Bo = gecko", "[3] Bo = parrot", "Never drop, weaken or invent"):
        assert part in reply.text


def test_an_ambiguous_reply_lists_the_rivals_and_warns():
    reply = check(NOTATION.replace("parrot\n", "gecko\n"), TEXT.replace("The parrot", "The gecko"))
    assert sorted(reply.result.answers) == ["parrot", "pony"]
    assert "Never drop, weaken or invent" in reply.text
    assert "Never drop, weaken or invent" in reply.result.message


@pytest.mark.parametrize(
    ("notation", "status", "fault"),
    [
        (NOTATION.replace("[3] Ada != parrot\n", ""), "unread", "sentence 3 is neither translated"),
        (NOTATION + "\n[2] Cy = parrot", "unread", "which sentence 2 does not mention"),
        (NOTATION + "\nCy = parrot", "unread", "`Cy = parrot` cites no sentence"),
        (NOTATION.replace("[4]", "[5]"), "unread", "cites sentence 5, but the text has 4"),
        (re.sub(r"\[\d\] ", "", NOTATION), "unread", "cites no sentence"),
        (NOTATION.replace("Bo = gecko", "Bo = = gecko"), "error", "(in `[2] Bo = = gecko`)"),
        (NOTATION.replace("Bo = gecko", "Bo = llama"), "error", "(in `[2] Bo = llama`)"),
    ],
)
def test_a_faulty_reading_gets_no_verdict_but_the_numbered_sentences(notation, status, fault):
    reply = check(notation)
    assert (reply.result.status, reply.result.answer) == (status, None)
    assert reply.text.startswith("NO VERDICT")
    for shown in (reply.text, reply.result.message):
        assert fault in shown
        assert "[3] The parrot is not with Ada.\n[4] What does Ada keep?" in shown


def test_a_skipped_heading_is_caught_and_one_retry_mends_it():
    text = "Pets\n" + TEXT.replace("What does Ada keep?", "Who keeps what?")
    notation = NOTATION.replace("pet(Ada)", "table")
    reply = check(notation, text)
    assert (reply.result.status, reply.result.reading_checked) == ("unread", False)
    assert "[1] Pets\n[2] Ada, Bo and Cy" in reply.text
    mended = re.sub(r"\[(\d)\]", lambda found: f"[{int(found[1]) + 1}]", notation)
    assert check(f"{mended}\n[1] filler", text).result.status == "solved"


def test_an_uncited_sentence_is_refused_even_if_it_names_nobody():
    reply = check(text=f"{TEXT} Good luck!")
    assert (reply.result.status, reply.result.failed_sentence) == ("unread", 5)


def test_a_clue_passed_off_as_filler_is_pointed_out():
    assert "Sentence 3 is not a clue" in check(NOTATION.replace("Ada != parrot", "filler")).text


def test_swapped_numbers_are_caught_though_every_sentence_is_cited():
    reply = check(NOTATION.replace("[2] Bo", "[3] Bo").replace("[3] Ada", "[2] Ada"))
    assert (reply.result.status, reply.result.answer) == ("unread", None)


def test_swapped_numbers_are_caught_where_pronouns_would_excuse_any_name():
    text = TEXT.replace("Bo keeps the gecko.", "Bo says the gecko is his.").replace(
        "with Ada", "with Ada either"
    )
    notation = NOTATION.replace("[2] Bo", "[3] Bo").replace("[3] Ada", "[2] Ada")
    assert "`Bo = gecko` cites sentence 3, but its names are those of sentence 2" in [
        str(fault).partition(":")[0]
        for fault in miscounted(parse(notation), check("help", text).result.sentences)
    ]


def test_a_pronoun_is_not_taken_for_a_wrong_number():
    text = TEXT.replace("Bo keeps the gecko.", "Bo is the eldest. He keeps the gecko.")
    notation = NOTATION.replace("[4]", "[5]").replace("[3]", "[4]").replace("[2]", "[2] filler\n[3]")
    assert check(notation, text).result.answer == "pony"


def test_a_fenced_reading_is_read():
    assert check(f"```rmath\n{NOTATION}\n```").result.answer == "pony"


def test_help_gives_the_guide_and_the_numbers():
    reply = check("help")
    assert GUIDE in reply.text
    assert reply.text.endswith("[4] What does Ada keep?")
    assert reply.result.message == reply.text


@pytest.mark.parametrize(
    ("name", "arguments", "fault"),
    [
        ("guess", {}, "no tool named 'guess'"),
        ("check_puzzle", '{"notation": "who', "Invalid JSON"),
        ("check_puzzle", "[]", "should be an object"),
        ("check_puzzle", {"text": TEXT}, "notation: Field required"),
        ("check_puzzle", {"notation": NOTATION, "puzzle": TEXT}, "puzzle: Extra inputs"),
        ("check_puzzle", {"notation": ["who Ada"]}, "notation: Input should be a valid string"),
        ("check_puzzle", {"notation": NOTATION, "text": "x" * 30_000}, "the limit is"),
        ("check_puzzle", {"notation": "who \ud800"}, "binary data"),
        ("solve_puzzle", {"text": ""}, "the puzzle is empty"),
        ("solve_puzzle", {"text": TEXT, "model": "embedded"}, "model: Extra inputs"),
    ],
)
def test_a_bad_call_is_a_reply_that_names_the_fault(name, arguments, fault):
    reply = dispatch(name, arguments)
    assert reply.result.status == "error"
    assert fault in reply.text


@pytest.mark.parametrize(
    ("step", "start"),
    [
        (completion(NOTATION), "VERDICT: solved"),
        (completion("nonpuzzle"), "NO VERDICT (unread)"),
        (failure(401), "NO VERDICT (error)"),
    ],
)
def test_solve_puzzle_uses_the_configured_model(step, start):
    with ScriptedServer(step) as server:
        reply = dispatch("solve_puzzle", {"text": TEXT}, model="vllm:m", base_url=server.url, cache=False)
    assert reply.text.startswith(start)
    assert "Bo keeps the gecko." in server.requests[0].body["messages"][-1]["content"]


def test_the_description_holds_the_guide_and_survives_being_cut():
    description = openai_tools()[0]["function"]["description"]
    assert GUIDE in description
    assert "notation `help`" in description[:1024]


def test_the_descriptions_rule_for_counting_sentences_is_true():
    text = 'Quiz\n1. Ada says, "Not me. Ask Bo!" Bo is shy; Cy too.\n谁？甲。\nA) Ada\nB) Bo'
    expected = ["Quiz", '1. Ada says, "Not me.', 'Ask Bo!"', "Bo is shy;", "Cy too.", "谁？", "甲。"]
    assert check("help", text).result.sentences == [*expected, "A) Ada", "B) Bo"]


def test_short_descriptions_fit_and_keep_the_guide():
    tools = openai_tools("responses", short_description=True)
    assert all(len(tool["description"]) <= 1024 for tool in tools)
    assert GUIDE in tools[0]["parameters"]["properties"]["notation"]["description"]


def test_both_openai_forms_hold_the_same_strict_functions():
    functions = [tool["function"] for tool in openai_tools("chat")]
    assert [{"type": "function", **function} for function in functions] == openai_tools("responses")
    assert [function["name"] for function in functions] == ["check_puzzle", "solve_puzzle"]
    for function in functions:
        schema = function["parameters"]
        assert (schema["required"], schema["additionalProperties"]) == (list(schema["properties"]), False)
    with pytest.raises(InputError, match="responses"):
        openai_tools("assistants")


def test_function_calling_imports_no_framework():
    code = "import sys, rmath_agent.tools; print({'langchain_core', 'mcp', 'openai'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
