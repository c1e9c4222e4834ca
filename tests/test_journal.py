import json
import signal
import subprocess
import sys
import threading
import tracemalloc

import pytest

from rmath_agent.errors import InputError, ModelUnavailableError
from rmath_agent.files import Journal, run_all

SETTINGS = {"model": "a", "prompt": ("x", 1)}
WRITER = """if True:
    import sys, threading
    from rmath_agent.errors import RMathError
    from rmath_agent.files import Journal, run_all
    def write(work=str):
        with Journal(sys.argv[1], {}) as journal:
            todo = (str(n) for n in range(200) if not journal.done(str(n), "text"))
            for id, answer in run_all(todo, work, 4):
                journal.add(id, "text", {"answer": answer})
                if len(journal) == 50:
                    print(flush=True)
"""
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out.jsonl"


def ids(path):
    return [json.loads(line)["id"] for line in path.read_bytes().splitlines()]


def fill(path, names, settings=SETTINGS):
    with Journal(path, settings) as journal:
        for name in names:
            if not journal.done(name, "text"):
                journal.add(name, "text", {"answer": "张三\u2028\ud800"})


def test_a_file_torn_at_any_byte_resumes_with_each_id_once(path):
    fill(path, "ab")
    whole = path.read_bytes()
    for size in range(len(whole) + 1):
        path.write_bytes(whole[:size])
        fill(path, "ab")
        assert path.read_bytes() == whole


def test_retryable_rows_are_redone_and_replaced(path):
    with Journal(path, SETTINGS) as journal:
        journal.add("a", "text", {"status": "error"}, retryable=True)
        journal.add("b", "text", {"status": "solved"})
    with Journal(path, SETTINGS) as journal:
        assert [journal.done(id, "text") for id in "ab"] == [False, True]
        journal.add("a", "text", {"status": "unread"})
        assert [row["status"] for row in journal.rows("azb")] == ["unread", "solved"]
        with pytest.raises(InputError, match="Duplicate id 'b'"):
            journal.add("b", "text", {})
    assert ids(path) == ["b", "a"]


def test_other_settings_or_another_text_are_refused_by_name(path):
    fill(path, "a")
    with pytest.raises(InputError, match="model was 'a' and is now 'b'"):
        Journal(path, SETTINGS | {"model": "b"})
    with Journal(path, SETTINGS) as journal, pytest.raises(InputError, match="id 'a' has changed"):
        journal.done("a", "other text")
    assert ids(path) == ["a"]


def test_a_run_that_finished_nothing_may_change_its_settings(path):
    with Journal(path, {"model": "typo"}) as journal:
        journal.add("a", "text", {}, retryable=True)
    fill(path, "ab")
    assert ids(path) == ["a", "b"]


def test_a_file_that_is_not_a_journal_is_left_alone(path):
    path.write_text("my puzzles")
    with pytest.raises(InputError, match="cannot be resumed"):
        Journal(path, SETTINGS)
    assert path.read_text() == "my puzzles"


def test_a_file_that_was_written_over_is_left_alone(path):
    fill(path, "a")
    path.write_text('{"id": "a", "text": "my puzzle"}\n')
    with pytest.raises(InputError, match="Line 1"):
        Journal(path, SETTINGS)


def test_a_second_writer_is_refused(path):
    with Journal(path, SETTINGS), pytest.raises(InputError, match="Another run"):
        Journal(path, SETTINGS)


def test_rows_are_not_held_in_memory(path):
    with Journal(path, SETTINGS) as journal:
        for number in range(10_000):
            journal.add(str(number), "text", {"notation": "x" * 2000})
    tracemalloc.start()
    with Journal(path, SETTINGS) as journal:
        count = sum(1 for _ in journal.rows())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 10_000 and peak < 4_000_000


def finish(path):
    subprocess.run([sys.executable, "-c", WRITER + "    write()", path], check=True, capture_output=True)
    assert sorted(map(int, ids(path))) == list(range(200))


@posix
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_a_signal_stops_hung_work_and_loses_nothing(path, name):
    code = WRITER + (
        "    import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "    write(lambda id: id if int(id) < 50 else threading.Event().wait())"
    )
    with subprocess.Popen([sys.executable, "-c", code, path], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(getattr(signal, name))
        try:
            assert process.wait(60) == -getattr(signal, name)
        finally:
            process.kill()
    assert len(ids(path)) == 50
    finish(path)


@posix
def test_ctrl_c_that_lands_on_a_worker_thread_still_stops_the_run():
    code = """if True:
        import signal, threading, time
        from rmath_agent.files import run_all
        def work(_):
            time.sleep(0.3)
            signal.pthread_kill(threading.get_ident(), signal.SIGINT)
            threading.Event().wait()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        list(run_all([1], work, 1))
    """
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=60)
    assert run.returncode == -signal.SIGINT


@posix
def test_a_full_disk_leaves_whole_rows(path):
    code = WRITER + "    import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)); write()"
    run = subprocess.run([sys.executable, "-B", "-c", code, path], capture_output=True, text=True)
    assert "RMathError: Cannot write" in run.stderr
    assert 0 < len(ids(path)) < 200
    finish(path)


def test_items_run_together_and_are_drawn_only_as_needed():
    together, drawn, results = threading.Barrier(4, timeout=60), [], []

    def square(number):
        together.wait()
        return number * number

    for result in run_all((drawn.append(n) or n for n in range(40)), square, 4):
        assert len(drawn) - len(results) <= 4
        results.append(result)
    assert sorted(results) == [(n, n * n) for n in range(40)]


def test_a_fatal_error_keeps_what_finished_and_starts_no_more():
    started, results = [], []

    def work(number):
        started.append(number)
        if number == 3:
            raise ModelUnavailableError("bad key")

    with pytest.raises(ModelUnavailableError):
        results.extend(number for number, _ in run_all(range(99), work, 1))
    assert (results, started) == ([0, 1, 2], [0, 1, 2, 3])


def test_work_under_way_outlives_a_fault_in_the_input():
    def items():
        yield from range(3)
        raise InputError("bad row")

    results = []
    with pytest.raises(InputError, match="bad row"):
        results.extend(result for _, result in run_all(items(), str, 8))
    assert sorted(results) == ["0", "1", "2"]


def test_ctrl_c_does_not_land_in_the_callers_loop():
    saved = []
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            for number, _ in run_all(range(99), str, 1):
                signal.raise_signal(signal.SIGINT)
                saved.append(number)
    finally:
        after = signal.signal(signal.SIGINT, before)
    assert (saved, after) == ([0], signal.default_int_handler)
