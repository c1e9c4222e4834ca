"""A seeded generator of training puzzles, each with an exact reading.

Clues are drawn around a hidden world and checked by enumeration, which only steers the mix of verdicts. The
verdict and answer that an example carries come from the checker.
"""

from rmath_agent.tuning.generator.families import generate

__all__ = ["generate"]
