"""What is compared: a column, a statistic of it, which way is better, and what loss is allowed."""

import re
from dataclasses import dataclass, replace

from mars_cli.data.table import BYTES, REWARD, SECONDS, Numbers
from mars_cli.data.units import in_seconds, is_time, split_unit
from mars_cli.deciding.standing import Tolerance
from mars_cli.deciding.statistics import statistic_named
from mars_cli.deciding.statistics.statistic import Statistic
from mars_cli.errors import InputError, unknown
from mars_cli.specs import parse_spec, validate

MEAN = statistic_named("mean")
_KEYS = ("statistic", "minimize", "within")
_BYTES = {"b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 2**10, "mib": 2**20, "gib": 2**30}


@dataclass(frozen=True)
class Metric:
    name: str  # of its column
    statistic: Statistic
    minimize: bool
    within: Tolerance | None
    measured_in: str

    @property
    def description(self) -> str:
        """Such as "median of time", or "mean reward" where the column has no name of its own."""
        link = " " if self.name == REWARD else " of "
        return f"{self.statistic.name}{link}{self.name}"

    @property
    def label(self) -> str:
        return self.name if self.statistic == MEAN else f"{self.name} {self.statistic.name}"


@dataclass(frozen=True)
class MetricSpec:
    """A metric as it was asked for, before the data have been seen."""

    column: str | None = None  # None is the table's first
    statistic: Statistic = MEAN
    minimize: bool | None = None  # None leaves it to the format, and then to --minimize
    within: str | float | None = None

    def overridden_by(self, spec: str) -> "MetricSpec":
        """Read `revenue` or `latency:statistic=p95`, with this one's values as the defaults."""
        column, colon, settings = spec.rpartition(":")
        if colon and re.fullmatch(r"mean|median|p[\d.]+", settings):
            raise InputError(f"write --metric {spec} as {column}:statistic={settings}.")
        if not colon or "=" not in settings:
            column, settings = spec, ""
        if not column.strip():
            raise InputError("--metric needs a column's name, as in latency:statistic=p95.")
        found = replace(self, column=column.strip())
        for key, value in parse_spec(f"{column.replace(':', ' ')}:{settings}")[1].items():
            if key == "statistic":
                found = replace(found, statistic=statistic_named(value))
            elif key == "minimize":
                found = replace(found, minimize=validate(value, bool, f"--metric {spec}: minimize"))
            elif key == "within":
                found = replace(found, within=value)
            else:
                raise InputError(f"--metric {spec}: {unknown('key', key, _KEYS)}")
        return found

    def applied_to(self, name: str, column: Numbers, minimize: bool) -> Metric:
        directions = (self.minimize, column.minimize, minimize)
        return Metric(
            name=name,
            statistic=self.statistic,
            minimize=next(direction for direction in directions if direction is not None),
            within=None if self.within is None else tolerance(self.within, column),
            measured_in=column.measured_in,
        )


def tolerance(given: str | float, column: Numbers, flag: str = "--within") -> Tolerance:
    """Read a number, a percentage, or an amount with a unit that suits the column."""
    number, written = _split_amount(given) if isinstance(given, str) else (given, "")
    size = validate(number, float, f"{flag} (a number, or a percentage as in 3%)", ge=0)
    if written == "%":
        return Tolerance(size / 100, relative=True)
    if is_time(written) and column.measured_in == SECONDS:
        return Tolerance(in_seconds(size, written), relative=False)
    if written in _BYTES and column.measured_in == BYTES:
        return Tolerance(size * _BYTES[written], relative=False)
    if is_time(written) or written in _BYTES:
        raise InputError(
            f"{flag} {given}: mars cannot convert that to the rewards' unit. Give a bare number in "
            "their own unit, or a percentage."
        )
    if column.converted and size and not written:
        example = {SECONDS: "ms", BYTES: "MB"}.get(column.measured_in, "%")
        raise InputError(
            f"the rewards were converted, so give {flag} a unit, as in {given}{example}."
        )
    return Tolerance(size, relative=False)


def _split_amount(text: str) -> tuple[str, str]:
    size = re.fullmatch(r"(.*[\d.]) ?([a-z]+)", text.strip().lower())
    if size and size[2] in _BYTES:
        return size[1], size[2]
    return split_unit(text.strip())
