"""Let a LangChain chat model check a puzzle.

    OPENAI_API_KEY=... python examples/langchain_tool.py MODEL [PUZZLE]

Set OPENAI_BASE_URL to use another server, or swap ChatOpenAI for any chat model that calls tools.
"""

import argparse

from langchain_core.messages import HumanMessage
from langchain_openai import ChatOpenAI

from rmath_agent.tools import CheckPuzzleTool

PUZZLE = "Ada and Bo each keep a different pet: a gecko or a pony. Bo has no pony. What does Ada keep?"
TURNS = 8

parser = argparse.ArgumentParser(description="Check a puzzle through a LangChain tool.")
parser.add_argument("model")
parser.add_argument("puzzle", nargs="?", default=PUZZLE)
options = parser.parse_args()

tool = CheckPuzzleTool()
model = ChatOpenAI(model=options.model).bind_tools([tool])
messages = [HumanMessage(f"Use your tool to solve this puzzle.\n\n{options.puzzle}")]
for _ in range(TURNS):
    message = model.invoke(messages)
    if not message.tool_calls:
        print(message.text)
        break
    messages.append(message)
    for call in message.tool_calls:
        reply = tool.invoke(call)
        if result := reply.artifact:
            print(f"[{tool.name}] {result['status']}: {result['answer']}")
        messages.append(reply)
else:
    raise SystemExit(f"The model gave no answer in {TURNS} turns.")
