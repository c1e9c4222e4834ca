# mypy: allow-untyped-calls, no-warn-return-any
"""The loss of a Llama model under a LoRA adapter, arranged for one CPU core.

The frozen weights are packed once for oneDNN, in both directions, and get no gradient. Logits are
computed only where a token is trained on. An instance holds no state, so threads may share it.
"""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

_LENGTH_STEP = 16  # oneDNN builds a kernel for each shape, so lengths are rounded up
_QUERY_BLOCK = 128
_TINY = 1e-20
_UNLIKELY = 1e-6  # a token whose chance is below this everywhere adds nothing to the gradient


def supports(config: Any) -> bool:
    return bool(
        config.model_type == "llama"
        and config.hidden_act == "silu"
        and not (config.attention_bias or config.mlp_bias)
        and config.rope_parameters["rope_type"] == "default"
    )


def fastest_dtype() -> torch.dtype:
    """bfloat16 where the CPU multiplies it natively; elsewhere it is emulated, and slower than float32."""
    native = torch.backends.mkldnn.is_available() and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def rough_is_faster(dtype: torch.dtype) -> bool:
    return dtype == torch.float32 and torch.backends.mkldnn.is_available() and torch.cpu._is_avx2_supported()


class _Matrix:
    """A constant matrix, as the function `x @ weight.T`."""

    def __init__(self, weight: Tensor) -> None:
        self._packed = weight.dtype == torch.bfloat16
        weight = weight.contiguous()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight, 512) if self._packed else weight

    def __call__(self, x: Tensor) -> Tensor:
        if not self._packed:
            return x @ self._weight.T
        product: Tensor = torch.ops.mkldnn._linear_pointwise(x, self._weight, None, "none", [], "")
        return product


class _RoughMatrix:
    """The same in bytes, which AVX2 multiplies twice as fast as floats. Good to 2%, so only for gradients."""

    def __init__(self, weight: Tensor) -> None:
        self._scales = weight.abs().amax(1).clamp_min(_TINY) / 63  # with 8 bits, AVX2's sums would saturate
        rounded = (weight / self._scales[:, None]).round().to(torch.int8).contiguous()
        self._weight = torch.ops.onednn.qlinear_prepack(rounded, [_QUERY_BLOCK, weight.shape[1]])
        self._zero, self._middle = torch.zeros(1, dtype=torch.long), torch.tensor(128.5)

    def __call__(self, x: Tensor) -> Tensor:
        scales = x.abs().amax(1, keepdim=True).clamp_min(_TINY) / 127
        rounded = torch.addcdiv(self._middle, x, scales).to(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 128, self._weight, self._scales, self._zero, None, 1.0, 0, x.dtype, "none", [], ""
        )
        return product.mul_(scales)


class _Frozen:
    def __init__(self, weight: Tensor, rough: bool) -> None:
        self.forward, self.backward = _Matrix(weight), (_RoughMatrix if rough else _Matrix)(weight.T)


class _Project(torch.autograd.Function):
    """Several adapted linear layers that read one input. `lora` alternates their A and B matrices."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, frozen: list[_Frozen], *lora: Tensor) -> tuple[Tensor, ...]:
        down, ups = torch.cat(lora[::2]), lora[1::2]
        lows = [low.contiguous() for low in (x @ down.T).chunk(len(ups), dim=1)]
        ctx.saved = x, frozen, down, ups, lows
        return tuple(
            layer.forward(x).addmm_(low, up.T) for layer, low, up in zip(frozen, lows, ups, strict=True)
        )

    @staticmethod
    def backward(ctx: Any, *incoming: Tensor) -> tuple[Tensor | None, ...]:
        x, frozen, down, ups, lows = ctx.saved
        del ctx.saved
        grads = [grad.contiguous() for grad in incoming]
        grad_low = torch.cat([grad @ up for grad, up in zip(grads, ups, strict=True)], dim=1)
        grad_x = None
        if ctx.needs_input_grad[0]:
            grad_x = grad_low @ down
            for layer, grad in zip(frozen, grads, strict=True):
                grad_x += layer.backward(grad)
        grad_lora: list[Tensor] = []
        for grad_down, grad, low in zip((grad_low.T @ x).chunk(len(ups)), grads, lows, strict=True):
            grad_lora += grad_down, (low.T @ grad).T
        return grad_x, None, *grad_lora


class _Attention(torch.autograd.Function):
    """Causal attention by blocks of scaled queries; three times as fast as torch's own on a CPU, in bfloat16.

    Keys and values are [head, position, width]. The queries that share a head are adjacent rows.
    """

    @staticmethod
    def forward(ctx: Any, q: Tensor, k: Tensor, v: Tensor, mask: Tensor) -> Tensor:
        group, start, blocks, mixed = q.shape[1] // k.shape[1], 0, [], []
        for view in q.split(_QUERY_BLOCK * group, dim=1):
            end = start + view.shape[1] // group
            queries, keys, values = view.contiguous(), k[:, :end].contiguous(), v[:, :end].contiguous()
            scores = queries @ keys.mT
            scores[:, :, start:].add_(mask[: queries.shape[1], : end - start])
            shares = scores.softmax(-1)
            mixed.append(shares @ values)
            blocks.append((queries, keys, values, shares))
            start = end
        ctx.blocks = blocks
        return torch.cat(mixed, dim=1)

    @staticmethod
    def backward(ctx: Any, incoming: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        blocks = ctx.blocks
        del ctx.blocks
        grad_q, grad_k, grad_v = [], torch.zeros_like(blocks[-1][1]), torch.zeros_like(blocks[-1][2])
        views = incoming.split(blocks[0][0].shape[1], dim=1)
        for view, (queries, keys, values, shares) in zip(views, blocks, strict=True):
            grad, end = view.contiguous(), keys.shape[1]
            grad_scores = torch._softmax_backward_data(grad @ values.mT, shares, -1, shares.dtype)
            grad_q.append(grad_scores @ keys)
            grad_k[:, :end].add_((queries.mT @ grad_scores).mT)
            grad_v[:, :end].add_((grad.mT @ shares).mT)
        return torch.cat(grad_q, dim=1), grad_k, grad_v, None


class _HeadLoss(torch.autograd.Function):
    """The output layer and the summed cross-entropy, for the first `len(targets)` rows."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, head: _Matrix, weight: Tensor, targets: Tensor) -> Tensor:
        logits, loss = head(x), torch.zeros(())
        logits[len(targets) :] = 0
        for row, target in zip(logits, targets.tolist(), strict=False):  # a row stays in the cache
            chances = row.float().softmax(0)
            loss -= chances[target].clamp_min(torch.finfo(torch.float32).tiny).log()
            chances[target] -= 1
            row.copy_(chances)
        likely = (logits.abs().amax(0) > _UNLIKELY).nonzero()[:, 0]
        ctx.grad = (logits[:, likely].float() @ weight[likely]).to(x.dtype)
        return loss

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None, None]:
        return ctx.grad * grad, None, None, None


class _Norm(torch.autograd.Function):
    """RMS normalisation of the float32 residual stream, giving the dtype of its frozen weight."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, epsilon: float, dtype: torch.dtype) -> Tensor:
        scale = (torch.linalg.vector_norm(x, dim=1, keepdim=True).square() / x.shape[1] + epsilon).rsqrt()
        unit: Tensor = x * scale
        ctx.saved = unit, scale, weight
        return (unit * weight).to(dtype)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None, None]:
        unit, scale, weight = ctx.saved
        del ctx.saved
        grad = grad.float() * weight
        return (
            grad.addcmul_(unit, (grad * unit).mean(1, keepdim=True), value=-1).mul_(scale),
            None,
            None,
            None,
        )


class FastLlama:
    """Called with an adapter (PEFT's names, scaling 1), token ids and the trained tokens' positions."""

    def __init__(self, model: Any, dtype: torch.dtype, *, rough: bool = False) -> None:
        self.dtype = dtype
        self._config = model.config
        self._embedding = model.model.embed_tokens.weight.detach()
        self._frequencies = model.model.rotary_emb.inv_freq.float()
        weights = {name.removesuffix(".weight"): w.detach() for name, w in model.named_parameters()}
        self._norms = {name: w.float() for name, w in weights.items() if name.endswith("norm")}
        self._linear = {
            name: _Frozen(w.to(dtype), rough) for name, w in weights.items() if name.endswith("_proj")
        }
        self._head_weight = model.lm_head.weight.detach().float()
        self._head = _Matrix(self._head_weight.to(dtype))
        future = torch.full((_QUERY_BLOCK, _QUERY_BLOCK), -torch.inf, dtype=dtype).triu(1)
        group = model.config.num_attention_heads // model.config.num_key_value_heads
        self._mask = future.repeat_interleave(group, dim=0)

    def __call__(self, adapter: Mapping[str, Tensor], ids: Tensor, trained: Tensor) -> Tensor:
        targets, rows = ids[trained], _padded(trained - 1)
        ids = _padded(ids[:-1])  # attention is causal, so what follows the text changes nothing
        angles = torch.outer(torch.arange(len(ids)), self._frequencies)[:, None]
        cos = torch.cat([angles.cos(), angles.cos()], -1).to(self.dtype)
        sin = torch.cat([-angles.sin(), angles.sin()], -1).to(self.dtype)

        def project(x: Tensor, block: str, *names: str) -> Any:
            layers = [f"{block}.{name}_proj" for name in names]
            lora = [
                adapter[f"base_model.model.{name}.lora_{side}.weight"] for name in layers for side in "AB"
            ]
            return _Project.apply(x, [self._linear[name] for name in layers], *lora)

        x = self._embedding[ids].float()
        for index in range(self._config.num_hidden_layers):
            layer = f"model.layers.{index}"
            q, k, v = project(self._norm(x, f"{layer}.input_layernorm"), f"{layer}.self_attn", "q", "k", "v")
            mixed = self._attend(q, k, v, cos, sin)
            if index == self._config.num_hidden_layers - 1:
                x, mixed = x[rows], mixed[rows]
            x = x + project(mixed, f"{layer}.self_attn", "o")[0].float()
            normed = self._norm(x, f"{layer}.post_attention_layernorm")
            gate, up = project(normed, f"{layer}.mlp", "gate", "up")
            x = x + project(functional.silu(gate) * up, f"{layer}.mlp", "down")[0].float()
        loss: Tensor = _HeadLoss.apply(self._norm(x, "model.norm"), self._head, self._head_weight, targets)
        return loss

    def _norm(self, x: Tensor, name: str) -> Any:
        return _Norm.apply(x, self._norms[name], self._config.rms_norm_eps, self.dtype)

    def _attend(self, q: Tensor, k: Tensor, v: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
        width = self._config.head_dim
        q, k, v = (x.unflatten(1, (-1, width)) for x in (q, k, v))
        q, k = (torch.addcmul(x * cos, x.roll(width // 2, -1), sin) for x in (q, k))
        length, heads = k.shape[:2]
        q = q.unflatten(1, (heads, -1)).transpose(0, 1).flatten(1, 2)
        k = (k - k.detach().mean(0)) * width**-0.5  # softmax ignores the shift, and small scores round less
        mixed: Tensor = _Attention.apply(q, k.transpose(0, 1), v.transpose(0, 1), self._mask)
        return mixed.unflatten(1, (length, -1)).transpose(0, 1).flatten(1)


def _padded(values: Tensor) -> Tensor:
    return functional.pad(values, (0, -len(values) % _LENGTH_STEP))
