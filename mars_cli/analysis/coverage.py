"""Verdicts on confidence bounds, from exact binomial tests of their misses."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np
from scipy import special

from mars_cli.analysis.trials import Case, RankTrials, Trials
from mars_cli.core.arrays import Floats, Ints
from mars_cli.execution.workers import Workers

FALSE_ALARM = 0.001  # an exact method's chance of any false verdict in a table


@dataclass(frozen=True)
class Coverage:
    """A row of `mars confidence`. Where a method is undefined it has no trials and no figures."""

    method: str
    arm: str
    samples: int
    delta: float
    side: str
    trials: int = 0
    misses: int | None = None
    coverage: float | None = None
    coverage_low: float | None = None
    coverage_high: float | None = None
    finite_share: float | None = None
    mean_width: float | None = None
    verdict: str | None = None


@dataclass(frozen=True)
class Ranks:
    arm: str
    samples: int
    counts: Ints
    p_value: float
    uniform: bool


def at_least(misses: int, trials: int, level: float) -> float:
    """Return the binomial chance of that many misses or more."""
    return float(special.betainc(misses, trials - misses + 1, level)) if misses else 1.0


def verdict(misses: int, trials: int, level: float, rows: int) -> str:
    """Test each tail at its Bonferroni share of FALSE_ALARM."""
    share = FALSE_ALARM / (2 * rows)
    if at_least(misses, trials, level) <= share:
        return "under"
    return "over" if at_least(trials - misses, trials, 1 - level) <= share else "ok"


def too_few(trials: int, level: float, rows: int) -> bool:
    """Say whether even twice the claimed miss rate would likely pass."""
    return verdict(int(min(2 * level, 1) * trials), trials, level, rows) != "under"


def binomial_interval(hits: int, trials: int) -> tuple[float, float]:
    """Clopper and Pearson's exact 95% interval."""
    low = special.betaincinv(hits, trials - hits + 1, 0.025) if hits else 0
    high = special.betaincinv(hits + 1, trials - hits, 0.975) if hits < trials else 1
    return float(low), float(high)


def coverage(
    cases: list[Case], arms: tuple[str, ...], trials: int, workers: Workers
) -> list[Coverage]:
    defined = [case for case in cases if case.level]
    totals, rows = iter(list(_totals(Trials, defined, trials, workers))), []
    for case in cases:
        head = case.label, arms[case.arm], case.samples, case.level or case.delta, case.side
        if not case.level:
            rows.append(Coverage(*head))
            continue
        missed, finite, distance = next(totals).tolist()
        misses = int(missed)
        covered = (trials - misses) / trials, *binomial_interval(trials - misses, trials)
        width = distance / finite if finite else None
        found = verdict(misses, trials, case.level, len(defined))
        rows.append(Coverage(*head, trials, misses, *covered, finite / trials, width, found))
    return rows


def ranks(cases: list[Case], arms: tuple[str, ...], trials: int, workers: Workers) -> list[Ranks]:
    """Test by Pearson's χ² that the true mean falls in each of the M pieces equally often."""
    rows = []
    for case, counts in zip(cases, _totals(RankTrials, cases, trials, workers), strict=True):
        statistic = ((counts - counts.mean()) ** 2).sum() / counts.mean()
        p_value = float(special.chdtrc(len(counts) - 1, statistic))
        uniform = p_value > FALSE_ALARM / len(cases)
        rows.append(Ranks(arms[case.arm], case.samples, counts.astype(np.int64), p_value, uniform))
    return rows


def _totals(
    kind: type[Trials], cases: list[Case], trials: int, workers: Workers
) -> Iterator[Floats]:
    splits = [case.split(trials) for case in cases]
    jobs = (
        kind(case, range(start, min(start + split.step, trials)))
        for case, split in zip(cases, splits, strict=True)
        for start in split
    )
    with closing(workers.run(jobs, sum(map(len, splits)))) as results:
        for split in splits:
            yield sum((next(results)["totals"] for _ in split), np.zeros(1))
