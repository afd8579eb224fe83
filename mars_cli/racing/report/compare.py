"""The report of `mars compare`."""

from dataclasses import asdict

from mars_cli.errors import counted, series
from mars_cli.output.page import Aside, Grid, OutputRow, Report, Strong
from mars_cli.output.text import percent, rounded
from mars_cli.racing.experiment.model import Experiment, resolved
from mars_cli.racing.experiment.study import Study
from mars_cli.racing.ranking import Difference, Verdict, against, leaders, ranked, runs_to_trust
from mars_cli.racing.report.headings import extent, heading
from mars_cli.racing.report.run import bound_remarks, regret_legend
from mars_cli.racing.report.scores import (
    WORDINGS,
    decimals_of_percent,
    error_columns,
    regret_text,
    score_text,
    summary,
)
from mars_cli.racing.study import CaseResult
from mars_cli.racing.summaries import Result


def tuning_legend(goal: str) -> str:
    score = WORDINGS[goal].score
    return f"A tuned policy has the values of least {score} in as many runs on other rewards."


def compare_row(result: Result, test: Difference) -> OutputRow:
    return summary(result) | {"told": result.told} | asdict(test)


def compare_report(study: Study, baseline: str, played: list[CaseResult], paper: bool) -> Report:
    [one] = played
    experiment, results = one.experiment, ranked(one.results)
    baseline = one.labels[baseline]
    tests = against(one.results, baseline)

    view: list[str | Grid] = [*heading(experiment, extent(experiment))]
    view.append(_paper_grid(results) if paper else _grid(results, tests))
    if tuned := [one.labels[label] for label in one.case.candidates]:
        view.append(f"Tuned: {series(tuned)}. {tuning_legend(experiment.goal)}")
    view += bound_remarks(experiment, results)
    view.append(_legend(experiment, baseline, paper))

    rows = [
        compare_row(result, tests[label]) | error_columns(result)
        for label, result in results.items()
    ]
    settings = study.document | resolved(experiment)
    return Report(rows, settings, view, _conclusion(experiment, results), paper=paper)


def _figures(result: Result, strong: bool = False) -> dict[str, str]:
    """Return a policy's own cells, by heading."""
    score = Strong(score_text(result)) if strong else score_text(result)
    cells = {"policy": result.policy, "told": result.told}
    if result.error is not None:
        return cells | {">error": score, ">regret": regret_text(result)}
    return cells | {
        ">regret": score,
        ">median": rounded(result.regret_median)(result.regret_median),
        ">p95": rounded(result.regret_p95)(result.regret_p95),
        ">wrong": percent(result.wrong_arm_rate),
    }


def _grid(results: dict[str, Result], tests: dict[str, Difference]) -> Grid:
    rows = [
        _figures(result) | {">diff": _diff(result, tests[label]), ">verdict": tests[label].verdict}
        for label, result in results.items()
    ]
    return Grid.of(rows, lesser=["median", "p95", "told", "wrong"])


def _paper_grid(results: dict[str, Result]) -> Grid:
    """Bold type takes the place of the differences and the verdicts."""
    best = leaders(results)
    rows = [_figures(result, strong=label in best) for label, result in results.items()]
    return Grid.of(rows, lesser=["median", "p95", "wrong", "told"])


def _diff(result: Result, test: Difference) -> str:
    if test.verdict is Verdict.BASELINE:
        return ""
    if result.error is not None:  # whose interval is not centred on the difference
        decimals = decimals_of_percent((test.diff_high - test.diff_low) / 4)
        return f"{test.diff_low:.{decimals}%} to {test.diff_high:.{decimals}%}"
    reach = test.diff_high - test.diff
    show = rounded(max(abs(test.diff), reach))
    return f"{show(test.diff)} ± {show(reach)}"


def _legend(experiment: Experiment, baseline: str, paper: bool) -> Aside:
    words = WORDINGS[experiment.goal]
    if experiment.goal == "regret":
        figures = regret_legend(experiment.bandit, "Wrong")
        diff = f"regret less that of {baseline} on the same rewards, ± its 95% interval"
    else:
        figures = f"{words.meaning} {WORDINGS['regret'].meaning}"
        diff = f"a 95% interval for the error less that of {baseline} on the same rewards"
    verdicts = f"Diff: {diff}. The verdicts are from {words.tests}, Holm-corrected at 5%."
    if paper:
        verdicts = (
            f"Bold marks the lowest {words.score}, and those that {words.tests}, Holm-corrected "
            "at 5%, cannot tell from it."
        )
    return Aside(f"Told: what a policy is given about the rewards. {figures} {verdicts}")


def _conclusion(experiment: Experiment, results: dict[str, Result]) -> str:
    runs = counted(experiment.runs, "run")
    first, *level = leaders(results)
    if len(results) == 1:
        return f"Only {first} played, so there is nothing to compare. Add rivals with -p or --all."
    if level:
        return f"No winner: {runs} cannot tell {first} from {series(level)}."
    if needed := runs_to_trust(results, experiment):
        return (
            f"{first} leads, but {runs} can miss a rare lock onto a wrong arm that would undo its "
            f"lead. Ruling that out takes about {needed:,} runs."
        )
    score = WORDINGS[experiment.goal].score
    wins = "wins" if experiment.data is None else "wins on these data"
    return f"{first} {wins}: its {score} is significantly lower than every other policy's."
