"""The samples in a benchmark tool's file, and how they become records."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mars_cli.data.records import BENCHMARK, Figure, Records, check_rows
from mars_cli.data.table import BYTES, PER_SECOND, SECONDS
from mars_cli.errors import InputError, listing

# The figures that go by one name in every tool. The first that a file has is its default.
_USUAL = {
    "time": Figure(SECONDS),
    "rate": Figure(PER_SECOND, minimize=False),
    "cpu": Figure(SECONDS),
    "memory": Figure(BYTES),
}


@dataclass(frozen=True)
class Benchmark:
    """What was measured. The short name is shown wherever no other benchmark has it."""

    short: str
    full: str


@dataclass(frozen=True)
class Samples:
    """Some samples of one benchmark."""

    place: int
    benchmark: Benchmark
    figures: Mapping[str, Sequence[str]]  # a number for each sample, as text
    labels: Mapping[str, str] = field(default_factory=dict)  # further columns, such as parameters

    def __post_init__(self) -> None:
        cells = [cell for column in self.figures.values() for cell in column]
        texts = [self.benchmark.short, self.benchmark.full, *self.labels.values(), *cells]
        if set(map(type, texts)) != {str} or len(set(map(len, self.figures.values()))) != 1:
            raise ValueError("this is not what the tool writes")

    def __len__(self) -> int:
        return len(next(iter(self.figures.values())))


@dataclass
class Suite:
    """One file of a tool."""

    tool: str
    remedy: str  # how to have it save enough samples
    place: str = "benchmark"  # what a message calls a place in the file
    samples: list[Samples] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    gap_problems: dict[str, str] = field(default_factory=dict)  # by figure
    exit_code: str = "0"  # of the runs that were kept
    _dropped: dict[str, Counter[str]] = field(default_factory=dict)  # by cause, then by name
    _repeats: Counter[str] = field(default_factory=Counter)

    def new_benchmark(self, short: str, full: str) -> Benchmark:
        """Keep apart what was measured apart, such as one command against itself."""
        self._repeats[full] += 1
        repeat = self._repeats[full]
        if repeat == 1:
            return Benchmark(short, full)
        return Benchmark(f"{short} #{repeat}", f"{full} #{repeat}")

    def drop(self, name: str, cause: str) -> None:
        self._dropped.setdefault(cause, Counter())[name] += 1

    def records(self, file: str, shown: Mapping[Benchmark, str]) -> Records:
        """Return a row for each sample, in which `shown` names the benchmark."""
        if not self.samples:
            raise InputError(f"{file} is from {self.tool}, but holds no samples. {self.remedy}.")
        sizes = list(map(len, self.samples))
        check_rows(file, sum(sizes))
        figures = self._figures()
        labels = dict.fromkeys(name for samples in self.samples for name in samples.labels)
        header = list(dict.fromkeys([BENCHMARK, *figures, *labels]))

        def cells(samples: Samples, column: str) -> Sequence[str]:
            if column == BENCHMARK:
                return [shown[samples.benchmark]] * len(samples)
            if column in figures:
                return samples.figures.get(column, [""] * len(samples))
            return [samples.labels.get(column, "")] * len(samples)

        columns = {
            column: [cell for samples in self.samples for cell in cells(samples, column)]
            for column in header
        }
        places = np.repeat([samples.place for samples in self.samples], sizes)
        notes = [f"{file}: {note}" for note in self._notes()]
        return Records.of(
            file, columns, places, notes=notes, place=self.place, figures=figures, from_tool=True
        )

    def _figures(self) -> dict[str, Figure]:
        names = dict.fromkeys(name for samples in self.samples for name in samples.figures)
        figures = {name: figure for name, figure in _USUAL.items() if name in names}
        for name in names:
            figure = figures.get(name) or _own_figure(name)
            figures[name] = replace(figure, gap_problem=self.gap_problems.get(name, ""))
        return figures

    def _notes(self) -> list[str]:
        notes = list(self.notes)
        for cause, counts in self._dropped.items():
            dropped = (f"{count} of {name}" for name, count in counts.items())
            notes.append(f"left out {cause}: {listing(dropped, 5)}.")
        sizes = Counter[Benchmark]()
        for samples in self.samples:
            sizes[samples.benchmark] += len(samples)
        if min(sizes.values()) < 3:
            notes.append(f"some benchmarks have under 3 samples. {self.remedy}.")
        return notes


def _own_figure(name: str) -> Figure:
    """Describe a figure that keeps the tool's name. It is a cost, unless it is per second."""
    if name in ("B/op", "gc.alloc.rate.norm"):
        return Figure(BYTES)
    return Figure(minimize=not name.endswith(("/s", "/sec", "_per_second")))


def with_parameters(name: str, parameters: Mapping[str, str]) -> str:
    settings = ", ".join(f"{key}={value}" for key, value in sorted(parameters.items()))
    return f"{name} ({settings})" if parameters else name


def shown_names(suites: Sequence[Suite], arm_per_file: bool) -> dict[Benchmark, str]:
    """Name the benchmarks of all the files alike: in short, unless that would merge two.

    Where each file is an arm, it may be a package or a checkout of its own. Then only two
    benchmarks in one file make a short name unclear.
    """
    by_file = [{samples.benchmark for samples in suite.samples} for suite in suites]
    every = set[Benchmark]().union(*by_file)
    unclear: set[str] = set()
    for benchmarks in by_file if arm_per_file else [every]:
        bearers = Counter(benchmark.short for benchmark in benchmarks)
        unclear.update(short for short, count in bearers.items() if count > 1)
    return {one: one.full if one.short in unclear else one.short for one in every}
