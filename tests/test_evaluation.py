"""`eval` and `report`, end to end, on puzzles written for these tests."""

import hashlib
import html
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from rmath_agent.api import sentences_of
from rmath_agent.cli import main
from rmath_agent.datasets import Proposition, RMathRecord, load
from rmath_agent.errors import ModelError, ModelUnavailableError
from rmath_agent.evaluation import methods
from rmath_agent.evaluation.answerer import open_answerer
from rmath_agent.evaluation.formal import Formal
from rmath_agent.evaluation.intervals import interval
from rmath_agent.evaluation.prompting import messages_for
from rmath_agent.evaluation.readings import reading_tallies
from rmath_agent.evaluation.run import Plan, evaluate, sample
from rmath_agent.models import Reply
from rmath_agent.models.embedded import EmbeddedModel
from rmath_agent.models.replay import prompt_key, store_reply
from rmath_agent.result import Result
from rmath_agent.translate.prompts import opening

ROOT = Path(__file__).parents[1]
COPIES = Path(os.environ.get("RMATH_TEST_DATA") or ROOT.parent / "shared" / "data")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
copies = pytest.mark.skipif(not COPIES.is_dir(), reason="no local copies of the data: set RMATH_TEST_DATA")

CLUES = {
    "sound": ("Bo does not keep the gecko.", "Bo != gecko", {"answer": "parrot"}),
    "other": ("Cy does not keep the gecko.", "Cy != gecko", {"answer": "gecko"}),
    "open": ("Bo does not keep the pony.", "Bo != pony", {"answers": ["gecko", "parrot"], "gold": "gecko"}),
    "clash": ("Bo keeps the pony.", "Bo = pony", {"status": "contradictory"}),
}
MARKUP = "</pre><img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>"


def text(id):
    setup = "Ada, Bo and Cy keep a gecko, a parrot and a pony, one each. Ada keeps the pony."
    return f"{setup} {CLUES[id][0]} What does Bo keep?"


def reading(id=None, clue=None):
    head = "who Ada, Bo, Cy\nmatch pet: gecko, parrot, pony\n[1] setup\n[2] Ada = pony"
    return f"{head}\n[3] {clue or CLUES[id][1]}\n[4] ask pet(Bo)"


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def annotation(id, notation=None, of=None):
    digest = hashlib.sha256(text(of or id).encode()).hexdigest()
    return {"schema_version": 1, "id": id, "text_sha256": digest, "notation": notation or reading(id)}


@pytest.fixture
def puzzles(tmp_path):
    shared = {"options": ["gecko", "parrot", "pony"]}
    rows = [
        {
            "id": id,
            "text": text(id),
            "category": "sound" if "answer" in known else "flawed",
            **shared,
            **known,
        }
        for id, (_, _, known) in CLUES.items()
    ]
    return write_rows(tmp_path / "pets.jsonl", rows)


def run(puzzles, out, *options):
    return main(["eval", str(puzzles), "--out", str(out), *map(str, options)])


def results(out):
    return {row["id"]: row for row in map(json.loads, (out / "results.jsonl").read_text().splitlines())}


def outcomes(out):
    return {id: row["score"]["outcome"] for id, row in results(out).items()}


def counts(out):
    scores = json.loads((out / "summary.json").read_text())["overall"]["scores"]
    return {name: (rate["count"], rate["total"]) for name, rate in scores.items()}


def gold(puzzles, out, *options, rows=None):
    path = write_rows(out.with_suffix(".jsonl"), rows or map(annotation, CLUES))
    return run(puzzles, out, "--method", "gold", "--annotations", path, *options)


def direct(puzzles, out, replies):
    stored = out.with_suffix(".jsonl")
    for id, reply in replies.items():
        store_reply(stored, prompt_key(messages_for("direct", text(id))), reply)
    return run(puzzles, out, "--method", "direct", "--model", f"replay:{stored}")


class Reader:
    """Gives each puzzle's replies in turn, and then its right reading."""

    identity = "reader"

    def __init__(self, **replies):
        self.replies, self.asked = replies, []

    def chat(self, messages, grammar=None):
        id = next(id for id in CLUES if CLUES[id][0] in messages[1].content)
        self.asked.append(id)
        reply = self.replies[id].pop(0) if self.replies.get(id) else reading(id)
        if isinstance(reply, Exception):
            raise reply
        return Reply(reply, 10, 5)


def agent(puzzles, out, model, repairs=3, **plan):
    return evaluate(load(str(puzzles)), methods.agent(model, repairs), Plan("pets", **plan), out, {})[0]


def test_gold_agrees_with_the_audit_and_its_rows_are_results(puzzles, tmp_path, capsys):
    out = tmp_path / "out"
    assert gold(puzzles, out) == 0
    assert outcomes(out) == {"sound": "right", "other": "right", "open": "diagnosed", "clash": "diagnosed"}
    assert Result.model_validate(results(out)["sound"]).answer == "parrot"
    assert counts(out).items() >= {"published": (2, 3), "published_first": (3, 3), "answers": (4, 4)}.items()
    assert re.search(r"Accuracy against the audit +100.0% +51-100 +4/4 +16.7%", capsys.readouterr().out)


def test_the_papers_rule_forces_an_ambiguous_puzzle_and_leaves_the_verdict_alone(puzzles, tmp_path):
    gold(puzzles, tmp_path / "out", "--first-consistent")
    row = results(tmp_path / "out")["open"]
    assert (row["status"], row["answer"]) == ("ambiguous", None)
    assert [row["score"][key] for key in ("given", "proved", "outcome")] == ["gecko", False, "forced"]
    assert (
        counts(tmp_path / "out").items() >= {"published": (3, 3), "wrong": (1, 3), "forced": (1, 2)}.items()
    )


def test_gold_refuses_a_stale_annotation_and_counts_a_missing_one_apart(puzzles, tmp_path):
    out = tmp_path / "out"
    gold(
        puzzles, out, rows=[annotation("sound"), annotation("open", of="clash"), annotation("other", "ask (")]
    )
    assert outcomes(out) == {"sound": "right", "other": "error", "open": "error", "clash": "unscored"}
    assert "hash differs" in results(out)["open"]["message"]
    assert counts(out)["audit"] == (1, 3)
    gold(puzzles, out)
    assert counts(out)["audit"] == (4, 4)


def test_bad_annotations_and_runs_are_named(puzzles, tmp_path, capsys):
    assert gold(puzzles, tmp_path / "a", rows=[annotation("sound") | {"schema_version": 2}]) == 2
    assert run(puzzles, tmp_path / "b", "--method", "gold") == 2
    assert main(["report", str(tmp_path), "--out", str(tmp_path / "all.html")]) == 2
    errors = capsys.readouterr().err
    assert all(cause in errors for cause in ("Line 1 of", "formal annotation", "not a finished run"))


def test_each_kind_of_mistake_is_counted(puzzles, tmp_path):
    slips = {
        "sound": "Bo = gecko",
        "other": "Cy = gecko and Bo = gecko",
        "open": "Bo = pony",
        "clash": "Bo = gecko",
    }
    out = tmp_path / "out"
    gold(puzzles, out, rows=[annotation(id, reading(clue=clue)) for id, clue in slips.items()])
    assert list(outcomes(out).values()) == ["wrong", "called flawed", "misdiagnosed", "forced"]
    expected = {
        "audit": (0, 4),
        "wrong": (2, 2),
        "called_flawed": (1, 2),
        "diagnosed": (0, 2),
        "forced": (1, 2),
    }
    assert counts(out).items() >= expected.items()


def test_what_each_repair_round_gained(puzzles, tmp_path):
    summary = agent(puzzles, tmp_path, Reader(sound=[reading(clue="Bo != = gecko")]))
    first, repair, final = summary.overall.rounds
    assert (first.right, repair.gained, repair.lost, final.right) == (3, 1, 0, 4)
    assert summary.overall.cost.input_tokens == 10 * summary.overall.cost.calls > 0


def test_a_failed_item_ends_nothing_and_a_rerun_retries_only_it(puzzles, tmp_path):
    summary = agent(
        puzzles, tmp_path, Reader(sound=[ModelError("busy")], open=[KeyError("bug")]), concurrency=2
    )
    assert (summary.retryable, summary.overall.outcomes["error"]) == (2, 2)
    again = Reader()
    assert agent(puzzles, tmp_path, again).overall.scores["audit"].value == 1
    assert set(again.asked) == {"sound", "open"}
    assert len((tmp_path / "results.jsonl").read_text().splitlines()) == 4


def test_an_unavailable_model_stops_the_run_and_keeps_what_finished(puzzles, tmp_path):
    with pytest.raises(ModelUnavailableError):
        agent(puzzles, tmp_path, Reader(other=[ModelUnavailableError("bad key")]))
    assert list(results(tmp_path)) == ["sound"]


def test_another_methods_run_is_not_overwritten(puzzles, tmp_path):
    agent(puzzles, tmp_path / "out", Reader())
    before = results(tmp_path / "out")
    assert gold(puzzles, tmp_path / "out") == 2
    assert results(tmp_path / "out") == before


def test_a_limit_is_a_seeded_sample_that_a_larger_one_extends(puzzles, tmp_path):
    items = [replace(load(str(puzzles))[0], id=str(number)) for number in range(40)]
    assert set(sample(items, 5, 0)) < set(sample(items, 9, 0))
    assert sample(items, 5, 0) not in (items[:5], sample(items, 5, 1))
    agent(puzzles, tmp_path, Reader())
    unused = Reader()
    assert agent(puzzles, tmp_path, unused, limit=1).overall.items == 1
    assert (len(results(tmp_path)), unused.asked) == (4, [])


def test_a_missing_stored_reply_is_retried_once_it_is_stored(puzzles, tmp_path):
    stored, out = tmp_path / "replies.jsonl", tmp_path / "out"
    options = ("--method", "no-repair", "--model", f"replay:{stored}")
    for id in CLUES:
        store_reply(stored, prompt_key(opening(sentences_of(text(id)))), reading(id))
        if id == "open":
            assert run(puzzles, out, *options) == 3
            assert results(out)["clash"]["retryable"]
    assert run(puzzles, out, *options) == 0
    assert counts(out)["audit"] == (4, 4)


def test_a_models_own_answer_is_scored_and_never_shown_as_proved(puzzles, tmp_path, capsys):
    out = tmp_path / "out"
    replies = [
        "Answer: the parrot",
        "Bo does not keep the gecko.",
        "Answer: ambiguous",
        "So Bo keeps the pony.",
    ]
    assert direct(puzzles, out, dict(zip(CLUES, replies, strict=True))) == 0
    assert list(outcomes(out).values()) == ["right", "unread", "diagnosed", "forced"]
    assert {(r["status"], r["answer"], r["score"]["proved"]) for r in results(out).values()} == {
        ("unread", None, False)
    }
    assert "not proved" in capsys.readouterr().out
    assert "Proved" not in (out / "report.html").read_text()


def test_the_embedded_model_answers_untuned_and_briefly_unless_given_an_adapter(tmp_path, monkeypatch):
    class Server:
        def chat(self, request):
            choice = {"message": {"content": str(request["max_tokens"])}, "finish_reason": "stop"}
            return {"choices": [choice], "timings": {"prompt_n": 1, "predicted_n": 2}}

    monkeypatch.setattr(EmbeddedModel, "_start", lambda self: Server())
    options = {"base_url": None, "cache": False, "slots": 1}
    model, notes = open_answerer("direct", "embedded", **options)
    assert model.identity.endswith("+untuned") and "untuned" in " ".join(notes)
    assert model.chat(messages_for("direct", "Who?")).text == "384"
    config = {"base_model_name_or_path": "HuggingFaceTB/SmolLM2-135M-Instruct", "r": 1, "lora_alpha": 1}
    (tmp_path / "adapter_config.json").write_text(json.dumps(config))
    (tmp_path / "adapter_model.safetensors").write_bytes(b"weights")
    assert open_answerer("nine-step", f"embedded:{tmp_path}", **options)[0].adapter_hash


def test_items_of_one_family_count_as_less_evidence():
    apart = interval([(1, 1)] * 50 + [(0, 1)] * 50, 0)
    together = interval([(10, 10)] * 5 + [(0, 10)] * 5, 0)
    assert apart == pytest.approx((0.4, 0.6), abs=0.015)
    assert together == pytest.approx((0.2, 0.8))
    assert interval([(3, 3)] * 10, 0) == pytest.approx((0.722, 1), abs=0.001)


def recorded(puzzles, category, objects, a=(), b=(), c=()):
    def stated(texts):
        return tuple(Proposition(text, "true") for text in texts)

    groups = {str(n): tuple((found,) for found in stated(group)) for n, group in enumerate(b)}
    record = RMathRecord(
        1, category, "", "", stated(a), groups, dict.fromkeys(groups, 1), stated(c), objects, ()
    )
    return replace(load(str(puzzles))[0], record=record)


def test_a_reading_against_a_direct_gold_annotation(puzzles):
    item = recorded(
        puzzles,
        "direct",
        {"subject": ("Ada", "Bo", "Cy"), "act": ("gecko", "parrot", "pony")},
        a=["Ada keeps a pony", "Bo doesn't keep the geckko", "The tall one keeps a pony"],
        b=[["Bo keeps the parrot", "Bo keeps the pony"]],
        c=["Bo keeps the gecko", "Bo keeps the parrot", "Bo keeps the pony"],
    )
    formal = Formal(annotation("sound")["text_sha256"], reading("sound"), "")
    tallies = reading_tallies(item, reading(clue="Bo = gecko"), formal)
    expected = {
        "a_precision": (1, 2),
        "a_recall": (1, 2),
        "b_recall": (0, 2),
        "c_recall": (3, 3),
        "b_num": (0, 1),
    }
    expected |= {"category": (1, 1), "objects_recall": (6, 6), "gold_unmapped": (1, 8), "same_worlds": (0, 1)}
    expected |= {"ceiling_a_recall": (2, 2), "ceiling_b_recall": (2, 2), "ceiling_b_num": (1, 1)}
    assert tallies.items() >= expected.items()
    assert reading_tallies(item, None, formal)["c_recall"] == (0, 3)


def test_a_statement_made_twice_counts_twice(puzzles):
    objects = {"subject": ("甲", "乙"), "act": ("浇花", "没有浇花")}
    item = recorded(
        puzzles, "hypothetical", objects, b=[["甲没有浇花", "甲没有浇花", "乙浇花了"]], c=["甲浇花"]
    )
    notation = "one doer: 甲, 乙\n甲 says 甲 != doer\n乙 says 乙 = doer\nexactly 1 = true\nask doer"
    expected = {"b_precision": (2, 2), "b_recall": (2, 3), "b_num": (1, 1), "c_precision": (1, 2)}
    assert reading_tallies(item, notation, None).items() >= expected.items()


def test_the_same_worlds_under_other_labels(puzzles):
    item = load(str(puzzles))[0]
    formal = Formal(annotation("sound")["text_sha256"], "one thief: Oda, Bo, Cy\nBo != thief\nask thief", "")
    head = "who Master Oda, Bo, Cy\nproperty stole\nexactly 1 = stole\nask who = stole\n"
    assert reading_tallies(item, head + "Bo != stole", formal) == {"same_worlds": (1, 1)}
    assert reading_tallies(item, head + "Cy != stole", formal) == {"same_worlds": (0, 1)}


@copies
def test_the_errata_are_the_records_that_the_audit_faults():
    command = [sys.executable, ROOT / "evals" / "errata.py", "--data", COPIES, "--split", "dev"]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    for dataset, section in zip(("rmath-en", "rmath-zh"), printed.split("## ")[1:], strict=True):
        faulted = [item.id for item in load(dataset, data=COPIES, split="dev") if item.status != "sound"]
        assert re.findall(r"^\| (\d+) ", section, re.M) == faulted


DRIVER = """<iframe src="all.html" onload="
const page = this.contentDocument, form = page.getElementById('filter'), seen = [];
const set = (name, value) => {
  form.elements[name][name === 'differ' ? 'checked' : 'value'] = value;
  form.dispatchEvent(new Event('input'));
  const shown = [...page.querySelectorAll('#items > details')].filter((node) => node.offsetHeight);
  seen.push(shown.map((node) => node.querySelector('.id').textContent).join(' '));
};
set('search', ''); set('search', 'CY DOES NOT'); set('search', ''); set('outcome', 'diagnosed');
set('run', '1'); set('outcome', ''); set('category', 'flawed'); set('differ', true);
document.body.textContent = JSON.stringify({
  seen, title: page.title, images: page.images.length, scripts: page.scripts.length,
  text: page.body.textContent, fetched: this.contentWindow.performance.getEntriesByType('resource').length,
});
"></iframe>"""


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_report_in_a_browser(puzzles, tmp_path):
    gold(puzzles, tmp_path / "checked")
    replies = [f"{MARKUP}\nAnswer: parrot", "Answer: gecko", "Answer: ambiguous", "Answer: pony"]
    direct(puzzles, tmp_path / "guessed", dict(zip(CLUES, replies, strict=True)))
    runs = [str(tmp_path / "checked"), str(tmp_path / "guessed")]
    assert main(["report", *runs, "--out", str(tmp_path / "all.html")]) == 0
    (tmp_path / "driver.html").write_text(DRIVER)
    flags = (
        "--headless --no-sandbox --disable-gpu --disable-background-networking --allow-file-access-from-files"
    )
    command = [CHROMIUM, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    dom = subprocess.run(
        [*command, (tmp_path / "driver.html").as_uri()], capture_output=True, encoding="utf-8", timeout=300
    ).stdout
    page = json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.S)[1]))
    everything = "sound other open clash"
    assert page["seen"] == [
        everything,
        "other",
        everything,
        "open clash",
        "open",
        everything,
        "open clash",
        "clash",
    ]
    assert (page["title"], page["images"], page["scripts"], page["fetched"]) == (
        "rmath-agent on pets.jsonl",
        0,
        1,
        0,
    )
    assert MARKUP in page["text"]
