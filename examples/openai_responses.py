"""Let a model check a puzzle through function calling in the Responses API.

    OPENAI_API_KEY=... python examples/openai_responses.py MODEL [PUZZLE]

Set OPENAI_BASE_URL to use another server that speaks the protocol.
"""

import argparse

from openai import OpenAI

from rmath_agent.tools import dispatch, openai_tools

PUZZLE = "Ada and Bo each keep a different pet: a gecko or a pony. Bo has no pony. What does Ada keep?"
TURNS = 8

parser = argparse.ArgumentParser(description="Check a puzzle through the Responses API.")
parser.add_argument("model")
parser.add_argument("puzzle", nargs="?", default=PUZZLE)
options = parser.parse_args()

client = OpenAI()
tools = openai_tools("responses", solve=False)
items = [{"role": "user", "content": f"Use your tool to solve this puzzle.\n\n{options.puzzle}"}]
for _ in range(TURNS):
    response = client.responses.create(model=options.model, input=items, tools=tools)
    calls = [item for item in response.output if item.type == "function_call"]
    if not calls:
        print(response.output_text)
        break
    items += response.output
    for call in calls:
        reply = dispatch(call.name, call.arguments)
        print(f"[{call.name}] {reply.result.status}: {reply.result.answer}")
        items.append({"type": "function_call_output", "call_id": call.call_id, "output": reply.text})
else:
    raise SystemExit(f"The model gave no answer in {TURNS} turns.")
