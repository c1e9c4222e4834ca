"""Each example, run as a script against a scripted model that errs once, repairs, and answers."""

import json
import runpy
from pathlib import Path

import pytest
from scripted_server import Response, ScriptedServer, completion

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.py"))
READING = "who Ada, Bo\nmatch pet: gecko, pony\n[1] setup\n[2] Bo != pony\n[3] ask pet(Ada)"


def model(request):
    chat = request.path.endswith("/chat/completions")
    history = request.body["messages" if chat else "input"]
    last = history[-1].get("content") or history[-1]["output"]
    if last.startswith("VERDICT"):
        answer = f"The tool said: {last.splitlines()[2]}"
        content = [{"type": "output_text", "text": answer, "annotations": []}]
        return completion(answer) if chat else response(type="message", role="assistant", content=content)
    notation = READING if last.startswith("NO VERDICT") else READING.replace("[3]", "[4]")
    arguments = json.dumps({"notation": notation, "text": history[0]["content"].partition("\n\n")[2]})
    tool = request.body["tools"][0]
    function = {"name": (tool["function"] if chat else tool)["name"], "arguments": arguments}
    call = f"call_{len(history)}"
    if chat:
        return completion(
            None, "tool_calls", tool_calls=[{"id": call, "type": "function", "function": function}]
        )
    return response(type="function_call", call_id=call, **function)


def response(**item):
    return Response({"id": "r", "object": "response", "model": "m", "output": [{"id": "i", **item}]})


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_example(example, monkeypatch, capsys):
    with ScriptedServer(model) as server:
        for variable in ("OPENAI_BASE_URL", "OPENAI_API_BASE"):
            monkeypatch.setenv(variable, server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        monkeypatch.setattr("sys.argv", [str(example), "m"])
        runpy.run_path(str(example), run_name="__main__")
    assert capsys.readouterr().out.splitlines() == [
        "[check_puzzle] unread: None",
        "[check_puzzle] solved: pony",
        "The tool said: Answer: pony",
    ]
