"""Files as people save them, and results that survive an interrupted run."""

from rmath_agent.files.journal import Journal
from rmath_agent.files.rows import Row, read_rows
from rmath_agent.files.runner import run_all
from rmath_agent.files.spreadsheet import write_csv
from rmath_agent.files.text import read_text

__all__ = ["Journal", "Row", "read_rows", "read_text", "run_all", "write_csv"]
