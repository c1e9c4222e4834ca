"""Replay the `check_puzzle` calls that a strong model made from the tool's description, and score them."""

import json
from pathlib import Path

from rmath_agent.datasets import load
from rmath_agent.tools import dispatch


def main() -> None:
    stored = (Path(__file__).parent / "replies" / "check-puzzle.jsonl").read_text(encoding="utf-8")
    calls = [json.loads(line) for line in stored.splitlines()]
    puzzles = [item for item in load("puzzles") if item.status != "not_a_puzzle"]
    for name, ordered in (("first", reversed(calls)), ("last", calls)):
        notations = {call["id"]: call["notation"] for call in ordered}
        right = 0
        for item in puzzles:
            result = dispatch("check_puzzle", {"notation": notations[item.id], "text": item.text}).result
            status = "solved" if item.status == "sound" else item.status
            right += (result.status, sorted(result.answers)) == (status, sorted(item.answers))
        print(f"Right verdict on the {name} call: {right} of {len(puzzles)}")


if __name__ == "__main__":
    main()
