"""Options that several commands share."""

import argparse
from collections.abc import Callable
from typing import TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def at_least(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if (value := int(text)) < least:
            raise argparse.ArgumentTypeError(f"must be {least} or more")
        return value

    return number


def add_model_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    group.add_argument(
        "--model",
        help="embedded (the default, or set RMATH_MODEL), embedded:ADAPTER_DIR, gguf:FILE, openai:NAME, "
        "vllm:NAME, vllm-adapter:NAME, llamacpp:NAME, ollama:NAME, hf:NAME or replay:FILE",
    )
    group.add_argument(
        "--base-url", metavar="URL", help="the server's address, where it is not the usual one"
    )
    group.add_argument("--no-cache", action="store_true", help="neither reuse nor store the model's replies")
    group.add_argument(
        "--repairs", type=at_least(0), default=3, metavar="N", help="most rereadings (default 3)"
    )


def add_encoding_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", help="the input's text encoding (default: detected)")
