"""The text that the embedded model is trained on, and continues.

It sees the whole puzzle, then is handed one sentence at a time and writes that sentence's lines, which keeps
a small model from drifting between clues. It writes the declarations either before the lines or after them.
The two orders go wrong in different ways, so agreement between them is evidence that a reading is right.
"""

import unicodedata
from collections.abc import Container, Iterator, Sequence

SETS_CUE = "Sets:"
_PLAIN = str.maketrans("“”„‘’–—", '"""\'\'--')


def _plain(sentence: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", sentence).translate(_PLAIN).split())


def opening(sentences: Sequence[str]) -> str:
    return f"Puzzle: {' '.join(map(_plain, sentences))}\n"


def cue(sentence: str) -> str:
    return f"- {_plain(sentence)} >>"


def reply(notation: str) -> str:
    return f" {notation}\n"


def segments(
    declarations: Sequence[str],
    rows: Sequence[tuple[str, str]],
    *,
    sets_first: bool,
    skip: Container[int] = (),
) -> Iterator[tuple[str, bool]]:
    """A whole transcript in pieces, each with whether the model writes it. Skipped rows get no turn."""
    yield opening([sentence for sentence, _ in rows]), False
    sets = [(SETS_CUE, " ; ".join(declarations))]
    lines = [(cue(sentence), notation) for at, (sentence, notation) in enumerate(rows) if at not in skip]
    if sets_first and "nonpuzzle" in declarations:
        lines = []
    for given, written in sets + lines if sets_first else lines + sets:
        yield given, False
        yield reply(written), True
