"""Parting a run-on English sentence, so that the embedded model can read a clue at a time.

A cut in the wrong place changes the meaning, and a missed one only leaves a longer passage. So each side of a
cut must look like a whole clause, and a condition, a speech or a bracket is never cut.
"""

import re
from collections.abc import Iterator, Sequence

from rmath_agent.logic import syntax as s
from rmath_agent.translate.truth_rules import is_truth_rule

_JOINT = re.compile(r""",["”]?\s+|\s+(?=[①-⑳])""")
_OPEN_END = re.compile(r"""(?<=[\w)]),?(["”]?),?$""")
_ITEM = re.compile(r"[①-⑳](?= ?\w+:| ?\w+ [^,①-⑳]+ )")
_COMMA_NUMBER = re.compile(r"(?<!\S)([1-9]), (?![0-9]|and\b|or\b)")
_AUXILIARY = (
    r"(?:is|are|was|were|has|have|had|do|does|did|can|cannot|could|will|would|must|should|\w+n['’]t"
    r"|said|says|got|went|won|took|came|wore|sat|bought|chose|ate|lied|lies)"
)
_VERB = re.compile(rf"\S\s+(?:{_AUXILIARY}|(?!(?:his|its|this|less|unless)\b)[a-z]{{2,}}(?:ed|s)),?\s+\S")
_CARRIES_ON = re.compile(
    r"(?:and|or|nor|but|then|so|yet|which|who|whom|whose|where|whereas|otherwise|else|unless|not|also|too|"
    r"although|though|because|since|as|with|without|except|provided|only (?:if|when)|that|in (?:which|that)|"
    rf"for|to|of|while|when|he|she|it|they|his|her|their|(?-i:[a-z]+ing)|{_AUXILIARY})\b",
    re.IGNORECASE,
)
_CONDITION = re.compile(
    r"\b(?:if|unless|when|whenever|suppos\w+|assum\w+|given|provided|should|(?:as|so) long as|once"
    r"|whether|either(?= ))\b",
    re.IGNORECASE,
)
_SAYS = r"(?:\b(?:said|says|judges|guessed|guesses|predicted|replied|answered|wrote|writes)\b)"
_SPEECH = re.compile(rf"""{_SAYS}|[:"“]""")
_NEW_SPEAKER = re.compile(rf"(?:\w+ ){{0,2}}\w+(?::| {_SAYS})\W+\w")
_ASKING = re.compile(r"(?:so|then|please)\b[^,]*\?\W*$", re.IGNORECASE)


def parted(sentence: str, row: Sequence[s.Body]) -> list[str]:
    """The sentence's clauses, if its reading as a whole shows that it holds several clues or speeches."""
    parts = clauses(sentence)
    if speakers := [body.speaker for body in row if isinstance(body, s.Statement)]:
        voices = len(set(speakers)) if any(speakers) else len(speakers)
        opened = sum(bool(_ITEM.match(part) or _NEW_SPEAKER.search(part)) for part in parts)
        return parts if min(voices, opened) > 1 else [sentence]
    if not all(isinstance(body, s.Clue | s.Ask) for body in row) or any(map(is_truth_rule, row)):
        return [sentence]
    atoms = sum(isinstance(node, s.Compare | s.Fact) for body in row for node in s.walk(body))
    conditions = sum(bool(_CONDITION.search(part)) for part in parts)
    return parts if len(row) > 1 or (conditions and atoms >= len(parts) + conditions) else [sentence]


def clauses(sentence: str) -> list[str]:
    """The sentence's clauses, each written as a sentence. Just the sentence, where it cannot be parted."""
    cuts = [0, *_cuts(sentence), len(sentence)]
    *closed, last = (sentence[start:end].strip() for start, end in zip(cuts, cuts[1:], strict=False))
    parts = [*(_OPEN_END.sub(r".\1", part, count=1) for part in closed), last]
    return [parts[0], *(part[0].upper() + part[1:] for part in parts[1:])]


def _cuts(sentence: str) -> Iterator[int]:
    if items := _comma_numbered(sentence):
        yield from items[1:]
        return
    start = 0
    for joint in _JOINT.finditer(sentence):
        before, after = sentence[start : joint.end()].rstrip(", "), sentence[joint.end() :]
        # After a part with no verb, the comma may be one of a list's.
        whole = _VERB.search(before.rpartition(", ")[2]) or _NEW_SPEAKER.search(before)
        item = _ITEM.match(after) and (_NEW_SPEAKER.match(after[1:].lstrip()) or not re.search(_SAYS, before))
        if (item or (whole and _starts_afresh(after, before))) and not _is_open(before):
            yield (start := joint.end())


def _comma_numbered(sentence: str) -> list[int]:
    """Where each item starts, in a list that runs "1, this 2, that"."""
    marks = list(_COMMA_NUMBER.finditer(sentence))
    if not marks or sentence[: marks[0].start()].rstrip()[-1:] not in ("", ":"):
        return []
    rising = all(int(mark[1]) == int(marks[0][1]) + at for at, mark in enumerate(marks))
    return [mark.start() for mark in (marks if rising else marks[:1])]


def _is_open(clause: str) -> bool:
    """Whether a bracket, a quotation or a condition is unfinished."""
    unclosed = clause.count("(") > clause.count(")") or sum(map(clause.count, '"“”')) % 2
    conditions = list(_CONDITION.finditer(clause))
    outcome = re.search(r"(?:\bthen\b|,).*", clause[conditions[-1].end() :]) if conditions else None
    return bool(unclosed or (conditions and not (outcome and _VERB.search(outcome[0]))))


def _starts_afresh(rest: str, before: str) -> bool:
    if before.startswith(('"', "“")):  # its speaker is still to come
        return False
    following = _JOINT.split(rest)[0]
    if _SPEECH.search(before) and not (before.endswith(('"', "”")) and _NEW_SPEAKER.search(before)):
        return bool(_NEW_SPEAKER.match(rest)) and not _CARRIES_ON.match(following)
    fresh = (_VERB.search(following) or _NEW_SPEAKER.match(rest)) and not _CARRIES_ON.match(following)
    return bool(fresh or _ASKING.match(rest))
