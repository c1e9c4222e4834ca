"""A training puzzle with its reading, and the text files that hold them (see data/training/README.md)."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rmath_agent.errors import InputError
from rmath_agent.files.text import MAX_WHOLE_BYTES, read_text


@dataclass(frozen=True)
class Example:
    declarations: tuple[str, ...]
    rows: tuple[tuple[str, str], ...]
    """Each sentence, with its notation: one or more lines joined by ' ; ', without a citation."""
    status: str
    """The intended verdict."""
    answer: str | None = None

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
        rows = (f"{sentence} >> {reading}" for sentence, reading in self.rows)
        return "\n".join([header, *self.declarations, *rows])


def read_examples(path: Path) -> Iterator[tuple[int, Example]]:
    """Each example in a file, with the line that it starts on."""
    lines = read_text(path, max_bytes=MAX_WHOLE_BYTES).splitlines()
    starts = [index for index, line in enumerate(lines) if line.startswith("===")]
    if not starts:
        raise InputError(f"{path} holds no example: each starts with a line such as '=== solved: Ada'")
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        status, _, answer = lines[start].removeprefix("===").partition(":")
        body = [line.rpartition(" >> ") for line in lines[start + 1 : end] if line.strip()]
        declarations = tuple(reading.strip() for _, arrow, reading in body if not arrow)
        rows = tuple((sentence.strip(), reading.strip()) for sentence, arrow, reading in body if arrow)
        yield start + 1, Example(declarations, rows, status.strip(), answer.strip() or None)
