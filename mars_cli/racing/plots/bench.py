"""Time and memory."""

from pathlib import Path

from mars_cli.output.plots.canvas import canvas, legend, literal, style
from mars_cli.racing.bench import Timing
from mars_cli.racing.plots.ticks import ticks_at


def plot_costs(paths: list[Path], title: str, timings: list[Timing]) -> None:
    with canvas(paths, title, height=1.6 + 0.35 * len(timings)) as figure:
        time, memory = figure.subplots(1, 2, sharey=True)
        rows, colour = range(len(timings)), style(0)["color"]
        time.barh(rows, [t.seconds for t in timings], xerr=_spread(timings), color=colour)
        memory.barh(rows, [t.peak_mb for t in timings], color=colour)
        time.set_yticks(rows, [literal(t.policy) for t in timings])
        time.invert_yaxis()
        time.set_xlabel("seconds (median, least and most)")
        memory.set_xlabel("peak MB")


def plot_scaling(
    paths: list[Path], title: str, timings: list[Timing], scaling: str, sizes: list[int]
) -> None:
    """Plot timings that are in order of size, with the same policies at each."""
    policies = len(timings) // len(sizes)
    with canvas(paths, title) as figure:
        time, memory = figure.subplots(1, 2, sharex=True)
        for number in range(policies):
            line, look = timings[number::policies], style(number)
            label = "mars" if scaling == "delta" else literal(line[0].policy)
            time.errorbar(sizes, [t.seconds for t in line], _spread(line), label=label, **look)
            memory.plot(sizes, [t.peak_mb for t in line], **look)
        for axes, unit in ((time, "seconds"), (memory, "peak MB")):
            name = "1/δ" if scaling == "delta" else scaling
            axes.set(xscale="log", yscale="log", xlabel=name, ylabel=unit)
            ticks_at(axes, sizes)
        legend(figure)


def _spread(timings: list[Timing]) -> list[list[float]]:
    below = [t.seconds - t.seconds_min for t in timings]
    return [below, [t.seconds_max - t.seconds for t in timings]]
