"""The report of `mars decide`, which `mars measure` shares."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from mars_cli.deciding.metric import Metric
from mars_cli.deciding.phrases import scale_for
from mars_cli.deciding.question import Question
from mars_cli.deciding.record import Decision, Finding, Row
from mars_cli.deciding.report.suite import suite_view
from mars_cli.deciding.vocabulary import GateResult
from mars_cli.errors import series
from mars_cli.output.page import Aside, Grid, OutputRow, Report, Shortenable, Title
from mars_cli.output.text import to_the_width

_MANY_ARMS = 4  # from which the table shows their places


def decide_report(decision: Decision, asked: dict[str, Any]) -> Report:
    """`asked` holds the command's own flags, for JSON."""
    question = decision.question
    first = decision.findings[0]
    view: list[str | Grid]
    if question.is_suite:
        view = suite_view(decision)
    else:
        view = [Title(_heading(first, question)), decision_grid(first.rows, first.metric)]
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
        markdown_view=True,
        markdown_closing=_gate_line(decision),
    )


def _gate_line(decision: Decision) -> list[str | Grid]:
    """A pull request shows the Markdown alone, and nothing of standard error."""
    if decision.gate is None:
        return []
    if decision.gate.has_no_answer:
        return [Title("The check has no answer.")]
    failure = "" if decision.gate.result is GateResult.PASSED else "check failed: "
    return [Title(failure + decision.gate.reason)]


def _output_row(row: Row) -> OutputRow:
    columns = dict(vars(row))
    group = columns.pop("group")
    return columns if group is None else {"group": group} | columns


def _as_resolved(decision: Decision) -> dict[str, Any]:
    question = decision.question
    return {
        "level": question.level,
        "statistic": decision.findings[0].metric.statistic.name,
        "seed": question.seed,
        "minimize": decision.findings[0].metric.minimize,
        "sequential": question.sequential,
        "planned": question.planned,
        "baseline": question.baseline,
        "expect_best": question.expect_best,
    }


def _heading(finding: Finding, question: Question) -> str:
    metric = finding.metric
    clauses = [f"The {metric.description}"]
    if finding.is_of_differences:
        clauses.append("and as diff and ratio the median of the pairs' own")
    if question.unit is not None and not (metric.per or metric.over):
        clauses = [f"{clauses[0]} in a row", *clauses[1:], f"with each {question.unit} as one unit"]
    if metric.covariate:
        clauses.append(f"adjusted for {'/'.join(metric.covariate)}")
    if question.strata is not None:
        clauses.append(f"compared within each {question.strata}")
    if not metric.is_directed:
        return f"{', '.join(clauses)}, highest first."
    return f"{', '.join(clauses)}. {'Lower' if metric.minimize else 'Higher'} is better."


def _footer(findings: Sequence[Finding], question: Question) -> str:
    looks = ", however often you look" if question.sequential else ""
    methods = "; ".join(dict.fromkeys(finding.method for finding in findings))
    ignored = f" Not tested against: {series(question.ignored)}." if question.ignored else ""
    return (
        f"All the intervals hold at once, {100 * question.level:.6g}% of the time{looks}. "
        f"Method: {methods}.{ignored}"
    )


def decision_grid(rows: Sequence[Row], metric: Metric) -> Grid:
    sizes = [abs(row.estimate) for row in rows if abs(row.estimate) > 0] or [0]
    length, unit = scale_for(max(sizes), metric.measured_in)
    widths = [(row.diff_high - row.diff_low) / length for row in rows]
    digits = to_the_width(widths, max(min(sizes), max(sizes) / 1000) / length)

    def show(value: float) -> str:
        return "" if math.isnan(value) else digits(value / length)

    in_unit = f" ({unit})" if unit else ""
    has_units = rows[0].units is not None
    shows_places = len(rows) >= _MANY_ARMS and rows[0].rank_low is not None
    columns = {"arm": [row.arm for row in rows]}
    if not has_units or not (shows_places or metric.per):
        columns[">count"] = [f"{row.count:,}" for row in rows]
    if has_units:
        columns[">units"] = [f"{row.units:,}" for row in rows]
    figure = "rate" if metric.over else metric.statistic.name
    columns[f">{figure}{in_unit}"] = [show(row.estimate) for row in rows]
    columns[f">diff{in_unit}"] = [_diff_cell(row, show) for row in rows]
    columns[">ratio"] = [_ratio_cell(row) for row in rows]
    columns["verdict"] = [row.verdict.worded(metric.is_directed) for row in rows]
    if shows_places:
        columns[">place"] = [_place_cell(row) for row in rows]
    if rows[0].good_enough is not None:
        columns["good enough"] = ["yes" if row.good_enough else "" for row in rows]
    lesser = ["count"] if has_units else []
    if shows_places:
        relative = metric.within is None or metric.within.relative
        has_ratios = all(row.ratio > 0 for row in rows)
        lesser.append(f"diff{in_unit}" if relative and has_ratios else "ratio")
    return Grid(list(columns), list(zip(*columns.values(), strict=True)), lesser)


def _place_cell(row: Row) -> str:
    return str(row.rank_low) if row.rank_low == row.rank_high else f"{row.rank_low}–{row.rank_high}"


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
    show = to_the_width([round(row.ratio_high - row.ratio_low, 12)], max(row.ratio, 1))
    return _interval(show(row.ratio), show(row.ratio_low), show(row.ratio_high))


def _interval(point: str, low: str, high: str) -> Shortenable:
    return Shortenable(f"{point} ({low} to {high})", f"{low} to {high}")
