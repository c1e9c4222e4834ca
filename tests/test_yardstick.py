"""Our sets' stored readings give their stored verdicts. A failure names rows by id and shows no text."""

import json
from collections import Counter

import pytest

import rmath_agent
from rmath_agent.datasets import load
from rmath_agent.resources import bundled


def rows(name="yardstick"):
    with bundled("data", f"{name}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def agrees(row, text):
    try:
        result = rmath_agent.check(row["notation"], text)
    except Exception:  # noqa: BLE001 - its message and traceback could quote a held-out puzzle
        return False
    status = "unread" if row["status"] == "not_a_puzzle" else row["status"]
    return result.status == status and sorted(result.answers) == sorted(row["answers"])


def require_none(ids, problem):
    if ids:
        pytest.fail(f"{problem}: {', '.join(ids)}", pytrace=False)


@pytest.mark.parametrize("name", ["yardstick", "calibration"])
def test_every_reading_gives_its_verdict(name):
    require_none([row["id"] for row in rows(name) if not agrees(row, None)], "another verdict")


def test_dev_readings_are_faithful_to_their_texts():
    # Only dev: a change to the splitter moves citations, and mending them means reading the puzzle.
    wrong = [row["id"] for row in rows() if row["split"] == "dev" and not agrees(row, row["text"])]
    require_none(wrong, "not faithful")


def test_the_halves_match_in_kind_and_status():
    dev, test = (
        Counter((row["kind"], row["status"]) for row in rows() if row["split"] == split)
        for split in ("dev", "test")
    )
    assert dev == test
    assert dev.total() == 80


@pytest.mark.parametrize("split", ["dev", "test"])
def test_the_catalog_honours_each_rows_split(split):
    loaded = [item.id for item in load("yardstick", split=split)]
    stored = [row["id"] for row in rows() if row["split"] == split]
    assert loaded == stored
