"""The training puzzles, each accepted only when the checker confirms its verdict."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from rmath_agent.checker.loop import decide
from rmath_agent.errors import InputError
from rmath_agent.logic import syntax as s
from rmath_agent.logic.expand import expand
from rmath_agent.logic.parser import parse
from rmath_agent.logic.symbols import fold
from rmath_agent.translate.faithful import faults
from rmath_agent.tuning.example import Example, read_examples


def label(example: Example) -> Example:
    """The example with the checker's verdict. Raises NotationError where its notation is wrong."""
    reading = parse(example.notation)
    if any(line.body in (s.Mark("nonpuzzle"), s.Mark("unsupported")) for line in reading):
        return replace(example, status="unread", answer=None)
    first = decide(expand(reading)).questions[0]
    return replace(example, status=first.status, answer=None if first.table else first.answer)


def problems(example: Example) -> list[str]:
    """Why the example cannot be trained on. Empty when it parses, is faithful and gets its verdict."""
    try:
        checked = label(example)
    except s.NotationError as error:
        line = example.notation.split("\n")[error.line - 1] if error.line else ""
        return [f"{error.reason}  <<{line}>>"]
    found = []
    if example.notation != "nonpuzzle":
        found = [str(fault) for fault in faults(parse(example.notation), example.sentences)]
    if (checked.status, fold(checked.answer or "")) != (example.status, fold(example.answer or "")):
        found.append(f"the header says {_verdict(example)!r}, but the checker finds {_verdict(checked)!r}")
    return found or [problem for spare in example.spares for problem in _spare_problems(example, spare)]


def _spare_problems(example: Example, spare: tuple[str, str]) -> list[str]:
    """A spare row has no verdict to confirm. It must be valid and faithful when it joins the puzzle."""
    joined = replace(example, rows=(*example.rows, spare))
    try:
        reading = parse(joined.notation)
        if spare[1] != "unsupported":
            expand(reading)
    except s.NotationError as error:
        return [f"{error.reason}  <<{spare[1]}>>"]
    return [str(fault) for fault in faults(reading, joined.sentences)]


def _verdict(example: Example) -> str:
    return example.status + (f": {example.answer}" if example.answer else "")


def main() -> int:
    parser = argparse.ArgumentParser(description="Check training files, and list the examples that fail.")
    parser.add_argument("files", nargs="+", type=Path)
    passed = failed = 0
    for path in parser.parse_args().files:
        try:
            examples = list(read_examples(path))
        except InputError as error:
            parser.error(str(error))
        for number, example in examples:
            found = problems(example)
            passed, failed = passed + (not found), failed + bool(found)
            for problem in found:
                print(f"{path}:{number}: {problem}")
    print(f"{passed} accepted, {failed} refused")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
