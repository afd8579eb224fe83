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

ROWS = 1000, 100_000, 1_000_000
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
    *(f"{verb} {rows}.csv" for verb in ("next", "bounds", "decide") for rows in ROWS),
    "next 1000000.jsonl",
    *(
        f"decide {name}.csv --wide{flag}"
        for name, flag in (("2x500000", ""), ("2x500000", " --paired"), ("100x1000", " --paired"))
    ),
    "sweep -r 500",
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


def write_data(folder: Path) -> None:
    """Write line by line, since a child's peak memory starts at its parent's."""
    rng = random.Random(0)
    for rows in ROWS:
        with (
            (folder / f"{rows}.csv").open("w") as csv,
            (folder / f"{rows}.jsonl").open("w") as jsonl,
        ):
            csv.write("arm,reward\n")
            for _ in range(rows):
                arm, reward = rng.choice("abcde"), f"{rng.gauss():.6f}"
                csv.write(f"{arm},{reward}\n")
                jsonl.write(f'{{"arm": "{arm}", "reward": {reward}}}\n')
    for arms, rows in ((2, 500_000), (100, 1000)):
        with (folder / f"{arms}x{rows}.csv").open("w") as csv:
            print(*(f"a{arm}" for arm in range(arms)), sep=",", file=csv)
            for _ in range(rows):
                print(
                    *(f"{rng.gauss(10 + arm / 100):.4f}" for arm in range(arms)), sep=",", file=csv
                )


def main() -> None:
    wanted = [c for c in COMMANDS if not sys.argv[1:] or any(word in c for word in sys.argv[1:])]
    with tempfile.TemporaryDirectory() as folder:
        write_data(Path(folder))
        print("| Command | Seconds | Range | Peak MB |\n|---|---:|---:|---:|")
        # In turns, so that a slow spell of the machine falls on every command alike.
        passes = [[measure(command, folder) for command in wanted] for _ in range(3)]
        for command, *found in zip(wanted, *passes, strict=True):
            times, peaks = zip(*found, strict=True)
            middle, spread = statistics.median(times), f"{min(times):.2f} to {max(times):.2f}"
            print(f"| `mars {command}` | {middle:.2f} | {spread} | {max(peaks):.0f} |")


if __name__ == "__main__":
    main()
