"""The --out folder: whose it is, who is using it, and what may be replaced in it."""

import errno
import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from mars_cli.errors import InputError, RunError, listing
from mars_cli.experiment.model import versions
from mars_cli.experiment.study import Study
from mars_cli.files import PARTIAL, atomic, is_among
from mars_cli.storage import format_1
from mars_cli.storage.checkpoints import Checkpoints
from mars_cli.storage.growth import differences
from mars_cli.storage.lock import locked

FORMAT = 2
MANIFEST = "manifest.json"
_RESULTS = {  # and how each begins, after a sweep's own columns
    "summary.csv": rb"policy,runs,(horizon,)?regret,",
    "curves.csv": rb"policy,round,regret,regret_se",
    "runs.csv": rb"policy,run,regret",
}
_COPY = r"experiment\.toml|observations(-[0-9a-f]+)?\.csv"
_MOVE = "Move it, or choose another --out."


@contextmanager
def claim(
    folder: Path,
    study: Study,
    sizes: dict[str, int],
    copies: dict[str, bytes],
    overwrite: bool,
    notes: list[str],
) -> Iterator[Checkpoints]:
    """Lock a folder for this study, new, resumed or grown, and yield its checkpoints."""
    settings = {key: value for key, value in study.document.items() if key != "description"}
    plugins = {Path(plugin.path).name: plugin.digest for plugin in study.first.plugins}
    manifest: dict[str, Any] = {
        "format": FORMAT,
        "versions": versions(),
        "job": {"command": study.command, **settings, "plugin": plugins},
        "copies": {name: hashlib.sha256(content).hexdigest() for name, content in copies.items()},
        "batch_runs": sizes,
    }
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            busy = f"another command is using {folder}. Wait for it, or choose another --out."
            stack.enter_context(locked(folder / ".lock", busy))
            _settle(folder, study, manifest, copies, overwrite, notes)
            (folder / "checkpoints").mkdir(exist_ok=True)
            for partial in [*folder.glob(f".*{PARTIAL}"), *folder.glob(f"checkpoints/.*{PARTIAL}")]:
                partial.unlink()
        except OSError as error:
            kind = RunError if error.errno == errno.ENOSPC else InputError
            raise kind(
                f"cannot write to {folder}: {error.strerror}. Choose another --out."
            ) from None
        if manifest["versions"] != versions():
            notes.append(
                f"{folder} was begun with other versions ({manifest['versions']}). Its batches "
                "are kept, so the figures may differ by chance from those of a fresh run."
            )
        yield Checkpoints(folder / "checkpoints", manifest["batch_runs"])


def _settle(
    folder: Path,
    study: Study,
    manifest: dict[str, Any],
    copies: dict[str, bytes],
    overwrite: bool,
    notes: list[str],
) -> None:
    """Clear the way and store the manifest, after it has taken over what goes on from before."""
    stored = _read(folder / MANIFEST) if (folder / MANIFEST).exists() else {}
    changes = list(differences(stored["job"], manifest["job"])) if stored else []
    if changes and not overwrite:
        raise InputError(
            f"{folder} holds another experiment: {listing(changes, 4)}. Choose another --out, or "
            "give --overwrite to replace it."
        )
    afresh, ours = overwrite or not stored, _ours(folder, stored)
    same, stale, writes = stored.get("job") == manifest["job"], [], dict(copies)
    for name in dict.fromkeys([*copies, *_RESULTS, *ours]):
        if not (file := folder / name).exists():
            continue
        read = is_among(file, study.sources)
        if name in copies and stored and _digest(file) == manifest["copies"][name]:
            del writes[name]
        elif name in copies and stored and read and not changes:
            del writes[name], manifest["copies"][name]
            manifest["copies"] |= {name: _digest(file)} if name in ours else {}
            if not same:
                notes.append(f"{file} is an input, so it lacks anything that the flags add.")
        elif read:
            if name in (*copies, *_RESULTS):
                raise InputError(
                    f"the results would replace the input {file}. Choose another --out."
                )
        elif name not in ours:
            raise InputError(f"{file} exists already, and is not as mars wrote it. {_MOVE}")
        elif afresh or not same or name not in _RESULTS:
            stale.append(file)

    if afresh:
        stale += _checkpoints(folder, set(stored.get("batch_runs", ())))
    else:
        sizes = stored["batch_runs"]
        if stored["format"] == 1:
            sizes = format_1.migrate(folder / "checkpoints", stored, study.first)
        manifest |= {"versions": stored["versions"], "batch_runs": manifest["batch_runs"] | sizes}
    for file in stale:
        file.unlink()
    if manifest != stored:
        writes = {MANIFEST: f"{json.dumps(manifest, indent=2)}\n".encode()} | writes
    for name, content in writes.items():
        with atomic(folder / name) as out:
            out.write(content)
    if stored.get("format") == 1:
        for file in (folder / "checkpoints").glob("policy-*-runs-*.npz"):
            if re.match(f"{format_1.CHECKPOINT}-runs-", file.name):
                file.unlink()


def _checkpoints(folder: Path, keys: set[str]) -> list[Path]:
    files = folder.glob("checkpoints/*-runs-*.npz")
    return [file for file in files if file.name.rpartition("-runs-")[0] in keys]


def _digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _ours(folder: Path, stored: dict[str, Any]) -> list[str]:
    """Return the names of the copies and results that are as mars wrote them."""
    if not stored:
        return []
    if stored["format"] == 1:
        found = [file.name for file in format_1.copies(folder, stored["job"])]
    else:
        copies = stored["copies"].items()
        found = [n for n, sha in copies if (folder / n).exists() and _digest(folder / n) == sha]
    for name, start in _RESULTS.items():
        if (folder / name).exists():
            with (folder / name).open("rb") as lines:
                if re.match(rb"(experiment,.*)?" + start, lines.readline(10_000)):
                    found.append(name)
    return found


def _read(path: Path) -> dict[str, Any]:
    try:
        stored: dict[str, Any] = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"{path.parent} is from a later release. Upgrade mars.")
        job, sizes = stored["job"], stored["batch_runs"]
        labels = [policy["label"] + "" for policy in job["policies"]]
        tables = job.get("experiments", [job])
        arms = [arm for table in tables for arm in table["arms"]]
        names = [item.get("label", "") + "" for item in (*tables, *arms)]
        counts = [*sizes.values(), *(arm.get("count", 1) for arm in arms)]
        sound = (
            list(sizes) == labels and "arms" in job
            if stored["format"] == 1
            else all(re.fullmatch(_COPY, name) for name in stored["copies"].keys())  # noqa: SIM118
        )
        if stored["versions"] and names and sound and all(type(n) is int and n > 0 for n in counts):
            return stored
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        pass
    raise InputError(f"{path} is damaged, or was not written by mars. {_MOVE}")
