"""The report of `mars compare`."""

from dataclasses import asdict

from mars_cli.errors import counted
from mars_cli.experiment.model import Experiment, resolved
from mars_cli.experiment.study import Study
from mars_cli.report.page import Aside, Grid, OutputRow, Report
from mars_cli.report.run import LEGEND, bound_remarks, extent, heading, summary, with_error
from mars_cli.report.text import percent, rounded, series
from mars_cli.stats.ranking import Difference, against, leaders, ranked, runs_to_trust
from mars_cli.stats.summaries import Result
from mars_cli.workflows.study import Played

TUNED = "A tuned policy has the values of least regret in as many runs on other rewards."


def compare_rows(results: dict[str, Result], baseline: str) -> list[OutputRow]:
    tests = against(results, baseline)
    return [
        summary(result) | {"told": result.told, **asdict(tests[label])}
        for label, result in ranked(results).items()
    ]


def compare_report(study: Study, baseline: str, played: list[Played]) -> Report:
    [one] = played
    experiment, baseline = one.experiment, one.labels[baseline]
    tests, results = against(one.results, baseline), ranked(one.results)

    def difference(test: Difference) -> str:
        if test.verdict == "baseline":
            return ""
        show = rounded(max(abs(test.diff), test.diff_high - test.diff))
        return f"{show(test.diff)} ± {show(test.diff_high - test.diff)}"

    grid = Grid(
        ["policy", "told", ">regret", ">median", ">p95", ">wrong", ">diff", ">verdict"],
        [
            [
                label,
                result.told,
                with_error(result),
                *(rounded(x)(x) for x in (result.regret_median, result.regret_p95)),
                percent(result.wrong_arm_rate),
                difference(tests[label]),
                tests[label].verdict,
            ]
            for label, result in results.items()
        ],
        lesser=["median", "p95", "told", "wrong"],
    )
    legend = (
        f"Told: what a policy is given about the rewards. {LEGEND.replace('Wrong arm', 'Wrong')} "
        f"Diff: regret less that of {baseline} on the same rewards, ± its 95% interval. The "
        "verdicts are from paired t-tests, Holm-corrected at 5%."
    )
    view: list[str | Grid] = [*heading(experiment, extent(experiment)), grid]
    if tuned := [one.labels[label] for label in one.case.candidates]:
        view.append(f"Tuned: {series(tuned)}. {TUNED}")
    view += [*bound_remarks(experiment, results), Aside(legend)]
    rows, settings = compare_rows(one.results, baseline), study.document | resolved(experiment)
    return Report(rows, settings, view, _conclusion(experiment, results))


def _conclusion(experiment: Experiment, results: dict[str, Result]) -> str:
    runs = experiment.runs
    best = leaders(results)
    if len(results) == 1:
        return (
            f"Only {best[0]} played, so there is nothing to compare. Add rivals with -p or --all."
        )
    if len(best) == 1 and (needed := runs_to_trust(results, experiment.bandit)) > runs:
        return (
            f"{best[0]} leads, but {counted(runs, 'run')} can miss a rare lock onto a wrong arm "
            f"that would undo its lead. Ruling that out takes about {needed:,} runs."
        )
    if len(best) == 1:
        return f"{best[0]} wins: its regret is significantly lower than every other policy's."
    return f"No winner: {counted(runs, 'run')} cannot tell {best[0]} from {series(best[1:])}."
