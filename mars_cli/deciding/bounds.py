"""`mars bounds`: an interval for each observed arm."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from mars_cli.core.intervals.binomial import beta_bounds
from mars_cli.core.intervals.method import exact
from mars_cli.core.intervals.skew_t import FEWEST, jump, skew_t
from mars_cli.core.intervals.typical_values import fewest, typical_values
from mars_cli.core.sample import Sample, sample_key
from mars_cli.data.table import Table
from mars_cli.deciding.checks.columns import unused_columns
from mars_cli.deciding.checks.widenings import unit_columns
from mars_cli.deciding.decide import decide
from mars_cli.deciding.evidence import Evidence
from mars_cli.deciding.metric import Metric
from mars_cli.deciding.parts import parts_of
from mars_cli.deciding.question import Question
from mars_cli.deciding.record import Row
from mars_cli.deciding.shape import looks_skewed
from mars_cli.errors import InputError, listing, unknown
from mars_cli.specs import as_name

METHODS = ("auto", "typical-values", "skew-t", "binomial")
_ELSEWHERE = "`mars decide` has the flags that settle this."


@dataclass(frozen=True)
class Estimate:
    arm: str
    count: int
    mean: float
    low: float
    high: float
    method: str


@dataclass(frozen=True)
class Bounded:
    """What `mars bounds` found."""

    metric: Metric
    level: float
    estimates: list[Estimate]  # the best mean first
    samples: dict[str, Sample]
    baseline: str | None
    differences: dict[str, Row]  # each arm against the baseline, if there is one
    notes: list[str]
    doubts: list[str]


def bound(table: Table, question: Question, method: str) -> Bounded:
    question = question.about(table.arms.texts)
    [part] = parts_of({None: table}, question)
    samples = dict(zip(part.arms, part.evidence.samples, strict=True))
    error = 1 - exact(question.level)
    found = estimates(samples, method, error, question.seed)
    notes = _cautions(found, samples, error)
    doubts = []
    for column in unit_columns(part, list(unused_columns(part))) if len(samples) > 1 else ():
        by_unit = part.redesigned(units=column.as_units()).evidence
        found = [_covering_units(one, by_unit, arm, error) for arm, one in enumerate(found)]
        doubts.append(
            f"Rewards with the same '{column.name}' are alike, so each value is one unit."
        )
    found.sort(key=lambda estimate: estimate.mean, reverse=not part.metric.minimize)
    differences = {}
    if question.baseline is not None:
        decision = decide(table, question)
        differences = {row.arm: row for row in decision.rows}
        doubts += [*decision.doubts, _ELSEWHERE] if decision.doubts else []
    return Bounded(
        metric=part.metric,
        level=question.level,
        estimates=found,
        samples=samples,
        baseline=question.baseline,
        differences=differences,
        notes=notes,
        doubts=doubts,
    )


def _covering_units(estimate: Estimate, evidence: Evidence, arm: int, error: Fraction) -> Estimate:
    values = np.sort(evidence.unit_values(arm))[None]
    lows, highs = skew_t(values, jump(values), float(error / 2))
    low, high = min(estimate.low, lows.item()), max(estimate.high, highs.item())
    return replace(estimate, low=low, high=high, method="skew-t")


def estimates(
    samples: dict[str, Sample], method: str, error: Fraction, seed: int
) -> list[Estimate]:
    """Return intervals that each miss their mean with chance `error`."""
    method = as_name(str(method))
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    binary = all(sample.binary for sample in samples.values())
    counted = any(sample.weights is not None for sample in samples.values())
    if method == "binomial" and not binary:
        raise InputError("the method binomial needs rewards that are all 0 or 1. Choose another.")
    if counted and method not in ("auto", "binomial"):
        raise InputError("counts are bounded by the method binomial. Leave out --method.")
    if binary and method == "auto":
        method = "binomial"
    jumps = jump(np.concatenate([sample.rewards for sample in samples.values()])[None])
    found = []
    for arm, sample in samples.items():
        own = method
        if method == "auto":
            skewed = jumps[0] > 0 or looks_skewed(sample.rewards, len(samples))
            own = "skew-t" if skewed else "typical-values"
        if own == "binomial":
            low, high = beta_bounds(sample.total, sample.count, float(error / 2))
        elif own == "skew-t":
            low, high = skew_t(np.sort(sample.rewards)[None], jumps, float(error / 2))
        else:
            low, high = typical_values(sample.rewards[None], sample_key(seed), error / 2)
        found.append(Estimate(arm, sample.count, sample.mean, low.item(), high.item(), own))
    return found


def _cautions(found: list[Estimate], samples: dict[str, Sample], error: Fraction) -> list[str]:
    """Say which arms have too few rewards, and which do not suit the method that was asked for."""
    notes = []
    for method, need in (("typical-values", fewest(error / 2)), ("skew-t", FEWEST)):
        short = [one for one in found if one.method == method and one.count < need]
        if short:
            counts = listing((f"{one.arm} has {one.count}" for one in short), 5)
            notes.append(
                f"an interval at this level needs {need} observations an arm, but {counts}. "
                "Measure more, or lower --level."
            )
    bounded = [one for one in found if one.method == "typical-values" and math.isfinite(one.low)]
    skewed = [one.arm for one in bounded if looks_skewed(samples[one.arm].rewards, len(samples))]
    if skewed:
        notes.append(
            f"the level may not hold for {listing(skewed, 5)}, with skew. Leave out --method."
        )
    return notes
