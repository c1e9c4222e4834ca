"""Read the RMath files as they are published, which is not valid JSON.

Brackets there cannot be trusted, so the file is cut at its field names, and each value is parsed alone.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from rmath_agent.datasets.loose_json import Block, parse_block, unquote
from rmath_agent.errors import InputError
from rmath_agent.files.text import Source, read_text

Category = Literal["direct", "hypothetical", "nested"]
Truth = Literal["true", "false", "uncertain"]

_SPELLINGS = {
    "id": "id",
    "category": "category|类别",
    "problem": "problem|题面",
    "answer": "answer|答案",
    "class_a": "(?:class|type) A propositions?|A类命题",
    "class_b": "(?:class|type) B propositions?|B类命题",
    "b_num": "B_num",
    "class_c": "(?:class|type) C propositions?|C类命题",
    "objects": "object collection|set of objects|对象集合",
}
_FIELD = re.compile(
    '"(?:' + "|".join(f"(?P<{name}>{pattern})" for name, pattern in _SPELLINGS.items()) + r')"\s*[:：]', re.I
)
_CATEGORIES: dict[str, Category] = {
    "direct reasoning": "direct",
    "hypothetical reasoning": "hypothetical",
    "nested reasoning": "nested",
    "简单推理": "direct",
    "循环推理": "hypothetical",
    "嵌套推理": "nested",
}
_TRUTHS: dict[object, Truth] = {"true": "true", "false": "false", "uncertain": "uncertain"}


@dataclass(frozen=True)
class Proposition:
    text: str
    truth: Truth


Statement = tuple[Proposition, ...]
"""One proposition, or several nested under one label: an if-then is a pair, condition first."""


@dataclass(frozen=True)
class RMathRecord:
    id: int
    category: Category
    text: str
    answer: str
    class_a: tuple[Proposition, ...]
    class_b: dict[str, tuple[Statement, ...]]
    """Each group's statements, in order. A statement made twice is here twice."""
    b_num: dict[str, int]
    """Each group's number of true statements."""
    class_c: tuple[Proposition, ...]
    objects: dict[str, tuple[str, ...]]
    repairs: tuple[str, ...]
    """What had to be mended to read the record."""


def read_rmath(source: Source) -> list[RMathRecord]:
    """Every record of RMATH_in_English or RMATH_in_Chinese.json. One that cannot be mended is an error."""
    text = read_text(source, max_bytes=16 << 20)
    records = []
    for start, fields, repairs in _cut(text):
        try:
            records.append(_record(fields, repairs))
        except InputError as error:
            line = text.count("\n", 0, start) + 1
            raise InputError(f"The RMath record at line {line} cannot be read: {error}.") from None
    if not records:
        raise InputError("This is not an RMath file: it has no record with an id, a problem and an answer.")
    return _renumber(records)


def _cut(text: str) -> Iterator[tuple[int, dict[str, str], list[str]]]:
    """Each record's offset, unparsed fields and repairs. A record ends where a field comes round again."""
    marks = list(_FIELD.finditer(text))
    start = 0
    fields: dict[str, str] = {}
    repairs: list[str] = []
    before = text[: marks[0].start()] if marks else ""
    for mark, end in zip(marks, [mark.start() for mark in marks[1:]] + [len(text)], strict=False):
        name, value = str(mark.lastgroup), text[mark.end() : end].strip()
        misfiled = name == "category" and value[:1].isdecimal()
        name = "id" if misfiled else name
        if name in fields:
            yield start, fields, repairs
            fields, repairs = {}, []
        if not fields:
            start = mark.start()
            if not before.rstrip().endswith("{"):
                repairs.append("missing opening brace added")
        elif not before.endswith(","):
            repairs.append(f"missing comma before {name} added")
        if misfiled:
            repairs.append("id stored under the category key")
        if mark[0].endswith("："):
            repairs.append(f"{name}: full-width ： read as :")
        fields[name] = before = value
    if fields:
        yield start, fields, repairs


def _record(fields: dict[str, str], repairs: list[str]) -> RMathRecord:
    if missing := [name for name in _SPELLINGS if name not in fields]:
        raise InputError(f"it has no {', '.join(missing)}")
    number = re.fullmatch(r'"?(\d{1,9})"?[\s,]*', fields["id"])
    if not number:
        raise InputError("its id is not a number")
    strings, blocks = {}, {}
    for name, source in fields.items():
        found: list[str] = []
        if name in ("category", "problem", "answer"):
            strings[name] = _string(name, source, found)
        elif name != "id":
            blocks[name], rest = parse_block(source, found)
            found += _ending(rest, last=name == next(reversed(fields)))
        repairs += [f"{name}: {repair}" for repair in found]
    if (category := _CATEGORIES.get(strings["category"].lower())) is None:
        raise InputError(f"unknown category {strings['category'][:40]!r}")
    b_num = _counts(blocks["b_num"])
    return RMathRecord(
        id=int(number[1]),
        category=category,
        text=strings["problem"],
        answer=strings["answer"],
        class_a=_propositions(blocks["class_a"]),
        class_b=_groups(blocks["class_b"], b_num, repairs),
        b_num=b_num,
        class_c=_propositions(blocks["class_c"]),
        objects=_objects(blocks["objects"]),
        repairs=tuple(dict.fromkeys(repairs)),
    )


def _ending(rest: str, *, last: bool) -> list[str]:
    """The faults in the punctuation that follows a block."""
    if not last:
        return ["stray bracket dropped"] if rest.strip(",") else []
    if rest.startswith(",}"):
        return ["trailing comma dropped"]
    return [] if rest.startswith("}") else ["the record's missing closing brace added"]


def _string(name: str, source: str, repairs: list[str]) -> str:
    source = source.rstrip(", \t\n")
    if len(source) < 2 or source[0] != '"' or source[-1] != '"':
        raise InputError(f"its {name} is not a string")
    parts = re.split(r'(?<!\\)"\s*,\s*"', source[1:-1])
    if len(parts) > 1:
        repairs.append("keyless string after it joined on")
    text = " ".join(unquote(f'"{part}"', repairs) for part in parts).strip()
    if not text:
        raise InputError(f"its {name} is empty")
    return text


def _proposition(key: str | None, value: object) -> Proposition:
    truth = _TRUTHS.get(value.lower()) if isinstance(value, str) else None
    if key is None or truth is None:
        raise InputError("a proposition is not marked true, false or uncertain")
    return Proposition(key, truth)


def _propositions(block: Block) -> tuple[Proposition, ...]:
    return tuple(_proposition(key, value) for key, value in block.entries)


def _groups(block: Block, b_num: dict[str, int], repairs: list[str]) -> dict[str, tuple[Statement, ...]]:
    groups: dict[str, tuple[Statement, ...]] = {}
    for name, group in block.entries:
        if name is None or not isinstance(group, Block):
            raise InputError("Class B holds something other than groups")
        if name in groups:
            labels = {label for label, _ in block.entries} | groups.keys()
            spare = [label for label in b_num if label not in labels]
            if len(spare) != 1:
                raise InputError(f"Class B has two groups called {name!r}")
            repairs.append(f"class_b: the second group {name} renamed {spare[0]}, as in B_num")
            name = spare[0]
        groups[name] = ()
        for key, value in group.entries:
            if not isinstance(value, Block):
                groups[name] += ((_proposition(key, value),),)
            elif not block.closed and key is not None and key in b_num and key not in groups:
                repairs.append(f"class_b: group {key} moved out of the unclosed group {name}")
                groups[key] = tuple((proposition,) for proposition in _propositions(value))
            else:
                groups[name] += (_propositions(value),)
    return groups


def _counts(block: Block) -> dict[str, int]:
    counts = {key: value for key, value in block.entries if key is not None and isinstance(value, int)}
    if len(counts) < len(block.entries):
        raise InputError("B_num does not give each group one number")
    return counts


def _objects(block: Block) -> dict[str, tuple[str, ...]]:
    sets: dict[str, tuple[str, ...]] = {}
    for name, members in block.entries:
        if name is None or name in sets or not isinstance(members, Block):
            raise InputError("an object set is not a list with a name of its own")
        sets[name] = tuple(value for key, value in members.entries if key is None and isinstance(value, str))
        if len(sets[name]) < len(members.entries):
            raise InputError(f"the object set {name!r} holds something other than names")
    return sets


def _renumber(records: list[RMathRecord]) -> list[RMathRecord]:
    """Correct an id that is out of sequence, where its neighbours leave room for exactly one."""
    taken = {record.id for record in records}
    for i in range(1, len(records) - 1):
        record, expected = records[i], records[i - 1].id + 1
        if records[i + 1].id == expected + 1 and expected not in taken:
            repair = f"id {record.id} corrected to {expected}"
            records[i] = replace(record, id=expected, repairs=(*record.repairs, repair))
    seen = set()
    for record in records:
        if record.id in seen:
            raise InputError(f"Two RMath records have id {record.id}.")
        seen.add(record.id)
    return records
