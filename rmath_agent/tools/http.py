"""Serving MCP over streamable HTTP: to this machine alone, or to whoever holds the token."""

import ipaddress
import secrets
import socket
import sys
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from rmath_agent.errors import InputError

TOKEN_VARIABLE = "RMATH_MCP_TOKEN"
_SHORTEST_TOKEN = 16


def serve_http(server: Server[Any], host: str, port: int, token: str | None) -> None:
    app = http_app(server, host, token)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}") from None
    with listener:
        url = f"http://{_in_url(host)}:{listener.getsockname()[1]}/mcp"
        print(f"Serving MCP at {url}", file=sys.stderr, flush=True)
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=3)
        uvicorn.Server(config).run([listener])


def http_app(server: Server[Any], host: str, token: str | None) -> ASGIApp:
    """Raises InputError for a weak token, or for no token on an address that other machines may reach."""
    if token:
        if len(token) < _SHORTEST_TOKEN or not (token.isascii() and token.isprintable()):
            raise InputError(f"{TOKEN_VARIABLE} must be {_SHORTEST_TOKEN} or more printable ASCII characters")
        # A web page cannot know the token, and the names under which clients reach us are unknown.
        any_host = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        return _requiring(token, server.streamable_http_app(transport_security=any_host))
    if not _is_loopback(host):
        raise InputError(f"{host!r} is not a loopback address: set {TOKEN_VARIABLE} to a long random token")
    names = ("127.0.0.1", "localhost", "[::1]", _in_url(host))
    hosts = [name + port for name in names for port in ("", ":*")]
    local = TransportSecuritySettings(
        allowed_hosts=hosts, allowed_origins=[f"http://{name}" for name in hosts]
    )
    return server.streamable_http_app(transport_security=local)


def _requiring(token: str, app: ASGIApp) -> ASGIApp:
    """The SDK's own check is for OAuth, and would send clients to an authorization server."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not secrets.compare_digest(given.encode(), token.encode()):
                body = {"error": f"send the server's {TOKEN_VARIABLE} as `Authorization: Bearer TOKEN`"}
                await JSONResponse(body, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)
                return
        await app(scope, receive, send)

    return guarded


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
