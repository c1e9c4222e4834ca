"""The files of a training run.

checkpoint.pt alone is read on resuming. adapter/ and training.json are derived from it, so a crash
between two writes loses nothing.
"""

import json
import pickle
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from rmath_agent.errors import InputError

FORMAT_VERSION = 1


@dataclass
class Stage:
    """A stretch of training on one list of examples, under one schedule."""

    data_hash: str
    examples: int
    budget: int
    learning_rate: float
    batch_tokens: int
    examples_seen: int = 0
    tokens: int = 0
    seconds: float = 0.0


@dataclass
class History:
    base: str
    rank: int
    seed: int
    steps: int = 0
    loss: float | None = None
    position: int = 0
    """How many examples of the current list were trained on."""
    stages: list[Stage] = field(default_factory=list)

    @property
    def tokens(self) -> int:
        return sum(stage.tokens for stage in self.stages)


def public_name(base: str) -> str:
    """The base's name with no local path in it."""
    return Path(base).resolve().name if Path(base).exists() else base


def write_checkpoint(out: Path, history: History, state: Mapping[str, Any]) -> None:
    record = {"format_version": FORMAT_VERSION, **asdict(history)}
    with _replacing(out / "checkpoint.pt") as path:
        torch.save({"record": record, **state}, path)
    with _replacing(out / "training.json") as path:
        path.write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")


def read_checkpoint(out: Path) -> tuple[History, dict[str, Any]] | None:
    path = out / "checkpoint.pt"
    if not path.exists():
        return None
    try:
        state = torch.load(path, map_location="cpu", weights_only=True)
        record = state.pop("record")
    except (RuntimeError, EOFError, OSError, KeyError, pickle.UnpicklingError) as error:
        raise InputError(f"{path} is not a readable checkpoint: remove it to start again") from error
    if (version := record.pop("format_version")) != FORMAT_VERSION:
        raise InputError(f"{path} has format version {version}; this release reads {FORMAT_VERSION}")
    stages = [Stage(**stage) for stage in record.pop("stages")]
    return History(**record, stages=stages), state


def write_adapter(folder: Path, history: History, weights: Mapping[str, Tensor]) -> None:
    config = {
        "peft_type": "LORA",
        "task_type": "CAUSAL_LM",
        "base_model_name_or_path": history.base,
        "r": history.rank,
        "lora_alpha": history.rank,
        "lora_dropout": 0.0,
        "bias": "none",
        "target_modules": sorted({name.split(".")[-3] for name in weights}),
    }
    folder.mkdir(exist_ok=True)
    halves = {name: weight.detach().to("cpu", torch.float16) for name, weight in weights.items()}
    with _replacing(folder / "adapter_model.safetensors") as path:
        path.write_bytes(save(halves, metadata={"format": "pt"}))
    with _replacing(folder / "adapter_config.json") as path:
        path.write_text(json.dumps(config, indent=2) + "\n", encoding="utf-8")


def read_adapter(folder: Path) -> tuple[str, int, dict[str, Tensor]]:
    """A PEFT adapter's base, rank and weights, with its scaling folded into the B matrices."""
    try:
        config = json.loads((folder / "adapter_config.json").read_text(encoding="utf-8"))
        weights = load_file(folder / "adapter_model.safetensors")
        base, rank = config["base_model_name_or_path"], config["r"]
        scaling = config["lora_alpha"] / (rank**0.5 if config.get("use_rslora") else rank)
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise InputError(f"{folder} is not a LoRA adapter in PEFT format: {error}") from error
    scaled = {name: w.float() * (scaling if ".lora_B." in name else 1) for name, w in weights.items()}
    return public_name(base), rank, scaled


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    partial = path.with_name(path.name + ".partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
