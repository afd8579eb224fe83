"""Finished batches on disk: plain arrays, with a format version and a checksum."""

import hashlib
from pathlib import Path

import numpy as np

from mars_cli.core.simulation import Arrays
from mars_cli.execution.batches import Batch
from mars_cli.files import atomic

FORMAT = 1
_ARRAYS = ("regret", "wrong", "pulls", "mean", "squares")


class Checkpoints:
    def __init__(self, folder: Path, fingerprint: str, sizes: dict[str, int]) -> None:
        self.folder, self.sizes = folder, sizes
        self._fingerprint = fingerprint

    def path(self, batch: Batch) -> Path:
        policy = list(self.sizes).index(batch.label)
        return self.folder / f"policy-{policy + 1}-runs-{batch.runs[0] + 1}-{batch.runs.stop}.npz"

    def save(self, batch: Batch, arrays: Arrays) -> None:
        with atomic(self.path(batch)) as file:
            np.savez(file, format=FORMAT, sha256=self._digest(batch, arrays), **arrays)  # type: ignore[arg-type]

    def load(self, batch: Batch) -> Arrays | None:
        """Return a batch's results, unless they are missing, damaged or another batch's."""
        try:
            with self.path(batch).open("rb") as file, np.load(file, allow_pickle=False) as stored:
                arrays = {name: stored[name] for name in _ARRAYS}
                sound = stored["format"] == FORMAT and stored["sha256"] == self._digest(
                    batch, arrays
                )
        except Exception:  # damage shows as any of a dozen errors, and the cure is the same
            return None
        return arrays if sound else None

    def _digest(self, batch: Batch, arrays: Arrays) -> str:
        digest = hashlib.sha256(f"{self._fingerprint} {self.path(batch).name}".encode())
        for name in _ARRAYS:
            digest.update(arrays[name].astype("<f8").tobytes())
        return digest.hexdigest()
