"""`train`: tune an adapter, which needs the `train` extra. `worked`: export the paper's training data."""

import argparse
import sys
from dataclasses import replace
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from rmath_agent.cli.options import Commands, at_least
from rmath_agent.errors import InputError


def register(commands: Commands) -> None:
    parser = commands.add_parser("train", help="train a LoRA adapter; a rerun resumes")
    parser.add_argument(
        "--task",
        choices=("translate", "nine-step"),
        default="translate",
        help="translate for the embedded model (the default), or answer in the paper's nine steps",
    )
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="checkpoints, and DIR/adapter")
    parser.add_argument(
        "--data",
        type=Path,
        nargs="+",
        metavar="FILE",
        help="training files (default: bundled or generated puzzles)",
    )
    parser.add_argument(
        "--base",
        metavar="NAME",
        help="a Hugging Face model (default: that of --start-from, or SmolLM2-135M-Instruct)",
    )
    parser.add_argument("--start-from", type=Path, metavar="DIR", help="an adapter to continue from")
    parser.add_argument(
        "--tokens", type=at_least(1), metavar="N", help="the whole budget (default 2,000,000)"
    )
    parser.add_argument("--learning-rate", type=float, metavar="RATE", help="the peak rate (default 0.001)")
    parser.add_argument("--workers", type=at_least(1), metavar="N", help="cores to use (default 2)")
    parser.add_argument("--seed", type=int, default=0)
    parser.set_defaults(run=_run)

    worked = commands.add_parser("worked", help="export worked nine-step solutions to generated puzzles")
    worked.add_argument("--out", type=Path, required=True, metavar="FILE", help="JSON, as in RMath_train")
    worked.add_argument("--count", type=at_least(1), default=1000, metavar="N", help="(default 1,000)")
    worked.add_argument("--seed", type=int, default=0)
    worked.set_defaults(run=_export)


def _export(options: argparse.Namespace) -> int:
    from tqdm import tqdm

    from rmath_agent.tuning.worked import generated, write_worked

    examples = islice(generated(options.seed), options.count)
    write_worked(options.out, tqdm(examples, total=options.count, unit="puzzle", disable=None))
    return 0


def _run(options: argparse.Namespace) -> int:
    if not all(map(find_spec, ("torch", "transformers", "peft"))):
        raise InputError('training needs the train extra: run pip install ".[train]" in the checkout')
    from rmath_agent.models.adapter import read_adapter
    from rmath_agent.tuning import worked
    from rmath_agent.tuning.curriculum import translation_examples
    from rmath_agent.tuning.settings import Settings, batch_for
    from rmath_agent.tuning.trainer import train

    if options.start_from and not options.base:
        options.base = read_adapter(options.start_from).base
    names = ("base", "start_from", "tokens", "learning_rate", "workers", "seed")
    settings = Settings(**{name: value for name in names if (value := getattr(options, name)) is not None})
    settings = replace(settings, batch_tokens=batch_for(settings.tokens))
    if options.task == "nine-step":
        given = [example for path in options.data or () for example in worked.read_worked(path)]
        summary = worked.tune(
            given or worked.enough_for(settings.tokens, settings.seed), options.out, settings
        )
    else:
        summary = train(
            translation_examples(options.data, settings.tokens, settings.seed), options.out, settings
        )
    state = "Finished" if summary.finished else "Stopped; the same command resumes"
    print(f"{state}: {summary.tokens:,} tokens in {summary.seconds / 60:.0f} minutes.", file=sys.stderr)
    print(summary.adapter)
    return 0 if summary.finished else 130
