"""Any LangChain chat model, as a ChatModel."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.runnables import Runnable
from pydantic import SecretStr

from rmath_agent.models.base import Grammar, Message, Reply
from rmath_agent.models.faults import Fault, persist, redact
from rmath_agent.models.providers import Endpoint

_FINISH_FIELDS = ("normalized_finish_reason", "finish_reason", "stop_reason", "done_reason")


class LangChainModel:
    """The model is used as its owner set it up, with no grammar."""

    def __init__(self, model: Runnable[Any, Any]) -> None:
        self._model = model
        inner = getattr(model, "bound", model)
        self._secrets = tuple(v.get_secret_value() for v in vars(inner).values() if isinstance(v, SecretStr))
        name = getattr(inner, "model_name", None) or getattr(inner, "model", None)
        self.cacheable = isinstance(name, str)
        """A model with no name cannot be told from another of its class."""
        settings = [
            getattr(inner, "_identifying_params", None),
            getattr(model, "kwargs", None),
            [getattr(inner, key, None) for key in ("openai_api_base", "base_url", "azure_endpoint")],
        ]
        digest = hashlib.sha256(json.dumps(settings, default=str, skipkeys=True).encode()).hexdigest()[:12]
        self.identity = f"langchain:{type(inner).__name__}:{name if self.cacheable else 'unnamed'}#{digest}"
        # Two layers of retries would multiply.
        retries_itself = getattr(getattr(inner, "root_client", None) or inner, "max_retries", 0)
        self._attempts = 1 if retries_itself else Endpoint.attempts

    def chat(self, messages: Sequence[Message], grammar: Grammar | None = None) -> Reply:
        try:
            return persist(
                lambda: invoke(self._model, messages, self._secrets),
                attempts=self._attempts,
                secrets=self._secrets,
            )
        except Fault as fault:
            raise fault.explain(self.identity) from None


def invoke(
    model: Runnable[Any, Any], messages: Sequence[Message], secrets: tuple[str, ...], **options: Any
) -> Reply:
    """One request. Neither truncation nor refusal raises, so both are read from the message."""
    message = model.invoke([(m.role, m.content) for m in messages], **options)
    if not isinstance(message, BaseMessage):
        raise TypeError(f"it returned {type(message).__name__}, not a chat message")
    blocks = [block for block in message.content if isinstance(block, dict)]
    calls = [str(block.get("input") or "") for block in blocks if block.get("type") == "custom_tool_call"]
    refusals = [block.get("refusal") for block in blocks] + [message.additional_kwargs.get("refusal")]
    refusal = next(filter(None, refusals), "")
    reasons = {str(message.response_metadata.get(name)).lower() for name in _FINISH_FIELDS}
    if reasons & {"abort", "error"}:
        raise ConnectionError("the server gave up in the middle of its reply")
    usage = getattr(message, "usage_metadata", None) or {}
    return Reply(
        text=redact(calls[0] if calls else str(message.text or refusal), secrets),
        input_tokens=usage.get("input_tokens", 0),
        output_tokens=usage.get("output_tokens", 0),
        truncated=bool(reasons & {"length", "max_tokens"}),
        refused=bool(refusal or reasons & {"refusal", "content_filter", "safety"}),
    )
