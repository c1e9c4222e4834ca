"""Measure the prompt under a model that has no endpoint: print its prompts, and store its replies.

    python evals/exchange.py DATASET REPLIES.jsonl [--store FILE] [--data PATH] [--split S] [--limit N]

Each run prints the prompts that still lack a reply, and nothing else: no verdict and no gold answer. FILE
holds replies, each under the `=== KEY` line of its prompt. Repeat until none is left, then score them with
`rmath-agent eval DATASET --model replay:REPLIES.jsonl`.
"""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

from rmath_agent import solve
from rmath_agent.datasets import load
from rmath_agent.evaluation.run import sample
from rmath_agent.models.base import Grammar, Message, Reply
from rmath_agent.models.replay import ReplayMissError, ReplayModel, store_reply

SHORT = 8


class Collector(ReplayModel):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.waiting: dict[str, Sequence[Message]] = {}

    def chat(self, messages: Sequence[Message], grammar: Grammar | None = None) -> Reply:
        try:
            return super().chat(messages, grammar)
        except ReplayMissError as miss:
            self.waiting[miss.key] = miss.messages
            raise


def waiting_prompts(texts: Sequence[str], replies: Path) -> dict[str, Sequence[Message]]:
    model = Collector(replies)
    for text in texts:
        solve(text, model=model, explain=False)
    return model.waiting


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dataset")
    parser.add_argument("replies", type=Path)
    parser.add_argument("--store", type=Path, metavar="FILE")
    parser.add_argument("--data", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--limit", type=int)
    options = parser.parse_args()
    texts = [
        item.text
        for item in sample(load(options.dataset, data=options.data, split=options.split), options.limit, 0)
    ]
    options.replies.parent.mkdir(parents=True, exist_ok=True)
    options.replies.touch()
    waiting = waiting_prompts(texts, options.replies)
    if options.store:
        keys = {key[:SHORT]: key for key in waiting}
        parts = re.split(r"(?m)^=== (\w+) *\n", options.store.read_text(encoding="utf-8"))
        for short, reply in zip(parts[1::2], parts[2::2], strict=True):
            if short in keys:  # a prompt that has its reply keeps it
                store_reply(options.replies, keys[short], reply.strip())
        waiting = waiting_prompts(texts, options.replies)
    for system in {messages[0].content for messages in waiting.values()}:
        print(f"--- system, for every prompt\n{system}\n")
    for key, messages in waiting.items():
        print(f"=== {key[:SHORT]}", *(f"--- {m.role}\n{m.content}" for m in messages[1:]), "", sep="\n")
    print(f"{len(waiting)} prompts are waiting.")


if __name__ == "__main__":
    main()
