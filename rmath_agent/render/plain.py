"""Users' text, made inert for a terminal."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    """Control characters and direction overrides become visible escapes, which are also valid in JSON."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def one_line(text: str) -> str:
    """Inert, and unable to start a line of its own."""
    return inert(text).replace("\n", "\\n").replace("\t", " ")
