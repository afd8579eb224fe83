"""One command at a time."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from mars_cli.errors import InputError


@contextmanager
def locked(path: Path, refusal: str) -> Iterator[None]:
    """Hold the system's lock, which ends with the process, or where there is none a marker file."""
    import filelock  # here, as it would add 20 ms to every command

    with ExitStack() as stack:
        try:
            try:
                stack.enter_context(filelock.FileLock(path, timeout=0, fallback_to_soft=False))
            except (filelock.Timeout, PermissionError):
                raise
            except (OSError, NotImplementedError):  # as on some NFS and Lustre mounts
                stack.enter_context(filelock.SoftFileLock(f"{path}-marker", timeout=0.2))
        except filelock.Timeout:
            raise InputError(refusal) from None
        except PermissionError:
            if not path.exists():
                raise
            raise InputError(
                f"the lock {path} is another user's. If no command of theirs is running, delete it."
            ) from None
        yield


def lock_open_file(file: BinaryIO, refusal: str) -> None:
    """Lock a file under all its names, hard links too, until it is closed, if the system can."""
    import fcntl  # here, as only POSIX has it

    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(refusal) from None
    except OSError:  # a mount without locks
        return
