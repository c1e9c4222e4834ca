"""Print, as Markdown, every RMath record whose published answer does not follow from its formal annotation.

python evals/errata.py [--data PATH] [--split dev|test|all]
"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from rmath_agent.api import check
from rmath_agent.datasets import Item, load
from rmath_agent.errors import RMathError
from rmath_agent.evaluation.answers import same_answer
from rmath_agent.evaluation.formal import Formal, bundled_files, read_formal
from rmath_agent.evaluation.free_text import published_answer

INTRODUCTION = """# RMath errata

The records whose published answer does not follow from their text, as the model-labelled readings in
`data/annotations/` have it. `python evals/errata.py` proves each row with the checker and prints this page.
Sentences are numbered as `rmath-agent solve` numbers them.
"""
HEADING = "| id | category | published | verdict | answers that fit | why |\n" + "| --- " * 6 + "|"


def erratum(item: Item, formal: Formal | None) -> list[str] | None:
    """The record's verdict, answers and reason; None where the published answer follows."""
    if formal is None:
        return ["unchecked", "", "it has no formal annotation"]
    if not formal.fits(item):
        raise RMathError(f"The annotation of record {item.id} was written for another text.")
    result, published = check(formal.notation, explain=False), published_answer(item)
    siblings = [candidate.answer for question in result.questions[:1] for candidate in question.candidates]
    fits = published is not None and any(same_answer(item, a, published, siblings) for a in result.answers)
    if result.status == "solved":
        if fits:
            return None
        why = "a different answer follows"
    elif result.status == "ambiguous":
        why = (
            "the published answer is one of several"
            if fits
            else "several fit, and the published one does not"
        )
    elif result.conflict:
        cited = sorted({number for clue in result.conflict for number in clue.sentences})
        why = f"sentences {', '.join(map(str, cited))} cannot all hold" if cited else "the clues clash"
    else:
        why = result.message or ""
    return [result.status, "; ".join(result.answers), why]


def section(dataset: str, data: Path | None, split: str) -> Iterator[str]:
    items = load(dataset, data=data, split=split)
    formal = read_formal(bundled_files(dataset, items))
    rows = [
        [item.id, item.category, published_answer(item) or "(none of the options)", *found]
        for item in items
        if (found := erratum(item, formal.get(item.id)))
    ]
    unchecked = sum(item.id not in formal for item in items)
    yield f"## {dataset}\n"
    yield f"The published answer does not follow in {len(rows) - unchecked} of {len(items)} records" + (
        f", and {unchecked} more could not be checked.\n" if unchecked else ".\n"
    )
    yield HEADING
    yield from ("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows)
    yield ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, metavar="PATH", help="a folder with local copies of the files")
    parser.add_argument("--split", choices=("dev", "test", "all"), default="all")
    options = parser.parse_args()
    print(INTRODUCTION)
    try:
        for dataset in ("rmath-en", "rmath-zh"):
            print("\n".join(section(dataset, options.data, options.split)))
    except RMathError as error:
        print(f"errata: {error}", file=sys.stderr)
        return error.exit_code
    return 0


if __name__ == "__main__":
    sys.exit(main())
