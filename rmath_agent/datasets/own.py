"""Puzzles with their answers in a table: a user's file, or data/puzzles.jsonl."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import get_args

from rmath_agent.datasets.item import Item, Split, Status
from rmath_agent.datasets.public import language
from rmath_agent.errors import InputError
from rmath_agent.files import Row, read_rows

_STATUSES: dict[str, Status] = {status: status for status in get_args(Status)} | {"solved": "sound"}


def own_puzzles(path: Path, default_split: Split) -> Iterator[Item]:
    """Only the text is required. docs/data.md lists the other fields."""
    for row in read_rows(path):
        gold = _field(row, "answer") or _field(row, "gold")
        answers = _values(row.extra.get("answers")) or ((gold,) if gold else ())
        implied = {0: "", 1: "sound"}.get(len(answers), "ambiguous")
        status = _field(row, "status").lower().replace(" ", "_") or implied
        split = _field(row, "split").lower() or default_split
        if status and status not in _STATUSES:
            raise InputError(
                f"{path}: the status of {row.id} is {status!r}, not one of {', '.join(_STATUSES)}."
            )
        if _STATUSES.get(status) == "sound" and len(answers) != 1:
            raise InputError(f"{path}: {row.id} is marked {status}, so it needs exactly one answer.")
        if split not in ("dev", "test"):
            raise InputError(f"{path}: the split of {row.id} is {split!r}, not dev or test.")
        yield Item(
            id=row.id,
            text=row.text,
            lang=_field(row, "lang").lower() or language(row.text),
            split="dev" if split == "dev" else "test",
            family=_field(row, "family") or row.id,
            category=_field(row, "category") or _field(row, "kind"),
            options=_values(row.extra.get("options")),
            gold=gold or (answers[0] if len(answers) == 1 else None),
            status=_STATUSES.get(status),
            answers=answers,
            note=_field(row, "note"),
        )


def _field(row: Row, name: str) -> str:
    return _short(row.extra.get(name))


def _short(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value).strip()


def _values(cell: object) -> tuple[str, ...]:
    """A list, or a cell that holds a JSON list or values between semicolons."""
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    values = cell if isinstance(cell, list) else _short(cell).split(";")
    return tuple(filter(None, map(_short, values)))
