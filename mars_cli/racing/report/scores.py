"""A policy's regret or error, as figures and in words."""

import math
from dataclasses import dataclass

from mars_cli.output.page import OutputRow
from mars_cli.output.text import rounded
from mars_cli.racing.summaries import COLUMNS, Result


@dataclass(frozen=True)
class Wording:
    """What the reports call things under one goal."""

    score: str
    meaning: str
    tests: str


WORDINGS = {
    "regret": Wording(
        score="regret",
        meaning="Regret is the mean over runs of Σ gap × pulls, ± one standard error.",
        tests="paired t-tests",
    ),
    "best-arm": Wording(
        score="error",
        meaning="Error is the share of runs that end by recommending an arm that is not a best "
        "one, ± one standard error.",
        tests="McNemar's exact paired tests",
    ),
}


def summary(result: Result) -> OutputRow:
    return {name: getattr(result, name) for name in COLUMNS} | {"pulls": result.pulls.tolist()}


def error_columns(result: Result) -> OutputRow:
    """Return the columns that come last, where the goal is the best arm."""
    return {} if result.error is None else {"error": result.error, "error_se": result.error_se}


def score_text(result: Result) -> str:
    if result.error is None or result.error_se is None:
        return regret_text(result)
    if result.error in (0, 1):  # where a standard error of 0 would claim too much
        return f"{round(result.error * result.runs):,} of {result.runs:,}"
    decimals = decimals_of_percent(result.error_se)
    return f"{result.error:.{decimals}%} ± {result.error_se:.{decimals}%}"


def decimals_of_percent(share: float) -> int:
    """Return how many decimals show a digit of this share, when it is written as a percentage."""
    return max(-math.floor(math.log10(100 * share)), 1)


def regret_text(result: Result) -> str:
    """Show three digits of the regret, or up to five if its error would otherwise be 0."""
    regret, se = result.regret, result.regret_se
    size = regret
    if se > 0 and regret < 1e7:
        finer = max(regret / 100, min(regret, 200 * se))
        size = finer if finer >= 1e-3 else regret
    show = rounded(size)
    return show(regret) if math.isnan(se) else f"{show(regret)} ± {show(se)}"
