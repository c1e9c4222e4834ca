"""Whether a reading is faithful: each line cites a sentence, and nothing is made up or passed over."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from rmath_agent.logic import syntax as s
from rmath_agent.logic.printer import counts_up, show
from rmath_agent.logic.symbols import fold
from rmath_agent.translate.numbers import numbers_in

_WORD = re.compile(r"[0-9]+|[\u2e80-\u9fff]|[^\W0-9_\u2e80-\u9fff]+|[^\w\s\x00-\x7f'“”，。、：；？！（）]")
_PLURALS = (("y", "ies"), ("man", "men"), ("f", "ves"), ("fe", "ves"), ("person", "people"), ("ouse", "ice"))


@dataclass(frozen=True)
class Fault:
    kind: Literal["citation", "name", "number", "uncovered"]
    message: str
    sentence: int | None = None

    def __str__(self) -> str:
        return self.message


class Vocabulary:
    """The words of a text, for asking whether a name comes from it."""

    def __init__(self, text: str) -> None:
        self.words = set(_words(text))
        self.numbers = numbers_in(unicodedata.normalize("NFKC", text))
        self._text = text
        self._letters = "".join(_words(text))

    def has(self, name: str) -> bool:
        """Every word of the name occurs, allowing for plurals, fused words and numbers written out."""
        words = _words(name)
        return all(map(self._has_word, words)) if words else name in self._text

    def mentions(self, name: str) -> bool:
        """Stricter than `has`: the name itself occurs, and a single letter only as a capital."""
        if len(name) == 1 and name.isascii():
            return bool(re.search(rf"(?<![A-Za-z0-9]){re.escape(name)}(?![A-Za-z0-9])", self._text))
        return all(word in self.words or f"{word}s" in self.words for word in _words(name) or [name])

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


def faults(reading: s.Reading, sentences: Sequence[str]) -> list[Fault]:
    """Every way in which the reading departs from the sentences. Empty when it is faithful."""
    whole = Vocabulary("\n".join(sentences))
    subjects = sum(len(d.members) for d in declarations(reading) if d.kind == "who")
    found: list[Fault] = []
    for line in reading:
        if isinstance(line.body, s.Declaration):
            found += _declaration_faults(line.body, whole, subjects)
        elif not line.sentences:
            found.append(Fault("citation", f"`{show(line.body)}` cites no sentence: start it with [number]"))
        if wrong := [number for number in line.sentences if not 1 <= number <= len(sentences)]:
            reason = f"`{show(line.body)}` cites sentence {wrong[0]}, but the text has {len(sentences)}"
            found.append(Fault("citation", reason))
        elif line.sentences:
            found += _line_faults(
                line, whole, Vocabulary("\n".join(sentences[n - 1] for n in line.sentences))
            )
    cited = {number for line in reading for number in line.sentences}
    names = declared_names(reading)
    for number, sentence in enumerate(sentences, 1):
        if number not in cited and any(map(Vocabulary(sentence).mentions, names)):
            reason = f"sentence {number} is neither translated nor marked `setup` or `filler`: {sentence}"
            found.append(Fault("uncovered", reason, number))
    return found


def declarations(reading: s.Reading) -> list[s.Declaration]:
    return [line.body for line in reading if isinstance(line.body, s.Declaration)]


def declared_names(reading: s.Reading) -> list[str]:
    return list(dict.fromkeys(member for found in declarations(reading) for member in found.members))


def _declaration_faults(declaration: s.Declaration, text: Vocabulary, subjects: int) -> Iterator[Fault]:
    members = declaration.members
    if declaration.kind in ("property", "fact"):
        return
    # Places and ranks are implied by the cast's size, and a range by its ends.
    values = [numbers_in(member) for member in members]
    ranks = all(Decimal(rank) in value for rank, value in enumerate(values, 1))
    if ranks and (len(members) == subjects or Decimal(len(members)) in text.numbers):
        members = tuple(re.sub(r"^\S+", "", m, count=1).strip() if m.isascii() else "" for m in members)
    elif counts_up(members) or (declaration.kind == "order" and _is_calendar_run(members)):
        members = (members[0], members[-1])
    for member in members:
        if member and not text.has(member):
            yield Fault("name", f"the name {member!r} is not in the text: use the text's own words")
    for size in set(declaration.sizes) - {1}:
        if Decimal(size) not in text.numbers and sum(declaration.sizes) != subjects:
            yield Fault("number", f"the size {size} in `{show(declaration)}` is not in the text")


def _is_calendar_run(members: Sequence[str]) -> bool:
    """Days or months in a row, which a text may give by their ends ("Monday to Friday")."""
    runs = (
        "mon tue wed thu fri sat sun " * 2,
        "jan feb mar apr may jun jul aug sep oct nov dec " * 2,
        "周一 周二 周三 周四 周五 周六 周日 星期一 星期二 星期三 星期四 星期五 星期六 星期日 ",
    )
    return any(" ".join(member[:3].lower() for member in members) in run for run in runs)


def _line_faults(line: s.Line, whole: Vocabulary, cited: Vocabulary) -> Iterator[Fault]:
    body, sentence = line.body, line.sentences[0]
    if isinstance(body, s.Statement) and body.speaker and not whole.has(body.speaker.text):
        yield Fault("name", f"the speaker {body.speaker.text!r} is not in the text", sentence)
    for node in s.walk(body):
        match node:
            case s.Quantity(number=int(number)) | s.Place(index=number):
                amount = Decimal(abs(number))
            case s.Offset() | s.Apart():
                amount = abs(node.amount)
            case _:
                continue
        # None and one have too many names ("nobody", "only", "next") to look for.
        if amount > 1 and amount not in cited.numbers:
            reason = f"the number {amount} in `{show(body)}` is not in sentence {sentence}: use its own"
            yield Fault("number", reason, sentence)
