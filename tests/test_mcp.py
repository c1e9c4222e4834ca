"""The MCP server, through the SDK's own client."""

import asyncio
import json
import os
import re
import signal
import subprocess
import sysconfig
import threading
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from scripted_server import ScriptedServer, completion
from tool_puzzles import CALL, NOTATION, TEXT

from rmath_agent import InputError, Result
from rmath_agent.cli import main
from rmath_agent.tools.http import http_app
from rmath_agent.tools.server import build_server

SCRIPTS = sysconfig.get_path("scripts")
COMMAND = str(Path(SCRIPTS, "rmath-agent"))
TOKEN = "a-token-for-this-test-only"


async def twenty_at_once(client):
    """Puzzles with the same names and different verdicts, so that any cross-talk shows."""
    cases = [
        (CALL, "solved", "pony"),
        ({key: value.replace("pony", "小马") for key, value in CALL.items()}, "solved", "小马"),
        ({"notation": NOTATION + "\nAda = gecko"}, "contradictory", None),
        ({"notation": NOTATION.replace("[2] Bo = gecko", "")}, "ambiguous", None),
        ({"notation": "who who"}, "error", None),
    ] * 4
    replies = await asyncio.gather(*(client.call_tool("check_puzzle", call) for call, _, _ in cases))
    for reply, (_, status, answer) in zip(replies, cases, strict=True):
        result = Result.model_validate(reply.structured_content)
        assert (result.status, result.answer, reply.is_error) == (status, answer, status == "error")
        assert status in reply.content[0].text.splitlines()[0]


@contextmanager
def http_server(token=""):
    command, environment = [COMMAND, "mcp", "--http", "--port", "0"], os.environ | {"RMATH_MCP_TOKEN": token}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.fullmatch(r"Serving MCP at (http://127\.0\.0\.1:\d+/mcp)\n", process.stderr.readline())[
                1
            ]
        finally:
            process.terminate()


@pytest.mark.asyncio
async def test_the_readmes_configuration_as_written(monkeypatch):
    readme = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
    (block,) = (
        block for block in re.findall(r"```json\n(.*?)```", readme, re.DOTALL) if "mcpServers" in block
    )
    (configuration,) = json.loads(block)["mcpServers"].values()
    monkeypatch.setenv("PATH", SCRIPTS, prepend=os.pathsep)
    async with Client(StdioServerParameters(**configuration)) as client:
        check, solve = (await client.list_tools()).tools
        assert (check.name, solve.name) == ("check_puzzle", "solve_puzzle")
        assert check.description.endswith("END OF GUIDE")
        assert check.input_schema["required"] == ["notation"]
        assert "answers" in check.output_schema["properties"]
        await twenty_at_once(client)


@pytest.mark.asyncio
async def test_solve_puzzle_reports_progress_over_stdio_to_a_client_of_the_older_protocol():
    progress = []

    async def note(step, total, message):
        progress.append((step, message))

    with ScriptedServer(completion(NOTATION.replace("[4]", "[9]")), completion(NOTATION)) as model:
        arguments = ["mcp", "--model", "vllm:m", "--base-url", model.url, "--no-cache"]
        async with Client(StdioServerParameters(command=COMMAND, args=arguments), mode="legacy") as client:
            reply = await client.call_tool("solve_puzzle", {"text": TEXT}, progress_callback=note)
    assert reply.structured_content["answer"] == "pony"
    assert [step for step, _ in progress] == list(range(len(progress)))
    assert [message for _, message in progress if message != "Still working"] == [
        "Translating the puzzle",
        "Reading 1 (first): unread",
        "Reading 2 (repair): solved",
    ]


@pytest.mark.asyncio
async def test_a_slow_solve_sends_heartbeats_and_holds_up_no_check(monkeypatch):
    monkeypatch.setattr("rmath_agent.tools.server._HEARTBEAT_SECONDS", 0.05)
    beaten, released = asyncio.Event(), threading.Event()

    async def note(step, total, message):
        if message == "Still working":
            beaten.set()

    with ScriptedServer(lambda _: released.wait() and completion(NOTATION)) as model:
        async with Client(build_server(model="vllm:m", base_url=model.url, cache=False)) as client:
            solving = asyncio.create_task(
                client.call_tool("solve_puzzle", {"text": TEXT}, progress_callback=note)
            )
            try:
                await asyncio.wait_for(beaten.wait(), 120)
                assert (await client.call_tool("check_puzzle", CALL)).structured_content["answer"] == "pony"
                assert not solving.done()
            finally:
                released.set()
            assert (await solving).structured_content["answer"] == "pony"


@pytest.mark.asyncio
async def test_a_missing_model_is_named_and_leaves_check_puzzle_working(tmp_path):
    async with Client(build_server(model=f"gguf:{tmp_path / 'absent.gguf'}")) as client:
        reply = await client.call_tool("solve_puzzle", {"text": TEXT})
        assert reply.is_error
        assert "absent.gguf is not a GGUF file" in reply.content[0].text
        assert (await client.call_tool("check_puzzle", CALL)).structured_content["answer"] == "pony"


@pytest.mark.asyncio
async def test_http_on_loopback_serves_clients_but_not_web_pages():
    with http_server() as url:
        async with Client(url) as client:
            await twenty_at_once(client)
        assert httpx2.post(url, json={}, headers={"Origin": "http://page.invalid"}).status_code == 403
        assert httpx2.post(url, json={}, headers={"Host": "page.invalid"}).status_code == 421


@pytest.mark.asyncio
async def test_http_with_a_token_serves_only_its_holder():
    with http_server(TOKEN) as url:
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}, timeout=120) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            assert (await client.call_tool("check_puzzle", CALL)).structured_content["answer"] == "pony"
        for headers in ({}, {"Authorization": f"Bearer {TOKEN}x"}, {"Authorization": TOKEN}):
            assert httpx2.post(url, json={}, headers=headers).status_code == 401


@pytest.mark.parametrize(
    ("host", "token"), [("0.0.0.0", None), ("::", ""), ("puzzles.invalid", None), ("0.0.0.0", "short")]
)
def test_no_app_is_built_for_another_address_without_a_good_token(host, token):
    with pytest.raises(InputError, match="RMATH_MCP_TOKEN"):
        http_app(build_server(), host, token)


def test_a_port_in_use_is_named(capsys, monkeypatch):
    monkeypatch.delenv("RMATH_MCP_TOKEN", raising=False)
    with ScriptedServer(completion("")) as other:
        assert main(["mcp", "--http", "--port", str(other.server_port)]) == 2
    assert f"cannot listen on 127.0.0.1, port {other.server_port}" in capsys.readouterr().err


def test_a_port_without_http_is_refused(capsys):
    assert main(["mcp", "--port", "0"]) == 2
    assert "go with --http" in capsys.readouterr().err


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send SIGINT to one process")
def test_ctrl_c_stops_the_stdio_server_while_its_input_is_open():
    with subprocess.Popen([COMMAND, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["id"] == 1
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
