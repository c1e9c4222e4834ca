"""The notation's grammar in the forms that model servers enforce: GBNF, and Lark without `%ignore`."""

import re
from collections.abc import Mapping
from functools import cache

from rmath_agent.logic.grammar import RULES

_SYMBOLS = r',:;()\[\]=!<>+*#@"'
_GBNF_TERMINALS = {
    "WORD": rf"[^ \t\r\n{_SYMBOLS}\x2d] [^ \t\r\n{_SYMBOLS}]*",
    "STRING": r'"\"" [^"\\\r\n]+ "\""',
    "RANGE": '[0-9]+ ".." [0-9]+',
    "INT": "[0-9]+",
    "NUMBER": '[0-9]+ ("." [0-9]+)?',
}
_LARK_TERMINALS = {
    "WORD": rf"/[^ \t\r\n{_SYMBOLS}\-][^ \t\r\n{_SYMBOLS}]*/",
    "STRING": r'/"[^"\\\r\n]+"/',
    "RANGE": r"/[0-9]+\.\.[0-9]+/",
    "INT": "/[0-9]+/",
    "NUMBER": r"/[0-9]+(\.[0-9]+)?/",
}
_READING = 'line ("\\n" line)* "\\n"?'
_SYMBOL = re.compile(r'"(?:[^"\\]|\\.)*"|[A-Za-z_]+')


@cache
def _rules() -> dict[str, str]:
    """The parser's rules with their spacing made explicit."""

    def spaced(found: re.Match[str]) -> str:
        return f"(space {found[0]})" if found[0][0] == '"' or found[0].isupper() else found[0]

    rules = dict(row.lstrip("?!").split(": ", 1) for row in RULES.splitlines() if row)
    rules = {name: _SYMBOL.sub(spaced, body) for name, body in rules.items()}
    # `space` recurs so that llguidance cannot fuse it with a keyword into one greedy token.
    return rules | {"words": 'space (WORD (" " WORD)* | STRING)', "space": '(" " space)?'}


def _reachable(rules: Mapping[str, str], root: str) -> dict[str, str]:
    kept: dict[str, str] = {}
    waiting = [root]
    while waiting:
        if (name := waiting.pop()) in rules and name not in kept:
            kept[name] = rules[name]
            waiting += _SYMBOL.findall(rules[name])
    return kept


def gbnf(overrides: Mapping[str, str]) -> str:
    """The rules that `root` reaches, with these in place of the parser's own."""

    def renamed(text: str) -> str:
        return _SYMBOL.sub(lambda found: found[0] if found[0][0] == '"' else found[0].replace("_", "-"), text)

    rules = [
        f"{renamed(k)} ::= {renamed(v)}" for k, v in _reachable({**_rules(), **overrides}, "root").items()
    ]
    return "\n".join([*rules, *(f"{name} ::= {body}" for name, body in _GBNF_TERMINALS.items())]) + "\n"


def reading_gbnf() -> str:
    return gbnf({"root": _READING})


def reading_lark() -> str:
    rules = _reachable(_rules() | {"start": _READING}, "start") | _LARK_TERMINALS
    return "".join(f"{name}: {body}\n" for name, body in rules.items())
