"""The command that `mars measure` prints gives the same decision from the log."""

import os
import shlex
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


def replayed(mars, outcome):
    """Run the printed command, as a real shell splits it."""
    [command] = [line for line in outcome.err.split("\n") if "from the log: " in line]
    script = "mars() { printf '%s\\0' \"$@\"; }; " + command.split("from the log: ")[1]
    words = subprocess.check_output(["sh", "-c", script]).split(b"\0")[:-1]
    return mars("", *map(os.fsdecode, words), "-f", "csv")


def figures(outcome):
    """The log calls a time `reward`."""
    return [{**row, "metric": row["metric"].replace("time", "reward")} for row in outcome.rows]


@pytest.mark.parametrize(
    "flags",
    [
        "--within 7% --level 0.9 --seed 3",
        "--statistic median --within 2ms --expect-best b --strict",
        "--statistic p60 --baseline b",
        "--metric memory --metric time:statistic=median,within=1ms --metric cpu:within=0.1%",
        "--metric memory:within=2MB --metric time:minimize=false --expect-best a",
    ],
)
def test_it_carries_the_flags(mars, flags):
    line = f"measure --max-rounds 18 --log log.csv -f csv --name a --name b {flags}"
    outcome = mars(line, "true", "sleep 0.002")
    again = replayed(mars, outcome)
    assert (again.code, figures(again)) == (outcome.code, figures(outcome))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("\x1b[1mbold\\n", "tab\there"),
        ('it\'s $(x) "y" %s', "-x"),
        ("=1+1", "'=1+1"),
        ("NA", "null"),
        ("1", "1.0"),
        ("a", "A"),
        ("Total", "mean"),
        ("5%", "10ms"),
        ("# x", "a;b|c,d"),
        ("round", "arm"),
        ("é\u202e", "a\u2028b\x85c\x0cd"),
    ],
)
def test_it_works_whatever_is_in_a_name(mars, one, other):
    line = "measure --reward stdout --warmup 0 -f csv"
    flags = [f"--name={one}", f"--name={other}", f"--expect-best={one}", f"--baseline={other}"]
    outcome = mars(line, *flags, "--log=log.csv", "echo 3", "echo 2")
    assert (outcome.code, outcome.rows[0]["decision"]) == (0, "best")
    assert replayed(mars, outcome).out == outcome.out


@pytest.mark.parametrize("name", ["-", "-x.csv", "a b\x1b\nc", "log.json", "log.csv.gz", "l.tsv"])
def test_it_works_whatever_the_log_is_called(mars, name):
    line = "measure --reward stdout --max-rounds 2 -f csv"
    outcome = mars(line, f"--log={name}", "echo 3", "echo 2")
    assert replayed(mars, outcome).out == outcome.out


def test_a_terminal_gets_it_on_one_line(mars, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    outcome = mars("measure true true --max-rounds 1 --within 3% --log log.csv")
    command = outcome.err.split("from the log: ")[1].splitlines()[0]
    assert shlex.split(command)[-2:] == ["--within", "3%"]
