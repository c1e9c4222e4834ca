"""Who could be speaking in a sentence, and the short ways in which a row may refer to a declared name."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from rmath_agent.logic import syntax as s
from rmath_agent.logic.grammar import KEYWORDS
from rmath_agent.logic.scope import Scope
from rmath_agent.logic.symbols import fold

_WORD = re.compile(r"\w+(?:[-.'’]\w+)*")
_SAYING = (
    "say said claim think thought guess predict insist repl answer report believ stat declar tell told swear "
    "swore writ wrote according accus den reckon bet add maintain announc suspect blam sure opinion agre "
    "whisper shout remark forecast testif argu recall conclud call clear estimat expect suppos confess admit"
)
_SPEECH = re.compile(rf"""["“:]|(?<!\w)['‘]|\b(?:{_SAYING.replace(" ", "|")})(?:[yie]?e?[sd]?)\b""", re.I)
_PLAIN = KEYWORDS - {"one"} | {"the", "said", "that"}
_LONGEST = 3
_SELF = "I"


def possible_speakers(sentences: Sequence[str], at: int) -> list[str]:
    """Any proper name in the text, a number in this sentence, or a phrase near reported speech."""
    found = [phrase for text in sentences for phrase in _phrases(text) if _is_proper(phrase)]
    found += re.findall("[0-9]+", sentences[at])
    if _SPEECH.search(sentences[at]):
        for text in sentences[max(at - 1, 0) : at + 1]:
            near = [phrase for phrase in _phrases(text) if _PLAIN.isdisjoint(phrase.lower().split())]
            found += [*near, *(phrase.lower() for phrase in near)]
    lettered = [_SELF] if re.search(r"\bI(?: says|:)", sentences[at]) else []
    return [phrase for phrase in dict.fromkeys(found) if _SELF not in phrase.upper().split()] + lettered


def aliases_in(scope: Scope) -> dict[str, s.Name]:
    """Each start or end of a name that could mean no other, such as "editor" for "newspaper editor"."""
    meanings = defaultdict(set)
    for name in scope.related:
        words = name.text.split(" ")
        for cut in range(1, len(words)):
            meanings[" ".join(words[:cut])].add(name)
            meanings[" ".join(words[cut:])].add(name)
    taken = {fold(name.text) for name in (*scope.related, *scope.labels, *scope.facts)}
    found = {
        short: names.pop()
        for short, names in meanings.items()
        if len(names) == 1 and len(short) > 2 and fold(short) not in taken and short not in KEYWORDS
    }
    if scope.entities and fold(_SELF) not in taken:
        found[_SELF] = scope.entities[0]  # for the grammar: it goes wherever a person does
    return found


def spelt_out(body: s.Body, aliases: Mapping[str, s.Name]) -> s.Body:
    """The line with each alias replaced by its name. "I" is the speaker, and is left alone without one."""
    names = {short: name for short, name in aliases.items() if short != _SELF}
    if not isinstance(body, s.Statement):
        renamed: s.Body = _renamed(body, names)
        return renamed
    if body.speaker and _SELF in aliases:
        names[_SELF] = body.speaker
    return replace(body, formula=_renamed(body.formula, names))


def _renamed(value: Any, names: Mapping[str, s.Name]) -> Any:
    if isinstance(value, s.Name):
        return value if value.within else names.get(value.text, value)
    if isinstance(value, tuple):
        return tuple(_renamed(part, names) for part in value)
    if isinstance(value, s.Node):
        return type(value)(**{field: _renamed(part, names) for field, part in vars(value).items()})
    return value


def _phrases(text: str) -> list[str]:
    runs = [_WORD.findall(part) for part in re.split(r"[^\w\s.'’-]", text)]
    return [
        re.sub("['’]s$", "", " ".join(run[start:end]))
        for run in runs
        for start in range(len(run))
        for end in range(start + 1, min(start + _LONGEST, len(run)) + 1)
    ]


def _is_proper(phrase: str) -> bool:
    return all(word[0].isupper() for word in phrase.split())
