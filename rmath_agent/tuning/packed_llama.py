# mypy: allow-untyped-calls, no-warn-return-any
"""The loss of a Llama model under a LoRA adapter, arranged for a GPU.

One short example would leave a GPU idle, so a batch is packed into rows of one length, under a mask that
keeps its examples apart. The layers share one function, which is compiled once.
"""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

_ROW = 1024
_KEPT = 32  # numbers kept for the backward pass, for each number in a layer's input
_LINEAR = [
    *(f"self_attn.{name}_proj" for name in "qkvo"),
    *(f"mlp.{name}_proj" for name in ("gate", "up", "down")),
]


def _norm(x: Tensor, weight: Tensor, epsilon: float) -> Tensor:
    return (x * (x.square().mean(-1, keepdim=True) + epsilon).rsqrt() * weight).to(weight.dtype)


def _layer(
    x: Tensor,
    layout: tuple[Tensor, Tensor, Tensor],
    norms: Sequence[Tensor],
    linear: Sequence[tuple[Tensor, Tensor, Tensor]],
    epsilon: float,
) -> Tensor:
    def project(x: Tensor, index: int) -> Tensor:
        frozen, down, up = linear[index]
        return x @ frozen.T + x @ down.T @ up.T

    cos, sin, mask = layout
    width, normed = cos.shape[-1], _norm(x, norms[0], epsilon)
    q, k, v = (project(normed, index).unflatten(-1, (-1, width)).transpose(1, 2) for index in range(3))
    q, k = ((part * cos + part.roll(width // 2, -1) * sin).to(v.dtype) for part in (q, k))
    k, v = (part.repeat_interleave(q.shape[1] // v.shape[1], dim=1) for part in (k, v))
    mixed = functional.scaled_dot_product_attention(q, k, v, mask).transpose(1, 2).flatten(2)
    x = x + project(mixed, 3)
    normed = _norm(x, norms[1], epsilon)
    return x + project(functional.silu(project(normed, 4)) * project(normed, 5), 6)


def _places(lengths: Sequence[int], row: int) -> list[int]:
    """Where each example starts in the rows laid end to end. The longest go first, each in the first gap."""
    starts, used = [0] * len(lengths), [0] * len(lengths)
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        number = next(number for number, taken in enumerate(used) if taken + lengths[index] <= row)
        starts[index] = number * row + used[number]
        used[number] += lengths[index]
    return starts


class PackedLlama:
    """Called with an adapter (PEFT's names, scaling 1), and examples as token ids and trained positions."""

    def __init__(self, model: Any) -> None:
        self.dtype = model.dtype
        self._config = model.config
        self._weights = {name.removesuffix(".weight"): w.detach() for name, w in model.named_parameters()}
        self._head = model.lm_head.weight.detach()
        self._frequencies = model.model.rotary_emb.inv_freq.float()
        compiles = self._head.is_cuda and find_spec("triton")
        self._layer = torch.compile(_layer) if compiles else _layer

    def capacity(self) -> int:
        """How many tokens the GPU's free memory holds at once, on a cautious estimate."""
        config = self._config
        each = _KEPT * config.num_hidden_layers * config.hidden_size + 4 * config.vocab_size
        return max(1, int(torch.cuda.mem_get_info()[0] // (each * self.dtype.itemsize)))

    def __call__(self, adapter: Mapping[str, Tensor], examples: Sequence[tuple[Tensor, Tensor]]) -> Tensor:
        ids, positions, trained = (tensor.to(self._head.device) for tensor in _packed(examples))
        layout, weights, epsilon = self._layout(positions), self._weights, self._config.rms_norm_eps
        x = weights["model.embed_tokens"][ids].float().requires_grad_()  # as in every later layer
        for tensor in (x, *layout):
            torch._dynamo.maybe_mark_dynamic(tensor, 0)
        for index in range(self._config.num_hidden_layers):
            layer = f"model.layers.{index}"
            norms = [weights[f"{layer}.{name}_layernorm"] for name in ("input", "post_attention")]
            lora = f"base_model.model.{layer}.{{}}.lora_{{}}.weight".format
            linear = [
                (weights[f"{layer}.{name}"], adapter[lora(name, "A")], adapter[lora(name, "B")])
                for name in _LINEAR
            ]
            x = self._layer(x, layout, norms, linear, epsilon)
        logits = _norm(x.flatten(0, 1)[trained - 1], weights["model.norm"], epsilon) @ self._head.T
        return functional.cross_entropy(logits.float(), ids.flatten()[trained], reduction="sum")

    def _layout(self, positions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The rotations, and a mask that shows each token the earlier ones of its own example."""
        angles = positions[:, None, :, None] * self._frequencies
        columns = torch.arange(positions.shape[1], device=positions.device)
        back = columns[:, None] - columns
        seen = (back >= 0) & (back <= positions[:, None, :, None])
        mask = torch.zeros_like(seen, dtype=self.dtype).masked_fill_(~seen, -torch.inf)
        return torch.cat([angles.cos()] * 2, -1), torch.cat([-angles.sin(), angles.sin()], -1), mask


def _packed(examples: Sequence[tuple[Tensor, Tensor]]) -> tuple[Tensor, Tensor, Tensor]:
    """Rows of token ids, each token's position in its example, and the flat places of the trained tokens."""
    lengths = [len(ids) for ids, _ in examples]
    row = max(lengths) + -max(lengths) % _ROW
    starts = _places(lengths, row)
    ids, positions = torch.zeros(2, max(starts) // row + 1, row, dtype=torch.long)
    for start, (tokens, _) in zip(starts, examples, strict=True):
        ids.view(-1)[start : start + len(tokens)] = tokens
        positions.view(-1)[start : start + len(tokens)] = torch.arange(len(tokens))
    trained = [start + places for start, (_, places) in zip(starts, examples, strict=True)]
    return ids, positions, torch.cat(trained)
