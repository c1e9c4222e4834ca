"""How the encoding and the memory grow, up to ten times the size of a usual puzzle."""

import argparse
import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from evals.benchmark.timing import peak_megabytes, timed
from rmath_agent.checker.loop import decide
from rmath_agent.logic.expand import expand
from rmath_agent.logic.parser import parse


def speakers(count: int) -> str:
    """Each accuses or clears somebody, and half tell the truth."""
    rng, names = random.Random(count), [f"P{number}" for number in range(count)]
    honest = rng.sample(names, count // 2)
    lines = [f"one thief: {', '.join(names)}"]
    for name in names:
        named = rng.choice(names[1:])
        accused = "P0" if rng.random() < 0.5 else named
        lines.append(f"{name} says {accused} {'=' if (accused == 'P0') == (name in honest) else '!='} thief")
    return "\n".join([*lines, "half = true", "ask thief"])


def matching(count: int) -> str:
    """People and jobs, one each. Every clue offers a person two jobs."""
    rng, numbers = random.Random(count), range(count)
    lines = [
        f"who {', '.join(f'P{n}' for n in numbers)}",
        f"match job: {', '.join(f'J{n}' for n in numbers)}",
    ]
    lines += ["P0 = J0", *(f"P{n} = J{n} or P{n} = J{rng.randrange(n)}" for n in numbers[1:])]
    return "\n".join([*lines, f"ask job(P{count - 1})"])


def measure(_: argparse.Namespace) -> Iterator[Sequence[str]]:
    yield "puzzle", "atoms and clues", "encoding terms", "terms for each", "verdict", "process memory"
    families = (("speakers", speakers, (6, 10, 20, 30, 50)), ("people", matching, (4, 8, 16, 24, 40)))
    with TemporaryDirectory() as folder:
        path = Path(folder, "puzzle.txt")
        for name, write, counts in families:
            for count in counts:
                path.write_text(notation := write(count), encoding="utf-8")
                problem = expand(parse(notation))
                seconds, _verdict = timed(decide, problem)
                given, terms = len(problem.circuit.variables) + len(problem.clues), problem.circuit.size
                script = f"import rmath_agent; rmath_agent.check(open({str(path)!r}).read(), explain=False)"
                memory = peak_megabytes([sys.executable, "-c", script])
                yield (
                    f"{count} {name}",
                    f"{given:,}",
                    f"{terms:,}",
                    f"{terms / given:.1f}",
                    f"{seconds * 1000:.0f} ms",
                    f"{memory:.0f} MB",
                )
