"""A reading as a file to correct: the notation, with each sentence as a comment above its lines."""

import hashlib
import re

from rmath_agent.logic.parser import parse
from rmath_agent.logic.printer import print_reading
from rmath_agent.logic.syntax import FORMAT_VERSION
from rmath_agent.render.plain import one_line
from rmath_agent.result import Result

_STAMP = "# Saved by rmath-agent, checksum "
_CITATION = re.compile(r"\s*\[([0-9]{1,6})")
_SENTENCE = re.compile(r"^# \[([0-9]{1,6})\] (.*?)\r?$", re.MULTILINE)


def to_saved(result: Result) -> str:
    """The trusted reading, or else the draft, which need not even parse."""
    notation = print_reading(parse(result.notation), spans=False) if result.notation else result.draft or ""
    rows = ["# Edit a line, then run: rmath-agent check THIS_FILE"]
    if result.notation is None:
        rows += [f"# Not trusted: {one_line(line)}" for line in (result.message or "").split("\n")]
    rows += [f"format {FORMAT_VERSION}", ""]
    waiting = list(enumerate(result.sentences, 1))

    def comment_up_to(last: int) -> None:
        while waiting and waiting[0][0] <= last:
            number, sentence = waiting.pop(0)
            rows.extend(["", f"# [{number}] {one_line(sentence)}"])
            if number == result.failed_sentence:
                rows.append("# ^ This is the sentence that failed.")

    for row in notation.splitlines():
        if cited := _CITATION.match(row):
            comment_up_to(int(cited[1]))
        if not _SENTENCE.match(row):
            rows.append(row)
    comment_up_to(len(result.sentences))
    body = "\n".join(rows) + "\n"
    return f"{_STAMP}{_checksum(body)}\n{body}"


def is_untouched(saved: str) -> bool:
    """Whether this is a file as `to_saved` wrote it, so that replacing it loses nobody's work."""
    first, _, body = saved.partition("\n")
    return first == _STAMP + _checksum(body)


def sentences_in(saved: str) -> list[str]:
    """The sentences that a saved file quotes. Empty for any other file, or when some have been removed."""
    found = _SENTENCE.findall(saved) if saved.startswith(_STAMP) else []
    complete = [int(number) for number, _ in found] == list(range(1, len(found) + 1))
    return [sentence for _, sentence in found] if complete else []


def _checksum(body: str) -> str:
    return hashlib.sha256(body.encode(errors="replace")).hexdigest()[:12]
