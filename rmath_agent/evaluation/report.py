"""report.html: one self-contained page on one run or several."""

import base64
import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from rmath_agent.errors import InputError
from rmath_agent.evaluation.rows import CEILING, Outcome, ScoredRow
from rmath_agent.evaluation.summary import ANNOTATION_SCORES, VERDICT_SCORES, Group, Summary
from rmath_agent.evaluation.terminal import percent
from rmath_agent.files.atomic import replacing
from rmath_agent.render.plain import inert

_PAGE = Path(__file__).with_name("page")
_CHARTED = ("audit", "published", "wrong", "diagnosed")


@dataclass(frozen=True)
class Run:
    name: str
    summary: Summary
    rows: Sequence[ScoredRow]


def read_runs(folders: Sequence[Path]) -> list[Run]:
    """Each run is named after its folder, or its whole path where two folders share a name."""
    names = Counter(folder.resolve().name for folder in folders)
    return [
        _read(folder, name if names[name := folder.resolve().name] == 1 else str(folder))
        for folder in folders
    ]


def _read(folder: Path, name: str) -> Run:
    try:
        summary = Summary.model_validate(json.loads((folder / "summary.json").read_bytes()))
        stored = map(json.loads, (folder / "results.jsonl").read_bytes().splitlines())
        rows = [ScoredRow.model_validate(row) for row in stored if "score" in row]
    except OSError as error:
        raise InputError(f"{folder} is not a finished run: {error.strerror}: {error.filename}") from None
    except (ValueError, TypeError):
        raise InputError(f"{folder} is damaged, or from another release: run its `eval` again.") from None
    if len(rows) != summary.overall.items + summary.unannotated:
        raise InputError(f"The run in {folder} is not finished: run its `eval` again.")
    return Run(name, summary, rows)


def write_report(path: Path, runs: Sequence[Run]) -> None:
    items: dict[tuple[str, str, str], dict[int, ScoredRow]] = {}
    for index, run in enumerate(runs):
        for row in run.rows:
            items.setdefault((run.summary.setup.dataset, row.id, row.text), {})[index] = row
    environment = Environment(
        loader=FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = percent
    environment.globals["measured"] = _measured
    script, style = ((_PAGE / name).read_text(encoding="utf-8") for name in ("filter.js", "style.css"))
    page = environment.get_template("report.html").render(
        runs=runs,
        items=items,
        datasets=list(dict.fromkeys(run.summary.setup.dataset for run in runs)),
        categories=sorted({name for run in runs for name in run.summary.categories}),
        same_items=len({run.summary.setup.data_hash for run in runs}) == 1,
        outcomes=[
            o for o in get_args(Outcome) if any(r.score.outcome == o for run in runs for r in run.rows)
        ],
        charted=_CHARTED,
        verdict_scores=VERDICT_SCORES,
        annotation_scores=ANNOTATION_SCORES,
        ceiling=CEILING,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=Markup(style),
    )
    with replacing(path) as stream:
        stream.write(inert(page).encode())


def _measured(groups: Sequence[Group | None]) -> set[str]:
    return {name for group in groups if group for name in group.scores}
