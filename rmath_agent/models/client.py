"""An openai client that sends a server its own key and nothing that is meant for another."""

from typing import Any

import openai

from rmath_agent.models.providers import Endpoint

_PLAIN_HEADERS = {
    "host",
    "accept",
    "accept-encoding",
    "connection",
    "content-length",
    "content-type",
    "user-agent",
}


def connect(endpoint: Endpoint) -> openai.OpenAI:
    """It neither retries nor follows redirects."""

    def drop_openai_headers(request: Any) -> None:
        """The client adds the organisation, project and OPENAI_CUSTOM_HEADERS, which are for OpenAI alone."""
        for name in set(request.headers) - _PLAIN_HEADERS - {"x-stainless-raw-response"}:
            del request.headers[name]
        if endpoint.key:
            request.headers["authorization"] = f"Bearer {endpoint.key}"

    hooks = [] if endpoint.key_variable == "OPENAI_API_KEY" else [drop_openai_headers]
    return openai.OpenAI(
        api_key=endpoint.key or "none",  # given none, the client would take OPENAI_API_KEY
        base_url=endpoint.url,
        timeout=openai.Timeout(endpoint.timeout, connect=min(10, endpoint.timeout)),
        max_retries=0,
        http_client=openai.DefaultHttpxClient(follow_redirects=False, event_hooks={"request": hooks}),
    )
