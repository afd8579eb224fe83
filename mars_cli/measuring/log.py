"""The --log of `mars measure`: a CSV file that gains a whole round at a time.

A log of release 0.2.0 has no `cpu` or `memory`. It goes on in its own three columns.
"""

import codecs
import csv
import io
import math
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from mars_cli import limits
from mars_cli.data.cells import escape, unescape
from mars_cli.errors import InputError, RunError, listing
from mars_cli.files import keep_copy, read_stream
from mars_cli.lock import lock_open_file, locked

_HEADER = b"round,arm,reward,cpu,memory"
_FIRST_HEADER = b"round,arm,reward"


@dataclass(frozen=True, slots=True)
class Pull:
    """What one run of a command gave. A figure that is unknown is NaN."""

    reward: float
    cpu: float = math.nan  # seconds
    memory: float = math.nan  # bytes


Round = dict[str, Pull]  # by arm, in the order of the pulls


class Log:
    def __init__(self, path: Path, file: BinaryIO, arms: Sequence[str]) -> None:
        self.path = path
        self._file = file
        self._arms = arms
        self.rounds: list[Round] = []

        header, *lines = self._lines()
        columns = header.removeprefix(codecs.BOM_UTF8).rstrip()
        if columns not in (_HEADER, _FIRST_HEADER):
            raise self._refusal(f"its header is not {_HEADER.decode()}")
        self.has_costs = columns == _HEADER  # that is, cpu and memory
        self._ends = [len(header)]  # the bytes up to the end of the header, and of each round

        # A last line with no line end may have lost digits, so it is not read.
        self.torn = bool(lines) and not _is_ended(lines[-1])
        for number, line in enumerate(lines[:-1] if self.torn else lines, 2):
            if line.strip():
                self._read(number, line)
            self._ends[-1] += len(line)

        first_is_whole = len(self.rounds) > (1 if self.torn else 0)
        if first_is_whole and len(self.rounds[0]) < len(arms):
            raise self._refusal(f"its arms are {listing(self.rounds[0])}")

    def _lines(self) -> list[bytes]:
        """Return the file's lines, having first given it a header if it has only part of one."""
        content = self._content()
        if _HEADER.startswith(content):
            self._write(_HEADER[len(content) :] + b"\n")
            return [_HEADER + b"\n"]
        lines = content.splitlines(keepends=True)
        if not _is_ended(lines[0]):
            raise self._refusal(f"its header is not {_HEADER.decode()}")
        return lines

    def _content(self) -> bytes:
        self._file.seek(0)
        return read_stream(self._file, self.path, limits.DATA_BYTES)

    def _read(self, number: int, line: bytes) -> None:
        try:
            [[round_cell, arm_cell, reward_cell, *cost_cells]] = csv.reader([line.decode()])
            round_number = int(round_cell)
            costs = [float(cell or "nan") for cell in cost_cells]
            if len(costs) != (2 if self.has_costs else 0):
                raise ValueError
            pull = Pull(float(reward_cell), *costs)
        except (ValueError, csv.Error):
            raise self._refusal(f"line {number} does not fit the header") from None
        if not math.isfinite(pull.reward) or any(map(math.isinf, costs)):
            raise self._refusal(f"line {number} has a figure that is not finite")
        arm = unescape(arm_cell)
        if arm not in self._arms:
            raise self._refusal(f"it has the arm '{arm}'")
        if round_number == len(self.rounds) + 1:
            self.rounds.append({})
            self._ends.append(self._ends[-1])
        if not self.rounds or round_number != len(self.rounds) or arm in self.rounds[-1]:
            raise self._refusal(f"line {number} is out of place")
        self.rounds[-1][arm] = pull

    def keep(self, rounds: int) -> Path | None:
        """Cut off what follows that many rounds. If that is anything, return a copy made first."""
        content = self._content()
        end = self._ends[rounds]
        copy = None
        if content[end:].strip():
            copy = keep_copy(self.path, content)
        del self.rounds[rounds:]
        self._file.truncate(end)
        return copy

    def append(self, number: int, pulls: Round) -> None:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        for arm, pull in pulls.items():
            row = [number, escape(arm), pull.reward]
            if self.has_costs:
                row.append("" if math.isnan(pull.cpu) else pull.cpu)
                row.append("" if math.isnan(pull.memory) else round(pull.memory))
            writer.writerow(row)
        self._write(text.getvalue().encode())

    def _write(self, content: bytes) -> None:
        size = self._file.seek(0, os.SEEK_END)
        try:
            while content:
                written = self._file.write(content)
                content = content[written:]
            os.fsync(self._file.fileno())
        except OSError as error:
            self._file.truncate(size)
            raise RunError(
                f"cannot write {self.path}: {error.strerror}. Mend that and run it again."
            ) from None

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self.path} is no log of these arms: {cause}. Choose another --log.")


def _is_ended(line: bytes) -> bool:
    return line.endswith((b"\n", b"\r"))


@contextmanager
def open_log(path: Path, arms: Sequence[str]) -> Iterator[Log]:
    if path.exists() and not path.is_file():
        raise InputError(f"--log {path} is no ordinary file. Name one.")
    busy = f"another command is using {path}. Wait for it, or choose another --log."
    with ExitStack() as stack:
        try:
            file = stack.enter_context(path.open("a+b", buffering=0))
            target = path.resolve()
            stack.enter_context(locked(target.with_name(f".{target.name}.lock"), busy))
            lock_open_file(file, busy)
        except OSError as error:
            raise InputError(
                f"cannot write {path}: {error.strerror}. Choose another --log."
            ) from None
        yield Log(path, file, arms)
