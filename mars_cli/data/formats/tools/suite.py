"""The samples in a benchmark tool's file."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

Figures = dict[str, float]  # by name. Times are in seconds, sizes in bytes and rates a second
CRASH = "crash"  # in place of an exit code
ITEM_RATE, BYTE_RATE = "items_per_second", "bytes_per_second"


@dataclass(frozen=True)
class Benchmark:
    """What was measured. The short name is shown wherever no other benchmark has it."""

    short: str
    full: str


@dataclass(frozen=True)
class Run:
    """One sample of a benchmark, or one try that failed."""

    place: int
    benchmark: Benchmark
    figures: Figures
    labels: Mapping[str, str] = field(default_factory=dict)  # further columns, such as parameters
    process: str = ""  # the same for runs that shared one
    exit_code: str = "0"


@dataclass
class Suite:
    """One file of a tool."""

    tool: str
    remedy: str  # how to have it save enough samples
    place: str = "benchmark"  # what a message calls a place in the file
    runs: list[Run] = field(default_factory=list)
    # What the file says of some of its figures.
    units: dict[str, str] = field(default_factory=dict)
    minimize: dict[str, bool] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)  # why one cannot be compared
    dropped: dict[str, Counter[str]] = field(default_factory=dict)  # by cause, then by name
    _repeats: Counter[str] = field(default_factory=Counter)

    def new_benchmark(self, short: str, full: str) -> Benchmark:
        """Keep apart what was measured apart, such as one command against itself."""
        self._repeats[full] += 1
        ending = f" #{self._repeats[full]}" if self._repeats[full] > 1 else ""
        return Benchmark(short + ending, full + ending)

    def add(
        self, place: int, benchmark: Benchmark, name: str, values: Iterable[str], process: str = ""
    ) -> None:
        """Add a run for each value of one figure."""
        self.runs += [Run(place, benchmark, {name: float(x)}, process=process) for x in values]

    def drop(self, name: str, cause: str) -> None:
        self.dropped.setdefault(cause, Counter())[name] += 1


def with_parameters(name: str, parameters: Mapping[str, str]) -> str:
    settings = ", ".join(f"{key}={value}" for key, value in sorted(parameters.items()))
    return f"{name} ({settings})" if parameters else name
