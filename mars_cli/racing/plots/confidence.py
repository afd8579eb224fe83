"""Miss rates, widths and ranks."""

from pathlib import Path

import numpy as np

from mars_cli.output.plots.canvas import canvas, legend, literal, style
from mars_cli.racing.confidence import Coverage, Ranks
from mars_cli.racing.plots.ticks import ticks_at


def plot_coverage(paths: list[Path], title: str, rows: list[Coverage], delta: float) -> None:
    several = len({row.arm for row in rows}) > 1
    lines: dict[str, list[Coverage]] = {}
    for row in rows:
        label = f"{row.method}, arm {row.arm}" if several else row.method
        if row.verdict:
            lines.setdefault(label, []).append(row)
    with canvas(paths, title) as figure:
        misses, widths = figure.subplots(1, 2, sharex=True)
        misses.axhline(delta, color="0.4", linewidth=1, label=f"nominal, δ = {delta:g}")
        for number, (label, line) in enumerate(lines.items()):
            table = [
                (r.samples, r.coverage, r.coverage_low, r.coverage_high, r.mean_width) for r in line
            ]
            samples, covered, low, high, width = np.array(table, np.float64).T
            errors = high - covered, covered - low
            misses.errorbar(samples, 1 - covered, errors, label=literal(label), **style(number))
            widths.plot(samples, width, **style(number))
        misses.set(title="Miss rate, with 95% intervals")
        widths.set(title="Mean distance of a finite bound from the sample mean")
        for axes in (misses, widths):
            axes.set(xscale="log", xlabel="sample size")
            axes.set_ylim(bottom=0)
            ticks_at(axes, sorted({row.samples for row in rows}))
        legend(figure)


def plot_ranks(paths: list[Path], title: str, rows: list[Ranks]) -> None:
    with canvas(paths, title) as figure:
        axes, size = figure.subplots(), len(rows[0].counts)
        for number, row in enumerate(rows):
            label = literal(f"arm {row.arm}, {row.samples} samples")
            ranks, every = np.arange(1, size + 1), max(size // 20, 1)
            axes.plot(ranks, row.counts, label=label, markevery=every, **style(number))
        axes.axhline(rows[0].counts.mean(), color="0.4", linewidth=1, label="expected")
        axes.set(xlabel="piece that held the true mean, lowest first", ylabel="trials")
        axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        axes.set_ylim(0, 1.2 * max(row.counts.max() for row in rows))
        legend(figure)
