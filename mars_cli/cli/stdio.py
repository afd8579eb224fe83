"""Standard streams that may be closed, or whose reader may leave early as `head` does."""

import errno
import io
import os
import sys
from typing import Any


class _Lenient(io.FileIO):
    """Drops all after a failure, which it reports only if results were lost."""

    failed = False

    def write(self, data: Any) -> int:
        try:
            return len(data) if self.failed else super().write(data)
        except OSError as error:
            self.failed = True
            if self.fileno() == 1 and error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows
                raise
            return len(data)


def prepare() -> None:
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:  # or a file would take its number
        os.set_inheritable(spare, True)
    os.close(spare)
    for number, name in ((1, "stdout"), (2, "stderr")):
        if getattr(sys, name) is getattr(sys, f"__{name}__") and not os.isatty(number):
            raw = io.BufferedWriter(_Lenient(number, "w", closefd=False))
            setattr(sys, name, io.TextIOWrapper(raw, "utf-8", "replace", line_buffering=True))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")
