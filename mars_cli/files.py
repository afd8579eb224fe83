"""Reading users' files, and writing files whole or not at all."""

import io
import itertools
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from mars_cli.errors import InputError, RunError

STDIN = ("-", "standard input")  # as it is typed, and as messages call it
PARTIAL = ".mars-partial"  # ends the name of a file that is still being written


def read_bytes(path: str | Path, limit: int) -> bytes:
    """Read a file, or standard input for "-", refusing more than `limit` bytes."""
    if path == "-" and sys.stdin is None:
        raise InputError("standard input is closed. Name a file.")
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as file:
            check_size(path, 0 if path == "-" else Path(path).stat().st_size, limit)
            return read_stream(file, path, limit)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Check the path.") from None


def read_stream(file: BinaryIO | io.BufferedIOBase, name: str | Path, limit: int) -> bytes:
    content = io.BytesIO()
    while content.write(file.read(2**20)):
        check_size(name, content.tell(), limit)
    return content.getvalue()


def check_size(name: str | Path, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{name} is over the limit of {limit // 10**6:,} MB. Use a smaller file.")


def is_among(path: Path, inputs: Sequence[str]) -> bool:
    """Say whether a file is one of these, under any name."""
    for source in inputs:
        with suppress(OSError):
            if os.path.samestat(
                path.stat(), os.fstat(0) if source in STDIN else Path(source).stat()
            ):
                return True
    return False


@contextmanager
def atomic(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete and on disk."""
    partial = path.with_name(f".{os.getpid()}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise RunError(
            f"cannot write {path}: {error.strerror}. Mend that and run the same command again."
        ) from None
    finally:
        partial.unlink(missing_ok=True)


def keep_copy(path: Path, content: bytes) -> Path:
    """Save a file's content beside it, under the first free name like NAME.1.bak."""
    names = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
    copy = next(name for name in names if not os.path.lexists(name))
    with atomic(copy) as file:
        file.write(content)
    return copy
