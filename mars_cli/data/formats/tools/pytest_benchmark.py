"""What `pytest --benchmark-json` writes."""

from typing import Any

from mars_cli.data.formats.tools.suite import Suite


def read(document: Any, file: str) -> Suite | None:
    if "machine_info" not in document:
        return None
    suite = Suite("pytest-benchmark", "Give pytest --benchmark-save-data")
    for place, result in enumerate(document["benchmarks"], 1):
        benchmark = suite.new_benchmark(result["name"], result.get("fullname", result["name"]))
        times = result["stats"].get("data")
        if times:
            suite.add(place, benchmark, "time", times)
        else:
            suite.drop(benchmark.short, "summaries")
    return suite
