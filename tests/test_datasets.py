import csv
import hashlib
import io
import os
import sys
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted_server import DROP, Response, ScriptedServer

from rmath_agent.datasets import Proposition, load, read_rmath
from rmath_agent.datasets.upstream import UPSTREAM, Upstream, locate
from rmath_agent.errors import InputError, RMathError

COPIES = Path(os.environ.get("RMATH_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")
copies = pytest.mark.skipif(
    not COPIES.is_dir(), reason="no local copies of the public data sets: set RMATH_TEST_DATA to their folder"
)
RECORD = """{"id":1, "category":"Nested Reasoning", "problem":"Una or Vik rows. Who rows?", "answer":"Una",
"Class A proposition":{"p":"true","q":"false"},
"Class B proposition":{"1":{"r":"uncertain","r":"uncertain"},"2":{"1":{"t":"uncertain","s":"uncertain"}}},
"B_num":{"1":2,"2":1}, "Class C proposition":{"u":"uncertain"},
"object collection":{"subject":["Una","Vik"],"act":["rows"]}}
"""


def numbered(*ids):
    return "".join(RECORD.replace('"id":1', f'"id":{id}') for id in ids)


def test_repeats_and_the_direction_of_an_if_then_are_kept():
    (record,) = read_rmath(RECORD.encode())
    r, s, t = (Proposition(text, "uncertain") for text in "rst")
    assert record.class_b == {"1": ((r,), (r,)), "2": ((t, s),)}
    assert record.class_a == (Proposition("p", "true"), Proposition("q", "false"))
    assert (record.category, record.b_num, record.repairs) == ("nested", {"1": 2, "2": 1}, ())


@pytest.mark.parametrize(
    ("good", "bad", "repair"),
    [
        ('"id":1,', '"id":1', "missing comma"),
        ('"true",', '"true"', "missing comma"),
        ('"false"}', '"false",}', "trailing comma"),
        ('"false"}', '"false"', "missing }"),
        ('"false"}', '"false"]}', "stray ]"),
        ('{"id"', '"id"', "opening brace"),
        ('["rows"]}}', '["rows"]}', "closing brace"),
        ('"id"', '"类别"', "under the category key"),
        ('{"1":2,"2":1}', '["1":2,"2":1]', "inside []"),
        ('{"1":2,"2":1}', '"1":2,"2":1', "missing braces"),
        ('"act":', '"act"：', "full-width"),
        ('"act":[', '"act"[:', "missing colon"),
        ("rows. Who", 'rows.", "Who', "keyless string"),
        ('},"2":{"1"', '},"1":{"1"', "renamed 2"),
    ],
)
def test_damage_is_mended_and_reported(good, bad, repair):
    (clean,), (mended,) = read_rmath(RECORD.encode()), read_rmath(RECORD.replace(good, bad).encode())
    assert vars(mended) | {"repairs": ()} == vars(clean)
    assert any(repair in report for report in mended.repairs)


def test_an_id_is_corrected_only_where_its_neighbours_settle_it():
    assert [r.id for r in read_rmath(numbered(1, 2, 1, 4, 55, 6, 9).encode())] == [1, 2, 3, 4, 5, 6, 9]
    with pytest.raises(InputError, match="Two RMath records have id 2"):
        read_rmath(numbered(1, 2, 2).encode())


def test_a_record_beyond_repair_is_an_error_not_a_gap():
    with pytest.raises(InputError, match="line 6 cannot be read: it has no answer"):
        read_rmath((RECORD + numbered(2).replace('"answer":"Una",', "")).encode())


EDITS = st.tuples(
    st.integers(0, 2 * len(RECORD)),
    st.integers(0, 12),
    st.sampled_from([*'{}[]":,：\\\t²', "", '"id":', "{" * 2000, "9" * 5000, "\\u12"]) | st.text(max_size=4),
)


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(st.lists(EDITS, min_size=1, max_size=4))
def test_any_damage_gives_records_or_an_input_error(edits):
    text = numbered(1, 2)
    for start, length, insert in edits:
        text = text[:start] + insert + text[start + length :]
    try:
        records = read_rmath(text.encode())
    except InputError as error:
        assert str(error)
    else:
        assert len(records) == text.count('"B_num"')


@copies
@pytest.mark.parametrize(
    ("dataset", "absent", "sound", "joined", "renumbered"),
    [("rmath-en", {97, 166}, 129, {72, 76}, {16}), ("rmath-zh", {166}, 135, {69, 72, 76}, {147})],
)
def test_every_rmath_record_is_read(dataset, absent, sound, joined, renumbered, caplog):
    items = load(dataset, data=COPIES)
    records = {item.record.id: item.record for item in items}
    assert list(records) == [n for n in range(1, 201) if n not in absent]
    assert Counter(item.status for item in items)["sound"] == sound
    assert {n for n, r in records.items() if "keyless" in str(r.repairs)} == joined
    assert {n for n, r in records.items() if "corrected" in str(r.repairs)} == renumbered
    for record in records.values():
        assert record.class_b.keys() == record.b_num.keys()
        assert record.class_c and list(record.objects) == ["subject", "act"]
        sizes = {len(statement) for group in record.class_b.values() for statement in group}
        assert sizes == ({2} if record.category == "nested" else {1})
    for number in (6, 35, 46, 77, 79):
        assert any(len(set(group)) < len(group) for group in records[number].class_b.values())
    assert not caplog.text, "the copy matches the pinned checksum"


@copies
def test_the_wrong_language_of_rmath_is_refused():
    with pytest.raises(InputError, match="not rmath-zh"):
        load("rmath-zh", data=COPIES / "rmath" / "RMATH_in_English")


@copies
@pytest.mark.parametrize(("dataset", "size"), [("logical-deduction", 300), ("grid-puzzle", 274)])
def test_every_fifth_item_is_dev(dataset, size, caplog):
    items = load(dataset, data=COPIES)
    assert len({item.id for item in items}) == size
    assert load(dataset, data=COPIES, split="dev") == items[::5]
    for item in items:
        assert (
            item.gold in item.options and f"\n{item.gold}) " in item.text
            if item.options
            else "|" not in item.text
        )
    assert not caplog.text, "the copy matches the pinned checksum"


@copies
def test_the_grid_checksum_covers_the_first_four_columns_only():
    with locate("grid-puzzle", COPIES).open(encoding="utf-8", newline="") as stream:
        rows = [[*row, "a model's reply"] for row in csv.reader(stream)]
    wider = io.StringIO()
    csv.writer(wider).writerows(rows)
    assert UPSTREAM["grid-puzzle"].matches(wider.getvalue().encode())
    assert not UPSTREAM["grid-puzzle"].matches(wider.getvalue().replace("|", "!", 1).encode())


@pytest.fixture
def pin(monkeypatch, tmp_path):
    monkeypatch.setenv("RMATH_CACHE_DIR", str(tmp_path))
    digest = hashlib.sha256(RECORD.encode()).hexdigest()
    return lambda server: monkeypatch.setitem(UPSTREAM, "rmath-en", Upstream(f"{server.url}/file", digest))


def test_a_set_is_downloaded_once_and_again_if_its_copy_is_damaged(pin, tmp_path):
    with ScriptedServer(Response(RECORD.encode())) as server:
        pin(server)
        first = load("rmath-en")
        assert (load("rmath-en"), len(server.requests)) == (first, 1)
        next(tmp_path.rglob("file")).write_text("damaged")
        assert (load("rmath-en"), len(server.requests)) == (first, 2)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (Response(b"other"), "checksum"),
        (Response(RECORD.encode(), cut=True), "checksum"),
        (Response(b"", 404), "404"),
        (DROP, "Cannot download"),
    ],
)
def test_a_bad_download_leaves_nothing_and_says_what_to_do(pin, tmp_path, step, cause):
    with ScriptedServer(step) as server, pytest.raises(RMathError, match=f"{cause}.*--data"):
        pin(server)
        load("rmath-en")
    assert not list(tmp_path.iterdir())


def test_the_bundled_puzzles_are_all_dev():
    statuses = Counter(item.status for item in load("puzzles", split="dev"))
    assert statuses == {"sound": 24, "ambiguous": 2, "contradictory": 2, "not_a_puzzle": 2}
    with pytest.raises(InputError, match="no test items"):
        load("puzzles", split="test")


def test_a_users_file(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text(
        "Text,Answer,Answers,Status\nWho?,Una,,\n谁？,,甲;乙,\nWho?,,,Contradictory\nWho?,,,", "utf-8"
    )
    assert [(item.lang, item.status, item.answers) for item in load(str(path), split="test")] == [
        ("en", "sound", ("Una",)),
        ("zh", "ambiguous", ("甲", "乙")),
        ("en", "contradictory", ()),
        ("en", None, ()),
    ]
    with pytest.raises(InputError, match="neither a file nor one of rmath-en"):
        load("rmath")


def test_knights_are_fixed_by_the_seed():
    pytest.importorskip("reasoning_gym", reason="needs the eval extra")
    items = load("knights", seed=1)
    assert items == load("knights", seed=1)
    assert not {item.text for item in items} & {item.text for item in load("knights", seed=2)}
    assert Counter(len(item.answers[0].splitlines()) for item in items) == {2: 50, 3: 50, 4: 50, 5: 50}
    for item in items:
        for name, kind in (row.split(" | ") for row in item.answers[0].splitlines()):
            assert f"{name} is a {kind}" in item.gold.replace(" an ", " a ")


def test_knights_without_the_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "reasoning_gym", None)
    with pytest.raises(InputError, match=r"rmath-agent\[eval\]"):
        load("knights")
