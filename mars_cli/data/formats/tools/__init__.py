"""The files of benchmark tools. A new tool that writes JSON is a file here and a line below."""

from typing import Any

from mars_cli.data.formats.tools import criterion, google, hyperfine, jmh, pyperf, pytest_benchmark
from mars_cli.data.formats.tools.suite import Suite
from mars_cli.errors import InputError

# Each returns None for another tool's document.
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
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError, ZeroDivisionError):
            continue
        if suite is not None:
            return suite
    return None
