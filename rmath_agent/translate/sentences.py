"""Splitting a puzzle into the sentences that a reading cites.

General-purpose splitters keep a quotation whole and need a space after a full stop. Pasted puzzles often have
neither closing quotes nor spaces, and their list numbers look like the ends of sentences.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_END = re.compile(r"(?:[.?!;．]+|[。？！；]+)(?:[”」』)）]|[\"'’*](?![A-Za-z]))*")
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Capt|Sgt|Col|Rev|vs|No)|\b[A-Za-z]\.[A-Za-z])$"
)
_MARKER = re.compile(
    r"(?:[-*•·▪]\s|[(（\[]?(?:\d{1,2}|[A-Ha-h])[)）\]]|\d{1,2}[.,、．:](?!\d)|[①-⑳]|[一二三四五六七八九十]、)"
)
_NUMBERED = re.compile(
    r"(?:(?<=[\s.。;；?!:：,，\"'”’])|^)(?:[(（](\d{1,2})[)）]|(\d{1,2})[.,、．)）](?!\d))|(?<![\d.])([①-⑳])"
)
_LETTERED = re.compile(r"(?<!\S)\(?([A-Ha-h])\)(?=\s)")
_ITEM_LETTER = re.compile(r"\(?([A-Z])[.)]")
_BARE_MARKER = re.compile(
    r"\W*(?:(?:Q|Question|Problem|Clue|No)(?![a-z])\.?\s*)?(?:\d{1,3}|[A-Za-z]|[ivx]{2,4})?\W*"
)
_WRAPPED_WIDTH = 30
_OPEN_ENDED = re.compile(
    r"(?:,|\b(?:the|an?|and|or|nor|of|to|is|not|than|that|if|then|by|with|from|n?either))$"
)


@dataclass(frozen=True)
class Sentence:
    text: str
    """With its white space folded."""
    start: int
    end: int


def split(text: str) -> list[Sentence]:
    sentences = []
    for start, end in _paragraphs(text):
        for cut in (*_cuts(text[start:end], start), end):
            piece = text[start:cut]
            if cut == end or not _BARE_MARKER.fullmatch(piece):
                if re.search(r"[^\W_]", piece):
                    first = start + len(piece) - len(piece.lstrip())
                    sentences.append(Sentence(_unwrapped(piece), first, start + len(piece.rstrip())))
                start = cut
    return sentences


def without_letter(sentences: Sequence[str], at: int) -> str:
    """The sentence, less its letter if it is an item of a lettered list. A lone "B." may be an initial."""
    letters = {ord(found[1]) for found in map(_ITEM_LETTER.match, sentences) if found}
    own = _ITEM_LETTER.match(sentences[at])
    listed = own and not letters.isdisjoint({ord(own[1]) - 1, ord(own[1]) + 1})
    return sentences[at][own.end() :] if own and listed else sentences[at]


def _unwrapped(piece: str) -> str:
    return " ".join(re.sub(r"(?<=[\u2e80-\u9fff，、])[\r\n]+", "", piece).split())


def _paragraphs(text: str) -> Iterator[tuple[int, int]]:
    """Lines, except that a line which was wrapped in mid-sentence runs on into the next."""
    lines = list(re.finditer(r"[^\r\n]*\S[^\r\n]*", text))
    width = max((len(line[0].rstrip()) for line in lines), default=0)
    last_stop = max(map(text.rfind, ".?!。？！"))  # chat has short lines and no stops, and is not wrapped
    start = None
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        start = line.start() if start is None else start
        adjacent = following and text[line.end() : following.start()] in ("\n", "\r\n", "\r")
        if not (
            following
            and adjacent
            and last_stop > line.end()
            and _wraps(line[0].rstrip(), following[0].strip(), width)
        ):
            yield start, line.end()
            start = None


def _wraps(line: str, following: str, width: int) -> bool:
    if width < _WRAPPED_WIDTH or _MARKER.match(following) or re.match(r"[|\[#]|[\w ]{1,20}[:：]", following):
        return False
    word = following.split()[0] if following[0].isascii() else following[0]
    full = len(line) + 1 + len(word) > width
    # A lone long line with no full stop is as likely a heading or a casual clue as a wrapped one.
    runs_on = word[0].islower() or not word.isascii() or _OPEN_ENDED.search(line)
    return full and bool(len(line) < width or runs_on)


def _cuts(paragraph: str, offset: int) -> list[int]:
    items = _list_items(paragraph)
    cuts = {start for start, _ in items}
    for end in _END.finditer(paragraph):
        before, after = (
            paragraph[max(0, end.start() - 12) : end.start()],
            paragraph[end.end() : end.end() + 40],
        )
        if any(start <= end.start() < stop for start, stop in items):
            continue
        if end[0] in (".", "．") and not any(start == end.end() for start, _ in items):
            decimal = before[-1:].isdigit() and after[:1].isdigit()
            initial = re.match(r"[A-Za-z]\.", after) and re.search(r"\b[A-Za-z]$", before)
            if decimal or initial or after.startswith(",") or _ABBREVIATION.search(before):
                continue
        if end[0][-1] in "\"'”’" and re.match(r",? (?:[a-z]+(?:ed|s)|said|wrote|put)\b", after):
            continue  # "It was Bo!" said Ada.
        cuts.add(end.end())
    return sorted(offset + cut for cut in cuts if 0 < cut < len(paragraph))


def _list_items(paragraph: str) -> list[tuple[int, int]]:
    """The markers of lists that run on inside a paragraph: each follows punctuation, and they count up."""
    items = []
    for pattern in (_NUMBERED, _LETTERED):
        run: list[re.Match[str]] = []
        for found in pattern.finditer(paragraph):
            mark = found[found.lastindex or 0].lower()
            value = ord(mark) - 0x245F if mark >= "①" else int(mark) if mark.isdigit() else ord(mark) - 96
            before = paragraph[: found.start()].rstrip()
            opens = not before or not before[-1].isalnum() or found[0][-1] in ")）"
            enumerates = re.match(r"\s*(?:\d|and\b|or\b)", paragraph[found.end() :]) and found[0][-1] in ",、"
            if value == len(run) + 1 and opens and not enumerates:
                run.append(found)
        if len(run) > 1:
            items += [found.span() for found in run]
    return items
