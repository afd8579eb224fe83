"""Finished batches on disk: plain arrays, with a format version and a checksum."""

import hashlib
from pathlib import Path

import numpy as np

from mars_cli.core.simulation import Outcome
from mars_cli.files import atomic

FORMAT = 1


class Checkpoints:
    def __init__(self, folder: Path, fingerprint: str, sizes: dict[str, int]) -> None:
        self.folder, self.sizes = folder, sizes
        self._fingerprint = fingerprint

    def path(self, label: str, runs: range) -> Path:
        policy = list(self.sizes).index(label)
        return self.folder / f"policy-{policy + 1}-runs-{runs[0] + 1}-{runs.stop}.npz"

    def save(self, label: str, runs: range, arrays: Outcome) -> None:
        with atomic(self.path(label, runs)) as file:
            np.savez(
                file, format=FORMAT, sha256=self._digest(label, runs, arrays), **arrays._asdict()
            )

    def load(self, label: str, runs: range) -> Outcome | None:
        """Return a batch's results, unless they are missing, damaged or another batch's."""
        try:
            with (
                self.path(label, runs).open("rb") as file,
                np.load(file, allow_pickle=False) as stored,
            ):
                arrays = Outcome(*(stored[name] for name in Outcome._fields))
                sound = stored["format"] == FORMAT and stored["sha256"] == self._digest(
                    label, runs, arrays
                )
        except Exception:  # damage shows as any of a dozen errors, and the cure is the same
            return None
        return arrays if sound else None

    def _digest(self, label: str, runs: range, arrays: Outcome) -> str:
        digest = hashlib.sha256(f"{self._fingerprint} {self.path(label, runs).name}".encode())
        for array in arrays:
            digest.update(array.astype("<f8").tobytes())
        return digest.hexdigest()
