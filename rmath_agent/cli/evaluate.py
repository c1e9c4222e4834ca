"""`eval` and `report`: measure a method on a data set, and put runs side by side."""

import argparse
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from rmath_agent.cli.options import Commands, add_model_options, at_least
from rmath_agent.errors import InputError

if TYPE_CHECKING:
    from rmath_agent.evaluation.formal import Formal
    from rmath_agent.evaluation.methods import Method

_METHODS = ("agent", "no-repair", "direct", "nine-step", "gold")


def register(commands: Commands) -> None:
    parser = commands.add_parser("eval", help="score a method on a data set; a rerun resumes")
    parser.add_argument(
        "dataset",
        metavar="DATASET",
        help="rmath-en, rmath-zh, logical-deduction, grid-puzzle, knights, puzzles, or a file of your own",
    )
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="for results.jsonl, summary.json and report.html",
    )
    parser.add_argument(
        "--data", type=Path, metavar="PATH", help="a local copy of the data set, or its folder"
    )
    parser.add_argument("--split", choices=("dev", "test", "all"), default="all", help="(default all)")
    parser.add_argument("--method", choices=_METHODS, default="agent", help="(default agent)")
    parser.add_argument("--limit", type=at_least(1), metavar="N", help="a random N of the items")
    parser.add_argument(
        "--seed", type=at_least(0), default=0, help="for --limit, the intervals and knights (default 0)"
    )
    parser.add_argument(
        "--concurrency", type=at_least(1), default=4, metavar="N", help="items at once (default 4)"
    )
    parser.add_argument(
        "--first-consistent", action="store_true", help="score the first answer that fits, as the paper does"
    )
    parser.add_argument(
        "--annotations", type=Path, metavar="FILE", help="formal annotations, in place of the bundled ones"
    )
    add_model_options(parser)
    parser.set_defaults(run=_evaluate)

    report = commands.add_parser("report", help="put finished `eval` runs side by side on one page")
    report.add_argument("runs", type=Path, nargs="+", metavar="DIR", help="the runs' folders")
    report.add_argument("--out", type=Path, required=True, metavar="FILE", help="the HTML page")
    report.set_defaults(run=_report)


def _report(options: argparse.Namespace) -> int:
    from rmath_agent.evaluation.report import read_runs, write_report

    if options.out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is a page: name a .html file, not {options.out}.")
    write_report(options.out, read_runs(options.runs))
    return 0


def _evaluate(options: argparse.Namespace) -> int:
    from rmath_agent.datasets import load
    from rmath_agent.evaluation.formal import bundled_files, read_formal
    from rmath_agent.evaluation.report import Run, write_report
    from rmath_agent.evaluation.run import Plan, evaluate
    from rmath_agent.evaluation.terminal import render

    items = load(options.dataset, data=options.data, split=options.split, seed=options.seed)
    formal = read_formal(
        [options.annotations] if options.annotations else bundled_files(options.dataset, items)
    )
    if options.method == "gold" and not any(item.id in formal for item in items):
        raise InputError(f"None of these {options.dataset} items has a formal annotation: use --annotations.")
    plan = Plan(
        options.dataset,
        options.split,
        options.limit,
        options.seed,
        options.concurrency,
        options.first_consistent,
    )
    summary, rows = evaluate(items, _method(options, formal), plan, options.out, formal)
    write_report(options.out / "report.html", [Run(options.method, summary, rows)])
    print(render(summary))
    if summary.retryable:
        print(
            f"{summary.retryable} ended in a service error: run the same command to retry them.",
            file=sys.stderr,
        )
    return 3 if summary.retryable else 0


def _method(options: argparse.Namespace, formal: Mapping[str, "Formal"]) -> "Method":
    from rmath_agent.evaluation import methods
    from rmath_agent.evaluation.answerer import open_answerer
    from rmath_agent.models import open_model

    name, cache, slots = options.method, not options.no_cache, options.concurrency
    if name == "gold":
        return methods.gold(formal)
    spec = options.model or os.environ.get("RMATH_MODEL", "").strip() or "embedded"
    if name in ("direct", "nine-step"):
        return methods.prompted(
            name, *open_answerer(name, spec, base_url=options.base_url, cache=cache, slots=slots)
        )
    model = open_model(spec, base_url=options.base_url, cache=cache, slots=slots)
    return methods.agent(model, options.repairs if name == "agent" else 0, name)
