"""Where each public set lives, and a download that is pinned, checked and cached."""

import csv
import hashlib
import io
import json
import logging
from dataclasses import dataclass
from pathlib import Path

from rmath_agent.errors import InputError, RMathError
from rmath_agent.files.atomic import replacing
from rmath_agent.resources import cache_dir

_GITHUB = "https://raw.githubusercontent.com"
_RMATH = f"{_GITHUB}/huziyi19/RMath/2dc50ad1a3a165e6568764b52a1da2236692341a"
_MAX_BYTES = 32 << 20

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Upstream:
    url: str
    sha256: str
    columns: int | None = None
    """For a CSV file of which only the first columns are used: the checksum covers their content."""

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    def matches(self, content: bytes) -> bool:
        if self.columns is not None:
            try:
                rows = csv.reader(io.StringIO(content.decode("utf-8-sig", "replace"), newline=None))
                content = json.dumps([row[: self.columns] for row in rows if row]).encode()
            except csv.Error:
                return False
        return hashlib.sha256(content).hexdigest() == self.sha256


UPSTREAM = {
    "rmath-en": Upstream(
        f"{_RMATH}/RMATH_in_English", "2980fe103bcd51afe0e80d68e577084a2e60033de5ac14b53e3dbaa8cabecc49"
    ),
    "rmath-zh": Upstream(
        f"{_RMATH}/RMATH_in_Chinese.json", "38afce47c27a26385c5cbc6457b75f4339d347b7902d3dcee87cbbe39a6961a3"
    ),
    "logical-deduction": Upstream(
        f"{_GITHUB}/teacherpeterpan/Logic-LLM/d29f1e5e7203e8826cb9c41ba3003e43dc0b9d34"
        "/data/LogicalDeduction/dev.json",
        "554992a3189224d0b631c1ac674d301defa5fef5f1837b93258db35aeb67d898",
    ),
    "grid-puzzle": Upstream(
        f"{_GITHUB}/Mihir3009/GridPuzzle/cc1631eff00629680937bd8bfc419eeb53de8652/data/GridPuzzle.csv",
        "2f67cd183713e251fbab66e3d6c008ba801e60afebcc2c3480f253bf87efa7e6",
        columns=4,
    ),
}


def locate(dataset: str, data: Path | None) -> Path:
    """The set's file: the one named, the one in the folder named, or else the download."""
    upstream = UPSTREAM[dataset]
    if data is None:
        return _fetch(upstream)
    if data.is_dir():
        folders = (data, data / dataset, data / dataset.partition("-")[0])
        paths = [folder / name for folder in folders for name in (upstream.name, f"{dataset}.csv")]
        if (found := next((path for path in paths if path.is_file()), None)) is None:
            raise InputError(f"{data} holds no {upstream.name}.")
        data = found
    if data.is_file() and not _holds(data, upstream):
        log.warning(
            "%s differs from the pinned %s: scores may not compare with published ones.", data, dataset
        )
    return data


def _holds(path: Path, upstream: Upstream) -> bool:
    try:
        return path.stat().st_size <= _MAX_BYTES and upstream.matches(path.read_bytes())
    except OSError:
        return False


def _fetch(upstream: Upstream) -> Path:
    from http.client import HTTPException
    from urllib.request import urlopen

    path = cache_dir() / "datasets" / upstream.sha256[:16] / upstream.name
    if _holds(path, upstream):
        return path
    log.info("Downloading %s", upstream.url)
    advice = "Try again, or name a copy with --data."
    try:
        with urlopen(upstream.url, timeout=60) as response:
            content = response.read(_MAX_BYTES)
    except (OSError, HTTPException) as error:
        raise RMathError(f"Cannot download {upstream.url} ({error}). {advice}") from None
    if not upstream.matches(content):
        raise RMathError(f"The download of {upstream.url} does not match its SHA-256 checksum. {advice}")
    with replacing(path) as stream:
        stream.write(content)
    return path
