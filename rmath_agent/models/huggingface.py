"""Any Hugging Face causal model, with or without a LoRA adapter. Needs the train extra."""

import hashlib
import threading
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rmath_agent.errors import InputError, ModelError, ModelUnavailableError
from rmath_agent.models.adapter import read_adapter
from rmath_agent.models.base import Grammar, Message, Reply

_REPLY_TOKENS = 1024
_YOUR_TURN = "\n\n### assistant:\n"  # for a model with no chat template


def load_tokenizer(name: str) -> Any:
    """tokenizer.json as written, as in training. AutoTokenizer drops SmolLM2's rule for digits."""
    from transformers import AutoTokenizer, PreTrainedTokenizerFast

    try:
        try:
            return PreTrainedTokenizerFast.from_pretrained(name)
        except (OSError, ValueError):
            return AutoTokenizer.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise ModelUnavailableError(f"cannot load the tokenizer of {name}: {error}") from error


def chat_text(tokenizer: Any, messages: Sequence[Message]) -> str:
    """The conversation in the model's chat template. Unless the assistant spoke last, it is their turn.

    A special token's name inside a message is broken up, so that it stays text.
    """
    turns = [{"role": message.role, "content": message.content} for message in messages]
    for marker in tokenizer.added_tokens_decoder.values():
        for turn in turns if marker.special else ():
            turn["content"] = turn["content"].replace(marker.content, "\u200b".join(marker.content))
    finished = messages[-1].role == "assistant"
    if tokenizer.chat_template:
        return str(tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=not finished))
    text = "\n\n".join(f"### {turn['role']}:\n{turn['content']}" for turn in turns)
    return f"{tokenizer.bos_token or ''}{text}{(tokenizer.eos_token or '') if finished else _YOUR_TURN}"


class HuggingFaceModel:
    """Greedy, one request at a time, with no grammar. It loads on its first request."""

    def __init__(self, name: str) -> None:
        if not all(map(find_spec, ("torch", "transformers", "peft"))):
            raise InputError('hf: models need the train extra: run pip install ".[train]" in the checkout')
        folder = Path(name).expanduser()
        self._adapter = folder if (folder / "adapter_config.json").is_file() else None
        if self._adapter:
            adapter = read_adapter(folder)
            self._base, self.identity = adapter.base, f"hf:{_versioned(adapter.base)}+{adapter.hash}"
        else:
            self._base = str(folder) if folder.is_dir() else name
            self.identity = f"hf:{_versioned(self._base)}"
        self._lock = threading.Lock()
        self._loaded: tuple[Any, Any] | None = None

    def chat(self, messages: Sequence[Message], grammar: Grammar | None = None) -> Reply:
        import torch

        with self._lock:
            tokenizer, model = self._loaded = self._loaded or self._load()
            ids = tokenizer.encode(chat_text(tokenizer, messages), add_special_tokens=False)
            context = getattr(model.config, "max_position_embeddings", None) or len(ids) + _REPLY_TOKENS
            if len(ids) >= context:
                raise InputError(f"the prompt has {len(ids)} tokens, and the model's context holds {context}")
            own = model.generation_config.eos_token_id
            ends = [
                end
                for end in (tokenizer.eos_token_id, *(own if isinstance(own, list) else [own]))
                if end is not None
            ]
            prompt = torch.tensor([ids], device=model.device)
            try:
                written = model.generate(
                    input_ids=prompt,
                    attention_mask=torch.ones_like(prompt),
                    max_new_tokens=min(_REPLY_TOKENS, context - len(ids)),
                    do_sample=False,
                    eos_token_id=ends or None,
                    pad_token_id=ends[0] if ends else 0,
                )[0, len(ids) :].tolist()
            except RuntimeError as error:
                raise ModelError(f"{self.identity} failed: {error}") from error
            text = tokenizer.decode(written, skip_special_tokens=True)
        return Reply(text, len(ids), len(written), truncated=written[-1] not in ends)

    def _load(self) -> tuple[Any, Any]:
        import torch
        from peft import PeftModel
        from transformers import AutoModelForCausalLM

        tokenizer, on_gpu = load_tokenizer(self._base), torch.cuda.is_available()
        try:
            model: Any = AutoModelForCausalLM.from_pretrained(
                self._base, dtype="auto" if on_gpu else torch.float32
            )
            if self._adapter:
                model = PeftModel.from_pretrained(model, str(self._adapter)).merge_and_unload()
        except (OSError, ValueError, RuntimeError) as error:
            raise ModelUnavailableError(f"cannot load {self.identity}: {error}") from error
        return tokenizer, model.to("cuda" if on_gpu else "cpu").eval()


def _versioned(name: str) -> str:
    """A folder is named with a digest of its files' sizes and times, so that a cached reply is its own."""
    if not (folder := Path(name)).is_dir():
        return name
    files = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in folder.iterdir())
    return f"{folder.resolve().name}@{hashlib.sha256(repr(files).encode()).hexdigest()[:16]}"
