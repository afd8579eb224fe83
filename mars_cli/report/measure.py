"""What `mars measure` adds to the report of `mars decide`."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from mars_cli.data.options import fold
from mars_cli.data.totals import looks_like_total
from mars_cli.errors import counted
from mars_cli.report.decide import decide_report, decision_grid
from mars_cli.report.page import Grid, Report
from mars_cli.report.text import series
from mars_cli.workflows.doubts import about_outcome
from mars_cli.workflows.measure import Trial

_QUICK = 0.005  # seconds, of which starting a process is a large part


def measure_report(trial: Trial, asked: dict[str, Any], ending: str) -> Report:
    case, last = trial.case(), trial.rounds[-1]
    report = decide_report([case], trial.question, asked)
    spent = (
        f"{counted(sum(map(len, trial.rounds)), 'pull')} in {counted(len(trial.rounds), 'round')}"
    )
    counts = dict(zip(trial.arms, case.standing.contrasts.counts.tolist(), strict=True))
    dropped = [f"{arm} after round {counts[arm]}" for arm in trial.arms if arm not in last]
    view = [f"{spent}{ending}." + (f" Dropped {series(dropped)}." if dropped else ""), *report.view]
    notes = about_outcome(case)
    means = zip(trial.arms, case.standing.contrasts.means.tolist(), strict=True)
    if quick := [arm for arm, mean in means if trial.unit and mean < _QUICK]:
        notes.append(
            f"{series(quick)} took under {1000 * _QUICK:g} ms, much of which is starting a "
            "process. Give a command more work, or let it time itself, with --reward stdout."
        )
    if ending and case.standing.chosen is None and not trial.question.within:
        notes.append("arms that are alike never part. --within says how close is good enough.")
    if trial.log:
        notes.append(f"the same conclusion, from the log: {_command(trial, trial.log.path, asked)}")
    return replace(report, view=view, notes=notes)


def _command(trial: Trial, log: Path, asked: dict[str, Any]) -> str:
    words = ["mars", "decide", f"./{log}" if str(log)[0] == "-" else str(log)]
    words += ["--pair-by", "round", "--sequential"]
    for key, usual in (
        ("minimize", False),
        ("level", 0.95),
        ("within", None),
        ("baseline", None),
        ("expect_best", None),
        ("strict", False),
        ("seed", 0),
    ):
        value, within = asked[key], trial.question.within
        if key == "within" and within and not within.relative:
            value = within.size  # a log does not say that it holds seconds
        if value != usual:
            words += [f"--{key.replace('_', '-')}", *([] if value is True else [str(value)])]
    if len(set(map(fold, trial.arms))) < len(trial.arms):
        words += ["--arm-case", "keep"]
    if any(map(looks_like_total, trial.arms)):
        words += ["--totals", "keep"]
    if log.suffix.lower() not in ("", ".csv", ".txt", ".log"):
        words += ["--input-format", "csv"]
    return shlex.join(words)


def standing_grid(trial: Trial) -> Grid:
    """Return the table that a terminal shows meanwhile."""
    rows = trial.case().rows(trial.question.baseline)
    shown = [row if row.arm in trial.remaining else replace(row, verdict="out") for row in rows]
    return decision_grid(shown, trial.unit)
