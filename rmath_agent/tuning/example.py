"""A training puzzle with its reading, and the text files that hold them (see data/training/README.md)."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rmath_agent.errors import InputError
from rmath_agent.files.text import MAX_WHOLE_BYTES, read_text

_SPARES = "---"


@dataclass(frozen=True)
class Example:
    declarations: tuple[str, ...]
    rows: tuple[tuple[str, str], ...]
    """Each sentence, with its notation: one or more lines joined by ' ; ', without a citation."""
    status: str
    """The intended verdict."""
    answer: str | None = None
    spares: tuple[tuple[str, str], ...] = ()
    """Further rows on the same declarations. They teach wording, and are no part of the puzzle."""

    @property
    def notation(self) -> str:
        if self.declarations == ("nonpuzzle",):
            return "nonpuzzle"
        cited = (f"[{number}] {reading}" for number, (_, reading) in enumerate(self.rows, 1))
        return "\n".join([*self.declarations, *cited])

    @property
    def sentences(self) -> list[str]:
        return [sentence for sentence, _ in self.rows]

    def __str__(self) -> str:
        header = f"=== {self.status}" + (f": {self.answer}" if self.answer else "")
        rows, spares = ([" >> ".join(row) for row in part] for part in (self.rows, self.spares))
        return "\n".join([header, *self.declarations, *rows, *([_SPARES, *spares] if spares else [])])


def read_examples(path: Path) -> Iterator[tuple[int, Example]]:
    """Each example in a file, with the line that it starts on."""
    lines = read_text(path, max_bytes=MAX_WHOLE_BYTES).splitlines()
    starts = [index for index, line in enumerate(lines) if line.startswith("===")]
    if not starts:
        raise InputError(f"{path} holds no example: each starts with a line such as '=== solved: Ada'")
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        status, _, answer = lines[start].removeprefix("===").partition(":")
        body = [line.strip() for line in lines[start + 1 : end] if line.strip()]
        cut = body.index(_SPARES) if _SPARES in body else len(body)
        declarations = tuple(line for line in body if " >> " not in line and line != _SPARES)
        rows, spares = _rows(body[:cut]), _rows(body[cut:])
        yield start + 1, Example(declarations, rows, status.strip(), answer.strip() or None, spares)


def _rows(lines: list[str]) -> tuple[tuple[str, str], ...]:
    parts = (line.rpartition(" >> ") for line in lines)
    return tuple((sentence.strip(), reading.strip()) for sentence, arrow, reading in parts if arrow)
