"""The report of `mars bounds`."""

from typing import Any

from mars_cli.deciding.bounds import Bounded, Estimate
from mars_cli.deciding.phrases import extent
from mars_cli.deciding.record import Row
from mars_cli.deciding.vocabulary import Verdict
from mars_cli.errors import series
from mars_cli.output.page import Aside, Grid, OutputRow, Report
from mars_cli.output.text import precise

_ASSUMES = {
    "typical-values": "typical-values is exact for rewards that are symmetric about their mean.",
    "skew-t": "skew-t is approximate, and allows for skew and for rewards that are mostly 0.",
    "binomial": "binomial holds at least as often as stated, for 0/1 rewards.",
}


def bounds_report(found: Bounded, asked: dict[str, Any]) -> Report:
    estimates = found.estimates
    first = "lowest" if found.metric.minimize else "highest"
    view: list[str | Grid] = [
        f"Each arm's mean with a {100 * found.level:.6g}% interval, {first} first.",
        _intervals(estimates),
    ]
    others = [row for row in found.differences.values() if row.arm != found.baseline]
    if others:
        view += [
            f"Each mean less that of {found.baseline}, unpaired, with the intervals of "
            "`mars decide`.",
            _differences(others, found.metric.is_directed),
        ]
    caveats = ["Each arm's rewards must be independent."]
    caveats += dict.fromkeys(_ASSUMES[one.method] for one in estimates)
    if len(estimates) > 1:
        caveats.append("For which arm is best, use `mars decide`.")
    view.append(Aside(" ".join(caveats)))
    resolved = {"level": found.level, "baseline": found.baseline, "minimize": found.metric.minimize}
    return Report(
        rows=[_output_row(one, found) for one in estimates],
        experiment=asked | resolved,
        view=view,
        conclusion=_against_baseline(others, found),
        notes=found.notes,
        doubts=found.doubts,
    )


def _output_row(one: Estimate, found: Bounded) -> OutputRow:
    row = {"arm": one.arm, "count": one.count, "mean": one.mean, "low": one.low, "high": one.high}
    row["level"] = found.level
    if found.baseline is None:
        return row | {"method": one.method}
    against = found.differences[one.arm]
    row |= {"diff": against.diff, "diff_low": against.diff_low, "diff_high": against.diff_high}
    return row | {"method": one.method, "verdict": against.verdict}


def _intervals(estimates: list[Estimate]) -> Grid:
    show = precise(value for one in estimates for value in (one.mean, one.low, one.high))
    cells = [
        [one.arm, f"{one.count:,}", show(one.mean), show(one.low), show(one.high), one.method]
        for one in estimates
    ]
    return Grid(["arm", ">count", ">mean", ">low", ">high", "method"], cells)


def _differences(rows: list[Row], is_directed: bool) -> Grid:
    cells = []
    for row in rows:
        figures = [f"{value:+.6g}" for value in (row.diff, row.diff_low, row.diff_high)]
        cells.append([row.arm, *figures, row.verdict.worded(is_directed)])
    return Grid(["arm", ">diff", ">low", ">high", "verdict"], cells)


def _against_baseline(others: list[Row], found: Bounded) -> str:
    sentences = []
    for verdict in (Verdict.BETTER, Verdict.WORSE, Verdict.UNCLEAR):
        rows = [row for row in others if row.verdict == verdict]
        word = verdict.worded(found.metric.is_directed)
        arms = series([row.arm for row in rows])
        if rows and verdict is Verdict.UNCLEAR:
            sentences.append(f"These data do not settle {arms} against {found.baseline}.")
        elif len(rows) == 1:
            size = extent(rows[0].diff_low, rows[0].diff_high, found.metric.measured_in)
            sentences.append(f"{arms} is {word} than {found.baseline} by {size}.")
        elif rows:
            sentences.append(f"{arms} are {word} than {found.baseline}.")
    return " ".join(sentences)
