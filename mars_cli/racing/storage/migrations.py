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

from mars_cli.core.arrays import Floats
from mars_cli.core.outcome import Outcome
from mars_cli.racing.experiment.model import Experiment
from mars_cli.racing.storage.checkpoints import Checkpoints, file_name, keys, read_figures

CHECKPOINT = r"policy-\d{1,3}"  # what stood for a key


def batches(
    folder: Path, stored: dict[str, Any], label: str
) -> Iterator[tuple[range, dict[str, Floats]]]:
    """Yield the runs of each of a policy's batches, and its figures, or none if it is lost."""
    fingerprint = hashlib.sha256(json.dumps(stored["job"], sort_keys=True).encode()).hexdigest()
    place = list(stored["batch_runs"]).index(label) + 1
    size = stored["batch_runs"][label]
    all_runs = range(stored["job"]["runs"])
    for start in all_runs[::size]:
        runs = all_runs[start : start + size]
        name = file_name(f"policy-{place}", runs)
        yield runs, read_figures(folder / name, 1, f"{fingerprint} {name}")


def migrate(folder: Path, stored: dict[str, Any], experiment: Experiment) -> dict[str, int]:
    """Copy the sound batches to their keys, and return the batch sizes. They have no sketch."""
    store = Checkpoints(folder, {})
    key = keys(experiment)
    is_best = experiment.gaps == 0
    for label, size in stored["batch_runs"].items():
        store.sizes[key[label]] = size
        for runs, figures in batches(folder, stored, label):
            if figures:
                figures["best"] = np.array(figures["pulls"][is_best].sum())
                figures["sketch"] = np.empty((len(figures["mean"]), 0))
                store.save(key[label], runs, Outcome(**figures))
    return store.sizes


def copies(folder: Path, job: dict[str, Any]) -> Iterator[Path]:
    """Yield the copies of the inputs that are as mars wrote them."""
    observations = folder / "observations.csv"
    with suppress(OSError, ValueError, csv.Error):
        if _holds_the_observations(observations.read_text("utf-8"), job):
            yield observations
    experiment = folder / "experiment.toml"
    with suppress(OSError, ValueError, RecursionError):
        if _holds_the_experiment(experiment.read_bytes().decode(), job):
            yield experiment


def _holds_the_observations(text: str, job: dict[str, Any]) -> bool:
    *lines, unended = text.split("\n")
    header, *rows = csv.reader(lines)
    by_arm: dict[str, list[float]] = {}
    for pull, arm, reward in rows:
        by_arm.setdefault(arm, []).append(float(reward))
        if pull != str(len(by_arm[arm])):
            return False
    digests = [
        hashlib.sha256(np.array(rewards, "<f8").tobytes()).hexdigest()
        for rewards in by_arm.values()
    ]
    recorded = [arm.get("data_sha256") for arm in job["arms"]]
    return header == ["pull", "arm", "reward"] and digests == recorded and not unended


def _holds_the_experiment(text: str, job: dict[str, Any]) -> bool:
    saved = tomllib.loads(text)
    settings = saved.keys() - {"format", "description", "data"}
    is_same = all(saved[key] == job.get(key) for key in settings)
    is_whole = {"format", "shift", "policies"} <= saved.keys()
    has_comment = text.count("#") != str(saved).count("#")
    return is_same and is_whole and not has_comment
