"""Compare designs for the embedded model by short training runs, and score adapters on held-out puzzles.

    python evals/designs.py train rows|whole --base NAME --tokens N --out DIR
    python evals/designs.py score rows|whole ADAPTER...

`rows` is the product's sentence at a time, and `whole` writes the cited notation in one go. The score is
the loss on the reference reading, in nats a puzzle, with no grammar: lower is better. Needs the train extra.
"""

import argparse
import random
import statistics
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM

from rmath_agent.resources import bundled
from rmath_agent.translate import transcript
from rmath_agent.tuning import checkpoint, trainer
from rmath_agent.tuning.example import Example, read_examples
from rmath_agent.tuning.fast_llama import FastLlama
from rmath_agent.tuning.settings import Settings


def rows(example: Example) -> list[tuple[str, bool]]:
    return list(transcript.segments(example.declarations, example.rows, sets_first=True))


def whole(example: Example) -> list[tuple[str, bool]]:
    numbered = [f"[{number}] {sentence}" for number, sentence in enumerate(example.sentences, 1)]
    return [(transcript.opening(numbered) + "Reading:\n", False), (example.notation + "\n\n", True)]


DESIGNS = {"rows": rows, "whole": whole}


def train(options: argparse.Namespace) -> None:
    files = sorted(bundled("data", "training").glob(options.files))
    examples = [example for path in files for _, example in read_examples(path)]
    random.Random(0).shuffle(examples)
    settings = Settings(base=options.base, tokens=options.tokens, batch_tokens=700, workers=1)
    summary = trainer.train([DESIGNS[options.design](example) for example in examples], options.out, settings)
    print(f"{summary.adapter}: {summary.tokens:,} tokens in {summary.seconds / 60:.1f} minutes")


@torch.no_grad()
def score(options: argparse.Namespace) -> None:
    examples = [example for _, example in read_examples(bundled("data", "held-out.txt"))]
    for path in options.adapters:
        base, _, weights = checkpoint.read_adapter(path)
        adapter = {name: weight.float() for name, weight in weights.items()}
        model = FastLlama(AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32), torch.float32)
        tokenizer, losses = trainer.load_tokenizer(base), []
        for example in examples:
            ids, trained = trainer.encoded(DESIGNS[options.design](example), tokenizer)
            losses.append(model(adapter, torch.tensor(ids), torch.tensor(trained)).item())
        error = statistics.stdev(losses) / len(losses) ** 0.5
        print(f"{path}: {statistics.mean(losses):.1f} ± {error:.1f} nats on {len(losses)} puzzles")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    training, scoring = commands.add_parser("train"), commands.add_parser("score")
    for command, run in ((training, train), (scoring, score)):
        command.add_argument("design", choices=DESIGNS)
        command.set_defaults(run=run)
    training.add_argument("--base", default=Settings.base)
    training.add_argument("--tokens", type=int, default=45_000)
    training.add_argument("--files", default="m*.txt", help="a pattern for files in data/training")
    training.add_argument("--out", type=Path, required=True)
    scoring.add_argument("adapters", nargs="+", type=Path)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
