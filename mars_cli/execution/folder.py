"""The --out folder: whose it is, who is using it, and what may be replaced in it."""

import errno
import hashlib
import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from mars_cli.errors import InputError, RunError, listing
from mars_cli.execution.batches import batch_sizes
from mars_cli.execution.checkpoints import Checkpoints
from mars_cli.experiment.model import Experiment, resolved, versions
from mars_cli.files import PARTIAL, atomic

FORMAT = 1
MANIFEST = "manifest.json"
_RERUNNABLE = ("experiment.toml", "observations.csv")  # our own copies, which may be read back
RESULTS = ("summary.csv", "curves.csv", "runs.csv", *_RERUNNABLE)
_REMEDY = "Choose another --out, or give --overwrite to replace it."


@contextmanager
def claim(
    folder: Path, experiment: Experiment, command: str, overwrite: bool, notes: list[str]
) -> Iterator[Checkpoints]:
    """Lock a folder for this experiment, new or to be resumed, and yield its checkpoints."""
    settings = resolved(experiment)
    del settings["description"]
    plugins = {Path(plugin.path).name: plugin.digest for plugin in experiment.plugins}
    manifest: dict[str, Any] = {
        "format": FORMAT,
        "versions": versions(),
        "job": {"command": command, **settings, "plugin": plugins},
        "batch_runs": batch_sizes(experiment),
    }
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _lock(stack.enter_context((folder / ".lock").open("ab")), folder)
            manifest = _settle(folder, manifest, experiment, overwrite)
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
        fingerprint = hashlib.sha256(json.dumps(manifest["job"], sort_keys=True).encode())
        yield Checkpoints(folder / "checkpoints", fingerprint.hexdigest(), manifest["batch_runs"])


def _lock(file: BinaryIO, folder: Path) -> None:
    """Take a lock that the system drops when this process ends, however it ends."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        raise InputError(
            f"another command is using {folder}. Wait for it, or choose another --out."
        ) from None


def _settle(
    folder: Path, manifest: dict[str, Any], experiment: Experiment, overwrite: bool
) -> dict[str, Any]:
    """Return the stored manifest if the work goes on, or else clear the way and store this one."""
    path = folder / MANIFEST
    present = [folder / name for name in (*RESULTS, MANIFEST) if (folder / name).exists()]
    inputs = {Path(source).resolve() for source in experiment.sources}
    for clash in (file for file in present if file.resolve() in inputs):
        if not (path.exists() and clash.name in _RERUNNABLE):
            raise InputError(f"the results would replace the input {clash}. Choose another --out.")
    if present and not overwrite:
        if not path.exists():
            raise InputError(f"{present[0]} exists already. {_REMEDY}")
        stored = _read(path)
        if changes := list(_differences(stored["job"], manifest["job"], "")):
            raise InputError(f"{folder} holds another experiment: {listing(changes, 4)}. {_REMEDY}")
        return stored
    for file in [*present, *folder.glob("checkpoints/policy-*.npz")]:
        file.unlink()
    with atomic(path) as out:
        out.write(json.dumps(manifest, indent=2).encode() + b"\n")
    return manifest


def _read(path: Path) -> dict[str, Any]:
    try:
        stored: dict[str, Any] = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"{path.parent} is from a later release. Upgrade mars.")
        sizes, labels = stored["batch_runs"], [item["label"] for item in stored["job"]["policies"]]
        if stored["versions"] and list(sizes) == labels and min(sizes.values()) >= 1:
            return stored
    except InputError:
        raise
    except (ValueError, KeyError, TypeError):
        pass
    raise InputError(f"{path} is damaged, or was not written by mars. {_REMEDY}")


def _differences(old: Any, new: Any, name: str) -> Iterator[str]:
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(old.get(key), new.get(key), f"{name} {key}".strip())
    elif isinstance(old, list) and isinstance(new, list):
        was, now = ([item.get("label") for item in items] for items in (old, new))
        if was != now:
            yield f"the {name} were [{listing(was, 8)}] and are now [{listing(now, 8)}]"
            return
        for label, one, other in zip(was, old, new, strict=True):
            yield from _differences(one, other, f"{'arm' if name == 'arms' else 'policy'} {label}")
    elif name.startswith("plugin") or name.endswith("_sha256"):
        yield f"{name.removesuffix('_sha256')} has changed"
    else:
        yield f"{name} was {old} and is now {new}"
