"""`mcp`: serve the tools to an assistant."""

import argparse
import os
import signal

from rmath_agent.cli.options import Commands, add_model_options, at_least
from rmath_agent.errors import InputError

_HOST, _PORT = "127.0.0.1", 8765


def register(commands: Commands) -> None:
    parser = commands.add_parser("mcp", help="serve check_puzzle and solve_puzzle to an assistant, over MCP")
    parser.add_argument("--http", action="store_true", help="use streamable HTTP instead of stdio")
    parser.add_argument(
        "--host", help=f"with --http (default {_HOST}); any but a loopback address needs RMATH_MCP_TOKEN"
    )
    parser.add_argument("--port", type=at_least(0), help=f"with --http (default {_PORT}; 0 picks a free one)")
    parser.add_argument(
        "--short-description",
        action="store_true",
        help="keep tool descriptions within 1,024 characters, for clients that refuse longer ones",
    )
    add_model_options(parser)
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    if not options.http and (options.host is not None or options.port is not None):
        raise InputError("--host and --port go with --http")
    from rmath_agent.tools.server import build_server, serve_stdio

    server = build_server(
        short_description=options.short_description,
        model=options.model,
        base_url=options.base_url,
        cache=not options.no_cache,
        repairs=options.repairs,
    )
    if options.http:
        from rmath_agent.tools.http import TOKEN_VARIABLE, serve_http

        port = _PORT if options.port is None else options.port
        serve_http(server, options.host or _HOST, port, os.environ.get(TOKEN_VARIABLE, "").strip())
    else:
        # The SDK reads standard input in a thread, which would hold up KeyboardInterrupt until the next line.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        serve_stdio(server)
    return 0
