"""Read a table of puzzles from JSON Lines, JSON, CSV or TSV. The content decides the format."""

import csv
import json
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from rmath_agent.errors import InputError
from rmath_agent.files.text import MAX_WHOLE_BYTES, open_text

_TEXT_NAMES = ("text", "puzzle", "puzzle_text", "problem", "question", "题目", "题面")
_ID_NAMES = ("id", "puzzle_id", "编号")
_FENCE = re.compile(r"```\w*\s*")
_HEADER_WITHIN = 50
_WHOLE_LINE = "\x1f"
"""The delimiter of a one-column file, where a comma is part of the text."""

Record = tuple[str, Any]
"""Where in the file something stands, such as "line 3", and what stands there."""


@dataclass(frozen=True)
class Row:
    id: str
    text: str
    extra: dict[str, Any] = field(default_factory=dict)
    """The other fields, named in lower case with underscores for spaces."""


def read_rows(path: str | os.PathLike[str], encoding: str | None = None) -> Iterator[Row]:
    """Each row in turn. A fault is raised where it stands, so read once through before costly work."""
    seen: dict[str, str] = {}
    with open_text(path, encoding) as stream:
        try:
            for place, record in _records(stream, Path(path).suffix.lower()):
                row = _row(record, place, len(seen) + 1)
                if row.id in seen:
                    raise InputError(f"duplicate id {row.id!r} at {seen[row.id]} and {place}.")
                seen[row.id] = place
                yield row
        except InputError as error:
            raise InputError(f"{os.fspath(path)}: {error}") from None
    if not seen:
        raise InputError(f"{os.fspath(path)} is empty: it holds no rows.")


def _row(record: Any, place: str, number: int) -> Row:
    if isinstance(record, str):
        record = {"text": record}
    if not isinstance(record, dict):
        raise InputError(f"{place} is not an object with a text field.")
    fields = {_plain(name): value for name, value in record.items()}
    if len(fields) < len(record):
        raise InputError(f"{place} has two fields whose names differ only in case or spacing.")
    names = [name for name in _TEXT_NAMES if name in fields]
    if not names:
        raise InputError(f"{place} has no text field, only: {', '.join(fields)[:200] or 'nothing'}.")
    if names[0] != "text" and len(names) > 1:
        raise InputError(f"at {place}, both {names[0]} and {names[1]} could be the puzzle. Call one text.")
    text = fields.pop(names[0])
    if not isinstance(text, str | None):
        raise InputError(f"the text at {place} is not a string.")
    key = next((fields.pop(name) for name in _ID_NAMES if name in fields), None)
    if isinstance(key, dict | list):
        raise InputError(f"the id at {place} is not a string or a number.")
    if isinstance(key, float) and key.is_integer():
        key = int(key)
    key = "" if key is None else str(key).strip()
    return Row(key or str(number), re.sub(r"\r\n?", "\n", text or "").strip(), fields)


def _plain(name: str) -> str:
    name = unicodedata.normalize("NFKC", name).replace("\ufeff", "").strip(" \t\n\"':")
    return re.sub(r"[\s_-]+", "_", name).casefold()


def _lines(stream: TextIO) -> Iterator[str]:
    """From the top, less the byte order marks of joined files and the fence of a table pasted from a chat."""
    stream.seek(0)
    while line := stream.readline(MAX_WHOLE_BYTES):
        if len(line) == MAX_WHOLE_BYTES:
            raise InputError(f"a line is longer than {MAX_WHOLE_BYTES:,} characters.")
        line = line.strip("\ufeff\x1a")
        yield "\n" if _FENCE.fullmatch(line) else line


def _records(stream: TextIO, suffix: str) -> Iterable[Record]:
    start = list(islice((line.strip() for line in _lines(stream) if line.strip()), 2))
    if not start:
        return ()
    looks_like_json = re.match(r'\{\s*("|\}|$)|\[\s*([{"\]]|$)', start[0])
    if not looks_like_json and suffix not in (".json", ".jsonl", ".ndjson"):
        return _table(stream)
    if len(start) > 1:
        with suppress(InputError):
            _parse(start[0], 1)
            return _json_lines(stream)
    return _json_document(stream)


def _parse(text: str, first_line: int) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"line {line}, column {error.colno} is not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise InputError(
            f"the JSON at line {first_line} is nested too deeply or has a huge number."
        ) from None


def _json_lines(stream: TextIO) -> Iterator[Record]:
    for number, line in enumerate(_lines(stream), 1):
        if line.strip():
            yield f"line {number}", _parse(line.rstrip(), number)


def _json_document(stream: TextIO) -> Iterator[Record]:
    """A list of rows, one row, or an object that wraps one list of rows."""
    stream.seek(0)
    stream.read(MAX_WHOLE_BYTES)
    if stream.read(1):
        raise InputError(f"one JSON document may hold {MAX_WHOLE_BYTES:,} characters. Use JSON Lines.")
    document = _parse("".join(_lines(stream)), 1)
    if isinstance(document, dict) and not any(_plain(name) in _TEXT_NAMES for name in document):
        lists = [value for value in document.values() if isinstance(value, list)]
        if len(lists) == 1:
            document = lists[0]
    for number, record in enumerate(document if isinstance(document, list) else [document], 1):
        yield f"item {number}", record


def _table(stream: TextIO) -> Iterator[Record]:
    header_line, delimiter, header = _find_header(stream)
    named = [name for name in header if name]
    if repeated := [name for name in named if named.count(name) > 1]:
        raise InputError(f"the header at line {header_line} has two columns called {repeated[0]}.")
    lines = islice(_lines(stream), header_line, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    width = max(i for i, name in enumerate(header, 1) if name)
    place = f"line {header_line + 1}"
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[width:]):
                raise InputError(
                    f"{place} has more cells than the header. Put text that holds {delimiter!r} in quotes."
                )
            if any(cell.strip() for cell in cells) and [_plain(cell) for cell in cells] != header:
                cells += [""] * (width - len(cells))
                yield place, {name: cell for name, cell in zip(header, cells, strict=False) if name}
            place = f"line {header_line + reader.line_num + 1}"
    except csv.Error as error:
        raise InputError(f"the row at {place} is not valid CSV ({error}). Check its quotes.") from None


def _find_header(stream: TextIO) -> tuple[int, str, list[str]]:
    """The line number, delimiter and names of the header, which may stand under a title."""
    found = []
    for number, line in enumerate(islice(_lines(stream), _HEADER_WITHIN), 1):
        for delimiter in ",;\t|":
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                names = [_plain(cell) for cell in cells]
                if any(name in _TEXT_NAMES for name in names):
                    found.append((number, delimiter if len(names) > 1 else _WHOLE_LINE, names))
    if not found:
        raise InputError(f"no header with a column called text in the first {_HEADER_WITHIN} lines.")
    # A title may be the one word "Puzzle"; a header with more names beats it.
    return next((header for header in found if sum(map(bool, header[2])) > 1), found[0])
