"""Who could be speaking in a sentence, and the loose ways in which a row may refer to a declared name."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from os.path import commonprefix
from typing import Any

from rmath_agent.logic import syntax as s
from rmath_agent.logic.grammar import KEYWORDS
from rmath_agent.logic.scope import Scope
from rmath_agent.logic.symbols import fold
from rmath_agent.translate.numbers import numbers_in

_WORD = re.compile(r"\w+(?:[-.'’]\w+)*")
_SAYING = (
    "say said claim think thought guess predict insist repl answer report believ stat declar tell told swear "
    "swore writ wrote according accus den reckon bet add maintain announc suspect blam sure opinion agre "
    "whisper shout remark forecast testif argu recall conclud call clear estimat expect suppos confess admit "
    "remember mean signal prediction statement testimony"
)
_SPEECH = re.compile(rf"""["“:]|(?<!\w)['‘]|\b(?:{_SAYING.replace(" ", "|")})(?:[yie]?e?[sd]?)\b""", re.I)
_PLAIN = KEYWORDS - {"one"} | {"the", "said", "that"}
_LONGEST = 3
_SELF = "I"
_UNDOING = re.compile(r"\b(?:no|not|non|un|never|without|less|free|ex|former|fake|false|other|another)\b")


def possible_speakers(sentences: Sequence[str], at: int) -> list[str]:
    """Any proper name in the text, a number in this sentence, its opening words, or a phrase near speech."""
    found = [phrase for text in sentences for phrase in _proper_phrases(text)]
    found += re.findall("[0-9]+", sentences[at])
    opening = " ".join(sentences[at].split()[:_LONGEST])
    for text in sentences[max(at - 1, 0) : at + 1] if _SPEECH.search(sentences[at]) else [opening]:
        near = [phrase for phrase in _phrases(text) if _PLAIN.isdisjoint(phrase.lower().split())]
        found += [*near, *(phrase.lower() for phrase in near)]
    lettered = [_SELF] if re.search(r"\bI(?: says|:)", sentences[at]) else []
    return [phrase for phrase in dict.fromkeys(found) if _SELF not in phrase.upper().split()] + lettered


def aliases_in(scope: Scope) -> dict[str, s.Name]:
    """Each start or end of a name that could mean no other: "driver" for "tram driver", "B" for "jar B"."""
    meanings = defaultdict(set)
    for name in scope.related:
        words = name.text.split(" ")
        for cut in range(1, len(words)):
            meanings[" ".join(words[:cut])].add(name)
            meanings[" ".join(words[cut:])].add(name)
    taken = _declared(scope)
    found = {
        short: names.pop()
        for short, names in meanings.items()
        if len(names) == 1
        and (len(short) > 2 or short.istitle())
        and fold(short) not in taken
        and short not in (*KEYWORDS, _SELF)
    }
    if scope.entities and fold(_SELF) not in taken:
        found[_SELF] = scope.entities[0]  # for the grammar: it goes wherever a person does
    return found


def respellings_in(scope: Scope, sentence: str) -> dict[str, s.Name]:
    """The sentence's own spacing of declared names, such as "Xiaomei" for "Xiao Mei"."""
    found = {phrase: _respaced(s.Name(phrase), scope) for phrase in _phrases(sentence)}
    return {phrase: name for phrase, name in found.items() if name.text != phrase}


def spelt_out(body: s.Body, scope: Scope) -> s.Body:
    """The line with each loose form of a name made exact. "I" is the speaker, and is left without one."""
    aliases, declared = aliases_in(scope), _declared(scope)
    speaker = body.speaker if isinstance(body, s.Statement) else None

    def exact(name: s.Name) -> s.Name:
        if name.within or fold(name.text) in declared or name == speaker:
            return _respaced(name, scope)
        if name.text == _SELF:
            return _respaced(speaker or name, scope)
        untitled = re.sub("^[A-Z][a-z]+ ", "", name.text)
        meant = [other for other in scope.related if alike(name.text, other.text)]
        meant += [other for other in scope.entities if other.text == untitled]
        meant += [other for other in scope.related if lengthens(name.text, other.text)]
        return aliases.get(name.text) or (meant[0] if len(meant) == 1 else _respaced(name, scope))

    def apart(term: s.Term) -> list[s.Term]:
        """In a list, initials that ran together are that many names."""
        run = term.text if isinstance(term, s.Name) and fold(term.text) not in declared else ""
        letters: list[s.Term] = [s.Name(letter) for letter in run]
        return letters if run.isupper() and all(letter in scope.entities for letter in letters) else [term]

    renamed: s.Body = _renamed(body, exact, apart)
    return renamed


def _declared(scope: Scope) -> set[str]:
    return {fold(name.text) for name in (*scope.related, *scope.labels, *scope.facts)}


def _respaced(name: s.Name, scope: Scope) -> s.Name:
    """The one declared name that has the same letters, or else the name itself."""
    if name.within or not name.text.replace(" ", "").replace("-", "").isalpha():
        return name
    letters = _letters(name.text)
    meant = [other for other in scope.related if _letters(other.text) == letters]
    return meant[0] if len(meant) == 1 else name


def _letters(text: str) -> str:
    return re.sub("[ -]", "", text).casefold()


def alike(one: str, other: str) -> bool:
    """Two common words that differ only in their endings."""
    plain = all(re.fullmatch("[a-z]+", word) and not numbers_in(word) for word in (one, other))
    return plain and len(commonprefix([one, other])) >= max(4, len(one) - 3, len(other) - 3)


def lengthens(long: str, short: str) -> bool:
    """Whether one is the other with a common word before or after it, as "plum tart" is "plum"."""
    words = long.split(" ")
    plain = re.fullmatch("[a-z ]+", long) and not numbers_in(long) and not _UNDOING.search(long)
    return bool(plain) and short in (" ".join(words[1:]), " ".join(words[:-1]))


def _renamed(value: Any, rename: Callable[[s.Name], s.Name], apart: Callable[[s.Term], list[s.Term]]) -> Any:
    if isinstance(value, s.Listed):
        value = s.Listed(tuple(part for term in value.terms for part in apart(term)))
    if isinstance(value, s.Name):
        return rename(value)
    if isinstance(value, tuple):
        return tuple(_renamed(part, rename, apart) for part in value)
    if isinstance(value, s.Node):
        return type(value)(**{field: _renamed(part, rename, apart) for field, part in vars(value).items()})
    return value


def _phrases(text: str) -> list[str]:
    runs = [_WORD.findall(part) for part in re.split(r"[^\w\s.'’-]", text)]
    return [
        re.sub("['’]s$", "", " ".join(run[start:end]))
        for run in runs
        for start in range(len(run))
        for end in range(start + 1, min(start + _LONGEST, len(run)) + 1)
    ]


@lru_cache(maxsize=1024)
def _proper_phrases(text: str) -> tuple[str, ...]:
    return tuple(phrase for phrase in _phrases(text) if all(word[0].isupper() for word in phrase.split()))
