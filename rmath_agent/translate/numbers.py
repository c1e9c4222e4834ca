"""The numbers that a text mentions, in digits or in English or Chinese words."""

import re
from decimal import Decimal

_CARDINALS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {
    **{word: value for words in (_CARDINALS, _ORDINALS) for value, word in enumerate(words.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
    **dict.fromkeys(
        ("both", "pair", "couple", "twice", "duo", "twins", "penultimate", "runner", "silver"), 2
    ),
    **dict.fromkeys(("trio", "thrice", "bronze"), 3),
    **{"once": 1, "single": 1, "quartet": 4, "week": 7, "decade": 10, "dozen": 12, "fortnight": 14},
}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "十": 10, "百": 100, "千": 1000, "万": 10**4}
_HAN = {**{digit: value for value, digit in enumerate("零一二三四五六七八九")}, "两": 2, "俩": 2, "仨": 3}
_FUSED = re.compile(r"(?:only|exactly|just|other|the|all|and|of|are|is)(\w+)|(\w+?)(?:of|people|are|were)")
_END = r"(?:last|\w{2,}est|\w+most)\b"
_FROM_AN_END = {
    2: re.compile(
        rf"next.to.{_END}|\b{_END}(?: \w+)? but one|\bonly (?:one\b.{{0,30}} than|.{{0,30}} than one)\b", re.I
    ),
    3: re.compile(rf"\b{_END}(?: \w+)? but two", re.I),
}


def numbers_in(text: str) -> set[Decimal]:
    """Generous on purpose: it is used to catch numbers that a model made up."""
    found: set[int | Decimal] = set()
    for digits in re.findall(r"[0-9]+(?:[.,][0-9]+)*", text):
        found.update(Decimal(part) for part in re.split("[.,]", digits))
        if digits.count(".") < 2:
            found.add(Decimal(digits.replace(",", "")))
    previous = 0
    for word in re.findall(r"[a-z]+", text.lower()):
        if word not in _WORDS and (fused := _FUSED.fullmatch(word)):
            word = fused[1] or fused[2]
        if word in _SCALES:
            previous = (previous or 1) * _SCALES[word]
        elif word in _WORDS:
            found.add(_WORDS[word])
            previous = _WORDS[word] + (previous if previous >= 20 else 0)
        elif word != "and":
            previous = 0
        found.update([previous] if previous else [])
    found.update(place for place, wording in _FROM_AN_END.items() if wording.search(text))
    for run in re.findall(f"[{''.join(_HAN)}十百千万]+", text):
        total = digit = 0
        for character in run:
            if character in _HAN:
                found.add(digit := _HAN[character])
            else:
                total, digit = total + (digit or 1) * _SCALES[character], 0
        found.add(total + digit)
    return {Decimal(number) for number in found}
