"""What Google Benchmark writes with `--benchmark_out`."""

from typing import Any

from mars_cli.data.cells import is_bare
from mars_cli.data.formats.tools.suite import Benchmark, Samples, Suite
from mars_cli.data.units import in_seconds

_REMEDY = "Give it --benchmark_repetitions=10 --benchmark_report_aggregates_only=false"
_TIMES = {"real_time": "time", "cpu_time": "cpu"}
_RATES = ("items_per_second", "bytes_per_second")
_BOOKKEEPING = {"name", "run_name", "label", "family_index", "per_family_instance_index"}
_BOOKKEEPING |= {"repetitions", "repetition_index", "threads", "iterations"}


def read(document: Any, file: str) -> Suite | None:
    if "context" not in document:
        return None
    suite = Suite("Google Benchmark", _REMEDY)
    benchmarks: dict[tuple[str, str, str], Benchmark] = {}
    for place, result in enumerate(document["benchmarks"], 1):
        name = result.get("run_name") or result["name"]
        if result.get("error_occurred") or result.get("skipped"):
            suite.drop(name, "errors and skips")
        elif result.get("run_type") == "aggregate":
            suite.drop(name, "aggregates")
        else:
            instance = (name, result.get("family_index"), result.get("per_family_instance_index"))
            if instance not in benchmarks:
                benchmarks[instance] = suite.new_benchmark(name, name)
            suite.samples.append(Samples(place, benchmarks[instance], _figures(result)))
    return suite


def _figures(result: dict[str, Any]) -> dict[str, list[str]]:
    """Return a repetition's times and counters. Any other number in it is a counter."""
    figures = {}
    for key, value in result.items():
        if (
            key not in _BOOKKEEPING
            and key not in _TIMES
            and isinstance(value, str)
            and is_bare(value)
        ):
            figures["memory" if key == "max_bytes_used" else key] = [value]
    rates = [key for key in _RATES if key in figures]
    if rates:
        figures["rate"] = figures.pop(rates[0])
    for key, name in _TIMES.items():
        if key in result:
            figures[name] = [repr(in_seconds(float(result[key]), result["time_unit"]))]
    return figures
