"""The words of a text, for asking whether a name comes from it."""

import difflib
import re
import unicodedata

from rmath_agent.logic.symbols import fold
from rmath_agent.translate.numbers import numbers_in

_WORD = re.compile(r"[0-9]+|[\u2e80-\u9fff]|[^\W0-9_\u2e80-\u9fff]+|[^\w\s\x00-\x7f'“”，。、：；？！（）]")
_POINTING = (
    "i me my mine myself we us our you your he him his she her hers they them their it its this that these "
    "those here there other others else rest former latter previous last same both either neither each "
    "everyone all 我 你 他 她 它 这 那 本 此 其 己 另 余 都 各"
)
_POINTERS = frozenset(_POINTING.split())
_PLURALS = (("y", "ies"), ("man", "men"), ("f", "ves"), ("fe", "ves"), ("person", "people"), ("ouse", "ice"))


class Vocabulary:
    def __init__(self, text: str) -> None:
        self.words = set(_words(text))
        self.numbers = numbers_in(unicodedata.normalize("NFKC", text))
        self._text = text
        self._letters = "".join(_words(text))

    def has(self, name: str) -> bool:
        """Every word of the name occurs, allowing for plurals, fused words and numbers written out."""
        words = _words(name)
        if not words:
            return name in self._text
        return all(map(self._has_word, words)) or ("".join(words).isalpha() and "".join(words) in self.words)

    def mentions(self, name: str) -> bool:
        """Stricter than `has`: the name itself occurs, and a single letter only as a capital."""
        if len(name) == 1 and name.isascii():
            return bool(re.search(rf"(?<![A-Za-z0-9]){re.escape(name)}(?![A-Za-z0-9])", self._text))
        if " " in name and not all(map(self.mentions, re.findall(r"\b[A-Z]\b", name))):
            return False
        return all(word in self.words or f"{word}s" in self.words for word in _words(name) or [name])

    def has_initial(self, letter: str) -> bool:
        """The capital stands alone, and is not the article."""
        return Vocabulary(re.sub(r"\bA (?!and\b|n?or\b)(?=[a-z])", "", self._text)).mentions(letter)

    def hints_at(self, name: str) -> bool:
        """Looser than `has`: some word of the name occurs, perhaps in another form ("harp", "harpist")."""
        return self.has(name) or any(
            self._has_word(word) or (len(word) > 3 and self._resembles(word)) for word in _words(name)
        )

    def _resembles(self, word: str) -> bool:
        stem = any(own.startswith(word[:3]) for own in self.words)
        return stem or bool(difflib.get_close_matches(word, self.words, n=1, cutoff=0.75))

    @property
    def refers_back(self) -> bool:
        """Whether the text may point at someone without naming them."""
        return not _POINTERS.isdisjoint(self.words)

    def _has_word(self, word: str) -> bool:
        if word in self.words or f"{word}s" in self.words:
            return True
        if (numbers := numbers_in(word)) and numbers <= self.numbers:
            return True
        if len(word) == 1:  # letters run together, as in "ABCD"
            return any(word.upper() in run for run in re.findall(r"[A-Z]{2,}", self._text))
        stems = [word.removesuffix(one) + many for one, many in _PLURALS if word.endswith(one)]
        stems += [word[:-1]] if len(word) > 4 and word[-1] in "es" else []
        return len(word) > 2 and any(stem in self._letters for stem in (word, *stems))


def _words(text: str) -> list[str]:
    return _WORD.findall(re.sub(r"(?<=[0-9])(?:st|nd|rd|th)\b", "", fold(text)))
