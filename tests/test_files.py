import csv
import json
import random
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rmath_agent.errors import InputError
from rmath_agent.files import Row, read_rows, read_text, write_csv

WESTERN = [
    "Renée has the cat.\nWho has the dog?",
    "Bo doesn’t row. Who rows?",
    "“I lie,” says José – or was it Zoë?",
    "Conceição owns the café.",
    "Ann\xa0has\xa0£5… who has €6?",
    "Søren and Åsa met Günther.",
]
CHINESE = ["张三养猫，李四不养狗。\n谁养鱼？", "谁养猫？", "Ann和Bo都不养猫。", "張三養貓，誰養魚？"]
WIDE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030"]
ROWS = [("a", 'Ann says, "no"; Bo\nnods.'), ("b", "Is it José?")]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(text, encoding) for text in WESTERN + CHINESE for encoding in WIDE]
    + [(text, "cp1252") for text in WESTERN],
)
def test_text_is_the_same_however_it_was_saved(text, encoding):
    assert read_text(text.replace("\n", "\r\n").encode(encoding)) == text


def test_an_accent_far_into_the_file_decides_its_encoding():
    text = "plain words\n" * 20_000 + "Renée"
    assert read_text(text.encode("cp1252")) == text


def test_a_named_encoding_is_obeyed():
    russian = "Кто держит кошку, а кто собаку?"
    assert read_text(russian.encode("cp1251"), "cp1251") == russian
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read_text(russian.encode("cp1251"))
    with pytest.raises(InputError, match="Unknown text encoding"):
        read_text(b"a", "klingon")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b"\0" * 64, "binary"),
        (random.Random(0).randbytes(4000), "binary"),
        (b"%PDF-1.7 words", "PDF"),
        (b"PK\x03\x04", "Office"),
        (b"a" * (2**20 + 1), "too large"),
        ("张三养猫李四养狗".encode()[:-1], "damaged"),
    ],
    ids=range(8),
)
def test_what_is_not_text_names_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read_text(content)


def test_a_missing_file_and_a_directory_name_the_cause(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_text(tmp_path / "absent")
    with pytest.raises(InputError, match="is a directory"):
        list(read_rows(tmp_path))


@pytest.fixture
def rows_of(tmp_path):
    def read(content, name="in.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return list(read_rows(tmp_path / name))

    return read


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252", "gb18030"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_a_table_as_a_spreadsheet_saves_it(rows_of, delimiter, encoding):
    lines = [["Puzzle", ""], ["Week 3, set B"], [], [" ID", "Text "], ROWS[0], ["", ""], ROWS[1], []]
    quoted = [['"' + cell.replace('"', '""') + '"' for cell in line] for line in lines]
    content = "\n".join(map(delimiter.join, quoted)).replace("\n", "\r\n")
    assert rows_of(content, encoding=encoding) == [Row(*row) for row in ROWS]


def test_json_in_each_layout_under_any_name(rows_of):
    records = [{"Id": id, "TEXT": text} for id, text in ROWS]
    joined = "\r\n\r\n\ufeff".join(map(json.dumps, records))
    for content in (
        joined,
        json.dumps(records),
        json.dumps(records, indent=1),
        json.dumps({"rows": records}),
    ):
        for name in ("in.json", "in.jsonl", "in.txt"):
            assert rows_of(content, name) == [Row(*row) for row in ROWS]


def test_rows_without_ids_are_numbered_and_rows_without_text_are_kept(rows_of):
    assert rows_of("text,Level\na,1\n,\n,2\nc") == [
        Row("1", "a", {"level": "1"}),
        Row("2", "", {"level": "2"}),
        Row("3", "c", {"level": ""}),
    ]
    assert rows_of('{"id": 0, "text": null}', "in.jsonl") == [Row("0", "")]


@pytest.mark.parametrize("table", ["id,text\n1,a", '[\n{"text": "a"}\n]', '{"text": "a"}'])
def test_a_table_pasted_with_its_fence(rows_of, table):
    assert rows_of(f"```data\n{table}\n```\n") == [Row("1", "a")]


def test_commas_in_a_one_column_file_are_text(rows_of):
    assert [row.text for row in rows_of('text\nAnn, Bo; Cy\n"Di, Ed"')] == ["Ann, Bo; Cy", "Di, Ed"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,text\n7,a\n8,b\n7,c", "duplicate id '7' at line 2 and line 4"),
        ('{"id": 7, "text": "a"}\n{"id": "7", "text": "b"}', "duplicate id '7'"),
        ("id,text\n1,Ann, Bo and Cy", "line 2 has more cells"),
        ('id,text\n1,"Ann\n2,Bo', "line 2 is not valid CSV"),
        ("id,body\n1,a", "no header"),
        ("text,Text\na,b", "two columns called text"),
        ("problem,question\na,b", "both problem and question"),
        ("id,text\n", "no rows"),
        ("", "no rows"),
        ('{"text": "a"}\n{"text": ', "line 2, column"),
        ('{"body": "a"}', "no text field, only: body"),
        ('{"text": ["a"]}', "not a string"),
        pytest.param('{"a":' * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_faulty_table_names_the_place(rows_of, content, cause):
    with pytest.raises(InputError, match=cause):
        rows_of(content)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([b"id", b"text", *(bytes([b]) for b in b'{}[]:,;"\n\r\t1\0\xff\xfe\xe9')])))
def test_any_bytes_give_rows_or_an_input_error(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "fuzz.csv"
    path.write_bytes(b"".join(pieces))
    try:
        assert all(row.id for row in read_rows(path))
    except InputError as error:
        assert "fuzz.csv" in str(error)


@pytest.mark.parametrize(("head", "line"), [("text\n", "%s\n"), ("", '{"text": "%s"}\n')])
def test_rows_are_streamed(tmp_path, head, line):
    (tmp_path / "in").write_text(head + line % ("word " * 2000) * 1000)
    tracemalloc.start()
    count = sum(1 for _ in read_rows(tmp_path / "in"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1000 and peak < 2_000_000


def test_written_text_never_becomes_a_formula(tmp_path):
    risky = ["=1+1", "+1", "-1", "@A1", " =1", "\t1", "\n=1", "＝1"]
    values = [*risky, "张三;=1", -2, None, ["é"]]
    write_csv(tmp_path / "out.csv", ({"=a": value, "other": 1} for value in values), ["=a"])
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        cells = [cell for (cell,) in csv.reader(stream)]
    assert cells == ["'=a", *("'" + text for text in risky), "张三;=1", "-2", "", '["é"]']
