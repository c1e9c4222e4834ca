"""Whether a short answer is the expected one."""

import re
from collections.abc import Sequence

from rmath_agent.datasets import Item
from rmath_agent.evaluation.choices import Choices
from rmath_agent.evaluation.tables import same_table, table_chance, table_in
from rmath_agent.logic.symbols import fold

_YES_NO = {
    **dict.fromkeys(("yes", "true", "是", "是的", "对", "会", "能", "有", "可以"), True),
    **dict.fromkeys(("no", "false", "否", "不", "不是", "不对", "不会", "不能", "没有", "不可以"), False),
}
_NOBODY = ("nobody", "none", "no one", "没有人", "无人")
_BETWEEN_NAMES = re.compile(r"\s*(?:,(?![0-9]{3}\b)\s*(?:and\b)?|[，、;；&和与]|\band\b)\s*")


def same_answer(item: Item, given: str, expected: str, siblings: Sequence[str] = ()) -> bool:
    """`siblings` are the other values that the reading could have answered with."""
    if is_table(expected):
        return same_table(given, expected)
    if yes_or_no(given) is not None and yes_or_no(expected) is not None:
        return yes_or_no(given) == yes_or_no(expected)
    if fold(expected) in _NOBODY:
        return fold(given).strip(" .。") in _NOBODY
    listed = Choices(item.options)
    wanted = named(expected, listed)
    if wanted is None:  # the options, if there are any, do not hold the answer
        wanted = frozenset(filter(None, _BETWEEN_NAMES.split(expected)))
        listed = Choices([*item.options, *sorted(wanted)], complete=False)
    return fold(given) == fold(expected) or named(given, listed, siblings) == wanted


def same_answers(item: Item, given: Sequence[str], siblings: Sequence[str] = ()) -> bool:
    """Whether these are all the answers that the item's text allows, and no others."""
    matches = [[same_answer(item, one, other, siblings) for other in item.answers] for one in given]
    return len(given) == len(item.answers) and all(map(any, [*matches, *zip(*matches, strict=True)]))


def named(answer: str, choices: Choices, siblings: Sequence[str] = ()) -> frozenset[str] | None:
    """The one choice that the answer is, or the several that it lists. None if any part is unknown."""
    if name := choices.resolve(answer, siblings):
        return frozenset([name])
    names = [choices.resolve(part, siblings) for part in _BETWEEN_NAMES.split(answer) if part]
    return frozenset(filter(None, names)) if names and all(names) else None


def yes_or_no(answer: str) -> bool | None:
    return _YES_NO.get(fold(answer).strip(" .!。"))


def is_table(answer: str) -> bool:
    return any(len(row) > 1 for row in table_in(answer))


def chance(item: Item) -> float | None:
    """Of a blind guess being one given answer. None where the choices are unknown."""
    if item.answers and is_table(item.answers[0]):
        return table_chance(item.answers[0])
    return 1 / len(item.options) if item.options else None
