"""`batch` against a loopback server: the gain from concurrency, and memory as the rows grow."""

import argparse
import json
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from evals.benchmark.startup import COMMAND
from evals.benchmark.timing import peak_megabytes, timed
from rmath_agent.batch import run_batch
from rmath_agent.models.select import open_model
from tests.scripted_server import Request, Response, ScriptedServer, completion

LATENCY = 2.0
CONCURRENCY = 32
TEXT = (
    "This is case {}. Ada and Bo each keep a different pet, a newt or a hare. Ada has no hare. What is Bo's?"
)
READING = "who Ada, Bo\nmatch pet: newt, hare\n[1] filler\n[2] setup\n[3] Ada != hare\n[4] ask pet(Bo)"


def measure(_: argparse.Namespace) -> Iterator[Sequence[str]]:
    yield "run", "measured", "ratio"
    with TemporaryDirectory() as name:
        folder = Path(name)
        with ScriptedServer(_slow_reply) as server:
            _rate(folder, server.url, rows=2, concurrency=2)  # pays for the imports
            alone = _rate(folder, server.url, rows=5, concurrency=1)
            together = _rate(folder, server.url, rows=10 * CONCURRENCY, concurrency=CONCURRENCY)
        yield f"one at a time, {LATENCY:.0f} s a reply", f"{alone:.2f} rows/s", "1x"
        yield f"concurrency {CONCURRENCY}", f"{together:.2f} rows/s", f"{together / alone:.1f}x"
        few, many = (_memory(folder, rows) for rows in (1_000, 10_000))
        yield "1,000 rows", f"{few:.0f} MB", "1x"
        yield "10,000 rows", f"{many:.0f} MB", f"{many / few:.2f}x"


def _slow_reply(_: Request) -> Response:
    time.sleep(LATENCY)
    return completion(READING)


def _files(folder: Path, rows: int) -> tuple[Path, Path]:
    source = folder / f"{rows}.jsonl"
    lines = (json.dumps({"id": row, "text": TEXT.format(row)}) + "\n" for row in range(rows))
    source.write_text("".join(lines), encoding="utf-8")
    return source, folder / f"{rows}-results.jsonl"


def _rate(folder: Path, url: str, *, rows: int, concurrency: int) -> float:
    model = open_model("vllm:scripted", base_url=url, cache=False)
    seconds, (counts, _) = timed(run_batch, *_files(folder, rows), model, concurrency, 3, None)
    if counts != {"solved": rows}:
        raise RuntimeError(f"not every row was solved: {counts}")
    return rows / seconds


def _memory(folder: Path, rows: int) -> float:
    source, out = _files(folder, rows)
    with ScriptedServer(completion(READING)) as server:
        model = ["--model", "vllm:scripted", "--base-url", server.url, "--no-cache"]
        return peak_megabytes(
            [COMMAND, "batch", str(source), "--out", str(out), "--concurrency", str(CONCURRENCY), *model]
        )
