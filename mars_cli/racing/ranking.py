"""Paired comparisons of policies over the same runs.

Policies are ranked by a score, of which less is better. It is their mean regret or, where the
goal is to find the best arm, their error: the share of runs that recommend another arm.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto

import numpy as np

from mars_cli.core.arrays import Bools, Floats
from mars_cli.racing.experiment.model import Experiment
from mars_cli.racing.summaries import Result

ALPHA = 0.05


class Verdict(StrEnum):
    """How a policy stands against the baseline."""

    BASELINE = auto()
    BETTER = auto()
    WORSE = auto()
    UNCLEAR = auto()
    UNSUITED = auto()


def score(result: Result) -> float:
    return result.regret if result.error is None else result.error


def merit(result: Result) -> tuple[float, float]:
    """Return what to sort by. Equal errors are common, and regret settles their order."""
    return score(result), result.regret


@dataclass(frozen=True)
class PairedTest:
    """One policy's score less another's, with a 95% interval and a two-sided p-value."""

    diff: float
    low: float
    high: float
    p_value: float


def paired_t(one: Floats, other: Floats) -> PairedTest:
    """Compare the regrets of two policies, run by run."""
    from scipy import special  # here, to spare `mars run` the wait

    differences = np.where(np.isclose(one, other, rtol=1e-12, atol=0), 0, one - other)
    mean, runs = float(differences.mean()), len(differences)
    if runs < 2:
        return PairedTest(mean, -math.inf, math.inf, p_value=1.0)
    se = float(differences.std(ddof=1)) / math.sqrt(runs)
    if se <= 1e-12 * abs(mean):  # t is undefined, and the sign test says what agreement is worth
        return PairedTest(mean, mean, mean, p_value=2.0 ** (1 - runs) if mean else 1.0)
    reach = se * float(special.stdtrit(runs - 1, 1 - ALPHA / 2))
    p_value = 2 * float(special.stdtr(runs - 1, -abs(mean) / se))
    return PairedTest(mean, mean - reach, mean + reach, p_value)


def mcnemar(one: Bools, other: Bools) -> PairedTest:
    """Compare the errors of two policies, run by run.

    If they err equally often, then a run in which only one errs is as likely to go either way, and
    the p-value is that binomial's, which is exact. The interval is approximate: it is Wald's after
    adding one run of each such kind (Bonett and Price 2012).
    """
    from scipy import special

    runs = len(one)
    only_one, only_other = int((one & ~other).sum()), int((other & ~one).sum())
    tail = float(special.bdtr(min(only_one, only_other), only_one + only_other, 0.5))

    centre = (only_one - only_other) / (runs + 2)
    disagreement = (only_one + only_other + 2) / (runs + 2)
    se = math.sqrt((disagreement - centre**2) / (runs + 2))
    reach = se * float(special.ndtri(1 - ALPHA / 2))
    return PairedTest(
        diff=(only_one - only_other) / runs,
        low=max(centre - reach, -1.0),
        high=min(centre + reach, 1.0),
        p_value=min(2 * tail, 1.0),
    )


def holm(p_values: Floats) -> Floats:
    """Adjust p-values so that the chance of any false finding is bounded (Holm 1979)."""
    order = p_values.argsort(kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


@dataclass(frozen=True)
class Difference:
    """A policy's score less the baseline's. The interval is pointwise; the p-value is Holm's."""

    diff: float
    diff_low: float
    diff_high: float
    p_value: float | None
    verdict: Verdict


def against(results: dict[str, Result], baseline: str) -> dict[str, Difference]:
    """Test every other policy against the baseline."""
    others = [label for label in results if label != baseline]
    tests = [_test(results[label], results[baseline]) for label in others]
    adjusted = holm(np.array([test.p_value for test in tests])).tolist()
    found = {baseline: Difference(0.0, 0.0, 0.0, p_value=None, verdict=Verdict.BASELINE)}
    for label, test, p_value in zip(others, tests, adjusted, strict=True):
        verdict = Verdict.UNCLEAR
        if p_value < ALPHA:
            verdict = Verdict.BETTER if test.diff < 0 else Verdict.WORSE
        found[label] = Difference(test.diff, test.low, test.high, p_value, verdict)
    return found


def _test(one: Result, other: Result) -> PairedTest:
    if one.errors is None or other.errors is None:
        return paired_t(one.regrets, other.regrets)
    return mcnemar(one.errors, other.errors)


def ranked(results: dict[str, Result]) -> dict[str, Result]:
    return dict(sorted(results.items(), key=lambda item: merit(item[1])))


def leaders(results: dict[str, Result]) -> list[str]:
    """Return the policy of lowest score, and every other that it does not beat."""
    order = list(ranked(results))
    if not order:
        return []
    tests = against(results, order[0])
    return [label for label in order if tests[label].verdict is not Verdict.WORSE]


def runs_to_trust(results: dict[str, Result], experiment: Experiment) -> int | None:
    """If a lock-on too rare to be seen could undo a sole leader's lead, return the runs needed.

    R runs can miss, one time in 20, what happens in a share 3/R of them. An error needs no such
    care, as a run adds at most 1 to it and its test is exact.
    """
    if len(results) < 2 or len(leaders(results)) > 1:
        return None
    first, second, *_ = ranked(results).values()
    if first.error is not None:
        return None
    loss = _cost_of_a_lock_on(experiment)
    needed = math.ceil(3 * loss / (second.regret - first.regret))
    if needed <= first.runs:
        return None
    unit: int = 10 ** max(len(str(needed)) - 2, 0)  # to round up to two digits
    return math.ceil(needed / unit) * unit


def _cost_of_a_lock_on(experiment: Experiment) -> float:
    """Return the regret of a run that pulls the second best arm of each round."""
    cost = 0.0
    for rounds, gaps in _gaps_by_era(experiment):
        smallest = np.where(gaps > 0, gaps, gaps.max()).min(axis=0)
        cost += rounds * float(smallest.mean())
    return cost


def most_regret(experiment: Experiment) -> float:
    """Return the mean regret of runs that pull the worst arm of each round."""
    eras = _gaps_by_era(experiment)
    return sum(rounds * float(gaps.max(axis=0).mean()) for rounds, gaps in eras)


def _gaps_by_era(experiment: Experiment) -> Iterator[tuple[int, Floats]]:
    """Yield each era's length, and its gaps by arm and run. A thousand runs stand for them all."""
    eras = experiment.bandit.eras()
    lengths = np.diff([*eras, experiment.horizon]).tolist()
    for era, rounds in zip(eras.values(), lengths, strict=True):
        yield rounds, era.run_gaps(range(min(experiment.runs, 1000) if era.random else 1))


def ratios(results: dict[str, Result]) -> dict[str, float]:
    """Return each policy's score over the lowest. No error at all counts as half a run's."""
    scores = {
        label: result.regret if result.error is None else max(result.error, 0.5 / result.runs)
        for label, result in results.items()
    }
    lowest = min(scores.values(), default=0)
    if lowest == 0:
        return {label: math.inf if value else 1.0 for label, value in scores.items()}
    return {label: value / lowest for label, value in scores.items()}


@dataclass(frozen=True)
class Placing:
    """A policy's ratios over the cases in which it played."""

    cases: int
    mean: float  # geometric
    worst: float
    worst_case: int


def placings(cases: list[dict[str, float]]) -> dict[str, Placing]:
    """Rank the policies by their ratios. Those that missed a case come after all the others."""
    found = {}
    for label in dict.fromkeys(label for case in cases for label in case):
        own = {at: case[label] for at, case in enumerate(cases) if label in case}
        worst_case = max(own, key=lambda at: own[at])
        mean = math.exp(np.log(list(own.values())).mean())
        found[label] = Placing(len(own), mean, own[worst_case], worst_case)
    return dict(sorted(found.items(), key=lambda item: (item[1].cases < len(cases), item[1].mean)))
