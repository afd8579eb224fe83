"""Verdicts on confidence bounds, from exact binomial tests of their misses."""

from enum import StrEnum, auto

from scipy import special

FALSE_ALARM = 0.001  # an exact method's chance of any false verdict in a table


class Covers(StrEnum):
    """How often a bound holds the mean, against its claim."""

    UNDER = auto()
    OK = auto()
    OVER = auto()


def at_least(misses: int, trials: int, level: float) -> float:
    """Return the binomial chance of that many misses or more."""
    return float(special.betainc(misses, trials - misses + 1, level)) if misses else 1.0


def verdict(misses: int, trials: int, level: float, rows: int) -> Covers:
    """Test each tail at its Bonferroni share of FALSE_ALARM."""
    share = FALSE_ALARM / (2 * rows)
    if at_least(misses, trials, level) <= share:
        return Covers.UNDER
    return Covers.OVER if at_least(trials - misses, trials, 1 - level) <= share else Covers.OK


def too_few(trials: int, level: float, rows: int) -> bool:
    """Say whether even twice the claimed miss rate would likely pass."""
    return verdict(int(min(2 * level, 1) * trials), trials, level, rows) is not Covers.UNDER
