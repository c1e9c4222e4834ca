"""The text that the embedded model is trained on, and continues.

It sees the whole puzzle and writes the declarations, which need all of it. Then it is handed one sentence
at a time and writes that sentence's lines, which keeps a small model from drifting between clues.
"""

import unicodedata
from collections.abc import Iterator, Sequence

_PLAIN = str.maketrans("“”„‘’–—", '"""\'\'--')


def _plain(sentence: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", sentence).translate(_PLAIN).split())


def opening(sentences: Sequence[str]) -> str:
    return f"Puzzle: {' '.join(map(_plain, sentences))}\nSets:"


def cue(sentence: str) -> str:
    return f"- {_plain(sentence)} >>"


def reply(notation: str) -> str:
    return f" {notation}\n"


def segments(declarations: Sequence[str], rows: Sequence[tuple[str, str]]) -> Iterator[tuple[str, bool]]:
    """A whole transcript in pieces, each with whether the model writes it."""
    yield opening([sentence for sentence, _ in rows]), False
    yield reply(" ; ".join(declarations)), True
    if "nonpuzzle" not in declarations:
        for sentence, notation in rows:
            yield cue(sentence), False
            yield reply(notation), True
