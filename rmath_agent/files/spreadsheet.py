"""Write CSV that is safe to open in a spreadsheet."""

import codecs
import csv
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rmath_agent.files.atomic import replacing

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")


def write_csv(
    path: str | os.PathLike[str], rows: Iterable[Mapping[str, object]], columns: Sequence[str]
) -> None:
    """Write the named columns, in UTF-8 with the byte order mark that Excel needs.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. Lists and objects become JSON.
    """
    with replacing(Path(path)) as stream:
        text = codecs.getwriter("utf-8-sig")(stream, "replace")
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_cell, columns))
        writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def _cell(value: object) -> str | float:
    if value is None:
        return ""
    if isinstance(value, int | float):
        return value
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return "'" + text if _FORMULA.match(text) else text
