"""`solve` and `check`: one puzzle, one result."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from rmath_agent.cli.options import Commands, add_encoding_option, add_model_options
from rmath_agent.errors import InputError, RMathError
from rmath_agent.render.plain import inert

if TYPE_CHECKING:
    from rmath_agent.result import Result


def register(commands: Commands) -> None:
    solve = commands.add_parser("solve", help="solve a puzzle given as text")
    source = solve.add_mutually_exclusive_group(required=True)
    source.add_argument("text", nargs="?", metavar="TEXT", help="the puzzle, or - for standard input")
    source.add_argument("--file", metavar="FILE", help="read the puzzle from a file")
    add_model_options(solve)
    solve.set_defaults(run=lambda options: _report(_solve, options))

    check = commands.add_parser("check", help="decide a puzzle given as notation; no model is used")
    check.add_argument(
        "file", metavar="FILE", help="notation, annotation JSON or a saved result; - for standard input"
    )
    text = check.add_mutually_exclusive_group()
    text.add_argument("--text", help="the puzzle's text, to check the reading against")
    text.add_argument("--text-file", metavar="FILE", help="the same, from a file")
    check.set_defaults(run=lambda options: _report(_check, options))

    for parser in (solve, check):
        parser.add_argument("--json", action="store_true", help="print the whole result as JSON")
        add_encoding_option(parser)


def _solve(options: argparse.Namespace) -> "Result":
    from rmath_agent.api import solve

    text = options.text
    if options.file is not None or text == "-":
        text = _read(options.file or "-", options.encoding)
    elif len(text) < 200 and " " not in text and Path(text).is_file():
        raise InputError(f"{text} is a file: use --file {text}")
    cache = not options.no_cache
    return solve(text, model=options.model, base_url=options.base_url, cache=cache, repairs=options.repairs)


def _check(options: argparse.Namespace) -> "Result":
    from rmath_agent.api import check

    text = _read(options.text_file, options.encoding) if options.text_file else options.text
    return check(_read(options.file, options.encoding), text)


def _read(source: str, encoding: str | None) -> str:
    from rmath_agent.files.text import MAX_TEXT_BYTES, read_text

    return read_text(sys.stdin.buffer.read(MAX_TEXT_BYTES + 1) if source == "-" else source, encoding)


def _report(produce: Callable[[argparse.Namespace], "Result"], options: argparse.Namespace) -> int:
    from rmath_agent.render.terminal import render
    from rmath_agent.result import Result

    try:
        result = produce(options)
    except RMathError as error:
        if options.json:
            print(inert(Result(status="error", message=inert(str(error))).model_dump_json(indent=2)))
        raise
    if options.json:
        print(inert(result.model_dump_json(indent=2)))
    if result.status == "error":
        raise RMathError(result.message)
    if not options.json:
        print(render(result))
    return 0 if all(part.status == "solved" for part in (result, *result.questions)) else 1
