"""A result folder's manifest: reading it, and telling from it which files mars wrote."""

import hashlib
import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from mars_cli.errors import InputError
from mars_cli.racing.storage import migrations as format_1

FORMAT = 2
MANIFEST = "manifest.json"
RESULTS = {  # and how each begins, after a sweep's own columns
    "summary.csv": rb"policy,runs,(horizon,)?regret,",
    "curves.csv": rb"policy,round,regret,regret_se",
    "runs.csv": rb"policy,run,regret",
}
MOVE_IT = "Move it, or choose another --out."

Manifest = dict[str, Any]  # empty for a new folder
_CopyName = Annotated[str, Field(pattern=r"^(experiment\.toml|observations(-[0-9a-f]+)?\.csv)$")]


class _Shape(BaseModel):
    """The parts of a manifest that mars relies on. It may have others."""

    model_config = ConfigDict(strict=True, defer_build=True)


class _Policy(_Shape):
    label: str


class _Arm(_Shape):
    label: str = ""
    count: PositiveInt = 1


class _Experiment(_Shape):
    label: str = ""
    arms: list[_Arm] = Field(min_length=1)


class _Job(_Shape):
    policies: list[_Policy]
    vary: dict[str, list[Any]] = Field(default_factory=dict)
    tune: dict[str, list[Any]] = Field(default_factory=dict)


class _Race(_Job, _Experiment):
    """The job of `run` or `compare`."""


class _Sweep(_Job):
    experiments: list[_Experiment] = Field(min_length=1)


class _Format1(_Shape):
    versions: dict[str, str] = Field(min_length=1)
    job: _Race
    batch_runs: dict[str, PositiveInt]

    def model_post_init(self, _: Any) -> None:
        if list(self.batch_runs) != [policy.label for policy in self.job.policies]:
            raise ValueError("the batches are not those of the line-up")


class _Format2(_Shape):
    versions: dict[str, str] = Field(min_length=1)
    job: _Race | _Sweep
    batch_runs: dict[str, PositiveInt]
    copies: dict[_CopyName, str]
    results: dict[Literal["summary.csv", "curves.csv", "runs.csv"], str] = Field(
        default_factory=dict
    )


def read_manifest(folder: Path) -> Manifest:
    """Return the folder's manifest, unless it is damaged or from a later release."""
    path = folder / MANIFEST
    if not path.exists():
        return {}
    try:
        stored: Manifest = json.loads(path.read_bytes())
        later = stored["format"] > FORMAT
        if not later:
            shape = _Format1 if stored["format"] == 1 else _Format2
            shape.model_validate(stored)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path} is damaged, or was not written by mars. {MOVE_IT}") from None
    if later:
        raise InputError(f"{folder} is from a later release. Upgrade mars.")
    return stored


def digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def results_in(folder: Path) -> list[Path]:
    return [folder / name for name in RESULTS if (folder / name).exists()]


def untouched(folder: Path, stored: Manifest) -> list[str]:
    """Return the names of the copies and results that are as mars wrote them."""
    if not stored:
        return []
    if stored["format"] == 1:
        names = [file.name for file in format_1.copies(folder, stored["job"])]
    else:
        digests = stored["copies"] | stored.get("results", {})
        present = [name for name in digests if (folder / name).exists()]
        names = [name for name in present if digest(folder / name) == digests[name]]
    if "results" not in stored:  # a command stopped before it could note their digests
        names += [file.name for file in results_in(folder) if _has_our_header(file)]
    return names


def _has_our_header(file: Path) -> bool:
    with file.open("rb") as lines:
        return bool(re.match(rb"(experiment,.*)?" + RESULTS[file.name], lines.readline(10_000)))
