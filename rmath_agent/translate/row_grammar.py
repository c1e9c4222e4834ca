"""The grammars that the embedded model writes under: one row at a time, and no name out of its place."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from rmath_agent.logic import syntax as s
from rmath_agent.logic.decoding import gbnf
from rmath_agent.logic.printer import show
from rmath_agent.logic.scope import Scope

Kind = Literal["entry", "question", "rule", "formula"]
"""Any row, a question, a rule on how many statements are true, or what follows `says`."""

ANY_LINE = 'root ::= [^\\n]* "\\n"\n'
_CLOCK = r"[0-9]{1,2}:[0-9]{2}"

_BOUNDED = {
    # A name or a number of any length would let a lost model run on to its token limit.
    "words": 'space (WORD ((" " WORD){0,4} | ":" [0-9] [0-9]) | STRING)',
    "quantity": 'space (("exactly" | "at least" | "at most" | "more than" | "fewer than") space [0-9] [0-9]?'
    ' | "all" | "no" | "half")',
    "place": 'space "@" "-"? [0-9] [0-9]?',
    # llama.cpp follows every alternative at once, so those that start alike are merged.
    "formula": "if_then | choice (connective choice)?",
    "choice": 'both ((space "or" both)* | space "xor" both)',
    "term": "point shift?",
    "offset": "point shift",
    "shift": 'space ("+" | "-") space NUMBER (space ("step" | "steps"))?',
}


def declarations_gbnf(*, may_decline: bool = True) -> str:
    """One row that holds every declaration. Speakers who only talk of each other need none."""
    other = 'space "nonpuzzle"?' if may_decline else "space"
    return gbnf({**_BOUNDED, "root": f'(declaration (space ";" declaration)* | {other}) "\\n"'})


def free_gbnf(kind: Kind, speakers: Sequence[str]) -> str:
    """One row that translates a sentence, before anything is declared."""
    return gbnf(_row(kind, speakers))


def scoped_gbnf(
    kind: Kind,
    speakers: Sequence[str],
    scope: Scope,
    aliases: Mapping[str, s.Name],
    numbers: Sequence[str],
) -> str:
    """One row that uses declared names only, and compares those that the declarations relate.

    An alias may stand wherever its name may. `numbers` are bounds, which need not be anybody's value.
    """

    def choice(names: Iterable[s.Name]) -> str:
        wanted = dict.fromkeys(names)
        return _choice([*wanted, *(s.Name(alias) for alias, name in aliases.items() if name in wanted)])

    bounds = [s.Name(number) for number in numbers] if scope.scaled else []
    kinds = [name for name in scope.related if name not in scope.entities]
    partners = defaultdict(list)
    for left, rights in scope.related.items():
        partners[rights].append(left)
    compare = [f"{choice(lefts)} equality {choice(rights)}" for rights, lefts in partners.items() if rights]
    compare += ["teller equality truth", "who equality (name | truth)", "name equality who"]
    atoms = ["compare", "alike", "pair", "quantified", "count_of", "would_say"]
    questions = ["ask_formula", "ask_count", "ask_table", "ask_which"]
    rules = _row(kind, speakers) | {
        "name": choice([*scope.related, *bounds]) if scope.related else "speaker",
        "teller": " | ".join(["speaker", *([choice(kinds)] if kinds else [])]),
        "test": "(speakers | tellers | having)? equality truth | group? equality name",
        "tellers": 'space "(" teller (space "," teller)* space ")"',
        "ask_table": 'space "ask" space "table"',
        "would_say": 'teller space "would" space "say" space "(" formula space ")"',
    }
    if scope.scaled:
        atoms.append("apart")
        compare += [
            'term ((space ("<" | ">" | "<=" | ">=") | side) term | equality (offset | place)'
            ' | space "between" two) by?',
            "(offset | place) equality term by?",
        ]
    else:
        rules["term"] = "name | who"
    if scope.facts:
        atoms.append(choice(scope.facts))
    if scope.labels:
        rules["label"] = choice(scope.labels)
        rules["by"] = 'space "by" label'
        rules["ask_table"] += ' (space "(" label (space "," label)* space ")")?'
        questions.append('space "ask" label space "(" term space ")"')
    if scope.askable:
        questions.append(f'space "ask" {choice(scope.askable)}')
    alternatives = {"compare": compare, "atom": atoms, "question": questions}
    return gbnf(rules | {name: " | ".join(bodies) for name, bodies in alternatives.items()})


def with_clocks_quoted(row: str) -> str:
    """The model copies 9:30 as the text has it, so these grammars allow that. The notation needs quotes."""
    return re.sub(
        rf'("[^"]*")|(?<=[ (])({_CLOCK})(?=[ ,)\n])', lambda found: found[1] or f'"{found[2]}"', row
    )


def _row(kind: Kind, speakers: Sequence[str]) -> dict[str, str]:
    return {
        **_BOUNDED,
        "root": f'{kind} (space ";" entry)* "\\n"',
        "rule": 'quantity (speakers | listed)? space "=" truth',
        "speaker": _choice(map(s.Name, speakers)) if speakers else "words",
    }


def _choice(names: Iterable[s.Name]) -> str:
    forms = dict.fromkeys(form for name in names for form in _forms(name))
    return f"(space ({' | '.join(map(_spelling, forms))}))"


def _spelling(form: str) -> str:
    """A word at a time: llguidance would take the space after "Ada" for the start of "Ada Lee"."""
    return ' space " " '.join(json.dumps(word, ensure_ascii=False) for word in form.split(" "))


def _forms(name: s.Name) -> list[str]:
    """The printer quotes any name with a keyword in it, but `table tennis` mostly parses bare too."""
    bare = not name.within and re.fullmatch(rf"\w+( \w+)+|{_CLOCK}", name.text)
    return [show(name), name.text] if bare else [show(name)]
