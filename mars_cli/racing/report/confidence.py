"""The reports of `mars confidence`."""

import math
from dataclasses import asdict
from itertools import product
from typing import Any

import numpy as np

from mars_cli.errors import counted, listing
from mars_cli.output.page import Aside, Grid, Report, Title
from mars_cli.output.text import bars, percent
from mars_cli.racing.confidence import Coverage, Ranks
from mars_cli.racing.coverage import FALSE_ALARM, Covers, too_few
from mars_cli.racing.experiment.model import Experiment, observations, resolved
from mars_cli.racing.report.headings import heading

_FINDINGS = {
    Covers.UNDER: "under-covers",
    Covers.OVER: "over-covers",
    None: "is undefined",
}
_SIDES = {"upper": "Upper bounds", "lower": "Lower bounds", "both": "Two-sided intervals"}


def coverage_report(experiment: Experiment, rows: list[Coverage], asked: dict[str, Any]) -> Report:
    trials = asked["trials"]
    levels = [row.delta for row in rows if row.verdict]
    decimals = math.ceil(-math.log10(asked["delta"]))
    methods = dict.fromkeys(row.method for row in rows)
    arms = dict.fromkeys(row.arm for row in rows)
    tables: dict[tuple[str, str], list[list[str]]] = {key: [] for key in product(arms, methods)}
    for row in rows:
        tables[row.arm, row.method].append(_cells(row, decimals))

    facts = (
        f"{_SIDES[asked['side']]} at δ = {asked['delta']:g}",
        f"{counted(trials, 'trial')} a row",
    )
    view: list[str | Grid] = [*heading(experiment, *facts)]
    headings = [">samples", ">claimed", ">coverage", ">95% interval", ">finite", ">width"]
    for (arm, method), cells in tables.items():
        view += [Title(f"{method} on arm {arm}"), Grid([*headings, "verdict"], cells)]
    view.append(
        Aside(
            "Coverage is how often the bound held the true mean, with an exact binomial "
            "interval. Under means more misses than claimed, and over fewer. "
            "Width is a finite bound's mean distance from the sample mean. An exact "
            f"method has at most a {FALSE_ALARM:.1%} chance of any verdict but ok."
        )
    )
    notes = _data_notes(experiment)
    if levels and too_few(trials, min(levels), len(levels)):
        notes.append(
            "with so few trials, even twice the claimed misses would pass. Raise --trials."
        )
    found = " ".join(_finding(m, [row for row in rows if row.method == m]) for m in methods)
    return Report([asdict(row) for row in rows], _settings(experiment, asked), view, found, notes)


def _cells(row: Coverage, decimals: int) -> list[str]:
    if row.coverage is None or row.finite_share is None:
        return [f"{row.samples:,}", "", "", "", "", "", "undefined"]
    return [
        f"{row.samples:,}",
        f"{1 - row.delta:.{decimals}%}",
        f"{row.coverage:.{decimals}%}",
        f"{row.coverage_low:.{decimals}%} to {row.coverage_high:.{decimals}%}",
        percent(row.finite_share),
        "" if row.mean_width is None else f"{row.mean_width:.3g}",
        str(row.verdict),
    ]


def _finding(method: str, rows: list[Coverage]) -> str:
    several_arms = len({row.arm for row in rows}) > 1
    parts = []
    for verdict, words in _FINDINGS.items():
        hits = [row for row in rows if row.verdict == verdict]
        if not hits:
            continue
        where = f"sample size {listing(dict.fromkeys(str(row.samples) for row in hits))}"
        if len(hits) == len(rows) > 1:
            where = "every sample size"
        if several_arms and verdict:
            where += f" on arm {listing(dict.fromkeys(row.arm for row in hits))}"
        parts.append(f"{words} at {where}")
    if not parts:
        return f"{method} covers as claimed at every sample size, as far as these trials can tell."
    if any(row.verdict is Covers.OK for row in rows):
        parts.append("covers as claimed elsewhere")
    return f"{method} {'; it '.join(parts)}."


def ranks_report(experiment: Experiment, ranks: list[Ranks], asked: dict[str, Any]) -> Report:
    size, trials = len(ranks[0].counts), asked["trials"]
    expected = trials / size

    def shape(row: Ranks) -> str:
        groups = np.array([group.mean() for group in np.array_split(row.counts, min(size, 20))])
        return bars((groups / max(groups.max(), 2 * expected)).tolist())[0]

    grid = Grid(
        ["arm", ">samples", "lowest to highest", ">fewest", ">most", ">p-value", "uniform"],
        [
            [
                *(row.arm, f"{row.samples:,}", shape(row)),
                *(f"{row.counts.min():,}", f"{row.counts.max():,}", f"{row.p_value:.2g}"),
                "yes" if row.uniform else "no",
            ]
            for row in ranks
        ],
    )
    legend = Aside(
        f"The sub-sample means cut the line into {size:,} pieces. By Theorem 1 the true "
        f"mean falls in each equally often: {expected:,.6g} times. The p-value is from a χ² test, "
        f"judged at {FALSE_ALARM:.1%} for the whole table. -f csv gives every count."
    )
    rows = [
        {"arm": row.arm, "samples": row.samples, "rank": rank, "count": count}
        | {"expected": expected, "p_value": row.p_value}
        for row in ranks
        for rank, count in enumerate(row.counts.tolist(), 1)
    ]
    uneven = listing(dict.fromkeys(str(row.samples) for row in ranks if not row.uniform))
    found = (
        f"are not uniform at sample size {uneven}" if uneven else "are consistent with Theorem 1"
    )
    notes = _data_notes(experiment)
    if expected < 5:
        notes.append("the trials are too few for a χ² test of so many pieces. Raise --trials.")
    view: list[str | Grid] = [
        *heading(experiment, f"{counted(trials, 'trial')} a row"),
        grid,
        legend,
    ]
    return Report(rows, _settings(experiment, asked), view, f"The ranks {found}.", notes)


def _settings(experiment: Experiment, asked: dict[str, Any]) -> dict[str, Any]:
    unused = ("horizon", "runs", "policies")
    return {key: value for key, value in resolved(experiment).items() if key not in unused} | asked


def _data_notes(experiment: Experiment) -> list[str]:
    note = (
        "the verdicts describe the resampled file, not its source: "
        "a small sample from a symmetric source is skewed by chance."
    )
    return [note] if observations(experiment) else []
