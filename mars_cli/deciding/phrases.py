"""Amounts in words. Figures are rounded outwards, so that no sentence claims too much."""

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from mars_cli.data.table import BYTES, PER_SECOND, SECONDS
from mars_cli.deciding.contrasts.base import Contrast
from mars_cli.deciding.metric import Metric
from mars_cli.deciding.record import Finding, Sizes

PERCENT = "%"  # as what a fraction is measured in
_SCALES = {
    SECONDS: ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")),
    BYTES: ((1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1, "B")),
    PER_SECOND: ((1e9, "G/s"), (1e6, "M/s"), (1e3, "k/s"), (1, "/s")),
    PERCENT: ((0.01, "%"),),
}


def scale_for(size: float, measured_in: str) -> tuple[float, str]:
    """Return the unit that suits an amount of this size: its length, and its name."""
    scales = _SCALES.get(measured_in, ((1, ""),))
    if size == 0 and measured_in != PERCENT:
        return 1, measured_in
    return next((scale for scale in scales if abs(size) >= scale[0]), scales[-1])


def amount(size: float, measured_in: str, up: bool, digits: int = 2) -> str:
    length, name = scale_for(size, measured_in)
    context = Context(digits, ROUND_CEILING if up else ROUND_FLOOR)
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
    digits = 3 if most - least < 0.1 * most else 2
    start = amount(least, measured_in, up=False, digits=digits)
    if math.isinf(most):
        return f"at least {start}"
    end = amount(most, measured_in, up=True, digits=digits)
    return start if start == end else f"{start} to {end}"


def gap(contrast: Contrast, metric: Metric) -> str:
    """Return "12% to 43% above", or "4% below to 9% above"."""
    low, high, measured_in = contrast.diff_low, contrast.diff_high, metric.measured_in
    wants_percentages = metric.within is None or metric.within.relative
    if wants_percentages and contrast.ratio_high < math.inf:
        low, high, measured_in = contrast.ratio_low - 1, contrast.ratio_high - 1, PERCENT
    if low == high == 0:
        return "level with"
    if low <= 0 <= high:
        below = amount(abs(low), measured_in, up=True)
        return f"{below} below to {amount(high, measured_in, up=True)} above"
    return f"{extent(low, high, measured_in)} {'above' if low > 0 else 'below'}"


def sized(size: float, sizes: Sizes) -> str:
    """Return "2,000 rewards an arm", or "40 pairs"."""
    each = "" if sizes.noun == "pairs" else " an arm"
    return f"{round(size):,} {sizes.noun}{each}"


def more_data(needed: float, sizes: Sizes) -> str:
    """Return "about 4,100 rewards an arm (3.2 times as many)"."""
    size = float(Context(2, ROUND_CEILING).plus(Decimal(math.ceil(needed))))
    return f"about {sized(size, sizes)} ({amount(size / sizes.size, '', True)} times as many)"
