"""The --log of `mars measure`: a CSV file that gains a whole round at a time."""

import csv
import io
import math
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from mars_cli import limits
from mars_cli.data.cells import escape, unescape
from mars_cli.errors import InputError, RunError, listing
from mars_cli.files import read_stream
from mars_cli.storage.lock import locked

Round = dict[str, float]  # each arm's reward, in the order of the pulls
_HEADER = b"round,arm,reward\n"


class Log:
    def __init__(self, path: Path, file: BinaryIO, arms: Sequence[str]) -> None:
        self.path, self._file, self._arms = path, file, arms
        self.rounds: list[Round] = []
        self._ends = [len(_HEADER)]  # the bytes up to the end of each round
        file.seek(0)
        content = read_stream(file, path, limits.DATA_BYTES)
        first, *lines = content.splitlines(keepends=True) or [b""]
        if lines or not _HEADER.startswith(first):
            if first.rstrip() != _HEADER.rstrip():
                raise self._refusal("its header is not round,arm,reward")
            self._ends = [len(first)]
        elif first != _HEADER:
            self._write(_HEADER[len(first) :])
        self.torn = bool(lines) and not lines[-1].endswith((b"\n", b"\r"))
        for number, line in enumerate(lines[:-1] if self.torn else lines, 2):
            self._read(number, line)
        whole = self.rounds[:1] if self.rounds[1:] or not self.torn else []
        if whole and len(whole[0]) < len(arms):
            raise self._refusal(f"its arms are {listing(whole[0])}")

    def _read(self, number: int, line: bytes) -> None:
        if line.strip():
            try:
                [[count, cell, text]] = csv.reader([line.decode()])
                at, arm, reward = int(count), unescape(cell), float(text)
            except (ValueError, csv.Error):
                raise self._refusal(f"line {number} is not a round, an arm and a reward") from None
            if arm not in self._arms:
                raise self._refusal(f"it has the arm '{arm}'")
            if at == len(self.rounds) + 1:
                self.rounds.append({})
                self._ends.append(self._ends[-1])
            if (
                not 0 < at == len(self.rounds)
                or arm in self.rounds[-1]
                or not math.isfinite(reward)
            ):
                raise self._refusal(f"line {number} is out of place")
            self.rounds[-1][arm] = reward
        self._ends[-1] += len(line)

    def keep(self, rounds: int) -> None:
        """Cut off what follows that many rounds: the remains of one that was being written."""
        del self.rounds[rounds:]
        self._file.truncate(self._ends[rounds])

    def append(self, number: int, pulls: Round) -> None:
        rows = ((number, escape(arm), reward) for arm, reward in pulls.items())
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
        self._write(text.getvalue().encode())

    def _write(self, content: bytes) -> None:
        size = self._file.seek(0, os.SEEK_END)
        try:
            while content:
                content = content[self._file.write(content) :]
            os.fsync(self._file.fileno())
        except OSError as error:
            self._file.truncate(size)
            raise RunError(
                f"cannot write {self.path}: {error.strerror}. Mend that and run it again."
            ) from None

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self.path} is no log of these arms: {cause}. Choose another --log.")


@contextmanager
def open_log(path: Path, arms: Sequence[str]) -> Iterator[Log]:
    if path.exists() and not path.is_file():
        raise InputError(f"--log {path} is no ordinary file. Name one.")
    with ExitStack() as stack:
        try:
            file = stack.enter_context(path.open("a+b", buffering=0))
            busy = f"another command is using {path}. Wait for it, or choose another --log."
            stack.enter_context(locked(path.with_name(f".{path.name}.lock"), busy))
        except OSError as error:
            raise InputError(
                f"cannot write {path}: {error.strerror}. Choose another --log."
            ) from None
        yield Log(path, file, arms)
