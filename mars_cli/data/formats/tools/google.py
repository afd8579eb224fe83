"""What Google Benchmark writes with `--benchmark_out`."""

from contextlib import suppress
from typing import Any

from mars_cli.data.formats.tools.suite import CRASH, Benchmark, Figures, Run, Suite
from mars_cli.data.units import in_seconds

_REMEDY = "Give it --benchmark_repetitions=10 --benchmark_report_aggregates_only=false"
_TIMES = {"real_time": "time", "cpu_time": "cpu"}
_BOOKKEEPING = {"name", "run_name", "label", "family_index", "per_family_instance_index"}
_BOOKKEEPING |= {"repetitions", "repetition_index", "threads", "iterations"}


def read(document: Any, file: str) -> Suite | None:
    if "context" not in document:
        return None
    suite = Suite("Google Benchmark", _REMEDY)
    benchmarks: dict[tuple[str, str, str], Benchmark] = {}
    for place, result in enumerate(document["benchmarks"], 1):
        name = result.get("run_name") or result["name"]
        instance = (name, result.get("family_index"), result.get("per_family_instance_index"))
        if result.get("skipped"):
            suite.drop(name, "skips")
        elif result.get("run_type") == "aggregate":
            suite.drop(name, "aggregates")
        else:
            if instance not in benchmarks:
                benchmarks[instance] = suite.new_benchmark(name, name)
            code = CRASH if result.get("error_occurred") else "0"
            suite.runs.append(Run(place, benchmarks[instance], _figures(result), exit_code=code))
    return suite


def _figures(result: dict[str, Any]) -> Figures:
    """Return a repetition's times and counters. Any other number in it is a counter."""
    figures = {}
    for key, value in result.items():
        if key not in _BOOKKEEPING and key not in _TIMES and not isinstance(value, bool):
            with suppress(TypeError, ValueError):
                figures["memory" if key == "max_bytes_used" else key] = float(value)
    for key, name in _TIMES.items():
        if key in result:
            figures[name] = in_seconds(float(result[key]), result["time_unit"])
    return figures
