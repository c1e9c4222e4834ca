"""Past its limits, a whole `check` process refuses by name, within a memory cap."""

import subprocess
import sys

import pytest

resource = pytest.importorskip("resource")
COMMAND = [sys.executable, "-c", "import sys; from rmath_agent.cli import main; sys.exit(main())"]
CAP = 1 << 30
CROWD = "who " + ", ".join(f"P{n}" for n in range(200))


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))


@pytest.mark.parametrize(
    ("notation", "cause"),
    [
        ("fact a\n" + "a\n" * 300_000, "500,000 characters"),
        ("fact a\n" + "a\n" * 5_001 + "ask a", "5,000 lines"),
        ("fact a\nask " + "not " * 20_000 + "a", "nested more than 50"),
        ("who A\norder place: 1..999999999\nask table", "at most 200"),
        (CROWD + "".join(f"\norder s{n}: 1..200" for n in range(200)) + "\nask table", "too large"),
        ("fact a\n" + "ask a\n" * 51, "50 questions"),
    ],
    ids=["length", "lines", "nesting", "members", "expansion", "questions"],
)
def test_oversize_notation_is_refused(notation, cause):
    run = subprocess.run(
        [*COMMAND, "check", "-"], input=notation, capture_output=True, text=True, preexec_fn=capped
    )
    assert run.returncode == 2 and cause in run.stderr and "Traceback" not in run.stderr
