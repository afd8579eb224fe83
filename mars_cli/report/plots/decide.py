"""Each arm's interval against the reference, and the tolerance."""

import math
from pathlib import Path

from mars_cli.report.plots.canvas import canvas, literal, style
from mars_cli.report.sentences import allowance
from mars_cli.workflows.decide import Case, Question

_MOST_ROWS = 60
_LOOKS = {"better": 2, "worse": 1, "unclear": 0, "reference": 3}  # which style each verdict gets


def plot_decision(paths: list[Path], title: str, cases: list[Case], question: Question) -> None:
    every = [(case.group, row) for case in cases for row in case.rows(question.baseline)]
    every = [(group, row) for group, row in every if group is None or row.verdict != "reference"]
    shown, within, unit = every[:_MOST_ROWS], question.within, cases[0].log.unit
    bounded = [row for _, row in shown if math.isfinite(row.diff_low)]
    relative = all(row.ratio_high < math.inf for row in bounded) and (not within or within.relative)
    references = {row.reference for _, row in shown}
    reference = literal(min(references), 30) if len(references) == 1 else "the reference"
    with canvas(paths, title, width=7.5, height=1.9 + 0.33 * len(shown)) as figure:
        axes, labels = figure.subplots(), []
        for at, (group, row) in enumerate(shown):
            ends = row.diff, row.diff_low, row.diff_high
            if relative:
                ends = 100 * row.ratio - 100, 100 * row.ratio_low - 100, 100 * row.ratio_high - 100
            look = style(_LOOKS[row.verdict])
            if math.isinf(row.diff_low):
                axes.axhline(at, color=look["color"], linestyle=":", linewidth=1)
            else:
                axes.hlines(at, ends[1], ends[2], look["color"], linewidth=2.5)
            axes.plot(ends[0], at, look["marker"], color=look["color"], mec="white", ms=8)
            versus = "" if len(references) == 1 else f" against {row.reference}"
            labels.append(literal(row.arm if group is None else f"{group}: {row.arm}{versus}", 34))
        axes.axvline(0, color="0.3", linewidth=1)
        key = [
            f"{100 * question.level:.6g}% intervals",
            f"{'lower' if question.minimize else 'higher'} is better",
        ]
        if within and within.relative == relative:
            size = within.size * (100 if relative else 1)
            axes.axvspan(-size, size, color="0.88", zorder=0)
            key.append(f"shaded: within {allowance(within, unit)}")
        if len(shown) < len(every):
            key.append(f"{len(shown)} of {len(every):,} rows")
        if len(bounded) < len(shown):
            key.append("dotted: too few rewards")
        what = "% above" if relative else f"difference{' in seconds' if unit else ''} from"
        axes.set(ylim=(len(shown) - 0.4, -0.6), xlabel=f"{what} {reference}\n({'; '.join(key)})")
        axes.set_yticks(range(len(shown)), labels)
        axes.grid(False, axis="y")
        axes.secondary_yaxis("right").set_ticks(
            range(len(shown)), [row.verdict for _, row in shown]
        )
