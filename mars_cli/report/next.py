"""The report of `mars next --format`."""

from typing import Any

from mars_cli.core.parameters import parameters
from mars_cli.report.page import Grid, OutputRow, Report
from mars_cli.report.text import precise
from mars_cli.workflows.next import Advice


def next_report(advice: Advice, asked: dict[str, Any]) -> Report:
    index, choices = advice.index, advice.choices
    rows: list[OutputRow] = [
        {
            "arm": arm,
            "count": sample.count,
            "mean": sample.mean if sample.count else None,
            "index": None if index is None else float(index[number]),
            "chosen": number == advice.choice,
        }
        | ({} if choices is None else {"pulls": int((choices == number).sum())})
        for number, (arm, sample) in enumerate(advice.log.samples().items())
    ]
    figures = [(row["mean"], row["index"]) for row in rows]
    show = precise(value for pair in figures for value in pair if value is not None)
    cells = [
        [
            *(row["arm"], f"{row['count']:,}"),
            *("" if value is None else show(value) for value in pair),
            f"{row['pulls']:,}" if "pulls" in row else "next" if row["chosen"] else "",
        ]
        for row, pair in zip(rows, figures, strict=True)
    ]
    policy = {"label": advice.label, "name": advice.policy.name, **parameters(advice.policy)}
    grid = Grid(
        ["arm", ">count", ">mean", ">index", "chosen" if choices is None else ">pulls"], cells
    )
    return Report(rows, asked | {"policies": [policy]}, [grid])
