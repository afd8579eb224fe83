"""A result folder's manifest: reading it, and telling from it which files mars wrote."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, PositiveInt

from mars_cli.errors import InputError

FORMAT = 2
MANIFEST = "manifest.json"
RESULTS = ("curves.csv", "runs.csv", "summary.csv")  # a folder that has the last is finished
MOVE_IT = "Move it, or choose another --out."

Manifest = dict[str, Any]  # empty for a new folder
_CopyName = Annotated[str, Field(pattern=r"^(experiment\.toml|observations(-[0-9a-f]+)?\.csv)$")]


class _Part(BaseModel, strict=True, defer_build=True):
    """A job, or one of its experiments, arms or policies, as far as mars relies on its shape."""

    label: str = ""
    experiments: list["_Part"] = []
    arms: list["_Part"] = []
    policies: list["_Part"] = []
    vary: dict[str, list[Any]] = {}
    tune: dict[str, list[Any]] = {}


class _Shape(BaseModel, strict=True, defer_build=True):
    versions: dict[str, str]
    job: _Part
    batch_runs: dict[str, PositiveInt]
    copies: dict[_CopyName, str] = {}
    results: dict[Literal["summary.csv", "curves.csv", "runs.csv"], str] = {}


def read_manifest(folder: Path) -> Manifest:
    """Return the folder's manifest, unless it is damaged or from a later release."""
    path = folder / MANIFEST
    if not path.exists():
        return {}
    try:
        stored: Manifest = json.loads(path.read_bytes())
        later = stored["format"] > FORMAT
        if not later:
            _Shape.model_validate(stored)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path} is damaged, or was not written by mars. {MOVE_IT}") from None
    if later:
        raise InputError(f"{folder} is from a later release. Upgrade mars.")
    return stored


def digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def untouched(folder: Path, stored: Manifest) -> dict[str, str]:
    """Return the digests of the copies and results that are as mars wrote them, by name."""
    digests = stored.get("copies", {}) | stored.get("results", {})
    present = [name for name in digests if (folder / name).exists()]
    return {name: digests[name] for name in present if digest(folder / name) == digests[name]}
