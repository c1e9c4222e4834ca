"""`solve` and `check`: one puzzle, one result."""

import argparse
import shlex
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from rmath_agent.cli.options import Commands, add_encoding_option, add_model_options
from rmath_agent.cli.startup import quick_start
from rmath_agent.errors import InputError, RMathError
from rmath_agent.render.plain import inert

if TYPE_CHECKING:
    from rmath_agent.result import Result


def register(commands: Commands) -> None:
    solve = commands.add_parser("solve", help="solve a puzzle given as text")
    source = solve.add_mutually_exclusive_group(required=True)
    source.add_argument("text", nargs="?", metavar="TEXT", help="the puzzle, or - for standard input")
    source.add_argument("--file", metavar="FILE", help="read the puzzle from a file")
    solve.add_argument(
        "--save",
        type=Path,
        metavar="FILE",
        help="write the reading to a file, to correct and pass to `check`",
    )
    add_model_options(solve)
    solve.set_defaults(run=lambda options: _report(_solve, options))

    check = commands.add_parser("check", help="decide a puzzle given as notation; no model is used")
    check.add_argument(
        "file", metavar="FILE", help="notation, annotation JSON or a saved result; - for standard input"
    )
    text = check.add_mutually_exclusive_group()
    text.add_argument("--text", help="the puzzle's text, to check the reading against")
    text.add_argument("--text-file", metavar="FILE", help="the same, from a file")
    check.set_defaults(run=lambda options: _report(_check, options), save=None)

    for parser in (solve, check):
        parser.add_argument("--json", action="store_true", help="print the whole result as JSON")
        parser.add_argument("--html", type=Path, metavar="OUT", help="write the result as one HTML page")
        parser.add_argument("--trace", action="store_true", help="add the paper's nine steps, worked through")
        parser.add_argument("--no-explain", action="store_true", help="give the verdict without its proof")
        add_encoding_option(parser)


def _solve(options: argparse.Namespace) -> "Result":
    from rmath_agent.api import solve

    text = options.text
    if options.file is not None or text == "-":
        text = _read(options.file or "-", options.encoding)
    elif len(text) < 200 and " " not in text and Path(text).is_file():
        raise InputError(f"{text} is a file: use --file {text}")
    return solve(
        text,
        model=options.model,
        base_url=options.base_url,
        cache=not options.no_cache,
        repairs=options.repairs,
        explain=False,
    )


def _check(options: argparse.Namespace) -> "Result":
    from rmath_agent.api import check
    from rmath_agent.render.saved import sentences_in

    text = _read(options.text_file, options.encoding) if options.text_file else options.text
    notation = _read(options.file, options.encoding)
    result = check(notation, text, explain=False)
    # A saved file's comments are quoted, but do not overrule the person who corrected its lines.
    result.sentences = result.sentences or sentences_in(notation)
    return result


def _read(source: str, encoding: str | None) -> str:
    from rmath_agent.files.text import MAX_TEXT_BYTES, read_text

    return read_text(sys.stdin.buffer.read(MAX_TEXT_BYTES + 1) if source == "-" else source, encoding)


def _report(produce: Callable[[argparse.Namespace], "Result"], options: argparse.Namespace) -> int:
    with quick_start():
        from rmath_agent.render.terminal import render
        from rmath_agent.result import Result, explained, traced

    try:
        _check_outputs(options)
        result = produce(options)
    except RMathError as error:
        if options.json:
            print(inert(Result(status="error", message=inert(str(error))).model_dump_json(indent=2)))
        raise
    result = result if options.no_explain else explained(result)
    result = traced(result) if options.trace else result
    try:
        if options.json:
            print(inert(result.model_dump_json(indent=2)))
        elif result.status != "error":
            print(render(result, shutil.get_terminal_size().columns if sys.stdout.isatty() else None))
    finally:  # even when the reader of a pipe has gone
        _write_outputs(result, options)
    if result.status == "error":
        raise RMathError(result.message)
    return 0 if {result.status, *(question.status for question in result.questions)} == {"solved"} else 1


def _check_outputs(options: argparse.Namespace) -> None:
    """Refuse to destroy an input or a person's edits, before any model runs."""
    inputs = [Path(name) for name in (options.file, vars(options).get("text_file")) if name and name != "-"]
    outputs = [path for path in (options.save, options.html) if path]
    for at, path in enumerate(outputs):
        if path.resolve() in [other.resolve() for other in (*inputs, *outputs[:at])]:
            raise InputError(f"{path} is named twice: writing it would overwrite the other use")
        if path.exists() and not path.is_file():
            raise InputError(f"cannot write {path}: it is not an ordinary file")
    if options.save:
        _check_replaceable(options.save)
    if options.html and options.html.suffix.lower() not in (".html", ".htm") and options.html.exists():
        raise InputError(f"{options.html} exists and is not an .html file: choose another name")


def _check_replaceable(path: Path) -> None:
    from rmath_agent.render.saved import is_untouched

    held = path.read_bytes().decode(errors="replace") if path.exists() else ""
    if held and not is_untouched(held):
        raise InputError(f"{path} was edited, or not written by --save: delete it or choose another name")


def _write_outputs(result: "Result", options: argparse.Namespace) -> None:
    if result.status == "error":
        return
    if options.html:
        from rmath_agent.render.page import page

        _write(options.html, page(result))
    if options.save:
        from rmath_agent.render.saved import to_saved

        _check_replaceable(options.save)  # again: the model may have taken minutes
        _write(options.save, to_saved(result))
        command = f"rmath-agent check {shlex.quote(str(options.save))}"
        print(inert(f"Saved the reading. To correct it, edit a line and run: {command}"), file=sys.stderr)


def _write(path: Path, text: str) -> None:
    from rmath_agent.files.atomic import replacing

    with replacing(path) as stream:
        stream.write(text.encode(errors="replace"))
