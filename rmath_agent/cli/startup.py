"""Keeping a one-puzzle process short, since starting up costs more than the verdict does."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rmath_agent.resources import cache_dir


@contextmanager
def quick_start() -> Iterator[None]:
    """Wrap the imports. What they create lives until exit, so the collector need never scan it."""
    gc.disable()
    try:
        from rmath_agent.logic.parser import keep_tables

        with suppress(OSError):  # without a cache folder, the tables are built each time
            (folder := cache_dir()).mkdir(parents=True, exist_ok=True)
            keep_tables(str(folder / "parser-tables"))
        yield
    finally:
        gc.freeze()
        gc.enable()
