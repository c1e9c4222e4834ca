"""The evaluation sets, read into one shape."""

from rmath_agent.datasets.catalog import DATASETS, load
from rmath_agent.datasets.item import Item
from rmath_agent.datasets.rmath import Proposition, RMathRecord, read_rmath

__all__ = ["DATASETS", "Item", "Proposition", "RMathRecord", "load", "read_rmath"]
