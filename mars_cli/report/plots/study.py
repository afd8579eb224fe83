"""A study's plot: its one race, regret against a varied value, or a map of the ratios."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm

from mars_cli.core.theory import lai_robbins
from mars_cli.experiment.study import Study
from mars_cli.report.plots.canvas import canvas, legend, literal, policy_styles
from mars_cli.report.plots.choice import Look, panels
from mars_cli.report.plots.race import BOUND, band, band_name, plot_regret
from mars_cli.report.run import extent, heading
from mars_cli.report.sweep import case_ratios, policy_names, ranking, sweep_heading, times
from mars_cli.report.text import series
from mars_cli.workflows.study import Played

_MOST_ROWS = 60  # that a map names, and fills with figures


def plot_study(
    paths: list[Path],
    study: Study,
    played: list[Played],
    look: Look,
    note: Callable[[list[str]], None],
) -> None:
    if len(played) == 1:
        [one], names = played, study.labels()
        title = ". ".join(heading(one.experiment, extent(one.experiment)))
        plain = policy_styles(names.values())
        styles = {shown: plain[names[label]] for label, shown in one.labels.items()}
        constant = lai_robbins(one.experiment.bandit) if look.lower_bound else None
        plot_regret(paths, title, one.results, styles, look, constant)
        bare = [label for label, result in one.results.items() if np.isnan(result.curve_p10[0])]
        if look.runs and bare:
            why = "batches from a folder of format 1 lack the quantiles. Give --overwrite."
            note([f"no band is drawn for {series(bare)}: {why}"])
    elif found := panels(study):
        _plot_lines(paths, study, played, look, *found)
    else:
        _plot_map(paths, study, played)


def _plot_lines(
    paths: list[Path],
    study: Study,
    played: list[Played],
    look: Look,
    key: str,
    groups: dict[str, list[int]],
) -> None:
    """Against the scale, regret is divided by it, so that a scale-free policy's line is level."""
    views = [(title, cases, key == "scale") for title, cases in groups.items()]
    if key == "scale" and len(views) == 1:
        views.insert(0, (*views[0][:2], False))
    columns = min(len(views), 3 if len(views) in (3, 5, 6, 9) else 4 if len(views) > 4 else 2)
    rows = math.ceil(len(views) / columns)
    title = f"{'. '.join(sweep_heading(study))}. Mean regret; {band_name(look)}"
    with canvas(paths, title, 7 if columns == 1 else max(9, 3 * columns), 1 + 3 * rows) as figure:
        seen: set[str] = set()
        for place, (name, cases, relative) in enumerate(views, 1):
            axes = figure.add_subplot(rows, columns, place, title=literal(name))
            _lines(axes, study, [played[at] for at in cases], look, key, relative)
            for line in axes.lines:  # the legend names each once
                label = str(line.get_label())
                line.set_label("_" if label in seen else label)
                seen.add(label)
        legend(figure)


def _lines(
    axes: Axes, study: Study, played: list[Played], look: Look, key: str, relative: bool
) -> None:
    x = np.array([one.case.values[key] for one in played], np.float64)
    unit, means, names = x if relative else 1, [], policy_names(study)
    styles = policy_styles(study.labels().values())
    for label, plain in study.labels().items():
        figures = np.full((3, len(x)), np.nan)
        for at, one in enumerate(played):
            if result := one.results.get(one.labels[label]):
                figures[:, at] = result.regret, *(edge[-1] for edge in band(result, look))
        (mean, low, high), style = figures / unit, styles[plain]
        if not np.isnan(mean).all():
            alpha = min(0.15, 0.7 / len(styles))
            axes.fill_between(x, low, high, color=style["color"], alpha=alpha, linewidth=0)
            axes.plot(x, mean, label=literal(names[label]), **style)
            means += mean[~np.isnan(mean)].tolist()
    constants = np.array([lai_robbins(one.experiment.bandit) for one in played], np.float64)
    if look.lower_bound and not np.isnan(constants).all():
        bound = constants * np.log([one.experiment.horizon for one in played]) / unit
        axes.plot(x, bound, **BOUND)
        means += bound.tolist()
    if x[0] > 0 and (look.log_x or x[-1] >= 50 * x[0]):
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
    elif look.log_x:
        axes.set_xscale("symlog", linthresh=np.abs(x[x != 0]).min())
    if (positive := [mean for mean in means if mean > 0]) and max(positive) > 12 * min(positive):
        axes.set_yscale("log")
        axes.set_ylim(bottom=min(positive) / 1.6)  # a band can reach down to 0
        axes.yaxis.set_major_formatter("{x:g}")
    else:
        axes.set_ylim(bottom=0)
    axes.set(xlabel=literal(key), ylabel="regret ÷ scale" if relative else "regret")


def _plot_map(paths: list[Path], study: Study, played: list[Played]) -> None:
    order, names = ranking(study, played), policy_names(study)
    rows = [case_ratios(one) for one in played]
    rows.append({k: p.mean for k, p in order.items() if p and p.cases == len(played)})
    titles = [*(study.title(one.case) for one in played), "geometric mean"]
    ratios = np.array([[row.get(label, np.nan) for label in order] for row in rows])
    step = math.ceil(len(rows) / _MOST_ROWS)
    size = max(6, 3 + 0.62 * len(order)), 2 + 0.28 * min(len(rows), _MOST_ROWS)
    with canvas(paths, ". ".join(sweep_heading(study)), *size) as figure:
        axes = figure.subplots()
        image = axes.pcolormesh(ratios.clip(1, 10), cmap="YlOrBr", norm=LogNorm(1, 10))
        for (row, column), ratio in np.ndenumerate(ratios) if step == 1 else ():
            absent = "unsuited" if row < len(played) else ""
            axes.text(
                column + 0.5,
                row + 0.5,
                absent if math.isnan(ratio) else times(ratio),
                color="white" if ratio > 4.5 else "black",
                weight="bold" if ratio == 1 else "normal",
                size=8,
                ha="center",
                va="center",
            )
        axes.axhline(len(played), color="black", linewidth=1)
        shown = range(len(rows))[::-step]
        axes.set_yticks([at + 0.5 for at in shown], [literal(titles[at], 60) for at in shown])
        labels = [literal(names[label]) for label in order]
        axes.set_xticks(np.arange(len(order)) + 0.5, labels, rotation=35, ha="right")
        axes.invert_yaxis()
        axes.grid(False)
        bar = figure.colorbar(image, extend="max", ticks=[1, 2, 3, 5, 10], format="{x:g}")
        bar.set_label("regret over the case's lowest")
        bar.minorticks_off()
