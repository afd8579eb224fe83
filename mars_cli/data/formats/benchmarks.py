"""The JSON of hyperfine, pytest-benchmark and Google Benchmark, as `benchmark` and `time`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mars_cli.data.records import SAMPLE, Block, Columns, Records, check_rows
from mars_cli.data.units import in_seconds
from mars_cli.errors import InputError, listing


@dataclass
class Timings:
    tool: str
    remedy: str  # how to have it save enough samples
    rows: list[tuple[int, str, str]] = field(default_factory=list)  # a place, a name and seconds
    dropped: dict[str, Counter[str]] = field(default_factory=dict)  # by cause, then by name

    def drop(self, name: str, cause: str) -> None:
        self.dropped.setdefault(cause, Counter())[name] += 1

    def records(self, name: str, place: str) -> Records:
        notes = [
            f"left out {cause}: {listing((f'{n} of {who}' for who, n in names.items()), 5)}."
            for cause, names in self.dropped.items()
        ]
        if not self.rows:
            raise InputError(f"{name} is from {self.tool}, but holds no samples. {self.remedy}.")
        check_rows(name, len(self.rows))
        places, *cells = map(list, zip(*self.rows, strict=True))
        if min(Counter(cells[0]).values()) < 3:
            notes.append(f"some benchmarks have under 3 samples. {self.remedy}.")

        def blocks(columns: Columns) -> Iterator[Block]:
            yield np.array(places), {at: cells[at] for at in columns.wanted}

        sample = [[who, time] for _, who, time in self.rows[:SAMPLE]]
        notes = [f"{name}: {note}" for note in notes]
        return Records(name, ["benchmark", "time"], sample, blocks, notes, place, timings=True)


def read(name: str, document: dict[str, Any]) -> Records | None:
    """Return the timings in a tool's document, or None if it is no tool's."""
    try:
        if "machine_info" in document and "benchmarks" in document:
            timings = _pytest_benchmark(document["benchmarks"])
        elif "context" in document and "benchmarks" in document:
            timings = _google(document["benchmarks"])
        elif "results" in document and "command" in document["results"][0]:
            timings = _hyperfine(document["results"])
        else:
            return None
    except (KeyError, IndexError, TypeError, ValueError, AttributeError):
        return None
    texts = all(isinstance(cell, str) for row in timings.rows for cell in row[1:])
    return timings.records(name, "benchmark") if texts else None


def _distinct(names: list[str]) -> Iterator[str]:
    """Keep apart what was measured apart, such as one command against itself."""
    seen = Counter[str]()
    for name in names:
        seen[name] += 1
        yield f"{name} #{seen[name]}" if seen[name] > 1 else name


def _hyperfine(results: list[Any]) -> Timings:
    timings = Timings("hyperfine", "Give it --export-json, and enough --runs that succeed")
    for at, name in enumerate(_distinct([result["command"] for result in results])):
        times = [*(results[at].get("times") or [])]
        for time, code in zip(
            times, results[at].get("exit_codes") or "0" * len(times), strict=False
        ):
            if code == "0":
                timings.rows.append((at + 1, name, time))
            else:
                timings.drop(name, "failed runs")
        if not times:
            timings.drop(name, "summaries")
    return timings


def _pytest_benchmark(results: list[Any]) -> Timings:
    timings = Timings("pytest-benchmark", "Give pytest --benchmark-save-data")
    key = "name" if len({result["name"] for result in results}) == len(results) else "fullname"
    for at, name in enumerate(_distinct([result[key] for result in results])):
        times = results[at]["stats"].get("data") or []
        timings.rows += [(at + 1, name, time) for time in times]
        if not times:
            timings.drop(name, "summaries")
    return timings


def _google(results: list[Any]) -> Timings:
    remedy = "Give it --benchmark_repetitions=10 --benchmark_report_aggregates_only=false"
    timings = Timings("Google Benchmark", remedy)
    for at, result in enumerate(results, 1):
        name = result.get("run_name") or result["name"]
        if result.get("error_occurred") or result.get("skipped"):
            timings.drop(name, "errors and skips")
        elif result.get("run_type") == "aggregate":
            timings.drop(name, "aggregates")
        else:
            seconds = in_seconds(float(result["real_time"]), result["time_unit"])
            timings.rows.append((at, name, repr(seconds)))
    return timings
