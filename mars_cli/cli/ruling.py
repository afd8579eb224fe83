"""The steps of the commands that decide: put the question, then show the answer and gate on it."""

from dataclasses import replace
from pathlib import Path

from mars_cli.cli import steps
from mars_cli.cli.flags.common import Output
from mars_cli.cli.flags.deciding import Asking
from mars_cli.data.observations import Observations
from mars_cli.report.decide import check
from mars_cli.report.page import Report
from mars_cli.specs import confidence_level
from mars_cli.workflows.decide import Case, Question, tolerance


def question(flags: Asking, log: Observations, sequential: bool) -> Question:
    asked = Question(
        level=confidence_level(flags.level),
        minimize=flags.minimize or log.minimize,
        sequential=sequential,
        within=tolerance(flags.within, log.unit, log.converted),
        baseline=flags.baseline,
        expect_best=flags.expect_best,
        strict=flags.strict,
        seed=flags.seed,
    )
    return asked.about(log.names)


def rule(
    cases: list[Case], asked: Question, report: Report, output: Output, plot: list[Path] | None
) -> None:
    failure, notes = check(cases, asked)
    steps.show(output, replace(report, notes=[*report.notes, *notes]))
    if plot:
        from mars_cli.report.plots.decide import plot_decision

        steps.draw(output, plot_decision, plot, report.conclusion, cases, asked)
    if failure:
        steps.fail(failure)
