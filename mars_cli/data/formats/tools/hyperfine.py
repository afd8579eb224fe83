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
        succeeded = _successes(suite, benchmark.full, codes)
        if any(succeeded):
            kept = {name: list(compress(cells, succeeded)) for name, cells in figures.items()}
            suite.samples.append(Samples(place, benchmark, kept, parameters))
    return suite


def _successes(suite: Suite, name: str, codes: list[str | None]) -> list[bool]:
    """Mark the runs that count. A command such as grep may always exit with 1."""
    success = "0"
    if len(set(codes)) == 1 and codes[0] not in ("0", *_DID_NOT_RUN):
        success = str(codes[0])
        suite.notes.append(f"kept the runs of {name}, which all exited with {success}.")
    for code in codes:
        if code != success:
            suite.drop(name, "failed runs")
    return [code == success for code in codes]
