"""Limits on a puzzle's size, all far above those of real puzzles (docs/reference.md lists them)."""

TEXT_CHARACTERS = 20_000
NOTATION_CHARACTERS = 500_000
NESTING = 50
SET_MEMBERS = 200
LINES = 5_000
QUESTIONS = 50
CIRCUIT_SIZE = 1_000_000
"""Gates and their inputs, after expansion."""
LISTED_ANSWERS = 20
