"""The embedded model: what `solve` adds to bare llama.cpp, and what decoding together gains."""

import argparse
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from evals.benchmark.startup import COMMAND
from evals.benchmark.timing import peak_megabytes, timed
from rmath_agent import solve
from rmath_agent.batch import run_batch
from rmath_agent.datasets import load
from rmath_agent.models.embedded import EmbeddedModel
from rmath_agent.models.llama_server import LlamaServer

ALONE, TOGETHER, SLOTS = 8, 31, 4
"""Puzzles for the first comparison and for the second, and `batch`'s default concurrency."""


def measure(options: argparse.Namespace) -> Iterator[Sequence[str]]:
    items = load("rmath-en", data=options.data, split="dev")
    texts = list({item.family: item.text for item in items}.values())[:TOGETHER]
    yield "run", "measured", "ratio"
    yield from _overhead(texts[:ALONE])
    with TemporaryDirectory() as folder:
        source = Path(folder, "puzzles.jsonl")
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts), encoding="utf-8")
        alone, together = (_batch_seconds(source, slots) for slots in (1, SLOTS))
        yield "`batch`, one at a time", f"{len(texts) / alone * 60:.1f} puzzles/min", "1x"
        yield (
            f"`batch`, {SLOTS} at once",
            f"{len(texts) / together * 60:.1f} puzzles/min",
            f"{alone / together:.2f}x",
        )
    yield (
        "a whole `solve` process",
        f"{peak_megabytes([COMMAND, 'solve', texts[-1]], allowed=(0, 1)):.0f} MB",
        "",
    )


def _overhead(texts: list[str]) -> Iterator[Sequence[str]]:
    """Each puzzle is solved, and then llama.cpp alone is sent the same prompts for as many tokens."""
    model, complete = _warm(1), LlamaServer.complete
    calls: list[tuple[LlamaServer, Mapping[str, Any], dict[str, Any]]] = []

    def recording(server: LlamaServer, request: Mapping[str, Any]) -> dict[str, Any]:
        calls.append((server, request, complete(server, request)))
        return calls[-1][2]

    ours = bare = 0.0
    for number, text in enumerate(texts):
        start = len(calls)
        with patch.object(LlamaServer, "complete", recording):
            ours += timed(lambda text=text: solve(text, model=model))[0]
        model.complete(f"Forget {number}", grammar=None, max_tokens=1)  # empties the prompt cache
        for server, request, response in calls[start:]:
            plain = {"prompt": request["prompt"], "max_tokens": response["timings"]["predicted_n"]}
            plain |= {"ignore_eos": True, "temperature": 0, "samplers": ["top_k"], "top_k": 1}
            plain["cache_prompt"] = True
            bare += timed(complete, server, plain)[0]
    sent = sum(len(request["prompt"]) for _, request, _ in calls)
    read = sum(response["timings"]["prompt_n"] for _, _, response in calls)
    yield "bare llama.cpp, with no grammar", f"{bare / len(texts):.1f} s a puzzle", "1x"
    yield "warm `solve`, with its proof", f"{ours / len(texts):.1f} s a puzzle", f"{ours / bare:.2f}x"
    yield "prompt tokens that came from the cache", f"{1 - read / sent:.0%}", ""
    model.close()


def _warm(slots: int) -> EmbeddedModel:
    model = EmbeddedModel(slots=slots)
    solve("Ada and Bo keep a newt and a hare, one each. Ada has no hare. What does Bo keep?", model=model)
    return model


def _batch_seconds(source: Path, slots: int) -> float:
    model = _warm(slots)
    seconds, _ = timed(run_batch, source, source.with_name(f"results-{slots}.jsonl"), model, slots, 3, None)
    model.close()
    return seconds
