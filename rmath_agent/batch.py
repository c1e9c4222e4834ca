"""Solving a file of puzzles, so that a rerun resumes."""

from collections import Counter
from pathlib import Path

from tqdm import tqdm

from rmath_agent.api import solve
from rmath_agent.errors import InputError
from rmath_agent.files import Journal, Row, read_rows, run_all, write_csv
from rmath_agent.models.base import ChatModel, TunedModel
from rmath_agent.result import Result, Status
from rmath_agent.translate.prompts import prompt_hash

_CSV_COLUMNS = ("id", "status", "answer", "answers", "message", "notation")


def run_batch(
    source: Path,
    out: Path,
    model: ChatModel | TunedModel,
    concurrency: int,
    repairs: int,
    encoding: str | None,
    explain: bool = False,
) -> tuple[Counter[Status], int]:
    """Returns how many rows have each status, and how many of them a rerun would retry."""
    as_csv = out.suffix.lower() == ".csv"
    journal_path = out.with_name(f"{out.name}.jsonl") if as_csv else out
    if source.resolve() in (out.resolve(), journal_path.resolve()):
        raise InputError(f"the output would overwrite the input, {source}")
    if as_csv and out.exists() and not journal_path.exists():
        raise InputError(f"{out} exists and was not written by `batch`: choose another name")
    if source.exists() and not source.is_file() and not source.is_dir():
        raise InputError(f"{source} is a pipe, which cannot be read again to resume: save it to a file")
    ids = [row.id for row in read_rows(source, encoding)]  # any fault in the file shows before a model runs

    def work(row: Row) -> tuple[Result, bool]:
        try:
            result = solve(row.text, model=model, repairs=repairs, explain=explain)
        except InputError as error:
            return Result(status="error", message=str(error)), False
        return result, result.status == "error"

    settings = {"model": model.identity, "repairs": repairs}
    if explain:
        settings["explain"] = True
    if not isinstance(model, TunedModel):
        settings["prompt"] = prompt_hash()
    retryable = 0
    with Journal(journal_path, settings) as journal:
        done = sum(journal.done(row.id, row.text) for row in read_rows(source, encoding))
        waiting = (row for row in read_rows(source, encoding) if not journal.done(row.id, row.text))
        with tqdm(total=len(ids), initial=done, unit="puzzle", disable=None) as progress:
            for row, (result, retry) in run_all(waiting, work, concurrency):
                journal.add(row.id, row.text, result.model_dump(mode="json"), retryable=retry)
                retryable += retry
                progress.update()
        if as_csv:
            write_csv(out, journal.rows(ids), _CSV_COLUMNS)
        return Counter(row["status"] for row in journal.rows(ids)), retryable
