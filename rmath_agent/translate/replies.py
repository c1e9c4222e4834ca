"""Finding the notation in a chat reply, among fences, thinking blocks and small talk."""

import re

_THINKING = re.compile(r"\A.*</(?:think|thinking|reasoning)>|<(?:think|thinking|reasoning)>.*\Z", re.DOTALL)
_FENCED = re.compile(r"^[ \t]*```[^\n`]*\n(.*?)(?:^[ \t]*```|\Z)", re.DOTALL | re.MULTILINE)
_NOTATION = re.compile(
    r"\s*(?:\[[0-9]|(?:who|property|fact|ask|option|claim) "
    r"|(?:match|each|order|circle|one) [^:：]+[:：]|nonpuzzle\s*$)"
)


def notation_in(reply: str) -> str:
    """Only text before the first line of notation, and after the last, is ever left out."""
    reply = _THINKING.sub("", reply).strip()
    blocks = [block for block in _FENCED.findall(reply) if any(map(_NOTATION.match, block.splitlines()))]
    if blocks:
        return str(blocks[-1]).strip()
    rows = reply.strip("`").splitlines()
    kept = [index for index, row in enumerate(rows) if _NOTATION.match(row) or re.search(" !?= ", row)]
    starts = [index for index in kept if _NOTATION.match(rows[index])]
    return "\n".join(rows[starts[0] : kept[-1] + 1]) if starts else reply
