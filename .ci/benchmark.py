"""Time whole `mars` commands for docs/performance.md, on Linux. Arguments select rows by substring.

Each row gives the median wall time of three runs, their range, and the largest process's memory.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STRICT = "--delta 0.001 --samples 1,9,10,11,50 --trials 200000"
COMMANDS = [
    "--help",
    "run uniform -j 1",
    "run uniform -r 8000 -j 1",
    "run uniform -r 8000 -j 2",
    "run uniform -n 20000 -j 1",
    "run uniform -r 20000 -j 1",
    "run uniform -n 200000 -r 100",
    "run uniform -p mars:delta=theory -r 4",
    "run uniform -p ucb1 -r 20000 -j 1",
    "run uniform -p bootstrap-ucb",
    "compare uniform",
    "compare exponential",
    "confidence",
    f"confidence heavy-tailed {STRICT}",
    "bench",
    *(f"{verb} {rows}.csv" for verb in ("next", "bounds") for rows in (1000, 100_000, 1_000_000)),
]


def measure(command: str, folder: str) -> tuple[float, float]:
    """Return the seconds, and the peak megabytes of the process or any of its workers."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(["mars", *command.split()], cwd=folder, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"mars {command} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    wanted = [c for c in COMMANDS if not sys.argv[1:] or any(word in c for word in sys.argv[1:])]
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        for rows in (1000, 100_000, 1_000_000):
            with Path(folder, f"{rows}.csv").open("w") as file:
                file.write("arm,reward\n")
                file.writelines(f"{rng.choice('abcde')},{rng.gauss():.6f}\n" for _ in range(rows))
        print("| Command | Seconds | Range | Peak MB |\n|---|---:|---:|---:|")
        # In turns, so that a slow spell of the machine falls on every command alike.
        passes = [[measure(command, folder) for command in wanted] for _ in range(3)]
        for command, *found in zip(wanted, *passes, strict=True):
            times, peaks = zip(*found, strict=True)
            middle, spread = statistics.median(times), f"{min(times):.2f} to {max(times):.2f}"
            print(f"| `mars {command}` | {middle:.2f} | {spread} | {max(peaks):.0f} |")


if __name__ == "__main__":
    main()
