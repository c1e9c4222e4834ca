"""Check that no evaluation text is in the training data, the generator's wording or the prompts.

    python evals/overlap.py [--data PATH]

For each set, it counts the items that share a run of ten words with those files, and gives the largest
share of any one item's runs. It prints no puzzle text. It exits with 1 if that share reaches a quarter.
"""

import argparse
import re
import sys
from pathlib import Path

from rmath_agent.datasets import load
from rmath_agent.datasets.catalog import DATASETS
from rmath_agent.resources import bundled
from rmath_agent.tuning.example import read_examples

RUN, COPIED = 10, 0.25
PUBLIC = ("rmath-en", "rmath-zh", "logical-deduction", "grid-puzzle")


def runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[\u2e80-\u9fff]|[a-z0-9]+", text.lower())
    return {tuple(words[at : at + RUN]) for at in range(len(words) - RUN + 1)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, help="a folder with local copies of the public sets")
    data = parser.parse_args().data
    written = (
        example for path in bundled("data", "training").glob("*.txt") for _, example in read_examples(path)
    )
    texts = [" ".join(sentence for sentence, _ in example.rows + example.spares) for example in written]
    texts += [
        path.read_text("utf-8")
        for path in (*bundled("prompts").iterdir(), *bundled("data", "generator").iterdir())
    ]
    ours = set().union(*map(runs, texts))
    worst = 0.0
    for name in (*DATASETS, "calibration"):
        source = name if name in DATASETS else str(bundled("data", f"{name}.jsonl"))
        items = load(source, data=data if name in PUBLIC else None)
        shares = [len(own & ours) / len(own) for item in items if (own := runs(item.text))]
        print(
            f"{name}: {sum(map(bool, shares))} of {len(items)} items share a run; at most {max(shares):.0%}"
        )
        worst = max(worst, *shares)
    return int(worst >= COPIED)


if __name__ == "__main__":
    sys.exit(main())
