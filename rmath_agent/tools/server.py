"""The tools as an MCP server.

It uses the SDK's low-level server, so that descriptions, arguments and errors are those of the other shells.
"""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from itertools import count
from typing import Any

import anyio
from anyio import from_thread, to_thread
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from rmath_agent.result import Attempt, Result
from rmath_agent.tools.calls import dispatch
from rmath_agent.tools.definitions import SOLVE, Definition, check_definition, solve_definition
from rmath_agent.tools.reply import ToolReply

_HEARTBEAT_SECONDS = 10.0
_SOLVES_AT_ONCE = 20


def build_server(*, short_description: bool = False, **settings: Any) -> Server[Any]:
    """`settings` are the keywords of `dispatch`. The model is opened by the first call of solve_puzzle."""
    tools = [
        _tool(check_definition(short_description), "Check a reading of a logic puzzle", open_world=False),
        _tool(solve_definition(), "Solve a logic puzzle", open_world=True),
    ]
    # With threads of their own, slow solves never keep a check waiting.
    solves = anyio.CapacityLimiter(_SOLVES_AT_ONCE)

    async def list_tools(_: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        context: ServerRequestContext[Any], request: types.CallToolRequestParams
    ) -> types.CallToolResult:
        call = partial(dispatch, request.name, request.arguments or {}, **settings)
        if request.name == SOLVE:
            reply = await _with_progress(call, context, solves)
        else:
            reply = await to_thread.run_sync(call, abandon_on_cancel=True)
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=reply.text)],
            structured_content=reply.result.model_dump(mode="json"),
            is_error=reply.result.status == "error",
        )

    return Server(
        "rmath-agent", version=version("rmath-agent"), on_list_tools=list_tools, on_call_tool=call_tool
    )


def serve_stdio(server: Server[Any]) -> None:
    async def serve() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)


def _tool(definition: Definition, title: str, *, open_world: bool) -> types.Tool:
    return types.Tool(
        name=definition.name,
        title=title,
        description=definition.description,
        input_schema=definition.schema(),
        output_schema=Result.model_json_schema(mode="serialization"),
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=open_world),
    )


async def _with_progress(
    call: Callable[..., ToolReply], context: ServerRequestContext[Any], limiter: anyio.CapacityLimiter
) -> ToolReply:
    """Report each reading, and a heartbeat between them for clients that give up on a silent call."""
    steps, readings = count(), count(1)

    async def report(message: str) -> None:
        await context.session.report_progress(next(steps), message=message)

    async def beat() -> None:
        while True:
            await anyio.sleep(_HEARTBEAT_SECONDS)
            await report("Still working")

    def on_attempt(attempt: Attempt) -> None:
        from_thread.check_cancelled()  # A cancelled call asks the model for nothing more.
        from_thread.run(report, f"Reading {next(readings)} ({attempt.kind}): {attempt.status}")

    await report("Translating the puzzle")
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(beat)
        work = partial(call, on_attempt=on_attempt)
        reply = await to_thread.run_sync(work, abandon_on_cancel=True, limiter=limiter)
        tasks.cancel_scope.cancel()
    return reply
