"""OpenAI, vLLM, llama.cpp and Ollama servers, through ChatOpenAI on the openai client."""

import logging
import re
from collections.abc import Sequence

from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from rmath_agent.models.base import Grammar, Message, Reply
from rmath_agent.models.client import connect
from rmath_agent.models.faults import Fault, persist
from rmath_agent.models.langchain_model import invoke
from rmath_agent.models.providers import Endpoint

_OPTIONAL = {"temperature": "temperature", "max_tokens": r"max_(completion_|output_)?tokens|output tokens"}
_OLLAMA_CONTEXT = 4096

log = logging.getLogger(__name__)


class EndpointModel:
    """Safe to share between threads. What the server refuses once is left out from then on."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._refused_options: frozenset[str] = frozenset()
        self._refused_grammars: set[int] = set()
        self._reached = False
        self._warnings: set[str] = set()
        client = connect(endpoint)
        self._chat = ChatOpenAI(
            model=endpoint.name,
            api_key=SecretStr(client.api_key),
            base_url=endpoint.url,
            root_client=client,
            client=client.chat.completions,
            use_responses_api=endpoint.official,
            store=False if endpoint.official else None,
            disable_streaming=True,
            cache=False,
        )

    @property
    def identity(self) -> str:
        return self._endpoint.identity

    def chat(self, messages: Sequence[Message], grammar: Grammar | None = None) -> Reply:
        if not self._endpoint.takes_grammar or hash(grammar) in self._refused_grammars:
            grammar = None
        sent, without, objection = grammar, self._refused_options, ""
        while True:
            try:
                reply = self._ask(messages, sent, without)
                break
            except Fault as fault:
                named = {name for name, words in _OPTIONAL.items() if re.search(words, str(fault), re.I)}
                if fault.kind in ("rejected", "too_long") and named - without:
                    without |= named
                elif fault.kind == "rejected" and sent:
                    sent, objection = None, str(fault)
                else:
                    raise fault.explain(self._where(fault), self._endpoint.key_variable) from None
        # Only now is it known that the server objected to these, and not to the prompt.
        self._refused_options |= without
        if grammar and not sent:
            self._refused_grammars.add(hash(grammar))
            self._warn_once(
                "grammar", f"rejected the grammar, so its replies are unconstrained ({objection})."
            )
        if self._endpoint.provider == "ollama" and _may_be_cut(messages, reply):
            self._warn_once(
                "context", "may have cut the prompt short. Raise OLLAMA_CONTEXT_LENGTH on the server."
            )
        return reply

    def _ask(self, messages: Sequence[Message], grammar: Grammar | None, without: frozenset[str]) -> Reply:
        secrets = (self._endpoint.key,)

        def request() -> Reply:
            try:
                return invoke(self._chat, messages, secrets, **self._endpoint.options(grammar, without))
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                raise ConnectionError(f"the reply is not a chat completion: {error}") from None

        reply = persist(request, attempts=self._endpoint.attempts, secrets=secrets, reached=self._reached)
        self._reached = True
        return reply

    def _where(self, fault: Fault) -> str:
        unnamed = fault.kind == "unreachable" and self._endpoint.url not in self.identity
        return f"{self.identity} at {self._endpoint.url}" if unnamed else self.identity

    def _warn_once(self, topic: str, message: str) -> None:
        if topic not in self._warnings:
            self._warnings.add(topic)
            log.warning("%s %s", self.identity, message)


def _may_be_cut(messages: Sequence[Message], reply: Reply) -> bool:
    """Ollama drops what does not fit its context, and says nothing. A token is about four bytes."""
    expected = sum(len(m.content.encode(errors="replace")) for m in messages) / 4
    return 0 < reply.input_tokens <= _OLLAMA_CONTEXT < expected + reply.output_tokens
