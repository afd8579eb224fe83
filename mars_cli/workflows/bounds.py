"""`mars bounds`: an interval for each observed arm."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from mars_cli.errors import InputError, unknown
from mars_cli.specs import as_name
from mars_cli.stats.contrasts.base import Contrast, Risk
from mars_cli.stats.contrasts.unpaired import unpaired
from mars_cli.stats.intervals.binomial import beta_bounds
from mars_cli.stats.intervals.skew_t import jump, skew_t
from mars_cli.stats.intervals.typical_values import typical_values
from mars_cli.stats.sample import Sample, sample_key
from mars_cli.stats.shape import looks_skewed

METHODS = ("auto", "typical-values", "skew-t", "binomial")


@dataclass(frozen=True)
class Estimate:
    arm: str
    count: int
    mean: float
    low: float
    high: float
    method: str


def estimates(
    samples: dict[str, Sample], method: str, error: Fraction, seed: int
) -> list[Estimate]:
    """Return intervals that each miss their mean with chance `error`."""
    if (method := as_name(str(method))) not in METHODS:
        raise unknown("method", method, METHODS)
    binary = all(sample.binary for sample in samples.values())
    if method == "binomial" and not binary:
        raise InputError("the method binomial needs rewards that are all 0 or 1. Choose another.")
    if method not in ("auto", "binomial") and any(s.weights is not None for s in samples.values()):
        raise InputError("counts are bounded by the method binomial. Leave out --method.")
    jumps, found = jump(np.concatenate([s.rewards for s in samples.values()])[None]), []
    for arm, sample in samples.items():
        own = method
        if method == "auto":
            skewed = not binary and (jumps[0] > 0 or looks_skewed(sample.rewards, len(samples)))
            own = "binomial" if binary else "skew-t" if skewed else "typical-values"
        if own == "binomial":
            low, high = beta_bounds(sample.total, sample.count, float(error / 2))
        elif own == "skew-t":
            low, high = skew_t(np.sort(sample.rewards)[None], jumps, float(error / 2))
        else:
            low, high = typical_values(sample.rewards[None], sample_key(seed), error / 2)
        found.append(Estimate(arm, sample.count, sample.mean, low.item(), high.item(), own))
    return found


def differences(samples: dict[str, Sample], baseline: str, error: Fraction) -> dict[str, Contrast]:
    """Return every other arm's contrast with the baseline, as `mars decide` has it."""
    names, risk = list(samples), Risk(float(error / max(math.comb(len(samples), 2), 1)))
    others = [at for at, name in enumerate(names) if name != baseline]
    found = unpaired(list(samples.values()), risk).against(others, names.index(baseline))
    return {names[at]: contrast for at, contrast in zip(others, found, strict=True)}
