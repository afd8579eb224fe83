"""Reading users' files, and writing files whole or not at all."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

from mars_cli.errors import InputError, RunError

PARTIAL = ".mars-partial"  # ends the name of a file that is still being written


def read_bytes(path: str | Path, limit: int) -> bytes:
    """Read a file, or standard input for "-", refusing more than `limit` bytes."""
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as file:
            known = 0 if path == "-" else Path(path).stat().st_size
            chunks: list[bytes] = []
            while known <= limit and (chunk := file.read(2**20)):
                chunks.append(chunk)
                known = max(known, 2**20 * (len(chunks) - 1) + len(chunk))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Check the path.") from None
    if known > limit:
        raise InputError(f"{path} is over the limit of {limit // 10**6:,} MB. Use a smaller file.")
    return b"".join(chunks)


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
