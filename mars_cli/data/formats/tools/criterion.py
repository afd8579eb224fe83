"""Criterion's sample.json and raw.csv. A sample is the time of many iterations together."""

from pathlib import Path
from typing import Any

from mars_cli.data.formats.tools.suite import Benchmark, Samples, Suite
from mars_cli.data.options import Reading
from mars_cli.data.records import Columns, Records
from mars_cli.data.rows import collect
from mars_cli.data.units import in_seconds, time_unit

_TOOL, _REMEDY = "Criterion", "Give it a larger --sample-size"
_NAME_PARTS = ("group", "function", "value")
_TOTAL = "sample_measured_value"
_NUMBERS = (_TOTAL, "iteration_count", "throughput_num")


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
    stem = Path(path.name.removesuffix(".gz")).stem
    if stem.lower() != "sample":
        return stem
    folders = path.absolute().parent.parts
    if "criterion" in folders[:-2]:
        start = max(at for at, folder in enumerate(folders[:-2]) if folder == "criterion") + 1
        return "/".join(folders[start:-1])
    if path.parent.name in ("new", "base") and path.parent.parent.name:
        return path.parent.parent.name
    return path.parent.name or stem


def _baseline(file: str) -> dict[str, str]:
    """Criterion keeps each saved run in a folder, such as base or new."""
    return {"baseline": Path(file).absolute().parent.name}


def read_raw(records: Records, reading: Reading) -> Suite:
    """Return the samples in a raw.csv that has been opened as a table."""
    suite = Suite(_TOOL, _REMEDY, place=records.place)
    position = {name.lower(): at for at, name in enumerate(records.header)}
    numbers = [position[name] for name in _NUMBERS if name in position]
    texts = {name: position[name] for name in (*_NAME_PARTS, "unit")}
    frame = collect(records, Columns(rewards=numbers, keys=texts), reading)
    baseline = _baseline(records.name)
    for row, place in enumerate(frame.places.tolist()):
        total, iterations, *throughput = (frame.numbers[at][row].item() for at in numbers)
        if place in frame.faults or not (total > 0 and iterations > 0):
            problem = "a sample needs a measured value and iterations. Correct or delete the row."
            raise records.error(place, problem)
        cells = {
            name: frame.texts[at].texts[frame.texts[at].codes[row]] for name, at in texts.items()
        }
        figures = _figures(total / iterations, cells.pop("unit"), throughput)
        if reading.reward_column == _TOTAL and "time" in figures:
            figures[_TOTAL] = figures["time"]  # the totals themselves say nothing
        name = "/".join(filter(None, cells.values()))
        suite.samples.append(Samples(place, Benchmark(name, name), figures, cells | baseline))
    return suite


def _figures(each: float, unit: str, throughput: list[float]) -> dict[str, list[str]]:
    """Describe one iteration. `throughput` holds the items that it handles, if that is given."""
    if not time_unit(unit):  # such as cycles
        return {unit: [repr(each)]}
    seconds = in_seconds(each, unit)
    figures = {"time": [repr(seconds)]}
    if throughput and throughput[0] > 0:
        figures["rate"] = [repr(throughput[0] / seconds)]
    return figures
