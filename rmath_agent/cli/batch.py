"""`batch`: a file of puzzles in, a file of results out."""

import argparse
import sys
from pathlib import Path

from rmath_agent.cli.options import Commands, add_encoding_option, add_model_options, at_least


def register(commands: Commands) -> None:
    parser = commands.add_parser("batch", help="solve every puzzle in a file; a rerun resumes")
    parser.add_argument(
        "input", type=Path, metavar="IN", help="JSON Lines, JSON, CSV or TSV, with id and text"
    )
    parser.add_argument(
        "--out", type=Path, required=True, help="the results: JSON Lines, or CSV if it ends in .csv"
    )
    parser.add_argument(
        "--concurrency", type=at_least(1), metavar="N", help="puzzles at once (default 4)", default=4
    )
    parser.add_argument("--explain", action="store_true", help="add each puzzle's proof, which takes longer")
    add_encoding_option(parser)
    add_model_options(parser)
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from rmath_agent.batch import run_batch
    from rmath_agent.models.select import open_model

    cache = not options.no_cache
    model = open_model(options.model, base_url=options.base_url, cache=cache, slots=options.concurrency)
    counts, retryable = run_batch(
        options.input,
        options.out,
        model,
        options.concurrency,
        options.repairs,
        options.encoding,
        options.explain,
    )
    print(", ".join(f"{count} {status}" for status, count in counts.most_common()), file=sys.stderr)
    if retryable:
        print(f"{retryable} ended in a service error: run the same command to retry them.", file=sys.stderr)
    return 3 if retryable else 0
