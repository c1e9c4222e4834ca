"""The base models: pinned, downloaded once, and checked."""

import hashlib
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from rmath_agent.errors import InputError, ModelUnavailableError


@dataclass(frozen=True)
class Base:
    repository: str
    revision: str
    files: Mapping[str, str]
    """Each file's SHA-256."""

    @property
    def name(self) -> str:
        return self.repository.rpartition("/")[2]


_SMOLLM2_TOKENIZER = {
    "tokenizer.json": "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
    "tokenizer_config.json": "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df",
}
BASES = [
    Base(
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        {
            "config.json": "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a",
            "model.safetensors": "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
            **_SMOLLM2_TOKENIZER,
        },
    ),
    Base(
        "HuggingFaceTB/SmolLM2-360M-Instruct",
        "a10cc1512eabd3dde888204e902eca88bddb4951",
        {
            "config.json": "224f72354f10d617a359cc82ad15a3c96e866b9b2ffadb81997eeea9e88e22ee",
            "model.safetensors": "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e",
            **_SMOLLM2_TOKENIZER,
        },
    ),
]


def find_base(name: str) -> Base:
    for base in BASES:
        if name in (base.repository, base.name):
            return base
    known = " or ".join(base.repository for base in BASES)
    raise InputError(f"the embedded model runs on {known}, not on {name!r}")


def fetch(base: Base) -> dict[str, Path]:
    """The base's files in the Hugging Face cache. Downloads only those that are missing or damaged."""
    from huggingface_hub import try_to_load_from_cache

    paths = {}
    for name, digest in base.files.items():
        cached = try_to_load_from_cache(base.repository, name, revision=base.revision)
        if isinstance(cached, str) and sha256(Path(cached)) == digest:
            paths[name] = Path(cached)
            continue
        paths[name] = _download(base, name, again=isinstance(cached, str))
        if sha256(paths[name]) != digest:
            raise ModelUnavailableError(
                f"{name} of {base.repository} does not have its pinned SHA-256 after downloading. "
                "Check any proxy or HF_ENDPOINT mirror, and run again."
            )
    return paths


def _download(base: Base, name: str, *, again: bool) -> Path:
    from huggingface_hub import hf_hub_download

    print(f"Downloading {name} of {base.repository} (needed once)", file=sys.stderr)
    try:
        return Path(hf_hub_download(base.repository, name, revision=base.revision, force_download=again))
    except Exception as error:  # the hub raises OSError, ValueError and its HTTP library's own classes
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise ModelUnavailableError(
            f"the embedded model needs {base.repository}, and {name} could not be downloaded ({cause}). "
            "Run once with access to huggingface.co and HF_HUB_OFFLINE unset, or copy the Hugging Face cache "
            "(HF_HOME) from a machine that has it, or name another model with --model."
        ) from error


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def build_once(path: Path, build: Callable[[Path], object]) -> Path:
    """Make a file unless it exists. Concurrent callers wait for the first, and none sees half a file."""
    if path.exists():
        return path
    partial = path.with_name(path.name + ".partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(path.name + ".lock")):
            if not path.exists():
                try:
                    build(partial)
                    with partial.open("rb+") as file:
                        os.fsync(file.fileno())
                    partial.replace(path)
                finally:
                    partial.unlink(missing_ok=True)
    except OSError as error:
        raise ModelUnavailableError(
            f"cannot write {path} ({error}). Set RMATH_CACHE_DIR to a writable folder with free space."
        ) from error
    return path
