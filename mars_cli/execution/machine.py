"""What this process may use."""

import os
import platform
import sys
from contextlib import suppress
from pathlib import Path

from mars_cli.errors import InputError

_INTERPRETER = 200 * 10**6  # bytes that a process takes before it has a job


def cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def processor() -> str:
    with suppress(OSError, IndexError):
        return (
            Path("/proc/cpuinfo").read_text().split("model name")[1].splitlines()[0].strip("\t :")
        )
    return platform.processor() or platform.machine()


def room_for(need: int, what: str, remedy: str) -> int:
    """Return how many processes of `need` bytes fit in memory, refusing the job if none does."""
    shared = each = 2**62  # where the system does not say
    if sys.platform != "win32":
        import resource

        shared = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        with suppress(OSError, ValueError):
            shared = min(shared, int(Path("/sys/fs/cgroup/memory.max").read_text()))
        caps = (resource.getrlimit(cap)[0] for cap in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
        each = min([shared, *(cap for cap in caps if cap > 0)])
    need += _INTERPRETER
    if need > each:
        raise InputError(
            f"{what} needs about {need / 1e9:,.1f} GB of memory, but there is "
            f"{each / 1e9:,.1f} GB. {remedy}."
        )
    return shared // need
