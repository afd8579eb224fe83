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
from mars_cli.experiment.model import Experiment, versions
from mars_cli.experiment.study import Study
from mars_cli.files import PARTIAL, atomic, is_among, keep_copy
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
    path: Path,
    study: Study,
    sizes: dict[str, int],
    copies: dict[str, bytes],
    overwrite: bool,
    notes: list[str],
) -> Iterator["Folder"]:
    """Lock a folder for this study, new, resumed or grown."""
    with ExitStack() as stack:
        try:
            path.mkdir(parents=True, exist_ok=True)
            busy = f"another command is using {path}. Wait for it, or choose another --out."
            stack.enter_context(locked(path / ".lock", busy))
            folder = Folder(path, study, sizes, copies, notes)
            folder.begin(overwrite)
            (path / "checkpoints").mkdir(exist_ok=True)
            for partial in [*path.glob(f".*{PARTIAL}"), *path.glob(f"checkpoints/.*{PARTIAL}")]:
                partial.unlink()
        except OSError as error:
            kind = RunError if error.errno == errno.ENOSPC else InputError
            raise kind(f"cannot write to {path}: {error.strerror}. Choose another --out.") from None
        yield folder


class Folder:
    """A job that grows replaces the saved one only once it is played, so nothing is lost."""

    def __init__(
        self,
        path: Path,
        study: Study,
        sizes: dict[str, int],
        copies: dict[str, bytes],
        notes: list[str],
    ) -> None:
        self.path, self._study, self._copies, self._notes = path, study, copies, notes
        self.checkpoints = Checkpoints(path / "checkpoints", sizes)
        settings = {key: value for key, value in study.document.items() if key != "description"}
        plugins = {Path(plugin.path).name: plugin.digest for plugin in study.first.plugins}
        self._job = {"command": study.command, **settings, "plugin": plugins}
        self._stored = _read(path / MANIFEST) if (path / MANIFEST).exists() else {}

    def begin(self, overwrite: bool) -> None:
        stored, store = self._stored, self.checkpoints
        changes = list(differences(stored["job"], self._job)) if stored else []
        if changes and not overwrite:
            raise InputError(
                f"{self.path} holds another experiment: {listing(changes, 4)}. Choose another "
                "--out, or give --overwrite to replace it."
            )
        stale, kept = self._survey(not changes)
        if stored.get("format") == 1:
            self._spare_edited_results(None if changes else self._study.first)
        if stored and stored["job"] != self._job and kept:
            self._notes.append(
                f"{self.path / kept[0]} is an input, so it lacks what the flags add."
            )
        if overwrite or not stored:
            stale += _checkpoints(self.path, set(stored.get("batch_runs", ())))
            self._commit(stale, kept, versions())
        else:
            sizes, known = stored["batch_runs"], {}
            if stored["format"] == 1:
                sizes = format_1.migrate(store.folder, stored, self._study.first)
                copies = format_1.copies(self.path, stored["job"])
                results = [self.path / name for name in _RESULTS if (self.path / name).exists()]
                known = {
                    "copies": {file.name: _digest(file) for file in copies},
                    "results": {file.name: _digest(file) for file in results},
                }
            store.sizes = store.sizes | sizes
            store.counts_ties = bool(stored.get("counts_ties"))
            self._store(stored | known | {"format": FORMAT, "batch_runs": store.sizes})
        if stored.get("format") == 1:
            for file in store.folder.glob("policy-*-runs-*.npz"):
                if re.match(f"{format_1.CHECKPOINT}-runs-", file.name):
                    file.unlink()
        if self._stored["versions"] != versions():
            self._notes.append(
                f"{self.path} was begun with other versions ({stored['versions']}). Its batches "
                "are kept, so the figures may differ by chance from those of a fresh run."
            )
        if not store.counts_ties:
            self._notes.append(
                f"{self.path} keeps its older rule for wrong_arm_rate, by which a tie with a worse "
                "arm counts as right. --overwrite starts afresh."
            )

    def _spare_edited_results(self, experiment: Experiment | None) -> None:
        """Refuse to replace results of format 1 that were edited, or in doubt keep copies."""
        from mars_cli.storage.format_1_results import edited  # here, as it imports scipy

        files = edited(self.path, self._stored, experiment)
        if files:
            raise InputError(f"{files[0]} exists already, and is not as mars wrote it. {_MOVE}")
        if files is None:
            for file in [self.path / name for name in _RESULTS if (self.path / name).exists()]:
                copy = keep_copy(file, file.read_bytes())
                self._notes.append(
                    f"a batch is lost, so {file} cannot be checked. {copy} keeps it."
                )

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """Make way for the results, and once they are written, take note of what they hold."""
        self._commit(*self._survey(True), self._stored["versions"])
        yield
        self._store(self._stored | {"results": {n: _digest(self.path / n) for n in _RESULTS}})

    def _survey(self, goes_on: bool) -> tuple[list[Path], list[str]]:
        """Return our files that must make way, and the copies that stay because they are inputs."""
        ours, stale, kept = _ours(self.path, self._stored), [], []
        for name in dict.fromkeys([*self._copies, *_RESULTS, *ours]):
            if not (file := self.path / name).exists():
                continue
            is_copy = bool(self._stored) and name in self._copies
            if is_copy and file.read_bytes() == self._copies[name]:
                continue
            if not is_among(file, self._study.sources):
                if name not in ours:
                    raise InputError(f"{file} exists already, and is not as mars wrote it. {_MOVE}")
                stale.append(file)
            elif is_copy and goes_on:
                kept.append(name)
            elif name in (*self._copies, *_RESULTS):
                raise InputError(
                    f"the results would replace the input {file}. Choose another --out."
                )
        return stale, kept

    def _commit(self, stale: list[Path], kept: list[str], begun_with: dict[str, str]) -> None:
        """Make this job the folder's."""
        ours = _ours(self.path, self._stored) if kept else []
        digests = {
            n: hashlib.sha256(c).hexdigest() for n, c in self._copies.items() if n not in kept
        }
        digests |= {name: _digest(self.path / name) for name in kept if name in ours}
        for file in stale:
            file.unlink()
        head = {"format": FORMAT, "versions": begun_with, "job": self._job}
        if self.checkpoints.counts_ties:
            head["counts_ties"] = True
        self._store(head | {"copies": digests, "batch_runs": self.checkpoints.sizes})
        for name, content in self._copies.items():
            if not (self.path / name).exists():
                with atomic(self.path / name) as out:
                    out.write(content)

    def _store(self, manifest: dict[str, Any]) -> None:
        if manifest != self._stored:
            with atomic(self.path / MANIFEST) as out:
                out.write(f"{json.dumps(manifest, indent=2)}\n".encode())
        self._stored = manifest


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
        copies = (stored["copies"] | stored.get("results", {})).items()
        found = [n for n, sha in copies if (folder / n).exists() and _digest(folder / n) == sha]
    for name, start in () if "results" in stored else _RESULTS.items():  # with no digests yet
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
            and stored.get("results", {}).keys() <= _RESULTS.keys()
        )
        grids = [*job.get("vary", {}).values(), *job.get("tune", {}).values()]
        sound = sound and all(isinstance(values, list) for values in grids)
        if stored["versions"] and names and sound and all(type(n) is int and n > 0 for n in counts):
            return stored
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        pass
    raise InputError(f"{path} is damaged, or was not written by mars. {_MOVE}")
