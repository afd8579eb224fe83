"""What JMH writes with `-rf json`."""

from collections.abc import Sequence
from typing import Any

from mars_cli.data.formats.tools.suite import Benchmark, Samples, Suite, with_parameters
from mars_cli.data.options import Reading, fold
from mars_cli.data.records import PROCESS
from mars_cli.data.units import in_seconds
from mars_cli.errors import InputError, listing, unknown

_TOOL = "JMH"


def read(document: Any, file: str) -> Suite | None:
    if "primaryMetric" not in document[0]:
        return None
    suite = Suite(_TOOL, "Give it -f 5 -i 5, in the mode avgt, thrpt or ss")
    for place, result in enumerate(document, 1):
        parameters = result.get("params") or {}
        path = result["benchmark"].split(".")  # the package, the class and the method
        benchmark = Benchmark(
            short=with_parameters(".".join(path[-2:]), parameters),
            full=with_parameters(result["benchmark"], parameters),
        )
        forks = result["primaryMetric"].get("rawData") or []
        if not any(forks):
            suite.drop(benchmark.short, "histograms and summaries")
        for fork, scores in enumerate(forks):
            if scores:
                figures = _secondary(result, fork) | _primary(result, fork)
                own = {"method": path[-1], "mode": result["mode"], PROCESS: f"{place}.{fork + 1}"}
                suite.samples.append(Samples(place, benchmark, figures, parameters | own))
    return suite


def _primary(result: dict[str, Any], fork: int) -> dict[str, list[str]]:
    """Convert the scores from a unit such as us/op or ops/ms."""
    metric = result["primaryMetric"]
    scores = map(float, metric["rawData"][fork])
    above, below = metric["scoreUnit"].split("/")
    if above == "ops":
        return {"rate": [repr(score / in_seconds(1, below)) for score in scores]}
    return {"time": [repr(in_seconds(score, above)) for score in scores]}


def _secondary(result: dict[str, Any], fork: int) -> dict[str, list[str]]:
    """Return what profilers such as `-prof gc` saved for every iteration."""
    shape = list(map(len, result["primaryMetric"]["rawData"]))
    figures = {}
    for name, metric in (result.get("secondaryMetrics") or {}).items():
        if list(map(len, metric.get("rawData") or [])) == shape:
            figures[name.removeprefix("·")] = metric["rawData"][fork]
    return figures


def keep_one_mode(suites: Sequence[Suite], reading: Reading) -> None:
    """Keep the mode that --where names. Modes measure different things, so several are refused."""
    suites = [suite for suite in suites if suite.tool == _TOOL]
    modes = {samples.labels["mode"] for suite in suites for samples in suite.samples}
    tests = [test.partition("=") for test in reading.where]
    named = {value.strip() for column, _, value in tests if fold(column) == "mode"}
    chosen = modes & named if named else modes
    if len(chosen) > 1:
        raise InputError(
            f"JMH's modes do not mix, and there are several: {listing(sorted(chosen))}. Keep one, "
            f"as in --where mode={min(chosen)}"
        )
    for suite in suites:
        kept = [samples for samples in suite.samples if samples.labels["mode"] in chosen]
        if suite.samples and not kept:
            own = {samples.labels["mode"] for samples in suite.samples}
            raise InputError(f"--where: {unknown('mode', min(named), sorted(own))}")
        suite.samples = kept
