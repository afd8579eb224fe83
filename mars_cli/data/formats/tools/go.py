"""What `go test -bench` prints."""

import re

from mars_cli.data.formats.source import Source
from mars_cli.data.formats.tools.suite import Benchmark, Samples, Suite

# The iterations, then pairs of a value and a unit. Printing can push them to a later line.
_FIGURES = re.compile(r"\s++\d++((?:\s++-?\d[\d.e+-]*+ [^\s\d]\S*+)++)(?:\s|$)")
_FAILURE = re.compile(r"--- (?:FAIL|SKIP): (Benchmark\S*)")


def read(source: Source) -> Suite:
    suite = Suite("go test", "Give it -bench . -count 10", place="line")
    package, name = "", ""
    awaits_figures = False
    for line, text in enumerate(source.text.decode().splitlines(), 1):
        if text.startswith("pkg: "):
            package = text.removeprefix("pkg: ").strip()
        name_here = _name(text)
        # Go puts a tab after a name, or nothing. Other words are what the benchmark printed.
        is_printed = awaits_figures and "\t" not in text and len(text.split()) > 1
        if name_here and not is_printed:
            name = name_here
            awaits_figures = True
        figures = _figures(text.removeprefix(name_here))
        failure = _FAILURE.search(text)
        if failure:
            suite.drop(failure[1], "failures and skips")
        elif name and figures and (name_here or "time" in figures):
            name = name_here or name
            awaits_figures = False
            benchmark = Benchmark(name, f"{package}.{name}" if package else name)
            suite.samples.append(Samples(line, benchmark, figures))
        elif " ns/op" in text or (name_here and "/op" in text):
            suite.drop(name, "lines with no time that can be read")
    return suite


def _name(text: str) -> str:
    """Return the name that starts a line. By Go's rule, "Benchmarking" is none."""
    if not text.startswith("Benchmark") or text.removeprefix("Benchmark")[:1].islower():
        return ""
    return text.split()[0]


def _figures(text: str) -> dict[str, list[str]]:
    match = _FIGURES.match(text)
    words = match[1].split() if match else []
    figures = {}
    for value, unit in zip(words[::2], words[1::2], strict=True):
        if unit == "ns/op":
            figures["time"] = [f"{value}e-9"]
        elif unit == "MB/s":
            figures["rate"] = [f"{value}e6"]
        else:
            figures[unit] = [value]
    return figures
