import logging
import os
import socket
import subprocess
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_openai import ChatOpenAI
from scripted_server import DROP, HANG, Response, ScriptedServer, completion, failure

from rmath_agent.errors import InputError, ModelError, ModelUnavailableError
from rmath_agent.models import ChatModel, Grammar, Message, Reply, TunedModel, faults, open_model, select
from rmath_agent.models.endpoint import EndpointModel
from rmath_agent.models.providers import Endpoint, resolve

ASK = [Message("system", "Translate."), Message("user", "José and 张三")]
GRAMMAR = Grammar(gbnf='root ::= "ok"', lark='start: "ok"')
KEY = "hunter2-very-secret"


@pytest.fixture(autouse=True)
def waits(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(("RMATH_", "OPENAI_", "VLLM_", "LLAMA_", "OLLAMA_", "LANGSMITH_", "LANGCHAIN_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("RMATH_CACHE_DIR", str(tmp_path))
    select._connect.cache_clear()
    waited = []
    monkeypatch.setattr(faults, "_sleep", waited.append)
    return waited


def model_at(server, provider="vllm"):
    return open_model(f"{provider}:m", base_url=server.url, cache=False)


def openai_at(server):
    return EndpointModel(Endpoint("openai", "m", server.url, KEY, "OPENAI_API_KEY", official=True))


def response(*output, **fields):
    usage = {"input_tokens": 11, "output_tokens": 7, "total_tokens": 18}
    body = {"id": "r", "object": "response", "created_at": 1, "model": "m", "status": "completed"}
    return Response(body | {"output": output, "usage": usage} | fields)


def tool_call(text):
    return {"type": "custom_tool_call", "id": "t", "call_id": "c", "name": "write_notation", "input": text}


def said(part):
    return {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": [part]}


@pytest.mark.parametrize(
    ("provider", "constraint"),
    [
        ("vllm", {"structured_outputs": {"grammar": GRAMMAR.gbnf}}),
        ("llamacpp", {"grammar": GRAMMAR.gbnf}),
        ("ollama", {}),
        ("openai", {}),
    ],
)
def test_each_server_gets_the_grammar_in_its_own_field(provider, constraint):
    with ScriptedServer(completion("ok")) as server:
        assert model_at(server, provider).chat(ASK, GRAMMAR) == Reply("ok", 11, 7)
    (request,) = server.requests
    messages = [{"role": m.role, "content": m.content} for m in ASK]
    plain = {"model": "m", "messages": messages, "temperature": 0, "max_tokens": 8192, "stream": False}
    assert (request.path, request.body) == ("/v1/chat/completions", plain | constraint)


def test_openai_gets_a_forced_custom_tool_that_keeps_its_grammar():
    with ScriptedServer(response(tool_call("ok"))) as server:
        assert openai_at(server).chat(ASK, GRAMMAR) == Reply("ok", 11, 7)
    (request,) = server.requests
    assert (request.path, request.headers["authorization"]) == ("/v1/responses", f"Bearer {KEY}")
    assert request.body["tools"][0]["format"] == {
        "type": "grammar",
        "syntax": "lark",
        "definition": GRAMMAR.lark,
    }
    assert request.body["tool_choice"] == {"type": "custom", "name": request.body["tools"][0]["name"]}
    assert request.body["store"] is False


def test_openai_truncation_and_refusal_are_reported():
    cut = response(tool_call("o"), status="incomplete", incomplete_details={"reason": "max_output_tokens"})
    with ScriptedServer(cut, response(said({"type": "refusal", "refusal": "No."}))) as server:
        model = openai_at(server)
        assert model.chat(ASK, GRAMMAR) == Reply("o", 11, 7, truncated=True)
        assert model.chat(ASK, GRAMMAR) == Reply("No.", 11, 7, refused=True)


def test_a_refused_temperature_and_grammar_are_left_out_from_then_on(caplog):
    def fussy(request):
        if "temperature" in request.body:
            return failure(400, "Unsupported parameter: 'temperature'")
        if "tools" in request.body:
            return failure(400, "Custom tools are not supported")
        return response(said({"type": "output_text", "text": "ok", "annotations": []}))

    with ScriptedServer(fussy) as server:
        model = openai_at(server)
        assert [model.chat(ASK, GRAMMAR).text for _ in range(2)] == ["ok", "ok"]
    assert len(server.requests) == 4
    assert caplog.text.count("rejected the grammar") == 1


def test_a_bad_prompt_does_not_cost_later_requests_their_grammar():
    with ScriptedServer(failure(400), failure(400), completion("ok")) as server:
        model = model_at(server)
        with pytest.raises(ModelError, match="HTTP 400"):
            model.chat(ASK, GRAMMAR)
        model.chat(ASK, GRAMMAR)
    assert ["structured_outputs" in request.body for request in server.requests] == [True, False, True]


def test_a_token_limit_beyond_the_context_is_dropped_and_the_grammar_kept():
    too_many = failure(400, "'max_tokens' is too large: 8192. This model's maximum context length is 4096")
    with ScriptedServer(too_many, completion("ok")) as server:
        assert model_at(server).chat(ASK, GRAMMAR).text == "ok"
    assert "max_tokens" not in server.requests[1].body
    assert "structured_outputs" in server.requests[1].body


def test_an_overlong_prompt_fails_that_request_alone():
    overlong = ScriptedServer(failure(400, "the request exceeds the available context size"))
    with overlong, pytest.raises(ModelError, match="does not fit") as caught:
        model_at(overlong).chat(ASK, GRAMMAR)
    assert (type(caught.value), len(overlong.requests)) == (ModelError, 1)


def test_a_prompt_that_ollama_may_have_cut_is_warned_of(caplog):
    with ScriptedServer(completion("ok")) as server:
        model_at(server, "ollama").chat(ASK)
        assert not caplog.text
        model_at(server, "ollama").chat([Message("user", "word " * 5000)])
    assert "OLLAMA_CONTEXT_LENGTH" in caplog.text


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (completion("o", "length"), Reply("o", 11, 7, truncated=True)),
        (completion(None), Reply("", 11, 7)),
        (completion(None, refusal="No."), Reply("No.", 11, 7, refused=True)),
        (completion("", "content_filter"), Reply("", 11, 7, refused=True)),
        (completion("ok", reasoning_content="Hmm."), Reply("ok", 11, 7)),
    ],
)
def test_odd_replies_are_reported_not_raised(step, expected):
    with ScriptedServer(step) as server:
        assert model_at(server).chat(ASK) == expected


@pytest.mark.parametrize(
    "fault",
    [
        failure(429),
        failure(500),
        failure(503),
        DROP,
        Response(completion("ok").body, cut=True),
        Response(b"<html>Bad gateway</html>", 502, {"Content-Type": "text/html"}),
        Response(b"<html>Hello</html>", 200, {"Content-Type": "text/html"}),
        Response(b'{"choices": [{'),
        Response({"choices": []}),
        completion("o", "abort"),
    ],
)
def test_a_passing_fault_is_retried_by_one_layer_only(fault):
    with ScriptedServer(fault, completion("ok"), fault) as server:
        model = model_at(server)
        assert model.chat(ASK).text == "ok"
        with pytest.raises(ModelError) as caught:
            model.chat(ASK)
    assert (type(caught.value), len(server.requests)) == (ModelError, 2 + 5)


def test_retry_after_is_obeyed_in_seconds_and_as_a_date(waits):
    later = formatdate(time.time() + 100, usegmt=True)
    script = [failure(429, headers={"Retry-After": value}) for value in ("17", later, "soon")]
    with ScriptedServer(*script, completion("ok")) as server:
        assert model_at(server).chat(ASK).text == "ok"
    assert waits[0] == 17 and waits[1] > 30 and waits[2] < 6


def test_a_hang_is_tried_twice(monkeypatch):
    monkeypatch.setenv("RMATH_TIMEOUT", "0.2")
    with ScriptedServer(HANG) as server, pytest.raises(ModelError, match="did not reply in time"):
        model_at(server).chat(ASK)
    assert len(server.requests) <= 2


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (failure(401), "refused the key.*VLLM_API_KEY"),
        (failure(403), "refused the key"),
        (failure(429, code="insufficient_quota"), "quota"),
        (failure(404, "The model `m` does not exist."), "not found.*does not exist"),
        (failure(429, headers={"Retry-After": "3600"}), "wait of 3600 s"),
    ],
)
def test_what_only_the_user_can_fix_stops_at_once(fault, cause):
    with ScriptedServer(fault) as server, pytest.raises(ModelUnavailableError, match=cause):
        model_at(server).chat(ASK, GRAMMAR)
    assert len(server.requests) == 1


def test_an_unreachable_server_stops_at_once(waits):
    with socket.socket() as closed, pytest.raises(ModelUnavailableError, match="Cannot reach"):
        closed.bind(("127.0.0.1", 0))
        open_model("ollama:m", base_url=f"http://127.0.0.1:{closed.getsockname()[1]}").chat(ASK)
    assert waits == []


@pytest.mark.parametrize("provider", ["vllm", "llamacpp", "ollama"])
def test_nothing_meant_for_openai_goes_to_another_server(provider, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"Authorization: Bearer {KEY}\nX-Key: {KEY}")
    with ScriptedServer(completion("ok")) as server:
        model_at(server, provider).chat(ASK)
        monkeypatch.setenv("RMATH_API_KEY", "its-own-key")
        model_at(server, provider).chat(ASK)
    assert KEY not in repr(server.requests)
    assert [r.headers.get("authorization") for r in server.requests] == [None, "Bearer its-own-key"]


def test_the_openai_key_follows_only_addresses_that_belong_with_it(monkeypatch):
    with pytest.raises(ModelUnavailableError, match="OPENAI_API_KEY"):
        resolve("openai", "m", None)
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    assert resolve("openai", "m", None).key == KEY
    assert resolve("openai", "m", "https://api.openai.com.example/v1").key == ""
    monkeypatch.setenv("OPENAI_BASE_URL", "https://proxy.example/v1")
    assert resolve("openai", "m", None).key == KEY
    assert resolve("openai", "m", "https://other.example/v1").key == ""


def test_a_key_that_the_server_echoes_reaches_no_error_log_or_cache(monkeypatch, caplog, tmp_path):
    monkeypatch.setenv("VLLM_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    with ScriptedServer(failure(500, KEY), failure(401, f"Bad key {KEY}"), completion(f"ok {KEY}")) as server:
        model = open_model("vllm:m", base_url=server.url)
        with pytest.raises(ModelUnavailableError) as caught:
            model.chat(ASK)
        reply = model.chat(ASK)
    (entry,) = tmp_path.rglob("*.json")
    assert caught.value.__context__.__context__ is None
    shown = [
        *traceback.format_exception(caught.value),
        caplog.text,
        reply.text,
        model.identity,
        entry.read_text(),
    ]
    assert KEY not in "".join(shown)


def test_32_threads_are_in_flight_together_and_each_gets_its_own_reply():
    together = threading.Barrier(32, timeout=60)

    def echo(request):
        together.wait()
        return completion(request.body["messages"][0]["content"])

    texts = [str(number) for number in range(64)]
    with ScriptedServer(echo) as server, ThreadPoolExecutor(32) as pool:
        model = open_model("vllm:m", base_url=server.url)
        assert list(pool.map(lambda text: model.chat([Message("user", text)]).text, texts)) == texts


def test_any_langchain_model_is_accepted_and_unnamed_ones_share_no_cache():
    models = [open_model(GenericFakeChatModel(messages=iter([text]))) for text in ("one", "two")]
    assert [model.chat(ASK, GRAMMAR).text for model in models] == ["one", "two"]
    assert isinstance(models[0], ChatModel) and not isinstance(models[0], TunedModel)


def test_a_langchain_model_is_cached_by_its_settings_and_keeps_its_own_retries():
    with ScriptedServer(
        completion("a"), completion("b"), failure(500, KEY, headers={"retry-after-ms": "1"})
    ) as server:

        def ask(temperature):
            chat = ChatOpenAI(model="m", base_url=server.url, api_key=KEY, temperature=temperature)
            return open_model(chat).chat(ASK).text

        assert [ask(0), ask(1), ask(0)] == ["a", "b", "a"]
        with pytest.raises(ModelError, match=r"HTTP 500: \[key\]"):
            ask(0.5)
    assert len(server.requests) == 2 + 3


@pytest.mark.parametrize(
    ("spec", "url", "cause"),
    [
        ("gpt-5", None, "Unknown model.*openai:NAME"),
        ("vllm:", None, "Unknown model"),
        ("embedded", "http://127.0.0.1/v1", "takes no base URL"),
        ("gguf:missing.gguf", None, "not a GGUF file"),
        ("embedded:missing", None, "not a folder"),
        ("vllm:m", "127.0.0.1:8000", "must look like"),
        ("vllm:m", "http://127.0.0.1:port", "must look like"),
        ("vllm:m", f"http://me:{KEY}@127.0.0.1/v1", "no password"),
        (42, None, "not int"),
    ],
)
def test_a_bad_choice_of_model_names_the_cause(spec, url, cause):
    with pytest.raises(InputError, match=cause) as caught:
        open_model(spec, base_url=url)
    assert KEY not in str(caught.value)


def test_the_environment_names_the_default_model(monkeypatch):
    monkeypatch.setenv("RMATH_MODEL", "ollama:qwen3:8b")
    assert open_model(None).identity == "ollama:qwen3:8b"


def test_importing_the_package_loads_no_model_library():
    code = "import sys, rmath_agent.models; print(list(sys.modules.keys() & {'langchain_core', 'openai'}))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
