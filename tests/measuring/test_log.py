"""The --log of `mars measure` loses nothing, and has one writer."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from helpers import ROOT

from mars_cli.measuring.log import open_log

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX commands and links")
SCORES = "measure --reward stdout --warmup 0 -f csv"
LOG = Path("log.csv")


def scores():
    return [line.split(",")[:3] for line in LOG.read_text().splitlines()]


@pytest.mark.parametrize("name", ["log-1.csv", "log-2.csv"])
def test_a_stored_log_goes_on_with_all_that_it_held(mars, name):
    stored = (ROOT / "tests/stored" / name).read_text().splitlines()
    shutil.copy(ROOT / "tests/stored" / name, LOG)
    line = "measure --log log.csv --max-rounds 6 -f csv --arms 0.001,0.002"
    assert [row["count"] for row in mars(line, "sleep {arm}").rows] == [6, 6]
    lines = LOG.read_text().splitlines()
    assert all(map(str.startswith, lines, stored))
    assert [len(line.split(",")) for line in lines] == [5] * 13
    rows = mars("decide log.csv --pair-by round --sequential -f csv").rows
    assert [(row["count"], row["mean"]) for row in reversed(rows)] == [
        (row["count"], row["mean"]) for row in mars(line, "sleep {arm}").rows
    ]


def test_a_log_without_memory_is_refused_for_that_metric(mars):
    shutil.copy(ROOT / "tests/stored/log-1.csv", LOG)
    outcome = mars("measure --log log.csv --metric memory --arms 0.001,0.002", "sleep {arm}")
    assert outcome.code == 2
    assert "has no memory" in outcome.err


@pytest.mark.parametrize(("whole_lines", "more_bytes"), [(10, 1), (11, 9), (12, 3), (13, -1)])
def test_a_torn_round_is_played_again(mars, whole_lines, more_bytes):
    line = f"{SCORES} --log log.csv --max-rounds 4 --arms 1.25,2.25,3.25"
    mars(line, "echo {arm}")
    whole = scores()
    lines = LOG.read_bytes().splitlines(keepends=True)
    os.truncate(LOG, len(b"".join(lines[:whole_lines])) + more_bytes)
    assert "3 rounds in the log" in mars(line, "echo {arm}").err
    assert scores() == whole


def test_nothing_is_cut_without_a_copy_and_a_note(mars):
    typed = "round,arm,reward\n1,a,5\n1,b,7\n2,a,55\n2,b,77"
    for copy in ("log.csv.1.bak", "log.csv.2.bak"):
        LOG.write_text(typed)
        outcome = mars(
            f"{SCORES} --log log.csv --max-rounds 2 --name a --name b", "echo 1", "echo 2"
        )
        assert Path(copy).read_text() == typed
        assert copy in outcome.err


def test_a_log_that_a_spreadsheet_saved_goes_on(mars):
    LOG.write_bytes(b"\xef\xbb\xbfround,arm,reward,cpu,memory\r\n1,1,1,,\r\n1,2,2,,\r\n\r\n")
    rows = mars(f"{SCORES} --log log.csv --max-rounds 2 --arms 1,2", "echo {arm}").rows
    assert [row["count"] for row in rows] == [2, 2]
    assert list(Path().glob("*.bak")) == []


@pytest.mark.parametrize(
    "text",
    [
        "arm,reward\na,1",
        "round,arm,reward,note\n",
        "round,arm,reward\n1,a,1,2,3\n1,b,1,2,3\n",
        "round,arm,reward,cpu,memory\n1,a,1\n1,b,1\n",
        "round,arm,reward\n0,a,1\n0,b,1\n",
        "round,arm,reward\n1,a,nan\n1,b,1\n2,a",
    ],
)
def test_a_file_that_is_no_log_is_left_alone(mars, text):
    LOG.write_text(text)
    assert mars("measure true true --name a --name b --log log.csv").code == 2
    assert LOG.read_text() == text


def test_a_device_is_no_log(mars):
    assert mars("measure true true --log", os.devnull).code == 2


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_log_in_use_is_refused_under_any_name(mars, link):
    with open_log(LOG, ["a", "b"]):
        link(LOG, "other.csv")
        outcome = mars("measure true true --max-rounds 1 --log other.csv")
    assert outcome.code == 2
    assert "another command" in outcome.err
    assert scores() == []


@pytest.mark.parametrize(
    ("line", "lock"),
    [
        ("measure true true --max-rounds 1 --log log.csv", ".log.csv.lock"),
        ("run -r 2 -o .", ".lock"),
    ],
)
def test_another_users_lock_is_not_passed_by(mars, monkeypatch, line, lock):
    Path(lock).touch()
    open_file = os.open

    def as_another_user(path, *more, **options):  # since permissions do not bind root
        if Path(path).name == lock:
            raise PermissionError(13, "Permission denied")
        return open_file(path, *more, **options)

    monkeypatch.setattr(os, "open", as_another_user)
    outcome = mars(line)
    assert outcome.code == 2
    assert "another user's" in outcome.err
