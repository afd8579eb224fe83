"""The --out folder: whose it is, who is using it, and what may be replaced in it."""

import errno
import hashlib
import json
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from mars_cli.errors import InputError, RunError, listing
from mars_cli.experiment.model import Experiment, resolved, versions
from mars_cli.files import PARTIAL, atomic, is_among
from mars_cli.storage.checkpoints import Checkpoints
from mars_cli.storage.lock import locked

FORMAT = 1
MANIFEST = "manifest.json"
_COPIES = ("experiment.toml", "observations.csv")
_RESULTS = {  # and how each begins
    "summary.csv": b"policy,runs,horizon,regret,",
    "curves.csv": b"policy,round,regret,regret_se",
    "runs.csv": b"policy,run,regret",
}
_MOVE = "Move it, or choose another --out."


@contextmanager
def claim(
    folder: Path,
    experiment: Experiment,
    command: str,
    sizes: dict[str, int],
    copies: dict[str, bytes],
    overwrite: bool,
    notes: list[str],
) -> Iterator[Checkpoints]:
    """Lock a folder for this experiment, new or to be resumed, and yield its checkpoints."""
    settings = resolved(experiment)
    del settings["description"]
    plugins = {Path(plugin.path).name: plugin.digest for plugin in experiment.plugins}
    manifest: dict[str, Any] = {
        "format": FORMAT,
        "versions": versions(),
        "job": {"command": command, **settings, "plugin": plugins},
        "batch_runs": sizes,
    }
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            busy = f"another command is using {folder}. Wait for it, or choose another --out."
            stack.enter_context(locked(folder / ".lock", busy))
            manifest = _settle(folder, manifest, copies, experiment.sources, overwrite)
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


def _settle(
    folder: Path,
    manifest: dict[str, Any],
    copies: dict[str, bytes],
    inputs: Sequence[str],
    overwrite: bool,
) -> dict[str, Any]:
    """Return the stored manifest if the work goes on, or else clear the way and store this one."""
    stored = _read(folder / MANIFEST) if (folder / MANIFEST).exists() else None
    changes = list(_differences(stored["job"], manifest["job"], "")) if stored else []
    if changes and not overwrite:
        raise InputError(
            f"{folder} holds another experiment: {listing(changes, 4)}. Choose another --out, or "
            "give --overwrite to replace it."
        )
    stale, writes = [], dict(copies)
    for file in filter(Path.exists, (folder / name for name in (*_COPIES, *_RESULTS))):
        needed, read = file.name in (*copies, *_RESULTS), is_among(file, inputs)
        if (
            file.name in copies
            and stored
            and ((read and not changes) or file.read_bytes() == copies[file.name])
        ):
            del writes[file.name]
        elif needed and read:
            raise InputError(f"the results would replace the input {file}. Choose another --out.")
        elif stored and not read and _is_ours(file, stored["job"]):
            stale.append(file)
        elif needed:
            raise InputError(f"{file} exists already, and is not as mars wrote it. {_MOVE}")
    if overwrite or not stored:
        for file in [*stale, *(folder.glob("checkpoints/policy-*-runs-*.npz") if stored else ())]:
            file.unlink()
        stored, writes = (
            manifest,
            {MANIFEST: f"{json.dumps(manifest, indent=2)}\n".encode()} | writes,
        )
    for name, content in writes.items():
        with atomic(folder / name) as out:
            out.write(content)
    return stored


def _is_ours(file: Path, job: dict[str, Any]) -> bool:
    """Say whether a file looks as mars wrote it for this job."""
    with file.open("rb") as lines, suppress(ValueError, RecursionError):
        if file.name in _RESULTS:
            return lines.read(100).startswith(_RESULTS[file.name])
        if file.name == "observations.csv":
            rows = sum(arm["count"] for arm in job["arms"] if "data_sha256" in arm)
            return lines.readline() == b"pull,arm,reward\r\n" and sum(1 for _ in lines) == rows
        text = lines.read().decode()
        saved = tomllib.loads(text)
        same = all(saved[key] == job[key] for key in saved.keys() & job.keys())
        return same and {"format", "shift", "policies"} <= saved.keys() and "\n#" not in f"\n{text}"
    return False


def _read(path: Path) -> dict[str, Any]:
    try:
        stored: dict[str, Any] = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise InputError(f"{path.parent} is from a later release. Upgrade mars.")
        job, sizes = stored["job"], stored["batch_runs"]
        arms, policies = ([item["label"] + "" for item in job[key]] for key in ("arms", "policies"))
        counts = [*sizes.values(), *(arm.get("count", 1) for arm in job["arms"])]
        whole = all(type(count) is int and count > 0 for count in counts)
        if stored["versions"] and arms and list(sizes) == policies and whole:
            return stored
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        pass
    raise InputError(f"{path} is damaged, or was not written by mars. {_MOVE}")


def _differences(old: Any, new: Any, name: str) -> Iterator[str]:
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(old.get(key), new.get(key), f"{name} {key}".strip())
    elif name in ("arms", "policies"):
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
