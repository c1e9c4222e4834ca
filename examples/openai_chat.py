"""Let a model check a puzzle through Chat Completions function calling.

    OPENAI_API_KEY=... python examples/openai_chat.py MODEL [PUZZLE]

Set OPENAI_BASE_URL to use another server that speaks the protocol.
"""

import argparse

from openai import OpenAI

from rmath_agent.tools import dispatch, openai_tools

PUZZLE = "Ada and Bo each keep a different pet: a gecko or a pony. Bo has no pony. What does Ada keep?"
TURNS = 8

parser = argparse.ArgumentParser(description="Check a puzzle through Chat Completions.")
parser.add_argument("model")
parser.add_argument("puzzle", nargs="?", default=PUZZLE)
options = parser.parse_args()

client = OpenAI()
tools = openai_tools("chat", solve=False)
messages = [{"role": "user", "content": f"Use your tool to solve this puzzle.\n\n{options.puzzle}"}]
for _ in range(TURNS):
    completion = client.chat.completions.create(model=options.model, messages=messages, tools=tools)
    message = completion.choices[0].message
    if not message.tool_calls:
        print(message.content)
        break
    messages.append(message)
    for call in message.tool_calls:
        reply = dispatch(call.function.name, call.function.arguments)
        print(f"[{call.function.name}] {reply.result.status}: {reply.result.answer}")
        messages.append({"role": "tool", "tool_call_id": call.id, "content": reply.text})
else:
    raise SystemExit(f"The model gave no answer in {TURNS} turns.")
