"""The formal annotations: a model-labelled reading of each item, kept apart from any text."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from rmath_agent.datasets import DATASETS, Item
from rmath_agent.errors import InputError
from rmath_agent.files import read_text
from rmath_agent.resources import bundled

_VERSION = 1


@dataclass(frozen=True)
class Formal:
    text_sha256: str
    notation: str
    note: str

    def fits(self, item: Item) -> bool:
        return self.text_sha256 == hashlib.sha256(item.text.encode("utf-8", "surrogatepass")).hexdigest()


def bundled_files(dataset: str, items: Iterable[Item]) -> list[Path]:
    splits = sorted({item.split for item in items}) if dataset in DATASETS else []
    paths = (bundled("data", "annotations", f"{dataset}-{split}.jsonl") for split in splits)
    return [path for path in paths if path.is_file()]


def read_formal(paths: Iterable[Path]) -> dict[str, Formal]:
    found: dict[str, Formal] = {}
    for path in paths:
        for number, line in enumerate(read_text(path, max_bytes=64 << 20).split("\n"), 1):
            if not line.strip():
                continue
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                row = None
            match row:
                case {"id": str(id) | int(id), "text_sha256": str(digest), "notation": str(notation)} if (
                    row.get("schema_version") == _VERSION
                ):
                    if str(id) in found:
                        raise InputError(f"Line {number} of {path} annotates id {id} a second time.")
                    found[str(id)] = Formal(digest, notation, str(row.get("note") or ""))
                case _:
                    raise InputError(
                        f"Line {number} of {path} is not an annotation: "
                        f"it needs schema_version {_VERSION}, id, text_sha256 and notation."
                    )
    return found
