"""The ways to answer an item."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass

from rmath_agent.api import check, solve
from rmath_agent.datasets import Item
from rmath_agent.errors import InputError
from rmath_agent.evaluation.formal import Formal
from rmath_agent.evaluation.prompting import messages_for, prompt_digest
from rmath_agent.evaluation.rows import Answered
from rmath_agent.models.base import ChatModel, TunedModel
from rmath_agent.result import Usage
from rmath_agent.translate.prompts import prompt_hash

UNPROVED = "The model answered by itself. Nothing was translated, and its answer is not proved."


@dataclass(frozen=True)
class Method:
    name: str
    answer: Callable[[Item], Answered]
    model: str | None = None
    prompt_hash: str | None = None
    repairs: int | None = None
    notes: tuple[str, ...] = ()


def agent(model: ChatModel | TunedModel, repairs: int, name: str = "agent") -> Method:
    def answer(item: Item) -> Answered:
        return Answered(**dict(solve(item.text, model=model, repairs=repairs, explain=False)))

    prompt = None if isinstance(model, TunedModel) else prompt_hash()
    return Method(name, answer, model.identity, prompt, repairs)


def prompted(name: str, model: ChatModel, notes: tuple[str, ...] = ()) -> Method:
    """`direct` or `nine-step`. The status stays "unread", so that nobody takes the reply for a proof."""

    def answer(item: Item) -> Answered:
        reply = model.chat(messages_for(name, item.text))
        return Answered(
            status="unread",
            message=UNPROVED,
            reply=reply.text,
            reply_truncated=reply.truncated,
            model=model.identity,
            usage=Usage(input_tokens=reply.input_tokens, output_tokens=reply.output_tokens, calls=1),
        )

    return Method(name, answer, model.identity, prompt_digest(name), notes=(UNPROVED, *notes))


def gold(annotations: Mapping[str, Formal]) -> Method:
    def answer(item: Item) -> Answered:
        formal = annotations.get(item.id)
        if formal is None:
            return Answered(status="unread", message="This item has no formal annotation.", annotated=False)
        if not formal.fits(item):
            raise InputError("The formal annotation was written for another text: its hash differs.")
        return Answered(**dict(check(formal.notation, explain=False)))

    return Method("gold", answer, notes=("No model was run: the readings are the formal annotations.",))


def annotations_hash(annotations: Mapping[str, Formal]) -> str | None:
    rows = {id: asdict(formal) for id, formal in annotations.items()}
    return hashlib.sha256(json.dumps(rows, sort_keys=True).encode()).hexdigest()[:16] if rows else None
