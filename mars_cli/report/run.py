"""The report of `mars run`, and what `mars compare` shares with it."""

import math

import numpy as np

from mars_cli.core.arms import Distribution, Observed
from mars_cli.core.drawn import Drawn
from mars_cli.core.families import traits
from mars_cli.core.parameters import changed
from mars_cli.errors import counted
from mars_cli.experiment.model import Experiment, arm_table, resolved
from mars_cli.report.page import Aside, Grid, OutputRow, Picture, Report, Title
from mars_cli.report.text import bars, percent, precise, rounded
from mars_cli.specs import format_spec
from mars_cli.stats.summaries import COLUMNS, Result
from mars_cli.workflows.study import Played

LEGEND = (
    "Regret is the mean over runs of Σ gap × pulls, ± one standard error. One run in 20 ends "
    "above p95. Wrong arm: runs whose most pulled arm in the second half was not a best one."
)
_MOST_ARMS = 40  # in the terminal


def heading(experiment: Experiment, *facts: str) -> list[str]:
    """Describe an experiment in two lines."""
    bandit = experiment.bandit
    parts = [*facts, f"seed {bandit.seed}"]
    if (bandit.scale, bandit.shift) != (1, 0):
        parts.append(f"rewards × {bandit.scale:g} {bandit.shift:+g}")
    if bandit.minimize:
        parts.append("lower is better")
    if bandit.shuffle:
        parts.append("arms shuffled")
    title = experiment.description.rstrip(".") or counted(len(experiment.arms), "arm")
    return [Title(title), ", ".join(parts)]


def extent(experiment: Experiment) -> str:
    return f"{counted(experiment.runs, 'run')} of {counted(experiment.horizon, 'round')}"


def summary(result: Result) -> OutputRow:
    return {name: getattr(result, name) for name in COLUMNS} | {"pulls": result.pulls.tolist()}


def with_error(result: Result) -> str:
    """Show three digits of the regret, or up to five if its error would otherwise be 0."""
    se = result.regret_se
    finer = max(result.regret / 100, min(result.regret, 200 * se)) if se > 0 else result.regret
    show = rounded(finer if finer >= 1e-3 and result.regret < 1e7 else result.regret)
    error = "" if math.isnan(result.regret_se) else f" ± {show(result.regret_se)}"
    return show(result.regret) + error


def bound_remarks(experiment: Experiment, results: dict[str, Result]) -> list[str]:
    """Put Theorem 3's bound beside the measured regret, for each policy that it is about."""
    return [
        f"Theorem 3 does not apply to {label}: it needs fixed, symmetric, sub-Gaussian arms."
        if result.regret_bound is None
        else f"Theorem 3 bounds the regret of {label} by {result.regret_bound:.5g}; "
        f"it was {with_error(result)}."
        for label, result in results.items()
        if traits(experiment.policies[label]).regret_bound(experiment.bandit, result.horizon)
        is not None
    ]


def run_report(played: list[Played]) -> Report:
    experiment, results = played[0].experiment, played[0].results
    [(label, result)] = results.items()
    show = rounded(result.regret)
    figures = [
        label,
        with_error(result),
        show(result.regret_median),
        show(result.regret_p95),
        percent(result.best_arm_share),
        percent(result.wrong_arm_rate),
    ]
    spec = format_spec(result.name, result.parameters)
    view: list[str | Grid] = [
        *heading(experiment, spec, extent(experiment)),
        _arms(experiment, result),
        Grid(["policy", ">regret", ">median", ">p95", ">best-arm pulls", ">wrong arm"], [figures]),
        *bound_remarks(experiment, results),
        *([_growth(result)] if result.regret > 0 and result.horizon > 1 else []),
        Aside(LEGEND),
    ]
    return Report([summary(result)], resolved(experiment), view)


def _arms(experiment: Experiment, result: Result) -> Grid:
    means, gaps, shares = experiment.means, experiment.gaps, result.pulls / result.horizon
    show, shown = precise(means), np.sort(gaps.argsort(kind="stable")[:_MOST_ARMS])
    random = experiment.bandit.random
    rows = [
        [
            experiment.arms[arm],
            _describe(experiment.bandit.arms[arm]),
            "drawn" if isinstance(experiment.bandit.arms[arm], Drawn) else show(means[arm]),
            "varies" if random else f"{gaps[arm]:.6g}" if gaps[arm] else "best",
            percent(shares[arm]),
            "█" * round(10 * shares[arm]),
        ]
        for arm in shown
    ]
    if rest := len(means) - len(shown):
        rows.append([f"{rest:,} more", "", "", "", percent(1 - shares[shown].sum()), ""])
    return Grid(["arm", "rewards", ">mean", ">gap", ">pulls", ""], rows)


def _describe(arm: Distribution) -> str:
    if isinstance(arm, Observed):
        return f"{len(arm.rewards):,} observed"
    if isinstance(arm, Drawn):
        drawn = {k: v for k, v in arm_table(arm).items() if k in ("mean", "mean_sd")}
        return format_spec(arm.law.name, changed(arm.law) | drawn)
    return format_spec(arm.name, {k: v for k, v in changed(arm).items() if k != "mean"})


def _growth(result: Result, width: int = 56, lines: int = 5) -> Picture:
    rounds = np.linspace(0, result.horizon, width + 1)[1:]
    heights = np.interp(rounds, np.append(0, result.rounds), np.append(0, result.curve))
    marks = [f"regret {rounded(result.regret)(result.regret)}", *[""] * (lines - 2), "0"]
    margin = len(marks[0])
    rows = zip(marks, bars((heights / result.regret).tolist(), lines), strict=True)
    axis = f"{'':{margin}}  round 1{result.horizon:>{width - 7},}"
    return Picture("\n".join([*(f"{mark:>{margin}} │{row}" for mark, row in rows), axis]))
