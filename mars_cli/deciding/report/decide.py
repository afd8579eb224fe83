"""The report of `mars decide`, which `mars measure` shares."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from mars_cli.deciding.metric import Metric
from mars_cli.deciding.phrases import scale_for
from mars_cli.deciding.question import Question
from mars_cli.deciding.record import Decision, Finding, Row
from mars_cli.deciding.report.suite import suite_view
from mars_cli.deciding.vocabulary import GateResult
from mars_cli.output.page import Aside, Grid, OutputRow, Report, Shortenable, Title
from mars_cli.output.text import to_the_width


def decide_report(decision: Decision, asked: dict[str, Any]) -> Report:
    """`asked` holds the command's own flags, for JSON."""
    question = decision.question
    first = decision.findings[0]
    view: list[str | Grid]
    if not question.is_suite:
        view = [Title(_heading(first.metric, question)), decision_grid(first.rows, first.metric)]
    else:
        view = suite_view(decision)
    summary = [] if not question.is_suite else view
    notes = list(decision.notes)
    if decision.gate and decision.gate.result is GateResult.PASSED:
        notes.append(decision.gate.reason)
    return Report(
        rows=[_output_row(row) for row in decision.rows],
        experiment=asked | _as_resolved(decision),
        view=[*view, Aside(_footer(decision.findings, question))],
        conclusion=decision.conclusion,
        notes=notes,
        doubts=decision.doubts,
        markdown_cells=[cells for finding in decision.findings for cells in _with_units(finding)],
        markdown_closing=[*summary, *_gate_line(decision)],
    )


def _gate_line(decision: Decision) -> list[str]:
    """A pull request shows the Markdown alone, and nothing of standard error."""
    if decision.gate is None:
        return []
    failure = "" if decision.gate.result is GateResult.PASSED else "check failed: "
    return [Title(failure + decision.gate.reason)]


def _output_row(row: Row) -> OutputRow:
    columns = asdict(row)
    group = columns.pop("group")
    return columns if group is None else {"group": group} | columns


def _as_resolved(decision: Decision) -> dict[str, Any]:
    question = decision.question
    return {
        "level": question.level,
        "minimize": decision.findings[0].metric.minimize,
        "sequential": question.sequential,
        "planned": question.planned,
        "baseline": question.baseline,
        "expect_best": question.expect_best,
    }


def _heading(metric: Metric, question: Question) -> str:
    within = "" if question.strata is None else f", compared within each {question.strata}"
    better = "Lower" if metric.minimize else "Higher"
    return f"The {metric.description}{within}. {better} is better."


def _footer(findings: Sequence[Finding], question: Question) -> str:
    looks = ", however often you look" if question.sequential else ""
    methods = "; ".join(dict.fromkeys(finding.method for finding in findings))
    return (
        f"All the intervals hold at once, {100 * question.level:.6g}% of the time{looks}. "
        f"Method: {methods}."
    )


def decision_grid(rows: Sequence[Row], metric: Metric) -> Grid:
    sizes = [abs(row.estimate) for row in rows if abs(row.estimate) > 0] or [0]
    length, unit = scale_for(max(sizes), metric.measured_in)
    widths = [(row.diff_high - row.diff_low) / length for row in rows]
    digits = to_the_width(widths, max(min(sizes), max(sizes) / 1000) / length)

    def show(value: float) -> str:
        return "" if math.isnan(value) else digits(value / length)

    in_unit = f" ({unit})" if unit else ""
    columns = {"arm": [row.arm for row in rows], ">count": [f"{row.count:,}" for row in rows]}
    if rows[0].units is not None:
        columns[">units"] = [f"{row.units:,}" for row in rows]
    columns[f">{metric.statistic.name}{in_unit}"] = [show(row.estimate) for row in rows]
    columns[f">diff{in_unit}"] = [_diff_cell(row, show) for row in rows]
    columns[">ratio"] = [_ratio_cell(row) for row in rows]
    columns["verdict"] = [row.verdict for row in rows]
    lesser = ["count"] if rows[0].units is not None else []
    return Grid(list(columns), list(zip(*columns.values(), strict=True)), lesser)


def _diff_cell(row: Row, show: Callable[[float], str]) -> str:
    if row.arm == row.reference:
        return ""
    if row.contrast.is_blank:
        return "too few"
    return _interval(show(row.diff), show(row.diff_low), show(row.diff_high))


def _ratio_cell(row: Row) -> str:
    if row.arm == row.reference or row.contrast.is_blank:
        return ""
    if math.isnan(row.ratio):
        return "none"
    show = to_the_width([row.ratio_high - row.ratio_low], max(row.ratio, 1))
    return _interval(show(row.ratio), show(row.ratio_low), show(row.ratio_high))


def _interval(point: str, low: str, high: str) -> Shortenable:
    return Shortenable(f"{point} ({low} to {high})", f"{low} to {high}")


def _with_units(finding: Finding) -> list[dict[str, str]]:
    """Return each row's cells for Markdown, which has the terminal's units and doubts in full."""
    measured_in = finding.metric.measured_in
    largest = max((abs(row.estimate) for row in finding.rows if row.count), default=0)
    length, unit = scale_for(largest, measured_in)
    widths = [(row.diff_high - row.diff_low) / length for row in finding.rows]
    show = to_the_width(widths, largest / length / 10)
    found = []
    for row in finding.rows:
        cells = {"doubt": "see below"} if row.doubt else {}
        for column in ("mean", "diff", "diff_low", "diff_high", "estimate"):
            if measured_in and math.isfinite(value := getattr(row, column)):
                cells[column] = f"{show(value / length)} {unit}"
        found.append(cells)
    return found
