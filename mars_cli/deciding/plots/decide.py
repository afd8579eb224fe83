"""Each arm's interval against the reference, and the tolerance."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import StrMethodFormatter

from mars_cli.deciding.contrasts.base import Contrast
from mars_cli.deciding.metric import Metric
from mars_cli.deciding.phrases import shared_allowance
from mars_cli.deciding.record import Decision
from mars_cli.deciding.report.suite import only_arm, shown_lines, verdict_cell
from mars_cli.deciding.vocabulary import Verdict
from mars_cli.output.plots.canvas import canvas, literal, style

_MOST_BARS = 60
_STYLES = {"worse": 1, "better": 2, "reference": 3}  # any other verdict gets the first style
_LOPSIDED = 8  # the widest reach over the usual one, past which the axis is compressed


@dataclass(frozen=True)
class _Bar:
    label: str
    verdict: str
    metric: Metric
    contrast: Contrast | None

    @property
    def has_percentage(self) -> bool:
        return self.contrast is not None and not math.isnan(self.contrast.ratio)

    def values(self, relative: bool) -> tuple[float, float, float]:
        """Return the estimate and the interval's ends, which are NaN if there are none."""
        contrast = self.contrast or Contrast(math.nan, math.nan, math.nan)
        if not relative:
            return contrast.diff, contrast.diff_low, contrast.diff_high
        if contrast.diff_low == contrast.diff_high == 0:
            return 0, 0, 0
        ratio, low, high = contrast.ratio, contrast.ratio_low, contrast.ratio_high
        return 100 * ratio - 100, 100 * low - 100, 100 * high - 100


def plot_decision(paths: list[Path], decision: Decision) -> None:
    bars, total = _bars(decision)
    relative = _in_percentages(bars)
    reference = decision.reference
    with canvas(paths, decision.conclusion, width=7.5, height=2.1 + 0.3 * len(bars)) as figure:
        axes = figure.subplots()
        compressed = _set_scale(axes, bars, relative)
        for place, bar in enumerate(bars):
            _draw(axes, place, bar, relative)
        axes.axvline(0, color="0.3", linewidth=1)
        axes.set_ylim(len(bars) - 0.4, -0.6)
        axes.set_yticks(range(len(bars)), [literal(bar.label, 40) for bar in bars])
        axes.grid(False, axis="y")
        axes.secondary_yaxis("right").set_ticks(range(len(bars)), [bar.verdict for bar in bars])

        key = _key(decision, bars, relative)
        if compressed:
            key.append("logarithmic away from 0")
        if len(bars) < total:
            key.append(f"{len(bars)} of {total:,} rows")
        lines = [_axis_name(bars, reference, relative), f"({'; '.join(key)})"]
        axes.set_xlabel("\n".join(literal(line, 70) for line in lines))
        if decision.doubts:
            figure.supxlabel(literal(" ".join(decision.doubts), 110), fontsize=8)


def _key(decision: Decision, bars: list[_Bar], relative: bool) -> list[str]:
    key = [f"{100 * decision.question.level:.6g}% intervals"]
    if len({bar.metric.minimize for bar in bars}) == 1:
        key.append(f"{'lower' if bars[0].metric.minimize else 'higher'} is better")
    if any(bar.metric.within and bar.metric.within.relative == relative for bar in bars):
        key.append(f"shaded: within {shared_allowance(decision.findings)}")
    if any(_is_blank(bar, relative) for bar in bars):
        key.append("dotted: no interval")
    return key


def _bars(decision: Decision) -> tuple[list[_Bar], int]:
    """Return the bars in the table's order, and how many rows there are in all."""
    if not decision.question.is_suite:
        metric = decision.findings[0].metric
        bars = [_Bar(row.arm, row.verdict, metric, row.contrast) for row in decision.rows]
        return bars[:_MOST_BARS], len(bars)
    lines = shown_lines(decision)[:_MOST_BARS]
    bars = []
    for line in lines:
        label = line.place
        if only_arm(lines) is None:
            label += f": {line.arm}"
        bars.append(_Bar(label, verdict_cell(line), line.metric, line.contrast))
    return bars, len(decision.changes)


def _in_percentages(bars: list[_Bar]) -> bool:
    """Several metrics can share no other axis. One metric gets percentages where they serve."""
    if len({bar.metric for bar in bars}) > 1:
        return True
    within = bars[0].metric.within
    if within and not within.relative:
        return False
    bounded = [bar for bar in bars if bar.contrast and bar.contrast.bounded]
    return all(bar.has_percentage for bar in bounded if bar.verdict != Verdict.SAME)


def _axis_name(bars: list[_Bar], reference: str, relative: bool) -> str:
    metric = bars[0].metric
    name = f"% above {reference}" if relative else f"difference from {reference}"
    if any(bar.metric != metric for bar in bars):
        return name
    unit = f" ({metric.measured_in})" if metric.measured_in and not relative else ""
    return f"{metric.description}: {name}{unit}"


def _set_scale(axes: Axes, bars: list[_Bar], relative: bool) -> bool:
    """Fix the axis, and say whether it is compressed so that one wide bar flattens no others."""
    values = np.array([bar.values(relative) for bar in bars])
    values[~np.isfinite(values)] = 0
    tolerance = max(_tolerance(bar, relative) for bar in bars)
    reaches = np.abs(values).max(axis=1)
    usual = max(float(np.median(reaches[reaches > 0])) if reaches.any() else 1, tolerance)
    low, high = min(values.min(), -tolerance), max(values.max(), tolerance)
    if reaches.max() <= _LOPSIDED * usual:
        margin = 0.06 * (high - low) or 1
        axes.set_xlim(low - margin, high + margin)
        return False
    linear = 10.0 ** math.ceil(math.log10(usual))
    axes.set_xscale("symlog", linthresh=linear, linscale=1.5)
    powers = linear * 10.0 ** np.arange(math.ceil(math.log10(reaches.max() / linear)) + 1)
    axes.set_xticks([*-powers, -linear / 2, 0, linear / 2, *powers])
    axes.set_xlim(min(1.5 * low, -linear / 10), max(1.5 * high, linear / 10))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    return True


def _tolerance(bar: _Bar, relative: bool) -> float:
    within = bar.metric.within
    if within is None or within.relative != relative:
        return 0
    return 100 * within.size if relative else within.size


def _is_blank(bar: _Bar, relative: bool) -> bool:
    return not np.isfinite(bar.values(relative)[1:]).any()


def _draw(axes: Axes, place: int, bar: _Bar, relative: bool) -> None:
    look = style(_STYLES.get(bar.verdict, 0))
    estimate, low, high = bar.values(relative)
    if tolerance := _tolerance(bar, relative):
        axes.barh(place, 2 * tolerance, height=1, left=-tolerance, color="0.88", zorder=0)
    if _is_blank(bar, relative):
        axes.axhline(place, color=look["color"], linestyle=":", linewidth=1)
    else:
        left, right = axes.get_xlim()
        axes.hlines(place, max(low, left), min(high, right), look["color"], linewidth=2.5)
    axes.plot(estimate, place, look["marker"], color=look["color"], mec="white", ms=7)
