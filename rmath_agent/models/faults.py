"""Sort a failed request by what can be done about it, and retry those that may pass next time."""

import logging
import math
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Literal, TypeVar

from langchain_core import exceptions as langchain
from tenacity import RetryCallState, Retrying, retry_if_exception, wait_exponential_jitter

from rmath_agent.errors import ModelError, ModelUnavailableError

Kind = Literal[
    "key", "quota", "model", "unreachable", "too_long", "rejected", "timeout", "transient", "other"
]
T = TypeVar("T")

_LONGEST_WAIT = 120
_KEY_LIKE = re.compile(r"\bsk-[\w*.-]{6,}|(?<=Bearer )[\w*.~+/=-]{8,}")
_TOO_LONG = re.compile(r"context[ _](length|size|window)|too long|maximum model length", re.I)
_backoff = wait_exponential_jitter(max=30)
_sleep = time.sleep

log = logging.getLogger(__name__)


class Fault(Exception):
    """A failure with its secrets removed. It keeps no link to the original, whose request holds the key."""

    def __init__(self, error: Exception, secrets: tuple[str, ...]) -> None:
        status = getattr(error, "status_code", None)
        self.status = status if isinstance(status, int) else None
        self.kind = _kind(error, self.status)
        self.wait = _retry_after(getattr(getattr(error, "response", None), "headers", None) or {})
        body = getattr(error, "body", None)
        if isinstance(body, Mapping) and body.get("message"):
            detail = str(body["message"])
        else:
            detail = str(_chain(error)[-1]) or str(error) or type(error).__name__
        detail = _KEY_LIKE.sub("[key]", redact(detail, secrets))
        detail = " ".join("".join(c if c.isprintable() else " " for c in detail[:400]).split())
        super().__init__(f"HTTP {self.status}: {detail}" if self.status else detail)

    def explain(self, identity: str, key_variable: str = "its key") -> ModelError:
        match self.kind:
            case "key":
                return ModelUnavailableError(f"{identity} refused the key ({self}). Check {key_variable}.")
            case "quota":
                return ModelUnavailableError(f"The quota for {identity} is spent ({self}).")
            case "model":
                return ModelUnavailableError(
                    f"{identity} was not found ({self}). Check the name and base URL."
                )
            case "unreachable":
                return ModelUnavailableError(f"Cannot reach {identity} ({self}). Is the server running?")
            case "too_long":
                return ModelError(f"The prompt does not fit the context of {identity} ({self}).")
            case "timeout":
                return ModelError(f"{identity} did not reply in time ({self}).")
        if self.wait > _LONGEST_WAIT:
            return ModelUnavailableError(f"{identity} asks for a wait of {self.wait:.0f} s ({self}).")
        return ModelError(f"{identity} failed ({self}).")


def redact(text: str, secrets: tuple[str, ...]) -> str:
    """Short keys, such as the placeholder "none", are left: they would match ordinary words."""
    for secret in secrets:
        if len(secret) >= 8:
            text = text.replace(secret, "[key]")
    return text


def persist(call: Callable[[], T], *, attempts: int, secrets: tuple[str, ...], reached: bool = False) -> T:
    """Call until it works, or raise Fault. A server that has been `reached` before may be restarting."""
    timeouts = 0

    def attempt() -> T:
        try:
            return call()
        except Exception as error:  # noqa: BLE001 (a model from any provider can raise anything)
            fault = Fault(error, secrets)
        raise fault

    def worthwhile(fault: BaseException) -> bool:
        nonlocal timeouts
        if not isinstance(fault, Fault) or fault.wait > _LONGEST_WAIT:
            return False
        if fault.kind == "timeout":
            timeouts += 1
            return timeouts < 2
        return fault.kind == "transient" or (fault.kind == "unreachable" and reached)

    return Retrying(
        retry=retry_if_exception(worthwhile),
        stop=lambda state: state.attempt_number >= attempts,
        wait=lambda state: max(_fault(state).wait, _backoff(state)),
        before_sleep=lambda state: log.info("%s. Retrying in %.0f s.", _fault(state), state.upcoming_sleep),
        sleep=_sleep,
        reraise=True,
    )(attempt)


def _fault(state: RetryCallState) -> Fault:
    fault = state.outcome and state.outcome.exception()
    assert isinstance(fault, Fault)
    return fault


def _chain(error: BaseException) -> list[BaseException]:
    chain = [error]
    while (cause := chain[-1].__cause__) and cause not in chain:
        chain.append(cause)
    return chain


def _kind(error: Exception, status: int | None) -> Kind:
    text = f"{getattr(error, 'code', '')} {error}"
    # By name, since each provider's package brings its own HTTP library.
    causes = {kind.__name__ for cause in _chain(error) for kind in type(cause).__mro__}
    if status == 402 or re.search("insufficient_quota|billing_hard_limit|billing_not_active", text):
        return "quota"
    if status in (401, 403, 407) or causes & {"ModelAuthenticationError", "ModelPermissionDeniedError"}:
        return "key"
    if (
        status in (301, 302, 307, 308, 404, 405)
        or "model_not_found" in text
        or "ModelNotFoundError" in causes
    ):
        return "model"
    if causes & {"ConnectError", "ConnectTimeout", "ConnectionRefusedError", "ProxyError"}:
        return "unreachable"
    if causes & {"ModelTimeoutError", "TimeoutException", "TimeoutError"}:
        return "timeout"
    if isinstance(error, langchain.ContextOverflowError) or (status in (400, 413) and _TOO_LONG.search(text)):
        return "too_long"
    if status in (400, 422) or (status == 500 and "grammar" in text.lower()):
        return "rejected"
    if status is not None:
        return "transient" if status in (408, 409, 429) or status >= 500 else "other"
    garbled = hasattr(error, "response")  # ChatOpenAI attaches the response that it could not parse.
    retryable = getattr(error, "is_retryable", False) or isinstance(error, ConnectionError)
    return "transient" if garbled or retryable else "other"


def _retry_after(headers: Mapping[str, str]) -> float:
    """Seconds, from either form of Retry-After or from OpenAI's retry-after-ms."""
    readings: tuple[Callable[[], float], ...] = (
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
    )
    for read in readings:
        with suppress(KeyError, ValueError, TypeError, OverflowError):
            if math.isfinite(seconds := read()):
                return max(0, seconds)
    return 0
