"""Regret over the rounds, and its spread over the runs."""

from pathlib import Path

import numpy as np
from scipy import special

from mars_cli.report.plots.canvas import canvas, legend, literal, style
from mars_cli.stats.summaries import Result


def plot_regret(paths: list[Path], title: str, results: dict[str, Result]) -> None:
    order = sorted(results, key=lambda label: -results[label].regret)  # as the curves end
    with canvas(paths, title, height=max(4, 0.3 * len(order))) as figure:
        curves, spread = figure.subplots(1, 2, width_ratios=(3, 2))
        for row, label in enumerate(order):
            result, look = results[label], style(list(results).index(label))
            colour, rounds = look["color"], result.rounds
            reach = special.stdtrit(max(result.runs - 1, 1), 0.975) * result.curve_se
            low, high = np.maximum(result.curve - reach, 0), result.curve + reach
            curves.fill_between(rounds, low, high, color=colour, alpha=0.18, linewidth=0)
            marks = (0.02 * row, 0.15) if len(rounds) > 20 else None
            curves.plot(rounds, result.curve, markevery=marks, label=literal(label), **look)

            p5, p25, p75 = np.quantile(result.regrets, [0.05, 0.25, 0.75])
            worst = np.sort(result.regrets[result.regrets > result.regret_p95])
            worst = worst[:: -max(len(worst) // 300, 1)]
            spread.hlines(row, p5, result.regret_p95, colour, linewidth=1)
            spread.barh(row, p75 - p25, 0.45, p25, color=colour, alpha=0.35)
            spread.vlines(result.regret_median, row - 0.225, row + 0.225, colour)
            spread.plot(worst, np.full(len(worst), row), "|", color=colour, alpha=0.5)
            spread.plot(result.regret, row, look["marker"], color=colour, mec="white", ms=7)

        curves.set(xlabel="round", ylabel="regret", title="Mean regret, with 95% bands")
        curves.set_xlim(left=0)
        curves.set_ylim(bottom=0)
        legend(figure)
        every = np.concatenate([result.regrets for result in results.values()])
        if every.min() > 0 and every.max() > 20 * every.min():
            spread.set_xscale("log")
            spread.xaxis.set_major_formatter("{x:g}")
        spread.set_yticks(range(len(order)), [literal(label, 24) for label in order])
        spread.set(ylim=(len(order) - 0.4, -0.6), title="Final regret of the runs")
        spread.set_xlabel("box: middle half; line: 5% to 95%;\nticks: worst 5%; marker: mean")
        spread.grid(False, axis="y")
