"""The --log of `mars measure`: a CSV file that gains a whole round at a time."""

import csv
import io
import math
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mars_cli import limits
from mars_cli.data.cells import escape, unescape
from mars_cli.data.formats.measure_log import COLUMNS, UNLIKE_ROWS, Meaning, meaning_of
from mars_cli.errors import InputError, RunError, listing
from mars_cli.files import atomic, keep_copy, read_bytes
from mars_cli.lock import lock_open_file, locked

_HEADER = ",".join(COLUMNS).encode()
_BUSY = "another command is using {}. Wait for it, or choose another --log."


class Pull(NamedTuple):
    """What one run of a command gave. A figure that is unknown is NaN."""

    reward: float
    cpu: float = math.nan  # seconds
    memory: float = math.nan  # bytes


Round = dict[str, Pull]  # by arm, in the order of the pulls


class Log:
    """A log as it was found. `begin` makes it ready for more rounds."""

    def __init__(self, path: Path, arms: Sequence[str], stack: ExitStack) -> None:
        self.path = path
        self.rounds: list[Round] = []
        self._arms = arms
        self._stack = stack
        self._file = self._open()
        self._found = read_bytes(path, limits.DATA_BYTES)

        header, *lines = self._found.splitlines(keepends=True) or [_HEADER]
        self._header = header.decode("utf-8-sig", errors="replace").rstrip().split(",")
        if tuple(self._header[:3]) != COLUMNS[:3] or not set(self._header) <= set(COLUMNS):
            raise self._refusal(f"its header is not {_HEADER.decode()}")
        # A last line with no line end may have lost digits, so it is not read.
        self.torn = bool(lines) and not lines[-1].endswith((b"\n", b"\r"))
        whole = enumerate(lines[:-1] if self.torn else lines, 2)
        rows = [self._read(number, line) for number, line in whole if line.strip()]
        try:
            self.meaning = meaning_of(rows) if rows else None
        except ValueError:
            raise self._refusal(UNLIKE_ROWS) from None
        first_is_whole = len(self.rounds) > (1 if self.torn else 0)
        if first_is_whole and len(self.rounds[0]) < len(arms):
            raise self._refusal(f"its arms are {listing(self.rounds[0])}")

    def _open(self) -> BinaryIO:
        file = self._stack.enter_context(self.path.open("ab", buffering=0))
        lock_open_file(file, _BUSY.format(self.path))
        return file

    def _read(self, number: int, line: bytes) -> dict[str, str]:
        try:
            [cells] = csv.reader([line.decode()])
            row = dict(zip(self._header, cells, strict=True))
            round_number = int(row["round"])
            pull = Pull(*(float(row.get(name) or "nan") for name in Pull._fields))
        except (ValueError, csv.Error):
            raise self._refusal(f"line {number} does not fit the header") from None
        if math.isnan(pull.reward) or any(map(math.isinf, pull)):
            raise self._refusal(f"line {number} has a figure that is not finite")
        arm = unescape(row["arm"])
        if arm not in self._arms:
            raise self._refusal(f"it has the arm '{arm}'")
        if round_number == len(self.rounds) + 1:
            self.rounds.append({})
        if not self.rounds or round_number != len(self.rounds) or arm in self.rounds[-1]:
            raise self._refusal(f"line {number} is out of place")
        self.rounds[-1][arm] = pull
        return row

    def check_source(self, timed: bool) -> None:
        if self.meaning is None or self.meaning.timed == timed:
            return
        held, asked = ("stdout", "time") if timed else ("time", "stdout")
        problem = f"{self.path} holds rewards of --reward {held}. Give that, or another --log."
        if "source" not in self._header:
            problem += f" If their digits mislead, add a column called source that says {asked}."
        raise InputError(problem)

    def begin(self, rounds: Sequence[Round], meaning: Meaning, asked: str) -> list[str]:
        """Make the file hold these rounds, in today's columns. Return a note if it was copied."""
        self._cells, self._asked = meaning.cells(), asked
        changes = []
        if self.torn:
            changes.append("ended in a line that may have been cut short, whose round is taken out")
        if tuple(self._header) != COLUMNS:
            changes.append("is from an earlier release, and gains columns")
        copy = keep_copy(self.path, self._found) if changes else None
        content = _HEADER + b"\n" + self._lines(enumerate(rounds, 1))
        if content != self._found:
            with atomic(self.path.resolve()) as file:
                file.write(content)
                shutil.copymode(self.path, file.name)
            self._file = self._open()
        return [f"{self.path} {change}. The log as it was is in {copy}." for change in changes]

    def append(self, number: int, pulls: Round) -> None:
        content = self._lines([(number, pulls)])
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

    def _lines(self, rounds: Iterable[tuple[int, Round]]) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        for number, pulls in rounds:
            for at, (arm, pull) in enumerate(pulls.items()):
                cpu = "" if math.isnan(pull.cpu) else pull.cpu
                memory = "" if math.isnan(pull.memory) else round(pull.memory)
                asked = self._asked if (number, at) == (1, 0) else ""
                writer.writerow(
                    [number, escape(arm), pull.reward, cpu, memory, *self._cells, asked]
                )
        return text.getvalue().encode()


@contextmanager
def open_log(path: Path, arms: Sequence[str]) -> Iterator[Log]:
    if path.exists() and not path.is_file():
        raise InputError(f"--log {path} is no ordinary file. Name one.")
    target = path.resolve()
    with ExitStack() as stack:
        try:
            path.open("ab").close()  # or the lock would make a folder that is missing
            stack.enter_context(
                locked(target.with_name(f".{target.name}.lock"), _BUSY.format(path))
            )
            log = Log(path, arms, stack)
        except OSError as error:
            raise InputError(
                f"cannot write {path}: {error.strerror}. Choose another --log."
            ) from None
        yield log
