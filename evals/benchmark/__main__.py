"""Measure speed and memory, as ratios within one run, and print them as Markdown.

python -m evals.benchmark [PART ...] [--data PATH]

The `checker` part needs the `benchmark` extra, and `embedded` reads the rmath-en dev split.
"""

import argparse
from importlib import import_module
from pathlib import Path

PARTS = ("checker", "scaling", "startup", "embedded", "endpoint")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
    parser.add_argument("--data", type=Path, help="a folder with a local copy of RMath")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"unknown part: {', '.join(sorted(unknown))}")
    for part in options.parts or PARTS:
        print(f"\n## {part}\n", flush=True)
        for number, row in enumerate(import_module(f"evals.benchmark.{part}").measure(options)):
            print("| " + " | ".join(row) + " |", flush=True)
            if not number:
                print("| --- " * len(row) + "|")


if __name__ == "__main__":
    main()
