"""The report of `mars compare`."""

from dataclasses import asdict

from mars_cli.errors import counted
from mars_cli.experiment.model import Experiment, resolved
from mars_cli.report.page import Aside, Grid, Report
from mars_cli.report.run import LEGEND, bound_remarks, extent, heading, summary, with_error
from mars_cli.report.text import percent, rounded, series
from mars_cli.stats.ranking import Difference, against, leaders, ranked
from mars_cli.stats.summaries import Result

_FEW_RUNS = 100


def compare_report(experiment: Experiment, results: dict[str, Result], baseline: str) -> Report:
    tests, results = against(results, baseline), ranked(results)

    def difference(test: Difference) -> str:
        if test.verdict == "baseline":
            return ""
        show = rounded(max(abs(test.diff), test.diff_high - test.diff))
        return f"{show(test.diff)} [{show(test.diff_low)}, {show(test.diff_high)}]"

    grid = Grid(
        ["policy", "told", ">regret", ">p95", ">wrong", ">diff [95%]", ">verdict"],
        [
            [
                label,
                result.told,
                with_error(result),
                rounded(result.regret_p95)(result.regret_p95),
                percent(result.wrong_arm_rate),
                difference(tests[label]),
                tests[label].verdict,
            ]
            for label, result in results.items()
        ],
    )
    legend = (
        f"Told: what a policy is given about the rewards. {LEGEND.replace('Wrong arm', 'Wrong')} "
        f"Diff: regret less that of {baseline} on the same rewards, with a 95% interval. The "
        "verdicts are from paired t-tests, Holm-corrected at 5%."
    )
    view: list[str | Grid] = [*heading(experiment, extent(experiment)), grid]
    view += [*bound_remarks(experiment, results), Aside(legend)]
    rows = [
        summary(result) | {"told": result.told, **asdict(tests[label])}
        for label, result in results.items()
    ]
    few = "so few runs can miss the rare ones that lock onto a wrong arm. Raise --runs to be sure."
    notes = [few] if experiment.runs < _FEW_RUNS else []
    return Report(rows, resolved(experiment), view, _conclusion(results, experiment.runs), notes)


def _conclusion(results: dict[str, Result], runs: int) -> str:
    best = leaders(results)
    if len(results) == 1:
        return (
            f"Only {best[0]} played, so there is nothing to compare. Add rivals with -p or --all."
        )
    if len(best) == 1:
        return f"{best[0]} wins: its regret is significantly lower than every other policy's."
    return f"No winner: {counted(runs, 'run')} cannot tell {best[0]} from {series(best[1:])}."
