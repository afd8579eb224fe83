"""The report of `mars next --format`."""

import math
from typing import Any

from mars_cli.core.parameters import parameters
from mars_cli.report.page import Grid, Report, Row
from mars_cli.report.text import precise
from mars_cli.workflows.next import Advice


def next_report(advice: Advice, asked: dict[str, Any]) -> Report:
    index = advice.index
    rows: list[Row] = [
        {
            "arm": arm,
            "count": len(rewards),
            "mean": math.fsum(rewards) / len(rewards) if len(rewards) else None,
            "index": None if index is None else float(index[number]),
            "chosen": number == advice.choice,
        }
        for number, (arm, rewards) in enumerate(advice.log.by_arm().items())
    ]
    figures = [(row["mean"], row["index"]) for row in rows]
    show = precise(value for pair in figures for value in pair if value is not None)
    cells = [
        [
            *(row["arm"], f"{row['count']:,}"),
            *("" if value is None else show(value) for value in pair),
            "next" if row["chosen"] else "",
        ]
        for row, pair in zip(rows, figures, strict=True)
    ]
    policy = {"label": advice.label, "name": advice.policy.name, **parameters(advice.policy)}
    grid = Grid(["arm", ">count", ">mean", ">index", "chosen"], cells)
    return Report(rows, asked | {"policies": [policy]}, [grid])
