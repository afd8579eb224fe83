"""What `mars measure` adds to the report of `mars decide`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from mars_cli.deciding.record import Finding
from mars_cli.deciding.report.decide import decide_report, decision_grid
from mars_cli.deciding.vocabulary import Verdict
from mars_cli.errors import counted, series
from mars_cli.measuring.trial import DEFAULT_SECONDS, Budget, Trial
from mars_cli.output.page import Grid, Report, Title

_QUICK = 0.005  # seconds, of which starting a process is a large part
_SMALL = 15e6  # bytes, which the process that starts a command may itself come near


def measure_report(
    trial: Trial, budget: Budget, asked: dict[str, Any], interrupted: bool
) -> Report:
    decision = trial.decision()
    report = decide_report(decision, asked)
    notes = [*report.notes, *_on_small_figures(decision.findings)]
    view = [_what_was_played(trial, budget, interrupted), *report.view]
    return replace(report, view=view, notes=notes)


def _what_was_played(trial: Trial, budget: Budget, interrupted: bool) -> str:
    counts = Counter(arm for pulls in trial.rounds for arm in pulls)
    text = f"{counted(counts.total(), 'pull')} in {counted(len(trial.rounds), 'round')}"
    if interrupted:
        text += ", until interrupted"
    elif trial.remaining and len(trial.rounds) >= budget.rounds:
        text += f", until --max-rounds {budget.rounds}"
    elif trial.remaining:
        text += f", until --max-time {budget.seconds or DEFAULT_SECONDS:g}"
    dropped = [arm for arm in trial.arms if arm not in trial.rounds[-1]]
    if dropped:
        text += f". Dropped {series([f'{arm} after round {counts[arm]}' for arm in dropped])}"
    return f"{text}."


def _on_small_figures(findings: tuple[Finding, ...]) -> Iterator[str]:
    """Name the arms whose figures say more about starting a command than about the command."""
    quick = _arms_below(findings, "time", _QUICK)
    if quick:
        yield (
            f"{series(quick)} took under {1000 * _QUICK:g} ms, much of which is starting a "
            "process. Give a command more work, or let it time itself, with --reward stdout."
        )
    small = _arms_below(findings, "memory", _SMALL)
    if small:
        yield (
            f"{series(small)} may have taken less memory than is shown, as no figure can be below "
            "that of the process that starts the commands, which is about 10 MB."
        )


def _arms_below(findings: tuple[Finding, ...], metric: str, limit: float) -> list[str]:
    rows = [row for finding in findings for row in finding.rows if row.metric == metric]
    return list(dict.fromkeys(row.arm for row in rows if row.estimate < limit))


def standing_view(trial: Trial) -> list[str | Grid]:
    """Return the tables that a terminal shows meanwhile."""
    view: list[str | Grid] = []
    for finding in trial.decision().findings:
        rows = [
            row if row.arm in trial.remaining else replace(row, verdict=Verdict.OUT)
            for row in finding.rows
        ]
        view += [Title(finding.metric.label), decision_grid(rows, finding.metric)]
    return view
