"""`solve`, `check` and `batch` as a user runs them, against a scripted endpoint."""

import csv
import io
import json
import signal
import subprocess
import sys
import threading

import pytest
from scripted_server import ScriptedServer, completion, failure

from rmath_agent.cli import main

PUZZLE = "José and Bo keep a gecko and a pony, one each. José doesn’t keep the pony. What does Bo keep?"
NOTATION = "who José, Bo\nmatch pet: gecko, pony\n[1] setup\n[2] José != pony\n[3] ask pet(Bo)"
COMMAND = [sys.executable, "-c", "import sys; from rmath_agent.cli import main; sys.exit(main())"]


def translate(request):
    return completion(NOTATION if "José" in request.body["messages"][1]["content"] else "nonpuzzle")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.setenv("RMATH_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("RMATH_MODEL", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def server():
    with ScriptedServer(translate) as running:
        yield running


def using(server, name="m"):
    return ["--model", f"vllm:{name}", "--base-url", server.url]


def write_rows(path, *texts):
    path.write_text("".join(json.dumps({"id": f"p{n}", "text": text}) + "\n" for n, text in enumerate(texts)))


def rows_in(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_solve_shows_the_answer_the_reading_and_the_assumptions(server, capsys):
    assert main(["solve", PUZZLE, *using(server)]) == 0
    out = capsys.readouterr().out
    assert out.startswith("Answer: pony") and "José != pony" in out and "no two have the same" in out


def test_the_returned_notation_and_annotation_check_the_same(server, capsys, tmp_path):
    main(["solve", PUZZLE, "--json", *using(server)])
    solved = json.loads(capsys.readouterr().out)
    for content in (solved["notation"], json.dumps(solved["annotation"]), json.dumps(solved)):
        (tmp_path / "saved").write_text(content, encoding="utf-8")
        assert main(["check", "saved", "--json"]) == 0
        checked = json.loads(capsys.readouterr().out)
        assert checked["questions"] == solved["questions"] and not checked["reading_checked"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_save_them(server, capsys, tmp_path, encoding):
    (tmp_path / "puzzle.txt").write_bytes(
        PUZZLE.replace(". ", ".\r\n").replace("a p", "a\xa0p").encode(encoding)
    )
    assert main(["solve", "--file", "puzzle.txt", *using(server)]) == 0
    assert capsys.readouterr().out.startswith("Answer: pony")


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["solve", "  "], b"", "empty"),
        (["solve", "-"], b"", "empty"),
        (["solve", "-"], b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x01", "binary"),
        (["solve", "word " * 5000], b"", "the limit is 20,000"),
        (["solve", "--file", "missing.txt"], b"", "does not exist"),
        (["solve", PUZZLE, "--model", "gpt"], b"", "Unknown model"),
        (["check", "-"], b"who Ada\nAda = ", "line 2, column"),
        (["check", "-"], b'{"category": 1}', "not valid"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_the_cause(arguments, stdin, cause, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
    assert main(arguments) == 2
    out, err = capsys.readouterr()
    assert cause in err and not out


def test_flawed_and_unfaithful_readings_exit_with_one(tmp_path, capsys):
    (tmp_path / "open").write_text(NOTATION.replace("[2] José != pony\n", ""), encoding="utf-8")
    assert main(["check", "open"]) == 1 and capsys.readouterr().out.startswith("Ambiguous")
    assert main(["check", "open", "--text", PUZZLE]) == 1 and capsys.readouterr().out.startswith("Unread")


def test_a_bad_key_stops_at_once_and_is_not_shown(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("RMATH_API_KEY", "sk-very-secret")
    write_rows(tmp_path / "in.jsonl", *[PUZZLE] * 9)
    with ScriptedServer(failure(401, "Incorrect API key: sk-very-secret")) as server:
        assert main(["solve", PUZZLE, "--json", *using(server)]) == 3
        assert main(["batch", "in.jsonl", "--out", "out.jsonl", "--concurrency", "1", *using(server)]) == 3
        assert len(server.requests) == 2
    out, err = capsys.readouterr()
    assert json.loads(out)["status"] == "error" and "key" in err and "sk-very-secret" not in out + err


def test_batch_goes_past_bad_rows_and_pays_for_nothing_twice(server, tmp_path):
    write_rows(tmp_path / "in.jsonl", PUZZLE, "", "What is the capital of Peru?")
    for out in ("out.jsonl", "out.jsonl", "again.jsonl"):
        assert main(["batch", "in.jsonl", "--out", out, "--concurrency", "1", *using(server)]) == 0
    rows = rows_in(tmp_path / "out.jsonl")
    assert [(row["id"], row["status"]) for row in rows] == [
        ("p0", "solved"),
        ("p1", "error"),
        ("p2", "unread"),
    ]
    assert rows_in(tmp_path / "again.jsonl") == rows and len(server.requests) == 2


def test_batch_refuses_another_model_and_its_own_input(server, tmp_path, capsys):
    write_rows(tmp_path / "in.jsonl", PUZZLE)
    main(["batch", "in.jsonl", "--out", "out.jsonl", *using(server)])
    assert main(["batch", "in.jsonl", "--out", "out.jsonl", *using(server, "other")]) == 2
    assert "vllm:other" in capsys.readouterr().err
    assert main(["batch", "in.jsonl", "--out", "in.jsonl", *using(server)]) == 2


def test_batch_retries_rows_that_ended_in_a_service_error(tmp_path):
    write_rows(tmp_path / "in.jsonl", PUZZLE)
    with ScriptedServer(failure(422), failure(422), translate) as server:
        command = ["batch", "in.jsonl", "--out", "out.jsonl", *using(server)]
        codes = [main(command) for _ in range(3)]
    assert (codes[0], codes[-1]) == (3, 0)
    assert [row["answer"] for row in rows_in(tmp_path / "out.jsonl")] == ["pony"]


def test_batch_writes_csv_in_which_text_is_never_a_formula(server, tmp_path):
    (tmp_path / "in.csv").write_text(f'ID;Text\n=1+1;"{PUZZLE}"\n', encoding="utf-8")
    assert main(["batch", "in.csv", "--out", "out.csv", *using(server)]) == 0
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        (row,) = csv.DictReader(stream)
    assert (row["id"], row["answer"]) == ("'=1+1", "pony")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_batch_resumes_after_a_signal_with_each_row_once(tmp_path, name):
    write_rows(tmp_path / "in.jsonl", *(f"{PUZZLE[:-1]} today, day {n}?" for n in range(6)))
    reached, released = threading.Event(), threading.Event()

    def stall(request):
        reached.set()
        released.wait(60)
        return translate(request)

    with ScriptedServer(translate, translate, translate, stall, translate) as server:
        command = ["batch", "in.jsonl", "--out", "out.jsonl", "--concurrency", "1", *using(server)]
        with subprocess.Popen([*COMMAND, *command], stderr=subprocess.PIPE, text=True) as process:
            assert reached.wait(120)
            process.send_signal(getattr(signal, name))
            assert "Traceback" not in process.communicate()[1]
        released.set()
        with (tmp_path / "out.jsonl").open("a") as stream:
            stream.write('{"id": "p3", "sta')
        assert main(command) == 0 and len(server.requests) == 7
    assert [row["id"] for row in rows_in(tmp_path / "out.jsonl")] == [f"p{n}" for n in range(6)]


def test_check_imports_no_model_library(tmp_path):
    (tmp_path / "pets").write_text(NOTATION, encoding="utf-8")
    heavy = "{'torch', 'openai', 'langchain_core', 'mcp', 'xllamacpp', 'numpy'}"
    code = "import sys; from rmath_agent.cli import main; main(['check', 'pets']); "
    code += f"assert not {heavy} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_damaged_parser_tables_are_rebuilt(tmp_path):
    def run():
        return subprocess.run([*COMMAND, "check", "-"], input=NOTATION.encode(), capture_output=True)

    first, tables = run(), tmp_path / "cache" / "parser-tables"
    whole = tables.stat().st_size
    tables.write_bytes(tables.read_bytes()[: whole // 2])
    for again in (run(), run()):
        assert (again.returncode, again.stdout, again.stderr) == (0, first.stdout, b"")
    assert tables.stat().st_size > whole // 2
