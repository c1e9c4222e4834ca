"""A LoRA adapter in PEFT format, read without torch."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from rmath_agent.errors import InputError

# Each of these changes what the matrices mean, so merging them as plain LoRA would give another model.
_UNSUPPORTED = ("use_dora", "rank_pattern", "alpha_pattern", "layer_replication", "alora_invocation_tokens")


@dataclass(frozen=True)
class Adapter:
    base: str
    scaling: float
    hash: str
    weights: bytes = field(repr=False)
    """The safetensors file as it was hashed: a training run may replace it at any time."""


def read_adapter(folder: Path) -> Adapter:
    try:
        config = json.loads((folder / "adapter_config.json").read_bytes())
        weights = (folder / "adapter_model.safetensors").read_bytes()
        base, rank = str(config["base_model_name_or_path"]), config["r"]
        scaling = float(config["lora_alpha"] / (rank**0.5 if config.get("use_rslora") else rank))
    except KeyError as error:
        raise InputError(f"{folder / 'adapter_config.json'} lacks {error}") from error
    except (OSError, ValueError, TypeError, ZeroDivisionError) as error:
        raise InputError(f"{folder} is not a LoRA adapter in PEFT format: {error}") from error
    for option in _UNSUPPORTED:
        if config.get(option):
            raise InputError(f"the adapter in {folder} sets {option}; only plain LoRA can be merged")
    digest = hashlib.sha256(weights)
    digest.update(repr(scaling).encode())
    return Adapter(base, scaling, digest.hexdigest()[:16], weights)
