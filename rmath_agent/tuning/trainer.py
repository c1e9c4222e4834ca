"""Resumable LoRA training.

Each worker is a thread on one core (torch releases the interpreter lock). It takes the next example and
adds its gradient to the batch, and whichever worker fills the batch takes the optimizer step. Nobody
waits for a slow core; in exchange, a gradient may be one step old. A GPU has one worker, which takes
many examples at once.
"""

import hashlib
import json
import math
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from torch import Tensor

from rmath_agent.errors import InputError, ModelError, ModelUnavailableError
from rmath_agent.tuning import checkpoint, fast_llama
from rmath_agent.tuning.checkpoint import History, Stage
from rmath_agent.tuning.packed_llama import PackedLlama
from rmath_agent.tuning.process import tune_process
from rmath_agent.tuning.settings import Settings, Summary

__all__ = ["Segments", "Settings", "Summary", "train"]

Segments = Sequence[tuple[str, bool]]
"""One example: pieces of text, each with whether it is trained on."""

Encoded = tuple[Tensor, Tensor]
"""An example's token ids, and the positions of those that are trained on."""

Loss = Callable[[Mapping[str, Tensor], Sequence[Encoded]], Tensor]
"""From an adapter and examples to the summed cross-entropy of their trained tokens."""


def train(examples: Sequence[Segments], out: Path, settings: Settings) -> Summary:
    """Train on the examples in order, cycling, until the budget is spent or a signal arrives.

    A rerun resumes from `out`. A changed list starts from its first example, and the schedule goes on.
    """
    if not examples:
        raise InputError("there are no examples to train on")
    for number, example in enumerate(examples, 1):
        if not any(text and trained for text, trained in example):
            raise InputError(f"example {number} has no text to train on")
    out.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(out / "training.lock").acquire(blocking=False)
    except Timeout as error:
        raise InputError(f"another training run is writing to {out}") from error
    with lock:
        return _Run(examples, out, settings).finish()


class PeftLoss:
    """The plain path, for any causal language model. Wraps `model` in place. Not thread-safe."""

    def __init__(self, model: Any, rank: int) -> None:
        from peft import LoraConfig, get_peft_model

        config = LoraConfig(r=rank, lora_alpha=rank, target_modules="all-linear", task_type="CAUSAL_LM")
        self._model = get_peft_model(model, config)

    def initial_adapter(self) -> dict[str, Tensor]:
        trainable = ((name, w) for name, w in self._model.named_parameters() if w.requires_grad)
        return {name.replace(".default.", "."): w.detach().float() for name, w in trainable}

    def __call__(self, adapter: Mapping[str, Tensor], ids: Tensor, trained: Tensor) -> Tensor:
        ids, trained = ids.to(self._model.device), trained.to(self._model.device)
        named = {name.removesuffix("weight") + "default.weight": w for name, w in adapter.items()}
        inputs = {"input_ids": ids[None], "use_cache": False}
        logits = torch.func.functional_call(self._model, named, kwargs=inputs).logits[0]
        return torch.nn.functional.cross_entropy(logits[trained - 1].float(), ids[trained], reduction="sum")


class _Run:
    def __init__(self, examples: Sequence[Segments], out: Path, settings: Settings) -> None:
        self.examples, self.out, self.settings = examples, out, settings
        base = checkpoint.public_name(settings.base)
        self.history, saved = checkpoint.read_checkpoint(out) or (
            History(base, settings.rank, settings.seed),
            {},
        )
        self._require_same(out, self.history.base, self.history.rank)
        weights = saved.get("weights")
        if weights is None and settings.start_from is not None:
            base, rank, weights = checkpoint.read_adapter(settings.start_from)
            self._require_same(settings.start_from, base, rank)
        self.stage = _enter_stage(self.history, examples, settings)

        tune_process()
        initial = self._load_model()
        self.shapes = {name: weight.shape for name, weight in initial.items()}
        if weights and {name: weight.shape for name, weight in weights.items()} != self.shapes:
            raise InputError(f"the adapter to continue from does not cover the linear layers of {base}")
        self.weights = torch.cat([(weights or initial)[name].flatten() for name in self.shapes]).to(
            self.device
        )
        self.gradient = self.weights.grad = torch.zeros_like(self.weights)
        self.optimizer = torch.optim.AdamW([self.weights], betas=(0.9, 0.99), weight_decay=0.0, fused=True)
        if saved:
            self.optimizer.load_state_dict(saved["optimizer"])

        self.lock, self.stop = threading.Lock(), threading.Event()
        self.next_example, self.tokens_taken = self.history.position, self.history.tokens
        self.batch: list[tuple[int, int, int, float]] = []  # examples, tokens, trained tokens and loss
        self.stepped_at = self.saved_at = time.monotonic()
        self.started = self.stepped_at, self.history.tokens

    def _require_same(self, source: Path, base: str, rank: int) -> None:
        wanted = checkpoint.public_name(self.settings.base)
        for name, old, new in (("base", base, wanted), ("rank", rank, self.settings.rank)):
            if old != new:
                raise InputError(
                    f"{source} was trained with {name} {old}, and cannot go on with {name} {new}"
                )

    def _load_model(self) -> dict[str, Tensor]:
        """Choose the way to compute the loss, and return an untrained adapter."""
        from transformers import AutoModelForCausalLM

        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        on_gpu = self.device.type == "cuda"
        dtype = torch.bfloat16 if on_gpu and torch.cuda.is_bf16_supported() else torch.float32
        try:
            self.tokenizer = load_tokenizer(self.settings.base)
            model: Any = AutoModelForCausalLM.from_pretrained(self.settings.base, dtype=dtype)
        except (OSError, ValueError) as error:
            raise ModelUnavailableError(
                f"cannot load the base model {self.settings.base}: {error}"
            ) from error
        self.context = getattr(model.config, "max_position_embeddings", math.inf)
        model.to(self.device)
        self.dtype, self.workers, self.tokens_at_once = torch.float32, 1, 1
        loss: Loss | None = None
        if fast_llama.supports(model.config) and on_gpu:
            loss = packed = PackedLlama(model)
            self.dtype, self.tokens_at_once = dtype, min(packed.capacity(), self.settings.batch_tokens)
        elif fast_llama.supports(model.config):
            self.dtype, self.workers = fast_llama.fastest_dtype(), self.settings.workers
            rough = fast_llama.rough_is_faster(self.dtype)
            loss = _one_by_one(fast_llama.FastLlama(model, self.dtype, rough=rough))
        torch.manual_seed(self.settings.seed)
        plain = PeftLoss(model, self.settings.rank)
        self.loss = loss or _one_by_one(plain)
        return plain.initial_adapter()

    def finish(self) -> Summary:
        threads = torch.get_num_threads()
        with _stopping_on_signals(self.stop):
            with ThreadPoolExecutor(self.workers) as pool:
                jobs = [pool.submit(self._work) for _ in range(self.workers)]
                while wait(jobs, timeout=0.5).not_done:  # wakes so that signal handlers run
                    pass
            torch.set_num_threads(threads)
            if self.batch:
                self._step()
            self._save()
        for job in jobs:
            job.result()
        history = self.history
        seconds = sum(stage.seconds for stage in history.stages)
        finished = history.tokens >= self.settings.tokens
        return Summary(self.out / "adapter", history.steps, history.tokens, seconds, history.loss, finished)

    def _work(self) -> None:
        torch.set_num_threads(self.settings.workers // self.workers)
        torch.set_flush_denormal(True)
        try:
            while not self.stop.is_set():
                with self.lock:
                    if self.tokens_taken >= self.settings.tokens:
                        return
                    examples = self._take_examples()
                    copy = self.weights.to(self.dtype, copy=True)
                adapter = {
                    name: weight.detach().requires_grad_() for name, weight in self._named(copy).items()
                }
                loss = self.loss(adapter, examples)
                grads = torch.autograd.grad(loss, list(adapter.values()), materialize_grads=True)
                flat = torch.cat([grad.flatten() for grad in grads]).float()
                if not loss.isfinite():
                    raise ModelError("the loss is no longer finite: lower the learning rate")
                tokens, trained = (sum(map(len, column)) for column in zip(*examples, strict=True))
                with self.lock:
                    self.gradient += flat
                    self.batch.append((len(examples), tokens, trained, loss.item()))
                    if sum(tokens for _, tokens, _, _ in self.batch) >= self.settings.batch_tokens:
                        self._step()
                        if time.monotonic() - self.saved_at >= self.settings.checkpoint_seconds:
                            self._save()
        finally:
            self.stop.set()

    def _take_examples(self) -> list[Encoded]:
        examples, end = [], min(self.tokens_taken + self.tokens_at_once, self.settings.tokens)
        while self.tokens_taken < end:
            examples.append(self._take_example())
        return examples

    def _take_example(self) -> Encoded:
        index = self.next_example % len(self.examples)
        ids, trained = encoded(self.examples[index], self.tokenizer, self.settings.special_tokens)
        if not trained:
            raise InputError(f"example {index + 1} has no text to train on after its first token")
        if len(ids) > self.context:
            raise InputError(f"example {index + 1} has {len(ids)} tokens; the model reads {self.context}")
        del ids[trained[-1] + 1 :]
        self.next_example += 1
        self.tokens_taken += len(ids)
        return torch.tensor(ids), torch.tensor(trained)

    def _step(self) -> None:
        history, stage, now = self.history, self.stage, time.monotonic()
        examples, tokens, trained, total = (sum(column) for column in zip(*self.batch, strict=True))
        middle = (history.tokens + min(history.tokens + tokens, self.settings.tokens)) / 2
        rate = self.optimizer.param_groups[0]["lr"] = self.settings.rate_at(middle)
        norm = self.gradient.norm().item() / trained
        if math.isfinite(norm):
            self.gradient /= trained * max(norm, 1.0)
            self.optimizer.step()
        self.gradient.zero_()
        loss = total / trained
        history.steps += 1
        history.loss = loss if history.loss is None else 0.95 * history.loss + 0.05 * loss
        history.position += examples
        stage.examples_seen += examples
        stage.tokens += tokens
        stage.seconds += now - self.stepped_at
        self.batch, self.stepped_at = [], now
        speed = (history.tokens - self.started[1]) / max(now - self.started[0], 1e-9)
        print(
            f"step {history.steps}  tokens {history.tokens}/{self.settings.tokens}  loss {loss:.4f}"
            f"  mean {history.loss:.4f}  gradient {norm:.2f}  rate {rate:.2e}  {speed:.0f} tokens/s",
            file=sys.stderr,
            flush=True,
        )

    def _save(self) -> None:
        weights = self._named(self.weights)
        state = {"weights": weights, "optimizer": self.optimizer.state_dict()}
        checkpoint.write_checkpoint(self.out, self.history, state)
        checkpoint.write_adapter(self.out / "adapter", self.history, weights)
        self.saved_at = time.monotonic()

    def _named(self, flat: Tensor) -> dict[str, Tensor]:
        parts = torch.split(flat, [shape.numel() for shape in self.shapes.values()])
        return {
            name: part.view(shape) for (name, shape), part in zip(self.shapes.items(), parts, strict=True)
        }


def _one_by_one(loss: Callable[[Mapping[str, Tensor], Tensor, Tensor], Tensor]) -> Loss:
    return lambda adapter, examples: torch.stack([loss(adapter, *example) for example in examples]).sum()


def encoded(example: Segments, tokenizer: Any, special_tokens: bool = False) -> tuple[list[int], list[int]]:
    """The example's tokens, and the positions of those that are trained on."""
    ids: list[int] = []
    trained: list[int] = []
    for text, is_trained in example:
        start = len(ids)
        ids += tokenizer.encode(text, add_special_tokens=False, split_special_tokens=not special_tokens)
        if is_trained:
            trained += range(max(start, 1), len(ids))  # nothing predicts the first token
    return ids, trained


def load_tokenizer(base: str) -> Any:
    """tokenizer.json as written, which inference uses too. AutoTokenizer drops SmolLM2's rule for digits."""
    from transformers import AutoTokenizer, PreTrainedTokenizerFast

    try:
        return PreTrainedTokenizerFast.from_pretrained(base)
    except (OSError, ValueError):
        return AutoTokenizer.from_pretrained(base)


def _enter_stage(history: History, examples: Sequence[Segments], settings: Settings) -> Stage:
    digest = hashlib.sha256()
    for example in examples:
        digest.update(json.dumps(list(example)).encode())
    stage = Stage(
        digest.hexdigest(), len(examples), settings.tokens, settings.learning_rate, settings.batch_tokens
    )
    last = history.stages[-1] if history.stages else None
    if last and replace(last, examples_seen=0, tokens=0, seconds=0.0) == stage:
        return last
    if last and last.data_hash != stage.data_hash:
        history.position = 0
    history.stages.append(stage)
    return stage


@contextmanager
def _stopping_on_signals(stop: threading.Event) -> Iterator[None]:
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
