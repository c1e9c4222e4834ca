"""Tell which encoding a file is in: UTF-8, UTF-16, Windows-1252 or GB18030.

Each candidate is judged by the share of characters that would be odd in text saved that way. General
detectors need more evidence than one accented name in a short puzzle, and guess when they lack it.
"""

import codecs
import re
from collections.abc import Callable
from typing import BinaryIO

from rmath_agent.errors import InputError

CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_SAMPLE = 1 << 16
_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DOCUMENTS = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a ZIP archive or an Office document",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"\x1f\x8b": "a gzip archive",
    b"{\\rtf": "an RTF document",
}
_ODD_WESTERN = re.compile("[ÂÃâ][^\x00-\x7f]|[¡-ÿ]{3,}|[¡£][¡-ÿ]|[¤¦¨¬¯¸ƒˆ˜]")
_HAN_IN_WORD = re.compile("(?<=[a-z])[\u4e00-\u9fff]+|[\u4e00-\u9fff]+(?=[a-z])")


def detect(stream: BinaryIO, name: str) -> str:
    """The codec that reads this seekable stream."""
    head = stream.read(_SAMPLE)
    for mark, codec in _MARKS:
        if head.startswith(mark):
            return codec
    for mark, kind in _DOCUMENTS.items():
        if head.startswith(mark):
            raise InputError(f"{name} is {kind}, not plain text. Save it as UTF-8 text or CSV.")

    binary = bool(CONTROL.search(head.decode("latin-1")))
    odds = {codec: _judge(head, codec, _odd_wide) for codec in ("utf-16-le", "utf-16-be")}
    if not binary:
        sample = _beyond_ascii(stream)
        as_utf8 = codecs.getincrementaldecoder("utf-8")("replace").decode(sample, len(sample) < _SAMPLE)
        damaged = as_utf8.count("\ufffd")
        if 2 * damaged <= _count_beyond_ascii(as_utf8):
            return "utf-8"  # Whoever reads it reports any damage.
        odds["cp1252"] = _judge(sample, "cp1252", _odd_western)
        odds["gb18030"] = _judge(sample, "gb18030", _odd_chinese)

    best, second = sorted(odds, key=odds.__getitem__)[:2]
    if binary and odds[best] > 0.2:
        raise InputError(f"{name} holds binary data, not text.")
    if odds[best] > 0.4:
        raise InputError(f"{name} is not in UTF-8, UTF-16, Windows-1252 or GB18030. Save it as UTF-8.")
    if odds[best] == odds[second]:
        raise InputError(f"The encoding of {name} could be {best} or {second}. Save it as UTF-8.")
    return best


def _beyond_ascii(stream: BinaryIO) -> bytes:
    """The first lines that are not plain ASCII, however deep in the file they lie."""
    stream.seek(0)
    sample = bytearray()
    while len(sample) < _SAMPLE and (line := stream.readline(_SAMPLE)):
        if not line.isascii():
            sample += line
    return bytes(sample)


def _judge(data: bytes, codec: str, odd_share: Callable[[str], float]) -> float:
    try:
        text = codecs.getincrementaldecoder(codec)().decode(data, len(data) < _SAMPLE)
    except UnicodeError:
        return 1.0
    return 1.0 if not text or CONTROL.search(text) else odd_share(text)


def _count_beyond_ascii(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))


def _oddness(char: str) -> float:
    """0 for alphabets, punctuation and everyday Chinese; 1 for what wrong decoding tends to give."""
    if char < "\u0700" or "\u2000" <= char <= "\u206f" or char == "€" or char.encode("gb2312", "ignore"):
        return 0.0
    if "\U0001f300" <= char <= "\U0001faff":  # Emoji.
        return 0.0
    everyday_traditional = b"\xa4\x40" <= char.encode("big5", "ignore") <= b"\xc6\x7e"
    return 0.2 if everyday_traditional else 1.0


def _odd_wide(text: str) -> float:
    share = sum(map(_oddness, text[:2000])) / len(text[:2000])
    # A few bytes in another encoding can pair up into everyday Chinese by chance.
    convincing = len(text) >= 12 or text.isascii() or any(char in text for char in " \n，。？")
    return share if convincing else share + 0.3


def _odd_western(text: str) -> float:
    return sum(map(len, _ODD_WESTERN.findall(text))) / max(1, _count_beyond_ascii(text))


def _odd_chinese(text: str) -> float:
    inside_words = sum(len(run) == 1 for run in _HAN_IN_WORD.findall(text))
    return (sum(map(_oddness, text)) + inside_words) / max(1, _count_beyond_ascii(text))
