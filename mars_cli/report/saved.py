"""The files of an --out folder."""

import copy
import hashlib
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import tomli_w

from mars_cli.experiment.model import FORMAT, observations
from mars_cli.experiment.study import Study
from mars_cli.files import atomic
from mars_cli.report.formats import as_text, write_csv
from mars_cli.report.page import Report
from mars_cli.workflows.study import Played

_CURVES = {"round": "rounds"} | {
    f"regret{end}": f"curve{end}" for end in ("", "_se", "_p10", "_p90")
}


def copies(study: Study) -> dict[str, bytes]:
    """Return the study, and any observations, as files that can be run anywhere."""
    document, files = {"format": FORMAT, **copy.deepcopy(study.document)}, {}
    tables = document.get("experiments", [document])
    for table, experiment in zip(tables, study.experiments.values(), strict=True):
        if groups := observations(experiment).items():
            rows = ((n, arm, float(x)) for arm, group in groups for n, x in enumerate(group, 1))
            write_csv(text := io.StringIO(), ("pull", "arm", "reward"), rows)
            content = text.getvalue().encode(errors="replace")
            suffix = "" if table is document else f"-{hashlib.sha256(content).hexdigest()[:12]}"
            files[name := f"observations{suffix}.csv"] = content
            del table["arms"]
            table["data"] = {"path": name, "totals": "keep", "arm_case": "keep"}
    return files | {"experiment.toml": tomli_w.dumps(document).encode(errors="replace")}


def save_results(folder: Path, study: Study, played: list[Played], report: Report) -> None:
    """Write the summary last, so that it is there only when all else is."""
    sweep = study.command == "sweep"
    keys = ["experiment", *(axis.key for axis in study.vary), "policy"] if sweep else ["policy"]
    results = [
        ([one.case.name, *one.case.values.values(), label][-len(keys) :], result)
        for one in played
        for label, result in one.results.items()
    ]
    curves = (
        (*head, *point)
        for head, result in results
        for point in zip(
            *(getattr(result, name).tolist() for name in _CURVES.values()), strict=True
        )
    )
    runs = (
        (*head, run, float(regret))
        for head, result in results
        for run, regret in enumerate(result.regrets, 1)
    )
    _save_csv(folder / "curves.csv", (*keys, *_CURVES), curves)
    _save_csv(folder / "runs.csv", (*keys, "run", "regret"), runs)
    with atomic(folder / "summary.csv") as file:
        file.write(as_text(report, "csv").encode(errors="replace"))


def _save_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with atomic(path) as file:
        text = io.TextIOWrapper(file, "utf-8", "replace", newline="")
        write_csv(text, columns, rows)
        text.detach()
