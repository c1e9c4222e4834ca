"""The assumptions that expansion lists, in Chinese."""

import re

_WORDINGS = {
    r"(.+): it is exactly one of (.+)\.": "{}：恰是{}中的一个。",
    r"(.+): each has one of (.+), and several may have the same\.": "{}：各是{}中的一个，可以相同。",
    r"(.+): each has one of (.+), and no two have the same\.": "{}：各是{}中的一个，互不相同。",
    r"(.+): each has one of (.+), in those numbers\.": "{}：各是{}中的一个，括号内为个数。",
    r"(.+): the order runs from low to high as (.+)\.": "{}：从低到高依次为{}。",
    r"(.+): the order goes clockwise as (.+)\.": "{}：顺时针依次为{}。",
    r'"Or" allows both\.': "“或”包括两者都成立的情形。",
    r"A conditional is true whenever its condition fails\.": "条件不成立时，条件句为真。",
    r"Nothing says which statements are true, so each may be either\.": "每句话都可真可假。",
    r"Sentence ([0-9]+) is not a clue: (.+)": "第{}句不是线索：{}",
}


def in_chinese(assumption: str) -> str:
    """An assumption of a kind that is not known here stays in English."""
    for pattern, wording in _WORDINGS.items():
        if found := re.fullmatch(pattern, assumption):
            return wording.format(*(part.replace(", ", "、") for part in found.groups()))
    return assumption
