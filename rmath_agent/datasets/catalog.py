"""Find a data set by name."""

from collections.abc import Iterable
from pathlib import Path

from rmath_agent.datasets import public
from rmath_agent.datasets.item import Item
from rmath_agent.datasets.own import own_puzzles
from rmath_agent.datasets.upstream import locate
from rmath_agent.errors import InputError
from rmath_agent.resources import bundled

DATASETS = ("rmath-en", "rmath-zh", "logical-deduction", "grid-puzzle", "knights", "puzzles", "yardstick")


def load(dataset: str, *, data: Path | None = None, split: str = "all", seed: int = 0) -> list[Item]:
    """The items of one of DATASETS, or of the file at that path, in their published order.

    `data` is a local copy, or a folder that holds one, to use in place of the download.
    `seed` matters only to knights, which is generated.
    """
    if split not in ("dev", "test", "all"):
        raise InputError(f"Unknown split {split!r}: choose dev, test or all.")
    items = [item for item in _items(dataset, data, seed) if split in (item.split, "all")]
    if not items:
        raise InputError(f"{dataset} has no {split} items. Try --split all.")
    return items


def _items(dataset: str, data: Path | None, seed: int) -> Iterable[Item]:
    match dataset:
        case "rmath-en" | "rmath-zh":
            return public.rmath(locate(dataset, data), dataset.removeprefix("rmath-"))
        case "logical-deduction":
            return public.logical_deduction(locate(dataset, data))
        case "grid-puzzle":
            return public.grid_puzzle(locate(dataset, data))
        case "knights":
            if data is not None:
                raise InputError("knights is generated from the seed, so it takes no --data.")
            return public.knights(seed)
        case "puzzles" | "yardstick":
            if data is not None and data.is_dir():
                data /= f"{dataset}.jsonl"
            return own_puzzles(data or bundled("data", f"{dataset}.jsonl"), "dev")
    if not Path(dataset).exists():
        raise InputError(f"{dataset!r} is neither a file nor one of {', '.join(DATASETS)}.")
    if data is not None:
        raise InputError(f"{dataset} is itself the data, so it takes no --data.")
    return own_puzzles(Path(dataset), "test")
