"""Which of a set of names a phrase stands for. Where that is in doubt, it stands for none."""

from collections.abc import Iterable, Sequence

from rmath_agent.evaluation.words import Words, joined, negations, words
from rmath_agent.logic.symbols import fold

_TITLES = "mr mrs ms miss dr sir master teacher professor captain coach uncle aunt 老师 师傅 先生 女士 同学"
_CLASSES = (
    "place prize number rank position seat floor room class team player student son daughter child brother "
    "sister option day week month year hour minute point $ € £ ¥ 第 名 等 奖 号 个 老 姓 色 队 班 岁"
)
_DISPENSABLE = frozenset(words(f"{_TITLES} {_CLASSES}"))
_RELATIVE = frozenset(
    words("last youngest oldest from left right before after above below except than or 倒 左 右 前 后 或")
)
_LONGEST = 12  # words in a name

Mention = tuple[int, int, str]


class Choices:
    """`complete` says that no other name is possible, which makes a part of one name enough."""

    def __init__(self, names: Iterable[str], *, complete: bool = True) -> None:
        self.names = tuple(dict.fromkeys(names))
        self._complete = complete
        self._words = {name: words(name) for name in self.names}
        self._shared = _shared(list(self._words.values()))

    def resolve(self, phrase: str, siblings: Sequence[str] = ()) -> str | None:
        """`siblings` are the phrase's alternatives: a word that they all have tells none of them apart."""
        if exact := [name for name in self.names if fold(name).strip() == fold(phrase).strip(" .。")]:
            return _only(exact) or (phrase if phrase in exact else None)
        given = words(phrase)
        if given[:1] == ("a",) and len(given) > 1 and not any("a" in own for own in self._words.values()):
            given = given[1:]
        if not given:
            return None
        pool = {name: own for name, own in self._words.items() if self._complete or not _twins(name, phrase)}
        if equal := [name for name, own in pool.items() if joined(own) == joined(given)]:
            return _only(equal)
        alike = _shared([words(sibling) for sibling in siblings]) if phrase in siblings else frozenset()
        spare = _DISPENSABLE | self._shared | alike
        if close := [name for name, own in pool.items() if _alike(own, given, spare)]:
            return _only(close)
        if not self._complete or spare.issuperset(given):
            return None
        return _only([name for name, own in pool.items() if _shortened(given, own)])

    def mentions(self, found: Words) -> list[Mention]:
        """Each name in running text, with its start and end. "taxi driver" wins over "driver"."""
        forms: dict[str, set[str]] = {}
        for name, own in self._words.items():
            forms.setdefault(joined(own), set()).add(name)
        whole = set(forms)
        for name, own in self._words.items():
            core = joined([word for word in own if word not in self._shared and word not in _DISPENSABLE])
            if core and core not in whole:
                forms.setdefault(core, set()).add(name)
        mentions, start = [], 0
        while start < len(found):
            ends = range(min(len(found), start + _LONGEST), start, -1)
            end = next((end for end in ends if joined(found[start:end]) in forms), start + 1)
            if meant := _only(list(forms.get(joined(found[start:end]), ()))):
                mentions.append((start, end, meant))
            start = end
        return mentions


def _only(names: Sequence[str]) -> str | None:
    return names[0] if len(names) == 1 else None


def _shared(phrases: Sequence[Words]) -> frozenset[str]:
    common = frozenset(phrases[0]).intersection(*phrases[1:]) if len(set(phrases)) > 1 else frozenset()
    return frozenset(word for word in common if _neutral(word))


def _neutral(word: str) -> bool:
    return word not in _RELATIVE and not negations([word]) and not word[-1].isdigit()


def _alike(one: Words, other: Words, spare: frozenset[str]) -> bool:
    """The same but for spare words. Those may be left out, and not exchanged: Mr Li is not Mrs Li."""
    cores = [joined([word for word in phrase if word not in spare]) for phrase in (one, other)]
    first, second = spare.intersection(one), spare.intersection(other)
    return bool(cores[0]) and cores[0] == cores[1] and (first <= second or second <= first)


def _shortened(part: Words, whole: Words) -> bool:
    """Whether it is the start or the end of the name, such as a first name, and nothing vital is cut."""
    size = len(part)
    rests = [whole[size:]] * (whole[:size] == part) + [whole[:-size]] * (whole[-size:] == part)
    return any(all(map(_neutral, rest)) for rest in rests)


def _twins(one: str, other: str) -> bool:
    """Names that only look like a singular and its plural: Andrea and Andreas."""
    return one[:1].isupper() and other[:1].isupper() and (one + "s" == other or other + "s" == one)
