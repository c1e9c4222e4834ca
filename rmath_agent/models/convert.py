"""Merge an adapter into a SmolLM2 base, and write the result as a Q8_0 GGUF file."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, deserialize

from rmath_agent.errors import InputError
from rmath_agent.models.adapter import Adapter

Matrix = NDArray[np.float32]


def write_gguf(files: Mapping[str, Path], adapter: Adapter | None, out: Path) -> None:
    config = _json(files["config.json"])
    writer = gguf.GGUFWriter(out, "llama")
    _describe_model(writer, config)
    _describe_tokenizer(writer, config, _json(files["tokenizer.json"]))
    writer.add_chat_template(_json(files["tokenizer_config.json"])["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    lora = _lora_matrices(adapter) if adapter else {}
    for name, weight in _base_matrices(files["model.safetensors"]):
        layer = name.removesuffix(".weight")
        pair = [f"base_model.model.{layer}.lora_{side}.weight" for side in "AB"]
        if adapter and all(key in lora for key in pair):
            weight = _merged(layer, weight, lora.pop(pair[0]), lora.pop(pair[1]) * adapter.scaling)
        if count := heads.get(layer.rpartition(".")[2]):
            # Hugging Face rotates a head's two halves together; llama.cpp rotates adjacent rows.
            weight = weight.reshape(count, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)
        target = f"{names.get_name(layer)}.weight"
        if weight.ndim == 1:
            writer.add_tensor(target, weight)
        else:
            kind = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(target, gguf.quants.quantize(weight, kind), raw_dtype=kind)
    if lora:
        raise InputError(f"the adapter's tensor {min(lora)} has no place in its base model")
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()


def _merged(layer: str, weight: Matrix, down: Matrix, up: Matrix) -> Matrix:
    rank = down.shape[:1]
    if down.shape != rank + weight.shape[1:] or up.shape != weight.shape[:1] + rank:
        raise InputError(f"the adapter's matrices for {layer} do not fit its base model")
    if not (np.isfinite(down).all() and np.isfinite(up).all()):
        raise InputError(f"the adapter's matrices for {layer} are not finite")
    return weight + up @ down


def _base_matrices(path: Path) -> Iterator[tuple[str, Matrix]]:
    """One at a time. Without torch, safetensors reads BF16 only by holding the whole file twice."""
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data = file.tell()
        for name in sorted(header.keys() - {"__metadata__"}):
            start, end = header[name]["data_offsets"]
            file.seek(data + start)
            yield name, _floats({**header[name], "data": file.read(end - start)})


def _lora_matrices(adapter: Adapter) -> dict[str, Matrix]:
    try:
        return {name: _floats(tensor) for name, tensor in _tensors(adapter.weights)}
    except (SafetensorError, KeyError) as error:
        raise InputError(f"adapter_model.safetensors is damaged, or holds no floats: {error}") from error


def _tensors(content: bytes) -> list[tuple[str, dict[str, Any]]]:
    return deserialize(content)  # type: ignore[no-untyped-call, no-any-return, unused-ignore]


def _floats(tensor: Mapping[str, Any]) -> Matrix:
    if tensor["dtype"] == "BF16":  # numpy lacks it; it is the top half of a float32
        flat = (np.frombuffer(tensor["data"], "<u2").astype(np.uint32) << 16).view(np.float32)
    else:
        flat = np.frombuffer(tensor["data"], {"F16": "<f2", "F32": "<f4"}[tensor["dtype"]]).astype(np.float32)
    return flat.reshape(tuple(tensor["shape"]))


def _describe_model(writer: gguf.GGUFWriter, config: Mapping[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _describe_tokenizer(
    writer: gguf.GGUFWriter, config: Mapping[str, Any], source: Mapping[str, Any]
) -> None:
    vocabulary, merges = source["model"]["vocab"], source["model"]["merges"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in source["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
    )
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes())
