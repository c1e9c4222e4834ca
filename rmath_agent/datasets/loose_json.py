"""Parse one value of almost-JSON, keeping repeated keys and their order, and saying what was repaired."""

import json
import re
from collections import deque
from dataclasses import dataclass, field

from rmath_agent.errors import InputError

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|\d{1,9}|\S', re.DOTALL)
_CLOSERS = {"{": "}", "[": "]"}
_WIDE = {"：": ":", "；": ":", "，": ","}
_MAX_DEPTH = 8


@dataclass
class Block:
    """An object or an array. The entries of an array have no key."""

    entries: list[tuple[str | None, "Block | str | int"]] = field(default_factory=list)
    closed: bool = True


def parse_block(source: str, repairs: list[str]) -> tuple[Block, str]:
    """The block at the start of `source`, and the punctuation left after it."""
    tokens = deque(_TOKEN.findall(source))
    for index, token in enumerate(list(tokens)):
        if token in _WIDE:
            repairs.append(f"full-width {token} read as {_WIDE[token]}")
            tokens[index] = _WIDE[token]
    if tokens and tokens[0] in _CLOSERS:
        block = _block(tokens, _CLOSERS[tokens.popleft()], repairs, 1)
    else:
        repairs.append("missing braces added")
        if tokens and tokens[-1] == ",":
            tokens.pop()
        tokens.append("}")
        block = _block(tokens, "}", repairs, 1)
    if stray := [token for token in tokens if token not in ("{", "}", "[", "]", ",")]:
        raise InputError(f"{stray[0][:40]} stands outside the brackets")
    return block, "".join(tokens)


def unquote(quoted: str, repairs: list[str]) -> str:
    """The content of a string literal, whose inner quotes and tabs may be unescaped."""
    body = quoted[1:-1]
    escaped = re.sub(
        r'\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})|(["\\])', lambda m: "\\" + m[1] if m[1] else m[0], body
    )
    if escaped != body:
        repairs.append("unescaped quote or backslash kept as text")
    if re.search("[\t\n]", body):
        repairs.append("raw tab or line break kept as text")
    return str(json.loads(f'"{escaped}"', strict=False)).strip()


def _block(tokens: deque[str], closer: str, repairs: list[str], depth: int) -> Block:
    if depth > _MAX_DEPTH:
        raise InputError("the brackets are nested too deeply")
    block = Block()
    after_comma = False
    while len(tokens) > 1 or (tokens and tokens[0] != "{"):  # A last { opens the next record.
        token = tokens.popleft()
        if token in ("}", "]"):
            if token == "]" and closer == "}" and tokens and tokens[0] == "}":
                repairs.append("stray ] dropped")
                continue
            if token != closer:
                repairs.append(f"{token} read as {closer}")
            if after_comma:
                repairs.append("trailing comma dropped")
            return block
        if token == ":":
            repairs.append("stray colon dropped")
        elif token != ",":
            if block.entries and not after_comma:
                repairs.append("missing comma added")
            key = _key(token, tokens, closer, repairs)
            value = _value(token if key is None else tokens.popleft(), tokens, repairs, depth)
            block.entries.append((key, value))
        after_comma = token == ","
    repairs.append(f"missing {closer} added")
    block.closed = False
    return block


def _key(token: str, tokens: deque[str], closer: str, repairs: list[str]) -> str | None:
    if not _is_string(token) or len(tokens) < 2 or tokens[0] not in (":", "{", "["):
        return None
    if tokens[0] == ":":
        tokens.popleft()
    else:
        repairs.append("missing colon added")
    if closer == "]":
        repairs.append("keyed entries inside [] read as an object")
    return unquote(token, repairs)


def _value(token: str, tokens: deque[str], repairs: list[str], depth: int) -> Block | str | int:
    if token in _CLOSERS:
        return _block(tokens, _CLOSERS[token], repairs, depth + 1)
    if _is_string(token):
        return unquote(token, repairs)
    if token.isdecimal():
        return int(token)
    raise InputError(f"unexpected {token!r}")


def _is_string(token: str) -> bool:
    return len(token) > 1 and token[0] == '"'
