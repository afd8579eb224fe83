"""The report of `mars next --format`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mars_cli.choosing.next import Advice
from mars_cli.core.parameters import parameters
from mars_cli.output.page import Grid, OutputRow, Report
from mars_cli.output.text import precise

_FIGURES = ("mean", "index")


def next_report(advice: Advice, asked: dict[str, Any]) -> Report:
    rows = _rows(advice)
    show = precise(row[key] for row in rows for key in _FIGURES if row[key] is not None)
    last = "chosen" if advice.choices is None else ">pulls"
    grid = Grid(["arm", ">count", ">mean", ">index", last], [_cells(row, show) for row in rows])
    policy = {"label": advice.label, "name": advice.policy.name, **parameters(advice.policy)}
    return Report(rows, asked | {"policies": [policy]}, [grid])


def _rows(advice: Advice) -> list[OutputRow]:
    log = advice.log
    counts = np.bincount(log.arms, log.counts, len(log.names))
    totals = np.bincount(log.arms, log.rewards, len(log.names))
    rows: list[OutputRow] = [
        {
            "arm": name,
            "count": int(counts[arm]),
            "mean": float(totals[arm] / counts[arm]) if counts[arm] else None,
            "index": None if advice.index is None else float(advice.index[arm]),
            "chosen": arm == advice.choice,
        }
        for arm, name in enumerate(log.names)
    ]
    if advice.choices is not None:
        for row, pulls in zip(rows, np.bincount(advice.choices, minlength=len(rows)), strict=True):
            row["pulls"] = int(pulls)
    return rows


def _cells(row: OutputRow, show: Callable[[float], str]) -> list[str]:
    figures = ["" if row[key] is None else show(row[key]) for key in _FIGURES]
    if "pulls" in row:
        return [row["arm"], f"{row['count']:,}", *figures, f"{row['pulls']:,}"]
    return [row["arm"], f"{row['count']:,}", *figures, "next" if row["chosen"] else ""]
