"""Paired comparisons of policies over the same runs."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from mars_cli.core.arrays import Floats
from mars_cli.core.bandit import Bandit
from mars_cli.stats.summaries import Result

ALPHA = 0.05


@dataclass(frozen=True)
class Difference:
    """A policy's regret less the baseline's. The interval is pointwise; the p-value is Holm's."""

    diff: float
    diff_low: float
    diff_high: float
    p_value: float | None
    verdict: str


def paired_t(one: Floats, other: Floats) -> tuple[float, float, float]:
    """Return the mean of one − other, the half-width of its 95% interval, and its p-value."""
    differences = np.where(np.isclose(one, other, rtol=1e-12, atol=0), 0, one - other)
    mean, count = float(differences.mean()), len(differences)
    if count < 2:
        return mean, math.inf, 1.0
    se = float(differences.std(ddof=1)) / math.sqrt(count)
    if se <= 1e-12 * abs(mean):  # t is undefined, and the sign test says what agreement is worth
        return mean, 0.0, 2.0 ** (1 - count) if mean else 1.0
    reach = se * float(special.stdtrit(count - 1, 1 - ALPHA / 2))
    return mean, reach, 2 * float(special.stdtr(count - 1, -abs(mean) / se))


def holm(p_values: Floats) -> Floats:
    """Adjust p-values so that the chance of any false finding is bounded (Holm 1979)."""
    order = p_values.argsort(kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def against(results: dict[str, Result], baseline: str) -> dict[str, Difference]:
    """Test every other policy against the baseline."""
    others = [label for label in results if label != baseline]
    tests = [paired_t(results[label].regrets, results[baseline].regrets) for label in others]
    adjusted = holm(np.array([p for *_, p in tests])).tolist()
    found = {baseline: Difference(0.0, 0.0, 0.0, None, "baseline")}
    for label, (mean, reach, _), p in zip(others, tests, adjusted, strict=True):
        verdict = "unclear" if p >= ALPHA else "better" if mean < 0 else "worse"
        found[label] = Difference(mean, mean - reach, mean + reach, p, verdict)
    return found


def ranked(results: dict[str, Result]) -> dict[str, Result]:
    return dict(sorted(results.items(), key=lambda item: item[1].regret))


def leaders(results: dict[str, Result]) -> list[str]:
    """Return the policy of least regret, and every other that it does not beat."""
    tests = against(results, next(iter(ranked(results))))
    return [label for label in ranked(results) if tests[label].verdict != "worse"]


def runs_to_trust(results: dict[str, Result], bandit: Bandit) -> int:
    """Return the runs at which a lock-on too rare to be seen could not undo the first's lead.

    R runs can miss, one time in 20, what happens in a share 3/R of them. A run that locks onto the
    second best arm loses horizon × the smallest gap. The answer is rounded up to two digits.
    """
    first, second, *_ = ranked(results).values()
    gaps = bandit.run_gaps(range(min(first.runs, 1000) if bandit.random else 1))
    loss = first.horizon * float(np.where(gaps > 0, gaps, gaps.max()).min(axis=0).mean())
    needed = math.ceil(3 * loss / (second.regret - first.regret))
    unit: int = 10 ** max(len(str(needed)) - 2, 0)
    return needed if needed <= first.runs else -(-needed // unit) * unit


def ratios(results: dict[str, Result]) -> dict[str, float]:
    """Return each policy's regret over the lowest."""
    regrets = {label: result.regret for label, result in results.items()}
    lowest = min(regrets.values(), default=0)
    return {k: x / lowest if lowest else math.inf if x else 1.0 for k, x in regrets.items()}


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
        mean, worst = math.exp(np.log(list(own.values())).mean()), max(own, key=own.__getitem__)
        found[label] = Placing(len(own), mean, own[worst], worst)
    return dict(sorted(found.items(), key=lambda item: (item[1].cases < len(cases), item[1].mean)))
