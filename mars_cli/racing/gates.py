"""The checks that can fail a race. Each returns why it failed, or nothing."""

from mars_cli.errors import series
from mars_cli.racing.experiment.study import Study
from mars_cli.racing.ranking import Verdict, against
from mars_cli.racing.study import CaseResult


def regret_above(most: float, played: list[CaseResult]) -> str:
    """Judge --max-regret."""
    [result] = played[0].results.values()
    if result.regret > most:
        return f"the mean regret, {result.regret:.6g}, is above --max-regret {most:g}."
    return ""


def beaten(study: Study, expected: str, played: list[CaseResult]) -> str:
    """Judge --expect-best for this policy of the line-up, in each case."""
    score = "regret" if study.goal == "regret" else "error"
    failures = []
    for one in played:
        label = one.labels[expected]
        where = f" for {study.title(one.case)}" if study.command == "sweep" else ""
        if label not in one.results:
            failures.append(f"{label} is unsuited{where}")
            continue
        tests = against(one.results, label)
        if better := [other for other, test in tests.items() if test.verdict is Verdict.BETTER]:
            rivals = series(better, most=len(better))
            failures.append(f"{rivals} had significantly less {score} than {label}{where}")
    return f"{'; '.join(failures)}." if failures else ""
