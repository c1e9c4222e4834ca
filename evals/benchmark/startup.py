"""Whole processes, beside one that only imports Z3 and pydantic."""

import argparse
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

from evals.benchmark.timing import timed

RUNS = 15
COMMAND = str(Path(sys.executable).with_name("rmath-agent"))
NOTATION = b"""one thief: Ada, Bo, Cy, Di
Ada says Bo = thief
Bo says Di = thief
Cy says Cy != thief
Di says Bo = false
exactly 1 = true
ask thief
"""


def measure(_: argparse.Namespace) -> Iterator[Sequence[str]]:
    commands = {
        "the two imports": [sys.executable, "-c", "import z3; from pydantic import BaseModel"],
        "`check`, with its proof": [COMMAND, "check", "-"],
        "`--help`": [COMMAND, "--help"],
    }
    seconds = defaultdict(list)
    for _run in range(RUNS):
        for name, command in commands.items():
            seconds[name].append(timed(_run_quietly, command)[0])
    yield "process", "median", "ratio"
    for name, taken in seconds.items():
        yield (
            name,
            f"{median(taken) * 1000:.0f} ms",
            f"{median(taken) / median(seconds['the two imports']):.2f}x",
        )


def _run_quietly(command: list[str]) -> None:
    subprocess.run(command, input=NOTATION, stdout=subprocess.DEVNULL, check=True)
