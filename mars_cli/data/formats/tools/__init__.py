"""The files of benchmark tools. A new tool that writes JSON is a file here and a line below."""

from collections.abc import Mapping
from typing import Any

from mars_cli.data.formats.tools import criterion, google, hyperfine, jmh, pyperf, pytest_benchmark
from mars_cli.data.formats.tools.suite import Suite, shown_names
from mars_cli.data.options import Reading
from mars_cli.data.records import Records
from mars_cli.errors import InputError, listing

# Each is given a document whose numbers are text, and returns None if it is another tool's.
_JSON_READERS = (
    hyperfine.read,
    pytest_benchmark.read,
    google.read,
    jmh.read,
    pyperf.read,
    criterion.read_sample,
)


def read_document(document: Any, file: str) -> Suite | None:
    """Return the samples in a JSON document, or None if it is not as any tool writes it."""
    for read in _JSON_READERS:
        try:
            suite = read(document, file)
        except (LookupError, TypeError, ValueError, AttributeError, ZeroDivisionError):
            continue
        if suite is not None:
            return suite
    return None


def as_records(suites: Mapping[str, Suite], reading: Reading) -> dict[str, Records]:
    """Turn each file's samples into records. The files must agree on names and modes."""
    _refuse_unlike_exits(suites)
    jmh.keep_one_mode(list(suites.values()), reading)
    shown = shown_names(list(suites.values()), reading.arm_per_file)
    records = {file: suite.records(file, shown) for file, suite in suites.items()}

    full_names: dict[str, list[str]] = {}
    for benchmark, name in shown.items():
        full_names.setdefault(name, []).append(benchmark.full)
    merged = sorted(" and ".join(sorted(names)) for names in full_names.values() if len(names) > 1)
    if merged:
        first = next(iter(records.values()))
        first.notes.append(f"matched the files' benchmarks by short name: {listing(merged, 1)}.")
    return records


def _refuse_unlike_exits(suites: Mapping[str, Suite]) -> None:
    file_by_code = {suite.exit_code: file for file, suite in suites.items()}
    if len(file_by_code) > 1:
        exits = [f"with {code} in {file}" for code, file in file_by_code.items()]
        raise InputError(
            f"the runs exited {' and '.join(exits)}. A run that fails can look fast, so measure "
            "again when all end alike."
        )
