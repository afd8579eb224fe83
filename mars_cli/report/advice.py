"""The report of `mars next --format`."""

import math
from typing import Any

from mars_cli.core.arrays import Floats
from mars_cli.experiment.live import Live
from mars_cli.report.model import Grid, Report, Row
from mars_cli.report.text import precise


def next_report(live: Live, choice: int, index: Floats | None, asked: dict[str, Any]) -> Report:
    rows: list[Row] = [
        {
            "arm": arm,
            "count": len(rewards),
            "mean": math.fsum(rewards) / len(rewards) if len(rewards) else None,
            "index": None if index is None else float(index[number]),
            "chosen": number == choice,
        }
        for number, (arm, rewards) in enumerate(live.log.by_arm().items())
    ]
    figures = [(row["mean"], row["index"]) for row in rows]
    show = precise(value for pair in figures for value in pair if value is not None)
    cells = [
        [
            *(row["arm"], f"{row['count']:,}"),
            *("" if value is None else show(value) for value in pair),
            "next" * row["chosen"],
        ]
        for row, pair in zip(rows, figures, strict=True)
    ]
    policy = {"label": live.label, "name": live.policy.name, **live.policy.parameters()}
    grid = Grid(["arm", ">count", ">mean", ">index", "chosen"], cells)
    return Report(rows, asked | {"policies": [policy]}, [grid])
