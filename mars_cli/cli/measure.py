"""`mars measure`."""

import dataclasses
import functools
import os
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mars_cli.cli.flags.common import Output, Plot, flag
from mars_cli.cli.flags.deciding import Asking
from mars_cli.errors import InputError

if TYPE_CHECKING:
    from mars_cli.measuring.commands import Commands
    from mars_cli.measuring.trial import Budget, Trial

_flag = functools.partial(flag, panel="Measuring")


@dataclasses.dataclass(frozen=True)
class Running:
    name: Annotated[
        list[str] | None,
        _flag("--name", metavar="NAME", help="An arm's name. Repeatable. Default: its command."),
    ] = None
    arms: Annotated[
        str | None,
        _flag("--arms", metavar="A,B,C", help="With one command: an arm for each value of {arm}."),
    ] = None
    reward: Annotated[
        Literal["time", "stdout"],
        _flag(
            "--reward",
            metavar="time|stdout",
            case_sensitive=False,
            help="Wall seconds (the default), or the number on the last line printed. --metric "
            "names that as time or reward, and also takes cpu and memory.",
        ),
    ] = "time"
    shell: Annotated[bool, _flag("--shell", help="Run the commands through the shell.")] = False
    prepare: Annotated[
        list[str] | None,
        _flag(
            "--prepare",
            metavar="COMMAND",
            help="Run this, untimed, before each pull. Give it once, or once for each arm.",
        ),
    ] = None
    jobs: Annotated[
        int,
        _flag("--jobs", "-j", metavar="N", help="With --reward stdout: pulls at once. Default: 1."),
    ] = 1
    timeout: Annotated[
        str | None, _flag("--timeout", metavar="SECONDS", help="The limit on one pull.")
    ] = None
    warmup: Annotated[
        int, _flag("--warmup", metavar="N", min=0, help="Rounds that are not counted. Default: 1.")
    ] = 1
    max_rounds: Annotated[
        str, _flag("--max-rounds", metavar="N", help="Stop at this many in all. Default: 1,000.")
    ] = "1000"
    max_time: Annotated[
        str | None,
        _flag(
            "--max-time",
            metavar="SECONDS",
            help="Start no round after this. Default: 60, or what a gate needs to fail.",
        ),
    ] = None
    log: Annotated[
        Path | None,
        _flag(
            "--log", metavar="FILE", help="Append each round here, and go on from what it holds."
        ),
    ] = None


def command(
    lines: Annotated[
        list[str], typer.Argument(metavar="COMMAND", help="The arms, each in quotes of its own.")
    ],
    running: Running,
    asking: Asking,
    output: Output,
    plot: Plot = None,
) -> None:
    from mars_cli.cli import steps
    from mars_cli.cli.deciding import deliver
    from mars_cli.measuring.log import open_log
    from mars_cli.measuring.report import measure_report
    from mars_cli.measuring.trial import plan_trial

    if os.name != "posix":
        raise InputError(
            "`mars measure` needs Linux, macOS or the like. On Windows, run it in WSL."
        )
    budget = _budget(running)
    commands = _commands(lines, running)
    trial = plan_trial(commands, asking.given(), budget)
    with open_log(running.log, trial.arms) if running.log else nullcontext() as log:
        steps.check_plots(plot, [str(log.path)] if log else [])
        if log:
            steps.note(output, trial.resume(log))
        interrupted = False
        try:
            _play(trial, commands, budget, output.quiet)
        except KeyboardInterrupt:
            if not trial.rounds:
                raise
            interrupted = True

    asked = {"commands": lines, **_as_run(running, commands, budget), **dataclasses.asdict(asking)}
    report = measure_report(trial, budget, asked, interrupted)
    if interrupted:
        steps.show(output, report)
        raise KeyboardInterrupt
    deliver(trial.decision(), report, output, plot)


def _as_run(running: Running, commands: "Commands", budget: "Budget") -> dict[str, object]:
    """Return the flags' values, for JSON."""
    from mars_cli.measuring.trial import DEFAULT_SECONDS

    prepares = running.prepare or []
    return dataclasses.asdict(running) | {
        "prepare": prepares[0] if len(prepares) == 1 else running.prepare,
        "timeout": commands.timeout,
        "max_rounds": budget.rounds,
        "max_time": budget.seconds or DEFAULT_SECONDS,
        "log": str(running.log) if running.log else None,
    }


def _commands(lines: list[str], running: Running) -> "Commands":
    from mars_cli import limits
    from mars_cli.measuring.commands import Commands, command_arms
    from mars_cli.specs import validate

    arms = command_arms(
        lines,
        names=running.name or [],
        values=running.arms,
        prepares=running.prepare or [],
        shell=running.shell,
    )
    return Commands(
        arms,
        timed=running.reward == "time",
        timeout=validate(running.timeout, float | None, "--timeout", gt=0, le=1e6),
        jobs=validate(running.jobs, int, "--jobs", ge=1, le=limits.MEASURED_AT_ONCE),
    )


def _budget(running: Running) -> "Budget":
    from mars_cli import limits
    from mars_cli.measuring.trial import Budget
    from mars_cli.specs import validate

    return Budget(
        rounds=validate(running.max_rounds, int, "--max-rounds", ge=1, le=limits.ROUNDS),
        seconds=validate(running.max_time or None, float | None, "--max-time", gt=0),
        warmup=running.warmup,
    )


def _play(trial: "Trial", commands: "Commands", budget: "Budget", quiet: bool) -> None:
    """Play the rounds, and show a terminal the standing meanwhile."""
    from mars_cli.deciding.risk import FIRST_LOOK
    from mars_cli.measuring.report import standing_view
    from mars_cli.measuring.trial import is_look
    from mars_cli.output.console import live_view
    from mars_cli.workers.interrupts import as_interrupts

    with as_interrupts(), live_view(quiet) as show, commands.puller() as puller:
        if show:
            show(["Starting."])
        standing = None
        for _ in trial.play(puller, budget):
            if show:
                count = len(trial.rounds)
                if standing is None or count < FIRST_LOOK or is_look(count):
                    standing = standing_view(trial)
                show([f"Round {count}. Ctrl-C stops, and shows the standing.", *standing])
