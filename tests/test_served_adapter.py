"""`vllm-adapter:` against a scripted server that replies in the shape of vLLM's Completions API."""

import pytest
from scripted_server import Response, ScriptedServer, failure

from rmath_agent import ModelUnavailableError, solve

TEXT = "Ada and Bo keep a gecko and a pony, one each. Ada does not keep the pony. What does Bo keep?"
ROWS = {"Sets:": "who Ada, Bo ; match pet: gecko, pony", "pony. >>": "Ada != pony", "? >>": "ask pet(Bo)"}


def continuing(request, logprobs=True):
    row = next((row for cue, row in ROWS.items() if request.body["prompt"].endswith(cue)), "setup")
    found = {"tokens": [f" {row}", "\n", "<|im_end|>"], "token_logprobs": [-0.001, -0.001, -20.0]}
    choice = {
        "index": 0,
        "text": f" {row}\n",
        "finish_reason": "stop",
        "logprobs": found if logprobs else None,
    }
    return Response({"choices": [choice], "usage": {"prompt_tokens": 9, "completion_tokens": 3}})


def test_it_reads_a_row_at_a_time_under_a_grammar():
    with ScriptedServer(failure(503), continuing) as server:
        result = solve(TEXT, model="vllm-adapter:rmath", base_url=server.url)
    assert result.answer == "pony" and result.attempts[0].confidence > 0.99
    last = server.requests[-1]
    assert (last.path, last.body["model"]) == ("/v1/completions", "rmath")
    assert '"gecko"' in last.body["structured_outputs"]["grammar"]


def test_the_likeliest_other_tokens_are_followed():
    def hesitating(request):
        response = continuing(request)
        if request.body["prompt"].endswith("pony. >>"):
            tops = [{" Ada != pony": -0.7, " pony != Ada\n": -0.75}, {"\n": -0.001}, None]
            response.body["choices"][0]["logprobs"] |= {"token_logprobs": [-0.7, 0, 0], "top_logprobs": tops}
        return response

    with ScriptedServer(hesitating) as server:
        result = solve(TEXT, model="vllm-adapter:rmath", base_url=server.url)
    assert [attempt.confidence for attempt in result.attempts] == [0.969]


@pytest.mark.parametrize(
    ("step", "cause"),
    [(failure(401), "VLLM_API_KEY"), (lambda request: continuing(request, False), "log-probabilities")],
)
def test_a_server_that_cannot_be_used_stops_the_run(step, cause):
    with ScriptedServer(step) as server, pytest.raises(ModelUnavailableError, match=cause):
        solve(TEXT, model="vllm-adapter:rmath", base_url=server.url)
