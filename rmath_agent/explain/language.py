"""The two languages that explanations are written in, and the small grammar that they share."""

import re
from collections.abc import Iterable
from typing import Literal

Language = Literal["en", "zh"]

_HAN = re.compile(r"[\u3400-\u9fff]")
_KANA = re.compile(r"[\u3040-\u30ff]")
_LETTERED_WORD = re.compile(r"[^\W\d_\u3400-\u9fff]+")


def language_of(text: str) -> Language:
    """Chinese when most words are, taking two characters as a word. Names in the other script do no harm."""
    chinese = len(_HAN.findall(text)) >= max(1, 2 * len(_LETTERED_WORD.findall(text)))
    return "zh" if chinese and not _KANA.search(text) else "en"


class Voice:
    """Picks between an English and a Chinese wording, which are written side by side where they are used."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.comma, self.semicolon, self.colon = self(", ", "，"), self("; ", "；"), self(": ", "：")

    def __call__(self, english: str, chinese: str) -> str:
        return chinese if self.language == "zh" else english

    def all(self, items: Iterable[object]) -> str:
        return self._listed(items, self(" and ", "和"))

    def any(self, items: Iterable[object]) -> str:
        return self._listed(items, self(" or ", "或"))

    def series(self, items: Iterable[object]) -> str:
        return self(", ", "、").join(map(str, items))

    def clauses(self, items: Iterable[str]) -> str:
        texts = list(items)
        if self.language == "zh":
            return "，".join(texts)
        return self._listed(texts, ", and " if any(" and " in t or " or " in t for t in texts) else " and ")

    def aside(self, text: str) -> str:
        return self(f" ({text})", f"（{text}）")

    def sentence(self, text: str) -> str:
        """With a full stop. Only our own opening words get a capital: a name keeps its case."""
        opening = re.match(r"(?:the|it|if|either|exactly|at|all|no|none|each|for|half|of|statements?) ", text)
        return (text[0].upper() + text[1:] if opening else text) + self(".", "。")

    def paragraph(self, sentences: Iterable[str]) -> str:
        return self(" ", "").join(filter(None, sentences))

    def _listed(self, items: Iterable[object], last: str) -> str:
        texts = list(map(str, items))
        return last.join(filter(None, [self.series(texts[:-1]), *texts[-1:]]))
