"""Whole-table answers, compared in any order of rows and columns."""

import re
from collections import Counter
from math import factorial

from rmath_agent.evaluation.choices import Choices
from rmath_agent.evaluation.words import negations, words

Table = list[list[str]]


def table_in(text: str) -> Table:
    """The lines with bars in them, less a Markdown table's heading."""
    rows: Table = []
    for line in re.split(r"\n|; (?=[^|\n]*\|)", text):
        if "|" in line and re.fullmatch(r"[\s|:-]+", line):
            rows.clear()
        elif "|" in line:
            rows.append([cell.strip(" \t*`") for cell in line.strip().strip("|").split("|")])
    return rows


def same_table(given: str, expected: str) -> bool:
    """Every expected column must be there, with its values in the right rows. Extra columns are ignored."""
    truth = table_in(expected)
    table = table_in(given) or _pairs_in(given, truth)
    if len(table) != len(truth) or len({len(row) for row in table}) != 1 or len(set(map(len, truth))) != 1:
        return False
    columns = list(zip(*table, strict=True))

    def extend(rows: list[tuple[str | None, ...]], free: frozenset[int]) -> bool:
        done = len(rows[0])
        if Counter(rows) != Counter(tuple(row[:done]) for row in truth):
            return False
        if done == len(truth[0]):
            return True
        values = Choices((row[done] for row in truth), complete=len({row[done] for row in truth}) > 1)
        return any(
            extend(
                [
                    (*row, _value(cell, columns[index], values))
                    for row, cell in zip(rows, columns[index], strict=True)
                ],
                free - {index},
            )
            for index in free
        )

    return extend([()] * len(table), frozenset(range(len(columns))))


def table_chance(expected: str) -> float:
    """Of guessing the table: each column is a shuffle, or else a free choice between two kinds."""
    first, *columns = zip(*table_in(expected), strict=False)
    chance = 1.0
    for column in columns:
        kinds = len(set(column))
        chance /= factorial(kinds) if kinds == len(first) > 2 else max(kinds, 2) ** len(first)
    return chance


def _value(cell: str, column: tuple[str, ...], values: Choices) -> str | None:
    """In a column of just two kinds, "not knight" is the other kind."""
    if len(values.names) == 2 and cell.startswith("not ") and (denied := values.resolve(cell[4:])):
        return next(name for name in values.names if name != denied)
    return values.resolve(cell, column)


def _pairs_in(text: str, truth: Table) -> Table:
    """A two-column table told in words: "Ada is a knight, and Bo is a knave"."""
    if any(len(row) != 2 for row in truth):
        return []
    sides = [Choices(column) for column in zip(*truth, strict=True)]
    rows = []
    for clause in filter(None, map(words, re.split(r"[,;.\n，；。]|\band\b", text))):
        row = [[name for _, _, name in side.mentions(clause)] for side in sides]
        if negations(clause) or "or" in clause or any(len(names) != 1 for names in row):
            return []
        rows.append([names[0] for names in row])
    return rows
