"""Whether the results in a folder of format 1 were edited.

That format kept no digests, so each cell is checked against what the folder's batches give.
"""

import csv
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mars_cli.core.arrays import Floats
from mars_cli.core.outcome import curve_rounds
from mars_cli.data.cells import unescape
from mars_cli.racing.experiment.model import Experiment
from mars_cli.racing.ranking import ALPHA, holm, paired_t
from mars_cli.racing.storage.migrations import batches

# What a cell should hold. NaN is an empty cell, and None is a cell that cannot be worked out.
Cell = str | float | None
Line = dict[str, Cell]  # by column


@dataclass(frozen=True)
class _Played:
    """One policy's batches, put together."""

    regrets: Floats
    curve: Floats
    curve_se: Floats
    pulls: Floats
    wrong: float


def edited(
    folder: Path, stored: dict[str, Any], experiment: Experiment | None
) -> list[Path] | None:
    """Return the results that are not as mars wrote them, or None if a batch is lost.

    `experiment` is the folder's own, if that is at hand.
    """
    job = stored["job"]
    if not isinstance(job.get("runs"), int):
        return None
    played = {}
    for label in stored["batch_runs"]:
        figures = [found for _, found in batches(folder / "checkpoints", stored, label)]
        if not figures or not all(figures):
            return None
        played[label] = _merge(figures)

    summary = [_summary_line(label, played[label], job, experiment) for label in played]
    if job["command"] == "compare":
        summary.sort(key=lambda line: played[str(line["policy"])].curve[-1])
        tests = _tests(played, _baseline(folder / "summary.csv", list(played)))
        for line in summary:
            label = str(line["policy"])
            told = experiment.policies[label].told if experiment else None
            line.update({"told": told, **tests[label]})
    expected = {
        "summary.csv": iter(summary),
        "curves.csv": _curve_lines(played, job["horizon"]),
        "runs.csv": _run_lines(played),
    }
    present = [folder / name for name in expected if (folder / name).exists()]
    return [file for file in present if not _holds(file, expected[file.name])]


def _merge(figures: list[dict[str, Floats]]) -> _Played:
    """Pool the batches with the arithmetic of that release, so that close policies rank alike."""
    mean = np.zeros_like(figures[0]["mean"])
    squares = np.zeros_like(mean)
    runs = 0
    for batch in figures:
        size = len(batch["regret"])
        step = batch["mean"] - mean
        share = size / (runs + size)
        mean += step * share
        squares += batch["squares"] + step**2 * runs * share
        runs += size
    return _Played(
        regrets=np.concatenate([batch["regret"] for batch in figures]),
        curve=mean,
        curve_se=np.sqrt(squares / (runs * (runs - 1) or math.nan)),
        pulls=np.sum([batch["pulls"] for batch in figures], axis=0),
        wrong=sum(float(batch["wrong"]) for batch in figures),
    )


def _summary_line(
    label: str, played: _Played, job: dict[str, Any], experiment: Experiment | None
) -> Line:
    best_share = None
    if experiment:
        best_share = played.pulls[experiment.gaps == 0].sum() / played.pulls.sum()
    [name] = [policy["name"] for policy in job["policies"] if policy["label"] == label]
    return {
        "policy": label,
        "runs": job["runs"],
        "horizon": job["horizon"],
        "regret": played.curve[-1],
        "regret_se": played.curve_se[-1],
        "regret_median": float(np.median(played.regrets)),
        "regret_p95": float(np.quantile(played.regrets, 0.95)),
        "best_arm_share": best_share,
        "wrong_arm_rate": played.wrong / job["runs"],
        "regret_bound": None if name == "mars" else math.nan,
    }


def _baseline(summary: Path, labels: list[str]) -> str:
    """Return the policy that the summary calls its baseline, which the manifest does not name."""
    try:
        with summary.open(encoding="utf-8", newline="") as file:
            named = [unescape(row[0]) for row in csv.reader(file) if row[-1:] == ["baseline"]]
    except (OSError, ValueError, csv.Error):
        named = []
    return named[0] if named and named[0] in labels else labels[0]


def _tests(played: dict[str, _Played], baseline: str) -> dict[str, Line]:
    others = [label for label in played if label != baseline]
    tests = [paired_t(played[label].regrets, played[baseline].regrets) for label in others]
    p_values = holm(np.array([test.p_value for test in tests]))
    lines = {baseline: _test_line(0.0, 0.0, math.nan, "baseline")}
    for label, test, p_value in zip(others, tests, p_values, strict=True):
        diff, reach = test.diff, test.high - test.diff
        direction = "better" if diff < 0 else "worse"
        lines[label] = _test_line(diff, reach, p_value, direction if p_value < ALPHA else "unclear")
    return lines


def _test_line(diff: float, reach: float, p_value: float, verdict: str) -> Line:
    return {
        "diff": diff,
        "diff_low": diff - reach,
        "diff_high": diff + reach,
        "p_value": p_value,
        "verdict": verdict,
    }


def _curve_lines(played: dict[str, _Played], horizon: int) -> Iterator[Line]:
    for label, one in played.items():
        for at, regret, se in zip(curve_rounds(horizon), one.curve, one.curve_se, strict=True):
            yield {"policy": label, "round": at, "regret": regret, "regret_se": se}


def _run_lines(played: dict[str, _Played]) -> Iterator[Line]:
    for label, one in played.items():
        for run, regret in enumerate(one.regrets.tolist(), 1):
            yield {"policy": label, "run": run, "regret": regret}


def _holds(path: Path, expected: Iterator[Line]) -> bool:
    """Say whether a CSV file has these lines and nothing else."""
    try:
        with path.open(encoding="utf-8", newline="") as file:
            rows = csv.reader(file)
            header = next(rows, [])
            for row, line in zip(rows, expected, strict=True):
                cells = zip(row, line.values(), strict=True)
                if header != list(line) or not all(_is_as(text, cell) for text, cell in cells):
                    return False
    except (ValueError, csv.Error):  # which a row or a cell too many or too few raises too
        return False
    return True


def _is_as(text: str, cell: Cell) -> bool:
    if cell is None:
        return True
    if isinstance(cell, str):
        return unescape(text) == cell
    if math.isnan(cell):
        return not text
    return math.isclose(float(text), cell, rel_tol=1e-9)
