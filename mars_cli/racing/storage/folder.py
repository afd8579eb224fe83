"""The --out folder: whose it is, who is using it, and what may be replaced in it."""

import errno
import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from mars_cli.errors import InputError, RunError, listing
from mars_cli.files import PARTIAL, atomic, is_among, keep_copy
from mars_cli.lock import locked
from mars_cli.racing.experiment.model import Experiment
from mars_cli.racing.experiment.study import Study
from mars_cli.racing.storage import migrations as format_1
from mars_cli.racing.storage.checkpoints import Checkpoints
from mars_cli.racing.storage.growth import differences
from mars_cli.racing.storage.manifest import (
    FORMAT,
    MANIFEST,
    MOVE_IT,
    RESULTS,
    Manifest,
    digest,
    read_manifest,
    results_in,
    untouched,
)
from mars_cli.version import versions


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
        self.path = path
        self.checkpoints = Checkpoints(path / "checkpoints", sizes)
        self._study = study
        self._copies = copies  # of the inputs, by their names in the folder
        self._notes = notes
        settings = {key: value for key, value in study.document.items() if key != "description"}
        plugins = {Path(plugin.path).name: plugin.digest for plugin in study.first.plugins}
        self._job = {"command": study.command, **settings, "plugin": plugins}
        self._stored = read_manifest(path)

    def begin(self, overwrite: bool) -> None:
        """Start the folder afresh or go on with it, unless that would lose something."""
        stored = self._stored
        changes = list(differences(stored["job"], self._job)) if stored else []
        if changes and not overwrite:
            raise InputError(
                f"{self.path} holds another experiment: {listing(changes, 4)}. Choose another "
                "--out, or give --overwrite to replace it."
            )
        stale, kept = self._survey(goes_on=not changes)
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
            self._resume()
        if stored.get("format") == 1:
            for file in self.checkpoints.folder.glob("policy-*-runs-*.npz"):
                if re.match(f"{format_1.CHECKPOINT}-runs-", file.name):
                    file.unlink()

    def _resume(self) -> None:
        """Take over the batches and the rules with which the folder was begun."""
        manifest, store = dict(self._stored), self.checkpoints
        if manifest["format"] == 1:
            manifest["batch_runs"] = format_1.migrate(store.folder, manifest, self._study.first)
            copies = format_1.copies(self.path, manifest["job"])
            manifest["copies"] = {file.name: digest(file) for file in copies}
            manifest["results"] = {file.name: digest(file) for file in results_in(self.path)}
        store.sizes = store.sizes | manifest["batch_runs"]
        store.counts_ties = bool(manifest.get("counts_ties"))
        self._store(manifest | {"format": FORMAT, "batch_runs": store.sizes})

        if manifest["versions"] != versions():
            begun_with = " and ".join(map(" ".join, manifest["versions"].items()))
            self._notes.append(
                f"{self.path} was begun with other versions ({begun_with}). Its batches are kept, "
                "so the figures may differ by chance from those of a fresh run."
            )
        if not store.counts_ties:
            self._notes.append(
                f"{self.path} keeps its older rule for wrong_arm_rate, by which a tie with a worse "
                "arm counts as right. --overwrite starts afresh."
            )

    def _spare_edited_results(self, experiment: Experiment | None) -> None:
        """Refuse to replace results of format 1 that were edited, or in doubt keep copies."""
        from mars_cli.racing.storage.format_1_results import edited  # here, as it imports scipy

        files = edited(self.path, self._stored, experiment)
        if files:
            raise InputError(f"{files[0]} exists already, and is not as mars wrote it. {MOVE_IT}")
        if files is None:
            for file in results_in(self.path):
                copy = keep_copy(file, file.read_bytes())
                self._notes.append(
                    f"a batch is lost, so {file} cannot be checked. {copy} keeps it."
                )

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """Make way for the results, and once they are written, take note of what they hold."""
        stale, kept = self._survey(goes_on=True)
        self._commit(stale, kept, self._stored["versions"])
        yield
        digests = {name: digest(self.path / name) for name in RESULTS}
        self._store(self._stored | {"results": digests})

    def _survey(self, goes_on: bool) -> tuple[list[Path], list[str]]:
        """Return our files that must make way, and the copies that stay because they are inputs."""
        ours = untouched(self.path, self._stored)
        stale, kept = [], []
        for name in dict.fromkeys([*self._copies, *RESULTS, *ours]):
            file = self.path / name
            if not file.exists():
                continue
            is_copy = bool(self._stored) and name in self._copies
            if is_copy and file.read_bytes() == self._copies[name]:
                continue
            if not is_among(file, self._study.sources):
                if name not in ours:
                    raise InputError(
                        f"{file} exists already, and is not as mars wrote it. {MOVE_IT}"
                    )
                stale.append(file)
            elif is_copy and goes_on:
                kept.append(name)
            elif name in (*self._copies, *RESULTS):
                raise InputError(
                    f"the results would replace the input {file}. Choose another --out."
                )
        return stale, kept

    def _commit(self, stale: list[Path], kept: list[str], begun_with: dict[str, str]) -> None:
        """Make this job the folder's."""
        digests = {
            name: hashlib.sha256(content).hexdigest()
            for name, content in self._copies.items()
            if name not in kept
        }
        ours = untouched(self.path, self._stored) if kept else []
        digests |= {name: digest(self.path / name) for name in kept if name in ours}
        for file in stale:
            file.unlink()
        manifest = {
            "format": FORMAT,
            "versions": begun_with,
            "job": self._job,
            "counts_ties": self.checkpoints.counts_ties,
            "copies": digests,
            "batch_runs": self.checkpoints.sizes,
        }
        self._store(manifest)
        for name, content in self._copies.items():
            if not (self.path / name).exists():
                with atomic(self.path / name) as out:
                    out.write(content)

    def _store(self, manifest: Manifest) -> None:
        if manifest != self._stored:
            with atomic(self.path / MANIFEST) as out:
                out.write(f"{json.dumps(manifest, indent=2)}\n".encode())
        self._stored = manifest


def _checkpoints(folder: Path, keys: set[str]) -> list[Path]:
    files = folder.glob("checkpoints/*-runs-*.npz")
    return [file for file in files if file.name.rpartition("-runs-")[0] in keys]
