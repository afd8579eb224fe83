"""What this process may use."""

import os
import platform
import sys
from contextlib import suppress
from pathlib import Path

from mars_cli.errors import InputError

ROOT = Path("/")
_INTERPRETER = 200 * 10**6  # bytes that a process takes before it has a job


def cores() -> int:
    if sys.platform != "linux":
        return os.cpu_count() or 1
    quotas = _cgroup("", "cpu.max") + _cgroup("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return min([len(os.sched_getaffinity(0)), *(-(-quota // period) for quota, period in quotas)])


def _cgroup(controller: str, *files: str) -> list[list[int]]:
    """Return a limit's numbers from this process's cgroup and each above it that sets one.

    joblib and loky read the root's alone, and psutil none. Version 2 names no controller.
    """
    found = []
    with suppress(OSError):
        for line in (ROOT / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            own = Path(path.lstrip("/"))
            for group in (own, *own.parents) if controller in controllers.split(",") else ():
                folder = ROOT / "sys/fs/cgroup" / controller / group
                with suppress(OSError, ValueError):  # no such file, or "max"
                    found.append([int(x) for f in files for x in (folder / f).read_text().split()])
    return [numbers for numbers in found if numbers[0] > 0]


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
        for [limit] in _cgroup("", "memory.max") + _cgroup("memory", "memory.limit_in_bytes"):
            shared = min(shared, limit)
        caps = (resource.getrlimit(cap)[0] for cap in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
        each = min([shared, *(cap for cap in caps if cap > 0)])
    need += _INTERPRETER
    if need > each:
        raise InputError(
            f"{what} needs about {need / 1e9:,.1f} GB of memory, but there is "
            f"{each / 1e9:,.1f} GB. {remedy}."
        )
    return shared // need
