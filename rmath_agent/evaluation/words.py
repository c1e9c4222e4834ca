"""Text as comparable words: no case, plurals or contractions, numbers as digits, Chinese by character."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal

Words = tuple[str, ...]

_CARDINALS = "zero one two three four five six seven eight nine ten eleven twelve"
_ORDINALS = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_SAME = {
    **{word: str(value) for words in (_CARDINALS, _ORDINALS) for value, word in enumerate(words.split())},
    **{"eldest": "1", "men": "man", "women": "woman", "children": "child", "mice": "mouse", "geese": "goose"},
}
_HAN_DIGITS = "零一二三四五六七八九十"
_HAN_NUMBER = re.compile(
    rf"(?<![{_HAN_DIGITS}])(?:(?<=[第老])|^(?=.$)|(?=.[等号名个楼层班]))[{_HAN_DIGITS}](?![{_HAN_DIGITS}])"
)
"""Only in a rank or a count: 张三 is a name."""
_TOKEN = re.compile(
    r"(?P<number>(?:(?<!\w)-)?[0-9]+(?:,[0-9]{3}(?![0-9]))*(?:\.[0-9]+)?)(?:(?:st|nd|rd|th)\b)?"
    r"|[\u2e80-\u2fff\u3040-\u9fff]|[^\W0-9_\u2e80-\u9fff]+(?:[+#]+|-(?![\w-]))?|[$€£¥%]",
    re.IGNORECASE,
)
_NEGATIONS = frozenset(
    ("not", "no", "never", "neither", "nor", "non", "unable", "不", "没", "未", "非", "无")
)


def words(text: str) -> Words:
    """Articles are left out. A capital A is kept, since it is often a name."""
    text = unicodedata.normalize("NFKC", text).strip().replace("’", "'").replace("−", "-")
    text = re.sub(r"(?i)\bcan(?:no|')t\b", "can not", re.sub(r"(?i)\bwon't\b", "will not", text))
    text = re.sub(r"(?i)'s\b", "", re.sub(r"(?i)n't\b", " not", text))
    text = re.sub(r"(?i)\bno\.\s*(?=[0-9])", "number ", text).replace("老大", "老一")
    text = re.sub(r"\b(?:a|[Aa]n|[Tt]he)\s+(?=[\w$])(?!(?:is|was|and|or)\b)", "", text)
    text = _HAN_NUMBER.sub(lambda found: f" {_HAN_DIGITS.index(found[0])} ", text)
    return tuple(
        f"{Decimal(found['number'].replace(',', '')).normalize():f}" if found["number"] else _stem(found[0])
        for found in _TOKEN.finditer(text)
    )


def _stem(word: str) -> str:
    word = word.casefold()
    if word in _SAME or len(word) < 4:
        return _SAME.get(word, word)
    return re.sub(r"(?:(?<=ss)|(?<=[cs]h)|(?<=[xo]))es?$|(?<![su])s$", "", re.sub(r"ies?$", "y", word))


def joined(found: Sequence[str]) -> str:
    """So that "Xiao Hong" is "Xiaohong". Numbers and single letters stay apart: 1 2 is not 12."""
    return "".join(f"<{word}>" if len(word) == 1 or word[-1].isdigit() else word for word in found)


def negations(found: Sequence[str]) -> int:
    return sum(word in _NEGATIONS for word in found)
