"""Taking over a folder of format 1, which filed batches by their policy's place in the line-up."""

import csv
import hashlib
import json
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from mars_cli.core.outcome import Outcome
from mars_cli.experiment.model import Experiment
from mars_cli.storage.checkpoints import Checkpoints, file_name, keys, read_figures

CHECKPOINT = r"policy-\d{1,3}"  # what stood for a key


def migrate(folder: Path, stored: dict[str, Any], experiment: Experiment) -> dict[str, int]:
    """Copy the sound batches to their keys, and return the batch sizes. They have no sketch."""
    fingerprint = hashlib.sha256(json.dumps(stored["job"], sort_keys=True).encode()).hexdigest()
    store, key, best = Checkpoints(folder, {}), keys(experiment), experiment.gaps == 0
    for place, (label, size) in enumerate(stored["batch_runs"].items(), 1):
        store.sizes[key[label]] = size
        for start in range(0, experiment.runs, size):
            runs = range(experiment.runs)[start : start + size]
            name = file_name(f"policy-{place}", runs)
            if figures := read_figures(folder / name, 1, f"{fingerprint} {name}"):
                figures["best"] = np.array(figures["pulls"][best].sum())
                figures["sketch"] = np.empty((len(figures["mean"]), 0))
                store.save(key[label], runs, Outcome(**figures))
    return store.sizes


def copies(folder: Path, job: dict[str, Any]) -> Iterator[Path]:
    """Yield the copies of the inputs that are as mars wrote them."""
    with suppress(OSError, ValueError, csv.Error):
        head, *rows = csv.reader(
            (file := folder / "observations.csv").read_text("utf-8").split("\n")[:-1]
        )
        groups: dict[str, list[float]] = {}
        for _, arm, reward in rows:
            groups.setdefault(arm, []).append(float(reward))
        found = [
            hashlib.sha256(np.array(group, "<f8").tobytes()).hexdigest()
            for group in groups.values()
        ]
        if head == ["pull", "arm", "reward"] and found == [
            a.get("data_sha256") for a in job["arms"]
        ]:
            yield file
    with suppress(OSError, ValueError, RecursionError):
        text = (file := folder / "experiment.toml").read_bytes().decode()
        saved = tomllib.loads(text)
        same = all(
            saved[key] == job.get(key) for key in saved.keys() - {"format", "description", "data"}
        )
        uncommented = text.count("#") == str(saved).count("#")
        if same and {"format", "shift", "policies"} <= saved.keys() and uncommented:
            yield file
