"""The llamacpp: provider against a real llama.cpp server on loopback, with the untuned 135M model."""

import pytest

from rmath_agent.errors import ModelUnavailableError
from rmath_agent.models import Grammar, Message, open_model
from rmath_agent.models.embedded import EmbeddedModel

ASK = [Message("user", "Say hello.")]


@pytest.fixture(scope="module")
def server():
    host = EmbeddedModel.untuned()
    try:
        assert host.base_url.startswith("http://127.0.0.1:")
    except ModelUnavailableError as error:
        if "could not be downloaded" not in str(error):
            raise
        pytest.skip(str(error))
    yield host
    host.close()


@pytest.fixture
def model(server, monkeypatch):
    monkeypatch.setenv("RMATH_API_KEY", server.api_key)
    monkeypatch.setenv("RMATH_MAX_TOKENS", "8")
    return open_model("llamacpp:base", base_url=server.base_url, cache=False)


def test_the_grammar_is_enforced(model):
    forced = model.chat(ASK, Grammar('root ::= "ferret " ("yes" | "no")', ""))
    assert forced.text in ("ferret yes", "ferret no")
    assert forced.input_tokens > 0 and not forced.truncated
    assert "ferret" not in model.chat(ASK).text


def test_the_token_limit_is_obeyed_and_reported(model):
    reply = model.chat(ASK, Grammar('root ::= "1 2 3 4 5 6 7 8 9"', ""))
    assert (reply.truncated, reply.output_tokens) == (True, 8)


def test_a_grammar_that_the_server_cannot_parse_is_dropped(model, caplog):
    assert model.chat(ASK, Grammar("root ::= (", "")).text
    assert "rejected the grammar" in caplog.text


def test_a_wrong_key_stops_the_run(server, monkeypatch):
    monkeypatch.setenv("RMATH_API_KEY", "not-the-key")
    with pytest.raises(ModelUnavailableError, match="refused the key"):
        open_model("llamacpp:base", base_url=server.base_url, cache=False).chat(ASK)
