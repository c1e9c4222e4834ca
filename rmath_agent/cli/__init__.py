"""The command line. Each command's module imports what it needs only when it runs."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from rmath_agent.cli import batch, evaluate, mcp, solve, train
from rmath_agent.errors import RMathError
from rmath_agent.render.plain import inert

_COMMANDS = (solve, batch, evaluate, mcp, train)
_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="rmath-agent",
        description="Solve logic puzzles: a language model translates, and Z3 decides.",
        epilog="Exit status: 0 solved; 1 flawed or unread; 2 bad input; 3 model or solver failure.",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in _COMMANDS:
        module.register(commands)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    options = parser.parse_args(arguments)
    if options.version:
        from importlib.metadata import version

        print(version("rmath-agent"))
        return 0
    if "run" not in options:
        parser.error("name a command")
    try:
        code: int = options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (RMathError, OSError) as error:
        print(f"rmath-agent: {inert(str(error))}", file=sys.stderr)
        return error.exit_code if isinstance(error, RMathError) else 2
    except KeyboardInterrupt:
        print("rmath-agent: interrupted", file=sys.stderr)
        return _INTERRUPTED
    return code
