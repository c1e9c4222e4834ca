"""Clocks and memory readings that the parts share."""

import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def timed(work: Callable[..., T], *arguments: object) -> tuple[float, T]:
    """Wall seconds, and the result."""
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def peak_megabytes(command: Sequence[str], allowed: Sequence[int] = (0,)) -> float:
    """Run a process to its end, and return its peak resident memory. Linux only."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    # A child's ru_maxrss starts at its parent's size, so read the high-water mark that exec resets.
    peak = 0
    while process.poll() is None:
        with Path(f"/proc/{process.pid}/status").open(encoding="ascii") as status:
            peak = next((int(line.split()[1]) for line in status if line.startswith("VmHWM")), peak)
        time.sleep(0.005)
    if process.returncode not in allowed:
        raise RuntimeError(f"{' '.join(command)} ended with status {process.returncode}")
    return peak / 1024
