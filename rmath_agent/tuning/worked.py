"""The paper's prompt tuning: worked nine-step solutions, in RMath_train's format, and training on them."""

import json
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from rmath_agent.datasets.loose_json import unquote
from rmath_agent.errors import InputError
from rmath_agent.explain.nine_steps import nine_steps
from rmath_agent.files import read_text
from rmath_agent.files.atomic import replacing
from rmath_agent.logic.expand import expand
from rmath_agent.logic.parser import parse
from rmath_agent.models.base import Message
from rmath_agent.models.huggingface import chat_text, load_tokenizer
from rmath_agent.translate.prompts import template
from rmath_agent.tuning.generator import generate
from rmath_agent.tuning.settings import Settings, Summary

_LONGEST = 2400
"""Characters in a solution, so that it fits in the reply that evaluation allows."""
_CHARACTERS_PER_TOKEN = 3.4  # a little high, so that the examples outlast the budget
_KEYS = ["instruction", "input", "output"]
_FIELD = re.compile(r'\s*"(\w+)"\s*:\s*(".*")\s*,?\s*')


@dataclass(frozen=True)
class Worked:
    instruction: str
    input: str
    output: str


def generated(seed: int) -> Iterator[Worked]:
    """Endless, and the same for the same seed. Each solution is the checker's own trace."""
    rng = random.Random(seed)
    while True:
        example = generate(rng)
        problem = expand(parse(example.notation))
        if len(problem.questions) == 1 and len(solution := nine_steps(problem, "en")) <= _LONGEST:
            ending = "" if example.status == "solved" else f"\nAnswer: {example.status}"
            yield Worked(template("nine-step"), " ".join(example.sentences), solution + ending)


def enough_for(tokens: int, seed: int) -> list[Worked]:
    examples, characters, stream = [], 0, generated(seed)
    while characters < tokens * _CHARACTERS_PER_TOKEN:
        examples.append(next(stream))
        characters += sum(map(len, asdict(examples[-1]).values()))
    return examples


def write_worked(path: Path, examples: Iterable[Worked]) -> None:
    with replacing(path) as stream:
        stream.write(json.dumps(list(map(asdict, examples)), ensure_ascii=False, indent=1).encode() + b"\n")


def read_worked(path: Path) -> list[Worked]:
    content = read_text(path, max_bytes=256 << 20)
    try:
        records = json.loads(content)
    except (json.JSONDecodeError, RecursionError) as error:
        if not (records := _by_lines(content)):
            raise InputError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(records, list) or not records:
        raise InputError(f"{path} is not a list of records with instruction, input and output")
    examples = []
    for number, record in enumerate(records, 1):
        match {"input": "", **record} if isinstance(record, dict) else None:
            case {"instruction": str(instruction), "input": str(text), "output": str(output)} if (
                output.strip()
            ):
                examples.append(Worked(instruction, text, output))
            case _:
                raise InputError(f"record {number} of {path} needs instruction, input and output, as text")
    return examples


def _by_lines(content: str) -> list[dict[str, str]]:
    """RMath_train itself has stray quotes and backslashes, but it keeps each field on a line of its own."""
    lines = [line for line in content.split("\n") if line.strip("[]{}, \t\r")]
    fields = [found for line in lines if (found := _FIELD.fullmatch(line))]
    if len(fields) < len(lines) or [found[1] for found in fields] != _KEYS * (len(fields) // 3):
        return []
    values = [unquote(found[2], []) for found in fields]
    return [dict(zip(_KEYS, values[at : at + 3], strict=True)) for at in range(0, len(values), 3)]


def segments(tokenizer: Any, example: Worked) -> list[tuple[str, bool]]:
    """The prompt as `eval --method nine-step` sends it, and then the reply, which alone is trained on."""
    asked = Message("user", f"{example.instruction}\n\n{example.input}".strip())
    prompt = chat_text(tokenizer, [asked])
    whole = chat_text(tokenizer, [asked, Message("assistant", example.output)])
    # Some templates open a reply differently once it is in the past, as with an empty thinking block.
    reply = whole[len(prompt) :] if whole.startswith(prompt) else example.output + (tokenizer.eos_token or "")
    return [(prompt, False), (reply, True)]


def tune(examples: Sequence[Worked], out: Path, settings: Settings) -> Summary:
    from rmath_agent.tuning.trainer import train

    tokenizer = load_tokenizer(settings.base)
    return train(
        [segments(tokenizer, example) for example in examples], out, replace(settings, special_tokens=True)
    )
