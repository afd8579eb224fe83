"""One command at a time."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from mars_cli.errors import InputError


@contextmanager
def locked(path: Path, refusal: str) -> Iterator[None]:
    """Hold the system's lock, which ends with the process, or where there is none a marker file."""
    import filelock  # here, as it would add 20 ms to every command

    with ExitStack() as stack:
        try:
            try:
                stack.enter_context(filelock.FileLock(path, timeout=0, fallback_to_soft=False))
            except filelock.Timeout:
                raise
            except (OSError, NotImplementedError):  # as on some NFS and Lustre mounts
                stack.enter_context(filelock.SoftFileLock(f"{path}-marker", timeout=0.2))
        except filelock.Timeout:
            raise InputError(refusal) from None
        yield
