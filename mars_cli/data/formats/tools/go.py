"""What `go test -bench` prints, with or without -json. Go's proposal 14313 defines the format."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from mars_cli.data.formats.source import Source
from mars_cli.data.formats.tools.suite import BYTE_RATE, CRASH, Benchmark, Figures, Run, Suite

_NUMBER = r"[+-]?(?:\d+(?:\.\d*)?(?:e[+-]?\d+)?|Inf)|NaN"
# The iterations, then pairs of a value and a unit. Printing can push them to a later line.
_FIGURES = re.compile(rf"\s*+[1-9]\d*+((?:\s++(?:{_NUMBER}) \S++)++)(?:\s|$)")
_SETTING = re.compile(r"([a-z][^\sA-Z:]*):(?:[ \t]+(.*))?")
_DIRECTION = re.compile(r"Unit\s+(\S+)\s.*\bbetter=(higher|lower)\b")
_ENDING = re.compile(r"--- (FAIL|SKIP): (Benchmark\S*)")
_CRASH = re.compile(r"FAIL\s+(\S+)|panic: |fatal error: ")
_UNITS = {"ns/op": ("time", 1e9), "MB/s": (BYTE_RATE, 1e-6)}  # our name, and what to divide by


def read(source: Source) -> Suite:
    reader = _Reader()
    for line, text in _lines(source.text.decode()):
        reader.take(line, text)
    return reader.finish()


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Number the lines. With -json they come in pieces, and those of packages may be mixed."""
    by_package: dict[str, list[tuple[int, str]]] = {}
    for line, written in enumerate(text.splitlines(), 1):
        package, piece = _event(written)
        lines = by_package.setdefault(package, [])
        if lines and not lines[-1][1].endswith("\n"):
            piece = lines.pop()[1] + piece
        lines.append((line, piece))
    return ((line, text.rstrip("\n")) for lines in by_package.values() for line, text in lines)


def _event(line: str) -> tuple[str, str]:
    """Return the package and the output. A line that is no event of -json is its own output."""
    with suppress(ValueError):
        if line.startswith("{") and "Action" in (event := json.loads(line)):
            return str(event.get("Package", "")), str(event.get("Output", ""))
    return "", f"{line}\n"


class _Reader:
    def __init__(self) -> None:
        self._suite = Suite("go test", "Give it -bench . -count 10", place="line")
        self._settings: dict[str, str] = {}
        self._name = ""  # the latest
        self._is_running = False  # Go has printed that name, and no figures for it yet
        self._has_failed = False  # in this package
        self._line = 0

    def take(self, line: int, text: str) -> None:
        self._line = line
        name = _name(text)
        # Go puts a tab after a name, or nothing. Other words are what the benchmark printed.
        if name and ("\t" in text or len(text.split()) == 1 or _figures(text.removeprefix(name))):
            self._name, self._is_running = name, "\t" in text
            text = text.removeprefix(name)
        figures = _figures(text)
        if ending := _ENDING.search(text):
            self._end(ending[2], failed=ending[1] == "FAIL")
        elif figures and self._name and (name or self._is_running or "time" in figures):
            self._add(self._name, figures)
        elif crash := _CRASH.match(text.lstrip() if name else text):
            self._crash(package=crash[1])
        elif direction := _DIRECTION.match(text):
            figure = _UNITS[direction[1]][0] if direction[1] in _UNITS else direction[1]
            self._suite.minimize[figure] = direction[2] == "lower"
        elif setting := _SETTING.fullmatch(text):
            self._settings = self._settings | {setting[1]: (setting[2] or "").strip()}
        elif " ns/op" in text and "NaN" not in text:
            self._suite.drop(self._name, "lines that cannot be read")

    def finish(self) -> Suite:
        """Return the suite, in which the settings that vary are columns."""
        if self._is_running:
            self._add(self._name, {}, CRASH)
        runs = self._suite.runs
        keys = dict.fromkeys(key for run in runs for key in run.labels)
        varied = [key for key in keys if len({run.labels.get(key) for run in runs}) > 1]
        for at, run in enumerate(runs):
            runs[at] = replace(run, labels={key: run.labels.get(key, "") for key in varied})
        return self._suite

    def _add(self, name: str, figures: Figures, exit_code: str = "0") -> None:
        package = self._settings.get("pkg")
        benchmark = Benchmark(name, f"{package}.{name}" if package else name)
        self._suite.runs.append(Run(self._line, benchmark, figures, self._settings, "", exit_code))
        self._is_running = False
        self._has_failed |= exit_code == CRASH

    def _end(self, name: str, failed: bool) -> None:
        """Here a name may lack the number of processors, as in BenchmarkGet for BenchmarkGet-8."""
        last = self._suite.runs[-1].benchmark.short if self._suite.runs else ""
        processors = re.search(r"-\d+$", self._name if self._is_running else last)
        is_parent = self._has_failed and last.startswith(f"{name}/")
        if processors and name not in (last, self._name if self._is_running else ""):
            name += processors[0]
        self._is_running = False
        if not failed:
            self._suite.drop(name, "skips")
        elif not is_parent:
            self._add(name, {}, CRASH)

    def _crash(self, package: str | None) -> None:
        """A benchmark that crashes at once has no name printed. A failed package's is last."""
        if self._is_running:
            self._add(self._name, {}, CRASH)
        elif package and not self._has_failed:
            self._add(f"the rest of {package}", {}, CRASH)
        if package:
            self._has_failed = False


def _name(text: str) -> str:
    """Return the name that starts a line. By Go's rule, "Benchmarking" is none."""
    if not text.startswith("Benchmark") or text.removeprefix("Benchmark")[:1].islower():
        return ""
    return text.split()[0]


def _figures(text: str) -> Figures:
    match = _FIGURES.match(text)
    words = match[1].split() if match else []
    figures = {}
    for value, unit in zip(words[::2], words[1::2], strict=True):
        name, divisor = _UNITS.get(unit, (unit, 1))
        figures[name] = float(value) / divisor
    return figures
