"""What `hyperfine --export-json` writes."""

from itertools import compress
from typing import Any

from mars_cli.data.formats.tools.suite import Samples, Suite, with_parameters

_DID_NOT_RUN = (None, "126", "127")  # killed by a signal, or the shell could not start it
_HIDDEN_MEMORY = (
    "hyperfine saves the peak memory of all its runs so far, and an earlier command's hides this "
    "one's. Run hyperfine once for each command and give all the files, or use `mars measure`."
)


def read(document: Any, file: str) -> Suite | None:
    if "command" not in document["results"][0]:
        return None
    suite = Suite("hyperfine", "Give it --export-json, and enough --runs that succeed")
    suite.gap_problems["memory"] = _HIDDEN_MEMORY
    suite.exit_code = _usual_exit_code(document["results"])
    if suite.exit_code != "0":
        suite.notes.append(f"kept the runs, which all exited with {suite.exit_code}.")
    earlier_peak = None
    for place, result in enumerate(document["results"], 1):
        command, parameters = result["command"], result.get("parameters") or {}
        benchmark = suite.new_benchmark(command, with_parameters(command, parameters))
        figures = {"time": result.get("times") or []}
        if not figures["time"]:
            suite.drop(benchmark.full, "summaries")
            continue
        memory = result.get("memory_usage_byte")
        if memory and set(memory) != {earlier_peak}:
            figures["memory"] = memory
            earlier_peak = memory[-1]

        codes = result.get("exit_codes") or ["0"] * len(figures["time"])
        succeeded = [code == suite.exit_code for code in codes]
        for _ in range(succeeded.count(False)):
            suite.drop(benchmark.full, "failed runs")
        if any(succeeded):
            kept = {name: list(compress(cells, succeeded)) for name, cells in figures.items()}
            suite.samples.append(Samples(place, benchmark, kept, parameters))
    return suite


def _usual_exit_code(results: list[Any]) -> str:
    """A command such as grep may always exit with 1. If its rivals do not, it has failed."""
    codes = {code for result in results for code in result.get("exit_codes") or ["0"]}
    if len(codes) == 1 and codes.isdisjoint(_DID_NOT_RUN):
        return str(codes.pop())
    return "0"
