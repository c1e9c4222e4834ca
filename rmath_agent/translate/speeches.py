"""Where a speech and its statements begin and end, in the cases that the text settles."""

import re
from collections.abc import Sequence

from rmath_agent.logic import syntax as s
from rmath_agent.translate.truth_rules import miscast
from rmath_agent.translate.vocabulary import Vocabulary

QUOTATION_MARK = re.compile(r'(?P<opening>“|(?<![^\s(:])"(?=\S))|[”"]')
_NEW_SPEAKER = re.compile(r"\w(?::| (?:said|says)\b)")
_WHOLLY = s.Truth(True, None), s.Truth(False, None)


def still_speaking(sentences: Sequence[str], rows: Sequence[Sequence[s.Body]]) -> s.Name | None:
    """The speaker of the sentence that follows these rows, if it lies inside an earlier row's quotation.

    Pasted text often loses marks, so the quotation must close before anyone else speaks. Its speaker must be
    named before it opens, or it could be a narrator's report of what several people said.
    """
    at = len(rows)
    marks = [
        (number, mark) for number, text in enumerate(sentences) for mark in QUOTATION_MARK.finditer(text)
    ]
    before = [(number, mark) for number, mark in marks if number < at]
    if not before or len(before) == len(marks):
        return None
    (start, opening), (end, closing) = before[-1], marks[len(before)]
    said = [body.speaker for body in rows[start] if isinstance(body, s.Statement) and body.speaker]
    if not said or not opening["opening"] or closing["opening"]:
        return None
    if _NEW_SPEAKER.search(" ".join([*sentences[start + 1 : end], sentences[end][: closing.start()]])):
        return None
    return said[-1] if Vocabulary(sentences[start][: opening.start()]).mentions(said[-1].text) else None


def strays(row: Sequence[s.Body], speaker: s.Name) -> bool:
    """Whether a row begins as a plain fact or as someone else's words."""
    first = row[0] if row else None
    return isinstance(first, s.Clue) or (isinstance(first, s.Statement) and first.speaker != speaker)


def rejoined(row: Sequence[s.Body], sentence: str, earlier: Sequence[s.Body]) -> list[s.Body]:
    """The row, with one "this and that" as one statement where speakers are judged only by their kind.

    Split in two, it would need both halves to be false in a liar's mouth, where one is enough.
    """
    match row:
        case [s.Statement() as one, s.Statement() as other] if one.speaker == other.speaker:
            if len(re.findall(r"\w and ", sentence)) == 1 and _judged_by_kind(earlier):
                return [s.Statement(one.speaker, s.Junction("and", (one.formula, other.formula)))]
    return list(row)


def numbered(rows: Sequence[list[s.Body]]) -> list[list[s.Body]]:
    """The rows, with a numbered speaker for each row of unsigned claims that a rule judges together."""
    speeches = [at for at, row in enumerate(rows) if any(isinstance(body, s.Statement) for body in row)]
    unsigned = all(
        len(rows[at]) > 1 and all(isinstance(body, s.Statement) and not body.speaker for body in rows[at])
        for at in speeches
    )
    even = len(speeches) > 1 and len({len(rows[at]) for at in speeches}) == 1
    if not (unsigned and even and miscast([body for row in rows for body in row])):
        return list(rows)
    speakers = {at: s.Name(str(number)) for number, at in enumerate(speeches, 1)}
    return [
        [s.Statement(speakers[at], body.formula) if isinstance(body, s.Statement) else body for body in row]
        for at, row in enumerate(rows)
    ]


def _judged_by_kind(lines: Sequence[s.Body]) -> bool:
    nodes = (node for body in lines if isinstance(body, s.Clue) for node in s.walk(body))
    rules = [node for node in nodes if isinstance(node, s.Test) and isinstance(node.target, s.Truth)]
    return bool(rules) and all(isinstance(rule.group, s.Having) and rule.target in _WHOLLY for rule in rules)
