"""Regret over the rounds, and its spread over the runs."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy import special

from mars_cli.core.arrays import Floats
from mars_cli.report.plots.canvas import canvas, legend, literal
from mars_cli.report.plots.choice import Look
from mars_cli.report.text import rounded
from mars_cli.stats.summaries import Result

BOUND: dict[str, Any] = {
    "label": "Lai-Robbins C·ln t, a bound only as t → ∞",
    "color": "0.55",
    "linewidth": 2.5,
    "linestyle": (0, (1, 1)),
}


def band(result: Result, look: Look) -> tuple[Floats, Floats]:
    if look.runs:
        return result.curve_p10, result.curve_p90
    reach = special.stdtrit(max(result.runs - 1, 1), 0.975) * result.curve_se
    return np.maximum(result.curve - reach, 0), result.curve + reach


def band_name(look: Look) -> str:
    return "bands: 10% to 90% of the runs" if look.runs else "bands: 95% interval of the mean"


def plot_regret(
    paths: list[Path],
    title: str,
    results: dict[str, Result],
    styles: dict[str, dict[str, Any]],
    look: Look,
    constant: float | None,
) -> None:
    """Draw a race, with Lai and Robbins's line if their `constant` is given."""
    order = sorted(results.values(), key=lambda result: -result.regret)  # as the curves end
    ends = [result.regret for result in order]
    limit = min(5 * ends[len(ends) // 2], 2 * ends[len(ends) // 4]) or ends[0]
    near = [result for result in order if result.regret <= limit]  # the others leave the plot
    with canvas(paths, title, height=max(4, 0.3 * len(order))) as figure:
        curves, spread = figure.subplots(1, 2, width_ratios=(3, 2))
        for row, result in enumerate(order):
            style, rounds, label = styles[result.policy], result.rounds, literal(result.policy)
            if result not in near:
                label += f" (ends at {rounded(result.regret)(result.regret)})"
            shade = {"color": style["color"], "alpha": min(0.18, 1.3 / len(order))}
            curves.fill_between(rounds, *band(result, look), linewidth=0, **shade)
            marks = (0.02 * (row % 8), 0.15) if len(rounds) > 20 else None
            curves.plot(rounds, result.curve, markevery=marks, label=label, **style)
            _box(spread, row, result, style)

        top = max(np.fmax(result.regret, band(result, look)[1][-1]) for result in near)
        if constant is not None:
            curves.plot(rounds, constant * np.log(rounds), **BOUND)
            top = np.clip(constant * np.log(rounds[-1]), top, 3 * top)
        curves.set(xlabel="round", ylabel="regret", title=f"Mean regret; {band_name(look)}")
        curves.set_ylim(0, top * (1.05 if near == order else 1.4) or None)
        if look.log_x:
            curves.set_xscale("log")
        else:
            curves.set_xlim(left=0)
        legend(figure)
        low = min(np.quantile(result.regrets, 0.05) for result in order)
        if max(result.regrets.max() for result in order) > 20 * low > 0:
            spread.set_xscale("log")
            spread.xaxis.set_major_formatter("{x:g}")
        spread.set_yticks(range(len(order)), [literal(result.policy, 24) for result in order])
        spread.set(ylim=(len(order) - 0.4, -0.6), title="Final regret of the runs")
        spread.set_xlabel("box: middle half; line: 5% to 95%;\nticks: worst 5%; marker: mean")
        spread.grid(False, axis="y")


def _box(axes: Axes, row: int, result: Result, style: dict[str, Any]) -> None:
    colour, (p5, p25, p75) = style["color"], np.quantile(result.regrets, [0.05, 0.25, 0.75])
    worst = np.sort(result.regrets[result.regrets > result.regret_p95])
    worst = worst[:: -max(len(worst) // 300, 1)]
    axes.hlines(row, p5, result.regret_p95, colour, linewidth=1)
    axes.barh(row, p75 - p25, 0.45, p25, color=colour, alpha=0.35)
    axes.vlines(result.regret_median, row - 0.225, row + 0.225, colour)
    axes.plot(worst, np.full(len(worst), row), "|", color=colour, alpha=0.5)
    axes.plot(result.regret, row, ms=6, **style)
