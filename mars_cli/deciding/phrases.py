"""Amounts in words. Figures are rounded outwards, so that no sentence claims too much."""

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal

from mars_cli.data.table import BYTES, PER_SECOND, SECONDS
from mars_cli.deciding.contrasts.base import Contrast
from mars_cli.deciding.metric import Metric
from mars_cli.deciding.record import Finding, Sizes

PERCENT = "%"  # as what a fraction is measured in
_ROUNDINGS = {True: ROUND_CEILING, False: ROUND_FLOOR, None: ROUND_HALF_UP}
_SCALES = {
    SECONDS: ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")),
    BYTES: ((1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1, "B")),
    PER_SECOND: ((1e9, "G/s"), (1e6, "M/s"), (1e3, "k/s"), (1, "/s")),
    PERCENT: ((0.01, "%"),),
}


def scale_for(size: float, measured_in: str) -> tuple[float, str]:
    """Return the unit that suits an amount of this size: its length, and its name."""
    scales = _SCALES.get(measured_in, ((1, measured_in),))
    if size == 0 and measured_in != PERCENT:
        return 1, measured_in
    return next((scale for scale in scales if abs(size) >= scale[0]), scales[-1])


def amount(size: float, measured_in: str, up: bool | None, digits: int = 2) -> str:
    """Round up, or down, or for None to the nearest."""
    length, name = scale_for(size, measured_in)
    context = Context(digits, _ROUNDINGS[up])
    value = float(context.plus(Decimal(f"{size / length:.12g}")))
    space = "" if name in ("", PERCENT) else " "
    return f"{value:,.9g}{space}{name}"


def loss_amount(size: float, metric: Metric, up: bool, digits: int = 2) -> str:
    """Show a loss, which is in the terms of the metric's tolerance."""
    relative = metric.within is not None and metric.within.relative
    return amount(size, PERCENT if relative else metric.measured_in, up, digits)


def allowance(metric: Metric) -> str:
    return loss_amount(metric.within.size if metric.within else 0, metric, up=True, digits=9)


def shared_allowance(findings: Sequence[Finding]) -> str:
    """Return "3%", or "the tolerance" if the metrics differ in theirs, or "" if none has one."""
    if not any(finding.metric.within for finding in findings):
        return ""
    allowances = {allowance(metric) for metric in {finding.metric for finding in findings}}
    return allowances.pop() if len(allowances) == 1 else "the tolerance"


def extent(low: float, high: float, measured_in: str) -> str:
    """Return "12% to 43%" for an interval that lies on one side of 0."""
    least, most = sorted((abs(low), abs(high)))
    digits = _digits(least, most)
    start = amount(least, measured_in, up=False, digits=digits)
    if math.isinf(most):
        return f"at least {start}"
    end = amount(most, measured_in, up=True, digits=digits)
    return start if start == end else f"{start} to {end}"


def gap(contrast: Contrast, metric: Metric, other: str) -> str:
    """Return "28% above control (7% to 54%)", or "3% above control (4% below to 9% above)"."""
    if contrast.is_blank:
        return f"not comparable with {other}, as too few rewards are left"
    point, low, high = contrast.diff, contrast.diff_low, contrast.diff_high
    measured_in = metric.measured_in
    wants_percentages = metric.within is None or metric.within.relative
    if wants_percentages and contrast.ratio_high < math.inf:
        point, low, high = contrast.ratio - 1, contrast.ratio_low - 1, contrast.ratio_high - 1
        measured_in = PERCENT
    size = amount(abs(point), measured_in, up=None, digits=_digits(low, high))
    estimate = f"{size} {'above' if point > 0 else 'below'}" if point else "level with"
    if low == high:
        return f"{estimate} {other}"
    if low <= 0 <= high:
        below, above = (amount(abs(end), measured_in, up=True) for end in (low, high))
        return f"{estimate} {other} ({below} below to {above} above)"
    return f"{estimate} {other} ({extent(low, high, measured_in)})"


def _digits(low: float, high: float) -> int:
    """A narrow interval needs a third digit."""
    return 3 if high - low < 0.1 * max(abs(low), abs(high)) else 2


def sized(size: float, sizes: Sizes) -> str:
    """Return "2,000 rewards an arm", or "40 pairs"."""
    each = "" if sizes.noun == "pairs" else " an arm"
    return f"{round(size):,} {sizes.noun}{each}"


def more_data(growth: float, sizes: Sizes) -> str:
    """Return "about 4,100 rewards an arm (3.2 times as many)"."""
    size = float(Context(2, ROUND_CEILING).plus(Decimal(math.ceil(growth * sizes.size))))
    return f"about {sized(size, sizes)} ({amount(size / sizes.size, '', True)} times as many)"
