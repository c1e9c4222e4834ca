"""A result as plain text, with the answer first."""

import re
import unicodedata
from collections.abc import Iterator

from rmath_agent.render.outline import Block, Code, Item, Outline, Section, Table
from rmath_agent.render.plain import one_line
from rmath_agent.result import Result

_INDENT = "  "
_PIECE = re.compile(r" *(?:[“（「]?[\u2e80-\u9fff]|[^ \u2e80-\u9fff]+)[，。、；：？！）”」]*")
"""A line may break before a word or a Chinese character, but not before closing punctuation."""


def render(result: Result, columns: int | None = None) -> str:
    """Prose is wrapped to the number of columns, if one is given."""
    outline = Outline(result)
    colon = outline.say.colon.strip()
    return "\n\n".join("\n".join(_section(section, colon, columns)) for section in outline.sections())


def width(text: str) -> int:
    """The columns that a terminal gives the text."""
    return sum(
        0
        if unicodedata.category(c) in ("Mn", "Me", "Cf")
        else 2
        if unicodedata.east_asian_width(c) in "WF"
        else 1
        for c in text
    )


def _section(section: Section, colon: str, columns: int | None) -> Iterator[str]:
    if section.title:
        yield section.title + colon
    margin = max((width(block.marker) for block in section.blocks if isinstance(block, Item)), default=0)
    for before, block in zip([None, *section.blocks], section.blocks, strict=False):
        if isinstance(before, Table) and isinstance(block, Table):
            yield ""
        if isinstance(block, str) and not section.title:
            yield one_line(block)  # the verdict stays on one line, for scripts
        else:
            yield from ((_INDENT + line).rstrip() for line in _block(block, margin, columns))


def _block(block: Block, margin: int, columns: int | None) -> Iterator[str]:
    room = columns - len(_INDENT) if columns else None
    match block:
        case str():
            yield from _wrapped(block, "", room)
        case Code(lines):
            yield from map(one_line, lines)
        case Table(header, rows):
            cells = [list(map(one_line, row)) for row in (header, *rows) if row]
            widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
            if header:
                cells.insert(1, ["-" * size for size in widths])
            yield from ("  ".join(map(_padded, row, widths)) for row in cells)
        case Item(text, marker, details, code):
            lead, hanging = _padded(marker, margin) + " ", " " * (margin + 1)
            if text:
                yield from _wrapped(text, lead, room)
            for detail in details:
                yield from _wrapped(detail, hanging + _INDENT, room)
            if text and code:
                yield f"{hanging}=> {one_line(' ; '.join(code))}"
            elif code:
                yield from (lead + one_line(line) for line in code)


def _padded(text: str, size: int) -> str:
    return text + " " * (size - width(text))


def _wrapped(text: str, lead: str, room: int | None) -> Iterator[str]:
    line, used = lead, width(lead)
    for at, piece in enumerate(_PIECE.findall(one_line(text))):
        if room and at and used + width(piece) > room:
            yield line
            line, used, piece = " " * width(lead), width(lead), piece.lstrip(" ")
        line, used = line + piece, used + width(piece)
    yield line
