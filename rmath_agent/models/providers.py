"""Which server a model's name points to, which key it may be given, and how to ask it for a grammar."""

import math
import os
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from rmath_agent.errors import InputError, ModelUnavailableError
from rmath_agent.models.base import Grammar

PROVIDERS = {
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "vllm": ("http://127.0.0.1:8000/v1", "VLLM_API_KEY"),
    "vllm-adapter": ("http://127.0.0.1:8000/v1", "VLLM_API_KEY"),
    "llamacpp": ("http://127.0.0.1:8080/v1", "LLAMA_API_KEY"),
    "ollama": ("http://127.0.0.1:11434/v1", "OLLAMA_API_KEY"),
}
_TOOL = "write_notation"


@dataclass(frozen=True)
class Endpoint:
    provider: str
    name: str
    url: str
    key: str = field(default="", repr=False)
    key_variable: str = "RMATH_API_KEY"
    official: bool = False
    """OpenAI's own service, as against a server that only speaks its Chat Completions protocol."""
    timeout: float = 300
    attempts: int = 5
    max_tokens: int | None = None

    @property
    def identity(self) -> str:
        address = "" if self.url == PROVIDERS[self.provider][0] else f"@{self.url}"
        return f"{self.provider}:{self.name}{address}"

    def options(self, grammar: Grammar | None, without: frozenset[str]) -> dict[str, Any]:
        """The arguments of one call, less the parameters that the server has refused."""
        options: dict[str, Any] = {} if "temperature" in without else {"temperature": 0}
        # A call's extra_body replaces the constructor's, so all of it is built here. ChatOpenAI would
        # rename max_tokens to max_completion_tokens, which Ollama ignores.
        body: dict[str, Any] = {}
        if self.max_tokens and "max_tokens" not in without:
            body["max_output_tokens" if self.official else "max_tokens"] = self.max_tokens
        if grammar and self.official:
            # Not through bind_tools, which drops the format.
            form = {"type": "grammar", "syntax": "lark", "definition": grammar.lark}
            description = "Give your whole reply as the input of this tool."
            options["tools"] = [{"type": "custom", "name": _TOOL, "description": description, "format": form}]
            options["tool_choice"] = {"type": "custom", "name": _TOOL}
        elif grammar and self.provider == "vllm":
            body["structured_outputs"] = {"grammar": grammar.gbnf}
        elif grammar and self.provider == "llamacpp":
            body["grammar"] = grammar.gbnf
        return options | {"extra_body": body}

    @property
    def takes_grammar(self) -> bool:
        return self.official or self.provider in ("vllm", "llamacpp")


def resolve(provider: str, name: str, base_url: str | None) -> Endpoint:
    """Fill in an endpoint from the environment."""
    default_url, variable = PROVIDERS[provider]
    openai_url = os.environ.get("OPENAI_BASE_URL") if provider == "openai" else None
    url = _normalise(base_url or os.environ.get("RMATH_BASE_URL") or openai_url or default_url)
    host = urlsplit(url).hostname or ""
    official = provider == "openai" and (host == "api.openai.com" or host.endswith(".api.openai.com"))
    if provider == "openai" and not official:
        own_proxy = host in ("localhost", "127.0.0.1", "::1") or (
            openai_url and url == _normalise(openai_url)
        )
        if not own_proxy:
            variable = "RMATH_API_KEY"
    if not official and os.environ.get("RMATH_API_KEY"):
        variable = "RMATH_API_KEY"
    key = os.environ.get(variable, "").strip()
    if official and not key:
        raise ModelUnavailableError(f"openai:{name} needs a key: set OPENAI_API_KEY.")
    if not (key.isascii() and key.isprintable()):
        raise ModelUnavailableError(f"{variable} holds characters that no key has. Copy it again.")
    return Endpoint(
        provider,
        name,
        url,
        key,
        variable,
        official,
        timeout=_number("RMATH_TIMEOUT", Endpoint.timeout),
        attempts=math.ceil(_number("RMATH_ATTEMPTS", Endpoint.attempts)),
        max_tokens=math.ceil(_number("RMATH_MAX_TOKENS", 0 if official else 8192)) or None,
    )


def _normalise(url: str) -> str:
    """The errors do not quote the address, which may hold a secret."""
    try:
        parts = urlsplit(url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.strip().isprintable() or " " in url.strip():
        raise InputError("The base URL must look like http://HOST:PORT/v1 or https://HOST/v1.")
    if "@" in parts.netloc or parts.query:
        raise InputError("The base URL may hold no password or query. Put the key in RMATH_API_KEY.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return f"{parts.scheme}://{parts.netloc}{path or '/v1'}"


def _number(variable: str, default: float) -> float:
    text = os.environ.get(variable)
    if not text:
        return default
    try:
        value = float(text)
    except ValueError:
        value = 0
    if not 0 < value < 1e9:
        raise InputError(f"{variable} must be a positive number, not {text!r}.")
    return value
