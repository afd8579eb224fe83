"""The files of an --out folder."""

import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import tomli_w

from mars_cli.experiment.model import FORMAT, Experiment, observations, resolved
from mars_cli.files import atomic
from mars_cli.report.formats import as_text, write_csv
from mars_cli.report.page import Report
from mars_cli.stats.summaries import Result


def copies(experiment: Experiment) -> dict[str, bytes]:
    """Return the experiment, and any observations, as files that can be run anywhere."""
    document, files = {"format": FORMAT, **resolved(experiment)}, {}
    if groups := observations(experiment):
        rows = ((n, arm, float(x)) for arm, group in groups.items() for n, x in enumerate(group, 1))
        write_csv(text := io.StringIO(), ("pull", "arm", "reward"), rows)
        files["observations.csv"] = text.getvalue()
        del document["arms"]
        document["data"] = {"path": "observations.csv", "totals": "keep", "arm_case": "keep"}
    files["experiment.toml"] = tomli_w.dumps(document)
    return {name: text.encode(errors="replace") for name, text in files.items()}


def save_results(folder: Path, results: dict[str, Result], report: Report) -> None:
    """Write the summary last, so that it is there only when all else is."""
    curves = (
        (label, *point)
        for label, r in results.items()
        for point in zip(r.rounds.tolist(), r.curve.tolist(), r.curve_se.tolist(), strict=True)
    )
    runs = (
        (label, run, float(regret))
        for label, result in results.items()
        for run, regret in enumerate(result.regrets, 1)
    )
    _save_csv(folder / "curves.csv", ("policy", "round", "regret", "regret_se"), curves)
    _save_csv(folder / "runs.csv", ("policy", "run", "regret"), runs)
    with atomic(folder / "summary.csv") as file:
        file.write(as_text(report, "csv").encode(errors="replace"))


def _save_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with atomic(path) as file:
        text = io.TextIOWrapper(file, "utf-8", "replace", newline="")
        write_csv(text, columns, rows)
        text.detach()
