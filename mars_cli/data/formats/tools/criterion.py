"""Criterion's sample.json and raw.csv. A sample is the time of many iterations together."""

import csv
import io
from pathlib import Path
from typing import Any

from mars_cli.data.formats.source import Source
from mars_cli.data.formats.tools.suite import Benchmark, Samples, Suite
from mars_cli.data.units import in_seconds, is_time, time_unit
from mars_cli.errors import InputError

_TOOL, _REMEDY = "Criterion", "Give it a larger --sample-size"
_NAME_PARTS = ("group", "function", "value")


def read_sample(document: Any, file: str) -> Suite | None:
    if "iters" not in document:
        return None
    times = [
        repr(in_seconds(float(total) / float(iterations), "ns"))
        for total, iterations in zip(document["times"], document["iters"], strict=True)
    ]
    suite = Suite(_TOOL, _REMEDY)
    name = _name_from_path(Path(file))
    if times:
        suite.samples.append(Samples(1, Benchmark(name, name), {"time": times}, _baseline(file)))
    return suite


def _name_from_path(path: Path) -> str:
    """The file holds no name, but lies in target/criterion/NAME/BASELINE/."""
    if not path.name.startswith("sample.json"):
        return Path(path.name.removesuffix(".gz")).stem
    folders = path.absolute().parent.parts
    if "criterion" in folders[:-2]:
        start = max(at for at, folder in enumerate(folders[:-2]) if folder == "criterion") + 1
        return "/".join(folders[start:-1])
    return folders[-2] if folders[-1] in ("new", "base") else folders[-1]


def _baseline(file: str) -> dict[str, str]:
    """Criterion keeps each saved run in a folder, such as base or new."""
    return {"baseline": Path(file).absolute().parent.name}


def read_raw(source: Source) -> Suite:
    suite = Suite(_TOOL, _REMEDY, place="line")
    baseline = _baseline(source.name)
    rows = csv.DictReader(io.StringIO(source.text.decode(), newline=None))
    for row in rows:
        if row["unit"] == "unit":  # the header again, in files that were joined
            continue
        try:
            parts = {part: row[part] for part in _NAME_PARTS}
            name = "/".join(filter(None, parts.values()))
            samples = Samples(rows.line_num, Benchmark(name, name), _figures(row), parts | baseline)
        except (TypeError, ValueError, ZeroDivisionError):
            problem = "this is not as Criterion writes a sample. Correct it, or delete the row."
            raise InputError(f"{source.name}, line {rows.line_num}: {problem}") from None
        suite.samples.append(samples)
    return suite


def _figures(row: dict[str, str]) -> dict[str, list[str]]:
    each = float(row["sample_measured_value"]) / float(row["iteration_count"])
    if not is_time(time_unit(row["unit"])):  # such as cycles
        return {row["unit"]: [repr(each)]}
    seconds = in_seconds(each, row["unit"])
    figures = {"time": [repr(seconds)]}
    if row["throughput_num"]:
        figures["rate"] = [repr(float(row["throughput_num"]) / seconds)]
    return figures
