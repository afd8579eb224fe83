"""Opening the folders of earlier releases."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from mars_cli.core.arrays import Floats
from mars_cli.core.outcome import Outcome, curve_rounds
from mars_cli.errors import series
from mars_cli.files import keep_copy
from mars_cli.racing.experiment.model import Experiment
from mars_cli.racing.storage.checkpoints import Checkpoints, file_name, keys, read_figures
from mars_cli.racing.storage.manifest import FORMAT, RESULTS, Manifest, digest


class StoredCheckpoints(Checkpoints):
    """Checkpoints that any release may have written."""

    def keys(
        self, experiments: Sequence[Experiment], note: Callable[[str], None]
    ) -> list[dict[str, str]]:
        """Use the batches of rules that were revised since only if none of them is missing."""
        todays = super().keys(experiments, note)
        earlier = [keys(experiment, revised=False) for experiment in experiments]
        revised = [
            (experiment, label, old[label], new[label])
            for experiment, old, new in zip(experiments, earlier, todays, strict=True)
            for label in new
            if old[label] != new[label]
        ]
        names = series(sorted({one.policies[label].name for one, label, _, _ in revised}))
        if revised and all(self._is_whole(old, one) for one, _, old, _ in revised):
            note(f"the figures of {names} are the stored ones, of the rule before 0.4.0.")
            return earlier
        was_begun = any(self._has_batches(old) for _, _, old, _ in revised)
        if was_begun and not any(self._has_batches(new) for _, _, _, new in revised):
            notes = [f"playing {names} afresh, as the rule changed in 0.4.0. The old batches stay."]
            _back_up(self.folder.parent, RESULTS, notes)
            for text in notes:
                note(text)
        return todays

    def _is_whole(self, key: str, experiment: Experiment) -> bool:
        if key not in self.sizes:
            return False
        batches = self.batches(key, experiment.runs)
        return all(self.load(key, runs, experiment.horizon) for runs in batches)

    def _has_batches(self, key: str) -> bool:
        return any(self.folder.glob(f"{key}-runs-*.npz"))

    def outcome(self, figures: dict[str, Floats], horizon: int) -> Outcome:
        """What an earlier release did not note is NaN."""
        points = len(figures["mean"])
        for curve in ("reward_mean", "reward_squares", "on_best"):  # which came with 0.3.0
            figures.setdefault(curve, np.full(points, np.nan))
        early = len(curve_rounds(horizon)) - points  # rounds, which came with 0.4.0
        for curve in ("mean", "squares", "sketch", "reward_mean", "reward_squares", "on_best"):
            figures[curve] = np.insert(figures[curve], [0] * early, np.nan, axis=0)
        figures["wrong"] = figures["wrong"] + figures.pop("tied", 0)  # which 0.3.0 kept apart
        return Outcome(**figures)


def upgraded(
    folder: Path, stored: Manifest, experiment: Experiment | None, notes: list[str]
) -> Manifest:
    """Return a manifest of today's format. `experiment` is the folder's, if it is to go on."""
    manifest = stored | {"format": FORMAT}
    if stored["format"] == 1:
        manifest["batch_runs"] = _refile(folder, stored, experiment) if experiment else {}
        has_data = any("data_sha256" in arm for arm in stored["job"].get("arms", ()))
        copies = ["experiment.toml", "observations.csv"] if has_data else ["experiment.toml"]
        manifest["copies"] = _back_up(folder, copies, notes)
    if "results" not in stored:  # so nothing tells whether they were edited
        manifest["results"] = _back_up(folder, RESULTS, notes)
    if experiment and stored["versions"].get("mars") in ("0.1.0", "0.2.0"):
        notes.append("batches from before 0.3.0 lack some curves. --overwrite plays them again.")
    return manifest


def _back_up(folder: Path, names: Iterable[str], notes: list[str]) -> dict[str, str]:
    """Keep a copy of each of these files that exists, and return their digests."""
    files = [folder / name for name in names if (folder / name).exists()]
    if copies := [keep_copy(file, file.read_bytes()).name for file in files]:
        notes.append(f"kept copies of older files in {folder}: {', '.join(copies)}.")
    return {file.name: digest(file) for file in files}


def _refile(folder: Path, stored: Manifest, experiment: Experiment) -> dict[str, int]:
    """Copy the sound batches of format 1 to their keys, and return the batch sizes.

    That format filed a batch by its policy's place in the line-up.
    """
    store = StoredCheckpoints(folder / "checkpoints", {})
    fingerprint = hashlib.sha256(json.dumps(stored["job"], sort_keys=True).encode()).hexdigest()
    places = {label: place for place, label in enumerate(stored["batch_runs"], 1)}
    for label, key in keys(experiment).items():
        if label not in places:
            continue
        store.sizes[key] = stored["batch_runs"][label]
        for runs in store.batches(key, experiment.runs):
            name = file_name(f"policy-{places[label]}", runs)
            if figures := read_figures(store.folder / name, 1, f"{fingerprint} {name}"):
                figures["best"] = np.array(figures["pulls"][experiment.gaps == 0].sum())
                figures["sketch"] = np.empty((len(figures["mean"]), 0))
                store.save(key, runs, store.outcome(figures, experiment.horizon))
    return store.sizes
