"""The embedded model's adapter on a vLLM server. It continues raw text, so it takes the Completions API."""

from itertools import accumulate
from typing import Any

from rmath_agent.errors import ModelUnavailableError
from rmath_agent.models.base import LIKELIEST, Reply
from rmath_agent.models.client import connect
from rmath_agent.models.faults import Fault, persist, redact
from rmath_agent.models.providers import Endpoint


class ServedAdapter:
    """A TunedModel. Safe to share between threads."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._client = endpoint, connect(endpoint)
        self._reached = False

    @property
    def identity(self) -> str:
        return self._endpoint.identity

    def complete(
        self, prompt: str, *, grammar: str | None, max_tokens: int, temperature: float = 0.0, seed: int = 0
    ) -> Reply:
        endpoint = self._endpoint
        body = {
            "model": endpoint.name,
            "prompt": prompt,
            "max_tokens": max_tokens,
            "temperature": temperature,
            "seed": seed,
            "logprobs": LIKELIEST,
            "add_special_tokens": False,
            **({"structured_outputs": {"grammar": grammar}} if grammar else {}),
        }

        def request() -> Reply:
            try:
                return _reply(self._client.post("/completions", body=body, cast_to=object), endpoint.key)
            except (ValueError, LookupError, TypeError, AttributeError) as error:
                raise ConnectionError(f"the reply is not a completion: {error}") from None

        try:
            reply = persist(
                request, attempts=endpoint.attempts, secrets=(endpoint.key,), reached=self._reached
            )
        except Fault as fault:
            raise fault.explain(self.identity, endpoint.key_variable) from None
        self._reached = True
        if reply.text and not 0 < len(reply.logprobs) == len(reply.pieces):
            raise ModelUnavailableError(
                f"{self.identity} gives no log-probabilities, so no reading can be trusted."
            )
        return reply


def _reply(response: Any, key: str) -> Reply:
    choice, usage = response["choices"][0], response.get("usage") or {}
    text, found = redact(choice["text"], (key,)), choice.get("logprobs") or {}
    pieces = found.get("tokens") or []
    # The end-of-text token has a log-probability, but no part in the text.
    kept = sum(start < len(text) for start in accumulate(map(len, pieces[:-1]), initial=0))
    return Reply(
        text,
        usage.get("prompt_tokens", 0),
        usage.get("completion_tokens", 0),
        truncated=choice.get("finish_reason") == "length",
        logprobs=tuple(map(float, (found.get("token_logprobs") or [])[:kept])),
        pieces=tuple(pieces[:kept]),
        rivals=tuple(
            tuple((other, float(logprob)) for other, logprob in (top or {}).items() if other != piece)
            for piece, top in zip(pieces[:kept], found.get("top_logprobs") or [], strict=False)
        ),
    )
