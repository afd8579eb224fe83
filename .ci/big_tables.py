"""Time `mars decide` on big tables, beside polars with tea-tasting.

    python .ci/big_tables.py OTHER_PYTHON [--rows 5000000 20000000] [--repeats 3]

OTHER_PYTHON is an interpreter that has polars and tea-tasting. This one needs pyarrow. Each figure
is the least of the repeats. Run it on a quiet machine.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

UNUSED = ["user", "day", "time", "device", "city", "clicked", "seconds", "request"]
DECIDE = [sys.executable, "-m", "mars_cli", "decide", "--reward-column", "revenue", "--maximize"]
TEA_TASTING = """
import sys
import polars as pl
import tea_tasting as tt

scan = pl.scan_csv if sys.argv[1].endswith("csv") else pl.scan_parquet
users = scan(sys.argv[1]).group_by("user", "arm").agg(pl.col("revenue").sum(), rows=pl.len())
experiment = tt.Experiment(revenue=tt.RatioOfMeans("revenue", "rows"), variant="arm")
print(experiment.analyze(users.collect()))
"""


def make(path: Path, rows: int, columns: list[str]) -> None:
    """Write a fortnight's visits, in which a user comes five times on average."""
    import numpy as np
    import pyarrow as pa
    from pyarrow import csv, parquet

    rng = np.random.default_rng(0)
    users = rng.integers(rows // 5, size=rows)
    in_test = users % 2
    times = np.datetime64("2026-09-01") + np.sort(rng.integers(14 * 86400, size=rows)).astype(
        "m8[s]"
    )
    spent = rng.lognormal(3, 1, rows) * (rng.random(rows) < 0.1 + 0.005 * in_test)

    def named(prefix: str, numbers: np.ndarray) -> pa.Array:
        return pa.array(np.strings.add(prefix.encode(), numbers.astype("S8"))).cast("string")

    makers = {
        "day": lambda: times.astype("M8[D]"),
        "user": lambda: named("u", users),
        "arm": lambda: pa.array(["control", "test"]).take(in_test),
        "revenue": lambda: spent.round(2),
        "time": lambda: times,
        "device": lambda: pa.array(["phone", "tablet", "desktop"]).take(users % 3),
        "city": lambda: named("city", users % 199),
        "clicked": lambda: rng.integers(2, size=rows),
        "seconds": lambda: rng.exponential(30, rows).round(3),
        "request": lambda: named("r", rng.permutation(rows)),
    }
    table = pa.table({name: makers[name]() for name in columns})
    parquet.write_table(table, path.with_suffix(".parquet"))
    csv.write_csv(table, path.with_suffix(".csv"), csv.WriteOptions(quoting_style="none"))


def show(label: str, command: list, repeats: int) -> float:
    """Print and return a command's time. It is started from a small process, for its own peak."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{label} failed.")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        runs.append((time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak))
    seconds, cpu, peak = map(min, zip(*runs, strict=True))
    print(f"{label:<58} {seconds:6.2f} s {cpu:6.2f} s of CPU {peak:6.0f} MB", flush=True)
    return seconds


def made(folder: str, rows: int, columns: list[str]) -> list[Path]:
    path = Path(folder, "visits")
    script = f"import big_tables as b; b.make(b.Path({str(path)!r}), {rows}, {columns})"
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, check=True)
    return [path.with_suffix(".csv"), path.with_suffix(".parquet")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("other_python")
    parser.add_argument("--rows", type=int, nargs="+", default=[5_000_000, 20_000_000])
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        # So that after its first run, neither side compiles its libraries again.
        os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=folder)
        for rows in given.rows:
            for path in made(folder, rows, ["day", "user", "arm", "revenue"]):
                case = f"{rows:,} rows, {path.suffix[1:]}"
                ours = show(f"{case}: mars", [*DECIDE, path, "--unit", "user"], given.repeats)
                other = [given.other_python, "-c", TEA_TASTING, path]
                theirs = show(f"{case}: polars with tea-tasting", other, given.repeats)
                print(f"  mars takes {ours / theirs:.2f} times as long")

        ignored = [f"--ignore={name}" for name in UNUSED]
        for path in made(folder, 1_000_000, ["arm", "revenue", *UNUSED]):
            case = f"1,000,000 rows, {path.suffix[1:]}, eight unused columns"
            checked = show(f"{case}: checked", [*DECIDE, path], given.repeats)
            plain = show(f"{case}: ignored", [*DECIDE, path, *ignored], given.repeats)
            print(f"  the checks take it to {checked / plain:.2f} times as long")


if __name__ == "__main__":
    main()
