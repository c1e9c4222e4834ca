"""What people see: the terminal, the saved reading and the HTML page."""

import html
import json
import re
import shutil
import subprocess
import sys

import pytest

from rmath_agent import NotationError, check, solve
from rmath_agent.cli import main
from rmath_agent.models.base import Reply
from rmath_agent.render.page import page
from rmath_agent.render.terminal import render, width

TEXT = (
    "Ada, Bo and Cy keep a gecko, a parrot and a pony, one each. Ada keeps the pony. "
    "Bo does not keep the gecko. What does Bo keep?"
)
READING = """who Ada, Bo, Cy
match pet: gecko, parrot, pony
[1] setup
[2] Ada = pony
[3] Bo != gecko
[4] ask pet(Bo)"""
CHINESE = "who 甲, 欧阳小兰 ; match 业: 医, 工程师 ; match 城: Oslo, 京 ; 甲 = 医 ; 甲 = 京 ; ask table"
MARKUP = "<img src=x onerror=document.title=1><script>document.title=1</script>"


class Fixed:
    identity = "fixed"

    def __init__(self, reply):
        self.reply, self.calls = reply, 0

    def chat(self, messages, grammar=None):
        self.calls += 1
        return Reply(self.reply)


@pytest.fixture
def model(monkeypatch):
    fixed = Fixed(READING)
    monkeypatch.setattr("rmath_agent.models.select.open_model", lambda *_, **__: fixed)
    return fixed


def test_the_answer_comes_first_and_the_table_after_the_proof():
    shown = render(check(READING, TEXT))
    assert shown.startswith("Answer: parrot\n\nWhy:\n  1. [2] “Ada keeps the pony.”")
    assert shown.index("Why:") < shown.index("Table:") < shown.index("Read as:")


def test_wide_characters_line_up_and_wrap():
    lines = render(check(CHINESE)).split("\n")
    assert lines[0] == "答案："
    assert len({width(line[: line.rindex(" ")]) for line in lines[1:5]}) == 1
    proof = render(check(CHINESE), 30).split("推理：\n")[1].split("\n\n")[0].split("\n")
    assert max(map(width, proof)) <= 30
    assert not any(line.lstrip()[0] in "，。" for line in proof)


def test_control_characters_in_names_are_inert():
    name = json.dumps("a\x1b[2J\u202e\nAnswer: forged")
    shown = render(check(f"one x: {name}, b ; x != b ; ask x"))
    assert not re.search("[\x1b\u202e]|\nAnswer", shown)


def test_rivals_stand_side_by_side_with_a_settling_clue():
    shown = render(check(READING.replace("Bo != gecko", "Bo != pony")))
    assert re.search(r"answer +gecko +parrot\n.*\n +Bo: pet +gecko +parrot\n +Cy: pet +parrot +gecko", shown)
    assert "Add the clue that" in shown
    assert re.search(r"Bo +\? gecko or parrot", shown)


def test_a_truncated_list_says_so():
    shown = render(check("who A, B, C, D, E ; order place: 1..5 ; ask table ; ask A = 1"))
    assert shown.startswith("Question 1. Ambiguous: more than 20 tables fit.")
    assert "Question 2. Ambiguous: these answers all fit: yes; no" in shown


def test_a_table_of_some_sets_shows_no_value_of_the_others_as_an_answer():
    jobs = "who Ada, Bo, Cy ; match job: cook, vet, spy ; order age: 1..3 ; Ada > cook ; Bo > cook"
    answer = render(check(f"{jobs} ; Ada != vet ; ask table (job)")).partition("Why:")[0]
    assert re.search(r"Ada +spy\n", answer) and "age" not in answer
    assert render(check(f"{jobs} ; ask table (job)")).startswith("Ambiguous: 2 tables fit.")
    with pytest.raises(NotationError, match="'Ada' is not the label of a set"):
        check(f"{jobs} ; ask table (Ada)")


def test_a_clash_is_quoted_with_its_mends():
    shown = render(
        check(
            READING.replace("Bo != gecko", "Bo = pony"),
            TEXT.replace("does not keep the gecko", "keeps the pony"),
        )
    )
    assert "These clues cannot all hold:\n  - [2] “Ada keeps the pony.”\n  - [3] " in shown
    assert "To mend it, remove one clue:" in shown


def test_unneeded_clues_come_with_a_warning():
    assert "Each can go alone" in render(check(READING + "\n[3] Bo = parrot"))


def test_an_option_that_could_hold_is_shown_holding():
    notation = "who A, B ; order p: 1, 2 ; A < B ; ask which could ; option X: A = 1 ; option Y: B = 1"
    assert "Option X can be true, as here:" in render(check(notation))


def test_solve_explains_unless_told_not_to():
    assert solve(TEXT, model=Fixed(READING)).explanation.steps
    assert solve(TEXT, model=Fixed(READING), explain=False).explanation is None


def test_an_unread_puzzle_is_corrected_by_save_edit_check(model, tmp_path, capsys):
    saved = tmp_path / "reading.txt"
    model.reply = READING.replace("Bo != gecko", "Bo != = gecko")
    assert main(["solve", TEXT, "--save", str(saved)]) == 1
    shown = capsys.readouterr().out
    assert "The sentence that failed: [3] Bo does not keep the gecko." in shown
    assert "Best draft, not trusted:" in shown
    assert "--save FILE" in shown
    assert (
        "# [3] Bo does not keep the gecko.\n# ^ This is the sentence that failed.\n[3] Bo"
        in saved.read_text()
    )

    saved.write_text(saved.read_text().replace("Bo != = gecko", "Bo != gecko"))
    assert main(["check", str(saved)]) == 0
    shown = capsys.readouterr().out
    assert shown.startswith("Answer: parrot")
    assert "“Bo does not keep the gecko.”" in shown
    assert "not checked against a text" in shown


def test_save_replaces_its_own_file_but_never_an_edited_one(model, tmp_path, capsys):
    saved = tmp_path / "reading.txt"
    command = ["solve", TEXT, "--save", str(saved)]
    assert main(command) == main(command) == 0
    assert check(saved.read_text(), TEXT).answer == "parrot"
    saved.write_text(edited := saved.read_text().replace("Bo != gecko", "Bo = gecko"))
    calls = model.calls
    assert main(command) == 2
    assert "was edited" in capsys.readouterr().err
    assert (saved.read_text(), model.calls) == (edited, calls)


def test_the_page_never_replaces_an_input(tmp_path):
    source = tmp_path / "reading.html"
    source.write_text(READING)
    assert main(["check", str(source), "--html", str(source)]) == 2
    assert source.read_text() == READING


def test_trace_html_and_no_explain_options(tmp_path, capsys):
    source, out = tmp_path / "reading.txt", tmp_path / "page.html"
    source.write_text(READING)
    assert main(["check", str(source), "--json", "--trace", "--no-explain", "--html", str(out)]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["explanation"] is None
    assert result["trace"].endswith("Answer: parrot")
    assert "The nine steps" in out.read_text(encoding="utf-8")


@pytest.mark.parametrize("explain", [False, True])
def test_batch_explains_only_when_asked(model, tmp_path, explain):
    source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text(json.dumps({"id": "1", "text": TEXT}) + "\n")
    assert main(["batch", str(source), "--out", str(out), *["--explain"] * explain]) == 0
    assert ("By elimination" in out.read_text(encoding="utf-8")) == explain


def test_a_bare_check_imports_nothing_heavy():
    script = (
        "import sys; from rmath_agent.cli import main; main(['check', '-', '--no-explain']); "
        "print(sorted({'jinja2', 'langchain_core', 'rmath_agent.explain.derive'} & set(sys.modules)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], input=READING, capture_output=True, text=True, check=True
    )
    assert done.stdout.endswith("[]\n")


def test_the_page_in_a_browser(tmp_path):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    text = TEXT.replace("Ada keeps the pony", f"Ada keeps the pony {MARKUP.replace('.', ' ')} {'w' * 90}")
    result = check(READING, text)
    assert result.answer == "parrot"
    framed = html.escape(page(result))
    probe = """<script>onload = () => { document.body.textContent = JSON.stringify(
      [...document.querySelectorAll("iframe")].map(({contentDocument: page}) => {
        const box = id => page.getElementById(id).getBoundingClientRect();
        return {
          overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
          beside: box("reading").right <= box("proof").left,
          active: page.querySelectorAll("img, script, link, [src], [href]").length,
          literal: page.getElementById("reading").innerText.includes("<img src=x"),
          steps: page.querySelectorAll("#proof li").length,
          rows: page.querySelectorAll("#table tbody tr").length,
        };
      })) }</script>"""
    frames = "".join(
        f'<iframe width="{size}" height="900" srcdoc="{framed}"></iframe>' for size in (360, 1280)
    )
    (tmp_path / "frames.html").write_text(
        f"<!doctype html><meta charset=utf-8>{probe}{frames}", encoding="utf-8"
    )
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    command = [
        chromium,
        *flags,
        f"--user-data-dir={tmp_path / 'profile'}",
        (tmp_path / "frames.html").as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    phone, desktop = json.loads(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1])
    common = {"overflows": False, "active": 0, "literal": True, "steps": 2, "rows": 3}
    assert (phone, desktop) == ({**common, "beside": False}, {**common, "beside": True})
