"""One table for several groups or metrics, with every row against the same arm."""

import math

from mars_cli.deciding.metric import Metric
from mars_cli.deciding.phrases import allowance, scale_for
from mars_cli.deciding.record import Change, Decision
from mars_cli.deciding.vocabulary import Verdict
from mars_cli.errors import counted, series
from mars_cli.output.page import Aside, Grid, Shortenable, Title
from mars_cli.output.text import rounded, to_the_width

_FITS_A_SCREEN = 25  # rows


def verdict_cell(change: Change) -> str:
    if change.verdict is Verdict.WITHIN:
        return f"within {allowance(change.metric)}"
    return change.verdict.worded(change.metric.is_directed)


def _harm(change: Change) -> float:
    """Return the estimated share by which the arm is worse, or 0 if it has none."""
    if change.contrast is None:
        return 0
    ratio = change.contrast.ratio
    if math.isnan(ratio):
        both_positive = change.estimate > 0 and change.reference_estimate > 0
        ratio = change.estimate / change.reference_estimate if both_positive else 1
    return ratio - 1 if change.metric.minimize else 1 - ratio


def is_an_amount(change: Change) -> bool:
    """Say whether it is shown as a difference, and not as a percentage."""
    contrast, within = change.contrast, change.metric.within
    if contrast is None or contrast.is_blank:
        return False
    return math.isnan(contrast.ratio) or (within is not None and not within.relative)


def shown_lines(decision: Decision) -> list[Change]:
    """Return the lines that the table and the plot show, regressions first.

    A long suite keeps every line that shows a change. For a group with none, it keeps the line
    that is furthest from being settled.
    """
    lines = decision.changes
    lines.sort(key=lambda line: (list(Verdict).index(line.verdict), -_harm(line)))
    if len(lines) <= _FITS_A_SCREEN or decision.question.by is None:
        return lines
    shown = []
    seen = set()
    for line in lines:
        subject = (line.group, line.arm)
        if line.verdict in (Verdict.WORSE, Verdict.BETTER) or subject not in seen:
            shown.append(line)
        seen.add(subject)
    return shown


def suite_view(decision: Decision) -> list[str | Grid]:
    lines = shown_lines(decision)
    view: list[str | Grid] = [Title(_heading(decision, lines)), _grid(decision, lines)]
    if any(is_an_amount(line) and not line.metric.measured_in for line in lines):
        view.append(Aside("A change with no % is a difference, in the rewards' own units."))
    if hidden := len(decision.changes) - len(lines):
        view.append(Aside(f"Not shown: {counted(hidden, 'row')} that show no change. See -f csv."))
    return view


def only_arm(lines: list[Change]) -> str | None:
    """Return the arm that every line is about, if there is just one."""
    arms = {line.arm for line in lines} - {""}
    return arms.pop() if len(arms) == 1 else None


def _heading(decision: Decision, lines: list[Change]) -> str:
    metrics = list(dict.fromkeys(finding.metric for finding in decision.findings))
    heading = f"{only_arm(lines) or 'Each arm'} against {decision.reference}"
    if len(metrics) == 1:
        heading += f", by the {metrics[0].description}"
    if any(finding.is_of_differences for finding in decision.findings):
        heading += ". A median's change is the median of the pairs' own"
    return f"{heading}.{_directions(metrics)}{_tolerances(metrics)}"


def _directions(metrics: list[Metric]) -> str:
    lower = [metric.label for metric in metrics if metric.minimize]
    higher = [metric.label for metric in metrics if metric.is_directed and not metric.minimize]
    if len(metrics) in (len(lower), len(higher)):
        return f" {'Lower' if lower else 'Higher'} is better."
    sides = {"Higher": higher, "Lower": lower}
    return "".join(f" {side} is better for {series(some)}." for side, some in sides.items() if some)


def _tolerances(metrics: list[Metric]) -> str:
    allowed = {metric.label: allowance(metric) for metric in metrics if metric.within}
    if not allowed:
        return ""
    if len(allowed) == len(metrics) and len(set(allowed.values())) == 1:
        return f" The tolerance is {allowance(metrics[0])}."
    return f" The tolerance is {series([f'{size} for {name}' for name, size in allowed.items()])}."


def _grid(decision: Decision, lines: list[Change]) -> Grid:
    question = decision.question
    columns: list[tuple[str, list[str]]] = []
    if question.by is not None:
        columns.append(("group", [str(line.group) for line in lines]))
    if len(question.metrics) > 1:
        columns.append(("metric", [line.metric.label for line in lines]))
    if only_arm(lines) is None:
        columns.append(("arm", [line.arm for line in lines]))
    before = [_value(line.reference_estimate, line) for line in lines]
    after = [_value(line.estimate, line) for line in lines]
    columns += [
        (">reference", before),
        (">value", after),
        (">change", [change_cell(line) for line in lines]),
        ("verdict", [verdict_cell(line) for line in lines]),
    ]
    headings = [heading for heading, _ in columns]
    rows = list(zip(*(cells for _, cells in columns), strict=True))
    return Grid(headings, rows, lesser=["reference", "value"])


def _value(value: float, line: Change) -> str:
    if math.isnan(value):
        return ""
    length, unit = scale_for(value, line.metric.measured_in)
    return f"{rounded(abs(value) / length)(value / length)} {unit}".rstrip()


def change_cell(line: Change) -> str:
    """Show the change as a percentage, unless it has none or the tolerance is an amount."""
    contrast, metric = line.contrast, line.metric
    if contrast is None or contrast.is_blank:
        return ""
    if is_an_amount(line):
        length, unit = scale_for(abs(contrast.diff), metric.measured_in)
        values = [
            value / length for value in (contrast.diff, contrast.diff_low, contrast.diff_high)
        ]
        unit = f" {unit}" if unit else ""
    else:
        ratios = (contrast.ratio, contrast.ratio_low, contrast.ratio_high)
        values = [100 * ratio - 100 for ratio in ratios]
        unit = "%"
    show = to_the_width([max(values[2] - values[1], abs(values[0]) / 10)], 100)
    point, low, high = (f"{'+' if value > 0 else ''}{show(value)}" for value in values)
    if math.isinf(values[2]):
        return f"{low}{unit} or more"
    if math.isinf(values[1]):
        return f"{high}{unit} or less"
    if low == high:
        return f"{point}{unit}"
    return Shortenable(f"{point}{unit} ({low} to {high})", f"{low} to {high}{unit}")
