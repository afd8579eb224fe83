"""What arms can be compared by. A new statistic is a file here and a line in this list."""

from mars_cli.deciding.statistics import mean, quantile
from mars_cli.deciding.statistics.statistic import Statistic
from mars_cli.errors import InputError, clipped

_KINDS: list[type[Statistic]] = [
    mean.Average,
    quantile.Quantile,
]


def statistic_named(name: str) -> Statistic:
    for kind in _KINDS:
        if statistic := kind.named(name.strip().lower()):
            return statistic
    choices = ", ".join(kind.spellings for kind in _KINDS)
    raise InputError(f"unknown statistic '{clipped(name)}'. Choose from: {choices}.")
