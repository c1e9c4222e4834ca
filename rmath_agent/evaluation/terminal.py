"""A summary as plain text."""

from collections.abc import Sequence

from rmath_agent.evaluation.rows import CEILING
from rmath_agent.evaluation.summary import ANNOTATION_SCORES, VERDICT_SCORES, Rate, Summary
from rmath_agent.render.plain import inert


def percent(value: float | None) -> str:
    return "" if value is None else f"{100 * value:.1f}%"


def render(summary: Summary) -> str:
    setup, overall, cost = summary.setup, summary.overall, summary.overall.cost
    lines = [
        f"{setup.dataset} ({setup.split}), {setup.method}{f', {setup.model}' if setup.model else ''}: "
        f"{overall.items} items in {overall.families} families",
        *setup.notes,
    ]
    if summary.unannotated:
        lines.append(f"{summary.unannotated} more have no formal annotation, and are in no score.")
    lines += _scores(summary, VERDICT_SCORES, "chance") + _scores(summary, ANNOTATION_SCORES, "ceiling")
    if len(overall.rounds) > 2:
        rounds = [[r.name, *map(str, (r.items, r.gained, r.lost, r.right))] for r in overall.rounds]
        lines += _table([["", "items", "gained", "lost", "right"], *rounds])
    lines += [
        "",
        "Outcomes: " + (", ".join(f"{count} {name}" for name, count in overall.outcomes.items()) or "none"),
        f"Cost: {cost.calls:,} calls, {cost.input_tokens:,} tokens in, {cost.output_tokens:,} out, "
        f"{cost.median_seconds:.2f} s for the median item",
    ]
    return inert("\n".join(lines))


def _scores(summary: Summary, labels: dict[str, str], reference: str) -> list[str]:
    scores = summary.overall.scores
    rows = []
    for name, label in labels.items():
        if rate := scores.get(name):
            beside = _value(scores.get(CEILING + name)) or percent(rate.chance)
            parts = [_value(group.scores.get(name)) for group in summary.categories.values()]
            span = f"{100 * rate.low:.0f}-{100 * rate.high:.0f}"
            rows.append([label, percent(rate.value), span, f"{rate.count}/{rate.total}", beside, *parts])
    return _table([["", "all", "95%", "count", reference, *summary.categories], *rows]) if rows else []


def _value(rate: Rate | None) -> str:
    return percent(rate.value) if rate else ""


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    aligned = ([row[0].ljust(first), *map(str.rjust, row[1:], widths)] for row in rows)
    return ["", *("  ".join(cells).rstrip() for cells in aligned)]
