"""The report of `mars next --format`."""

from typing import Any

import numpy as np

from mars_cli.choosing.advice import Advice
from mars_cli.core.parameters import parameters
from mars_cli.output.page import Grid, OutputRow, Report
from mars_cli.output.text import percent, precise


def next_report(advice: Advice, asked: dict[str, Any]) -> Report:
    rows = _rows(advice)
    figures = ["mean", "index"] if rows[0].get("index") is not None else ["mean"]
    show = precise(row[key] for row in rows for key in figures if row[key] is not None)
    lines = []
    for row in rows:
        cells = {f">{key}": "" if row[key] is None else show(row[key]) for key in figures}
        lines.append({"arm": row["arm"], ">count": f"{row['count']:,}", **cells, **_answer(row)})
    policy = {"label": advice.label, "name": advice.policy.name, **parameters(advice.policy)}
    return Report(rows, asked | {"policies": [policy]}, [Grid.of(lines)])


def _rows(advice: Advice) -> list[OutputRow]:
    log = advice.log
    counts = np.bincount(log.arms, log.counts, len(log.names))
    totals = np.bincount(log.arms, log.rewards, len(log.names))
    rows: list[OutputRow] = []
    for arm, name in enumerate(log.names):
        mean = float(totals[arm] / counts[arm]) if counts[arm] else None
        row = {"arm": name, "count": int(counts[arm]), "mean": mean}
        if advice.shares is not None:
            row["share"] = float(advice.shares[arm])
        else:
            row["index"] = None if advice.index is None else float(advice.index[arm])
            row["chosen"] = arm == advice.choice
        if advice.choices is not None:
            row["pulls"] = int(np.count_nonzero(advice.choices == arm))
        rows.append(row)
    return rows


def _answer(row: OutputRow) -> dict[str, str]:
    if "share" in row:
        return {">share": percent(row["share"])}
    if "pulls" in row:
        return {">pulls": f"{row['pulls']:,}"}
    return {"chosen": "next" if row["chosen"] else ""}
