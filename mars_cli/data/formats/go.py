"""What `go test -bench` prints."""

import re
from collections import Counter

from mars_cli.data.formats.benchmarks import Timings
from mars_cli.data.formats.source import Source
from mars_cli.data.records import Records

# The first figure counts iterations. What a benchmark prints can push the figures to a later line.
_FIGURES = re.compile(r"(?:Benchmark\S*+)?\s++\d++\s++(\d++\.?\d*+) ns/op(?:\s|$)")


def is_output(text: bytes) -> bool:
    return b" ns/op" in text and bool(re.search(rb"(?m)^(goos: |Benchmark\S*+\s++\d++\s)", text))


def read(source: Source) -> Records:
    timings = Timings("go test", "Give it -bench . -count 10")
    package, name, found = "", "", []
    for line, text in enumerate(source.text.decode().splitlines(), 1):
        if text.startswith("pkg: "):
            package = text[5:].strip()
        elif text.startswith("Benchmark"):
            name = text.split()[0]
        if failed := re.search(r"--- (?:FAIL|SKIP): (Benchmark\S*)", text):
            timings.drop(failed[1], "failures and skips")
        elif name and (figures := _FIGURES.match(text)):
            found.append((line, package, name, f"{figures[1]}e-9"))
        elif " ns/op" in text or (text.startswith("Benchmark") and "/op" in text):
            timings.drop(name, "lines with no time that can be read")
    packages = Counter(who for _, who in {row[1:3] for row in found})
    timings.rows = [(n, f"{at}.{who}" if packages[who] > 1 else who, t) for n, at, who, t in found]
    return timings.records(source.name, "line")
