"""Running a method over the items, so that a rerun resumes."""

import hashlib
import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tqdm import tqdm

from rmath_agent.datasets import Item
from rmath_agent.errors import InputError, ModelUnavailableError, RMathError
from rmath_agent.evaluation.formal import Formal
from rmath_agent.evaluation.free_text import published_answer
from rmath_agent.evaluation.methods import Method, annotations_hash
from rmath_agent.evaluation.rows import Answered, ScoredRow
from rmath_agent.evaluation.scoring import score
from rmath_agent.evaluation.summary import Setup, Summary, summarise
from rmath_agent.files import Journal, run_all
from rmath_agent.files.atomic import replacing

_FIRST_CONSISTENT = "Where several answers fit, the first is scored, as in the paper. It is not proved."
_REPLAYED = "The replies were replayed from a file, so tokens are not counted and times leave out the model."


@dataclass(frozen=True)
class Plan:
    dataset: str
    split: str = "all"
    limit: int | None = None
    seed: int = 0
    concurrency: int = 1
    first_consistent: bool = False


def sample(items: Sequence[Item], limit: int | None, seed: int) -> list[Item]:
    """A random choice, in the items' own order. A larger limit takes the same items and more."""
    ranked = sorted(items, key=lambda item: _digest([seed, item.id]))
    chosen = {item.id for item in ranked[:limit]}
    return [item for item in items if item.id in chosen]


def evaluate(
    items: Sequence[Item], method: Method, plan: Plan, out: Path, formal: Mapping[str, Formal]
) -> tuple[Summary, list[ScoredRow]]:
    """Writes results.jsonl and summary.json. Every row is scored afresh, whichever run answered it."""
    items = sample(items, plan.limit, plan.seed)
    path = out / "results.jsonl"
    stored = _answer_all(items, method, plan, path)
    rows = []
    for item in tqdm(items, desc="scoring", unit="item", disable=None, delay=2):
        answered = Answered.model_validate(stored[item.id])
        scored = score(item, answered, formal.get(item.id), plan.first_consistent)
        rows.append(ScoredRow(**dict(answered), id=item.id, text=item.text, score=scored))
        stored[item.id] |= {"text": item.text, "score": scored.model_dump(mode="json")}
    with replacing(path) as stream:
        stream.writelines(_encoded(row) + b"\n" for row in stored.values())
    retryable = sum(bool(stored[item.id].get("retryable")) for item in items)
    summary = summarise(_setup(items, method, plan, formal), rows, retryable)
    with replacing(out / "summary.json") as stream:
        stream.write(_encoded(summary.model_dump(mode="json"), indent=1) + b"\n")
    return summary, rows


def _answer_all(items: Sequence[Item], method: Method, plan: Plan, path: Path) -> dict[str, dict[str, Any]]:
    """Every row of the journal, less any earlier score: the items' own first, then those of a wider run."""
    settings = {"dataset": Path(plan.dataset).name, "method": method.name, "repairs": method.repairs}
    if method.model is None or _is_replay(method):
        # These cost nothing to redo, and their files are expected to change between runs.
        with Journal(path, settings):
            path.write_bytes(b"")
    else:
        settings |= {"model": method.model, "prompt": method.prompt_hash}
    with Journal(path, settings) as journal:
        waiting = [item for item in items if not journal.done(item.id, item.text)]
        with tqdm(total=len(items), initial=len(items) - len(waiting), unit="item", disable=None) as progress:
            for item, (row, retry) in run_all(waiting, lambda item: _answer(method, item), plan.concurrency):
                journal.add(item.id, item.text, row.model_dump(mode="json"), retryable=retry)
                progress.update()
        rows = {row["id"]: row for row in (*journal.rows(item.id for item in items), *journal.rows())}
    return {id: {key: value for key, value in row.items() if key != "score"} for id, row in rows.items()}


def _answer(method: Method, item: Item) -> tuple[Answered, bool]:
    """The row, and whether a rerun should try again."""
    started, retry = time.perf_counter(), True
    try:
        row = method.answer(item)
    except ModelUnavailableError:
        raise
    except Exception as error:  # noqa: BLE001 (one item's failure must not end the run)
        message = str(error) if isinstance(error, RMathError) else f"{type(error).__name__}: {error}"
        row = Answered(status="error", message=message, model=method.model)
        retry = not isinstance(error, InputError)
    row.seconds = round(time.perf_counter() - started, 3)
    return row, retry and row.status == "error"


def _setup(items: Sequence[Item], method: Method, plan: Plan, formal: Mapping[str, Formal]) -> Setup:
    _, plus, adapter = (method.model or "").rpartition("+")
    adapted = plus and (method.model or "").startswith(("embedded:", "hf:")) and adapter != "untuned"
    notes = [*method.notes, *[_FIRST_CONSISTENT] * plan.first_consistent, *[_REPLAYED] * _is_replay(method)]
    if unmatched := sum(item.gold is not None and published_answer(item) is None for item in items):
        notes.append(f"Published answers that match no option, and so no answer: {unmatched}.")
    return Setup(
        version=version("rmath-agent"),
        dataset=Path(plan.dataset).name,
        split=plan.split,
        limit=plan.limit,
        seed=plan.seed,
        method=method.name,
        first_consistent=plan.first_consistent,
        repairs=method.repairs,
        concurrency=plan.concurrency,
        model=method.model,
        adapter_hash=adapter if adapted else None,
        prompt_hash=method.prompt_hash,
        data_hash=_digest([[i.id, i.text, i.gold, i.status, i.answers, i.options] for i in items]),
        annotations_hash=annotations_hash({item.id: formal[item.id] for item in items if item.id in formal}),
        notes=notes,
    )


def _is_replay(method: Method) -> bool:
    return (method.model or "").startswith("replay:")


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def _encoded(value: object, indent: int | None = None) -> bytes:
    return json.dumps(value, ensure_ascii=False, indent=indent).encode("utf-8", "backslashreplace")
