"""Results that were edited in a folder of format 1, which has no digests to tell by."""

import shutil
from pathlib import Path

import pytest
from helpers import ROOT, contents

STORED = ROOT / "tests/stored/format-1"


@pytest.fixture
def rerun(mars):
    shutil.copytree(STORED, "out")
    return lambda *more: mars("compare -o out", STORED / "experiment.toml", *more)


def edit(name, old, new):
    file = Path("out", name)
    assert old in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(old, new))
    return file.read_bytes()


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("summary.csv", b"baseline\r\n", b"baseline\r\nmy note"),
        ("summary.csv", b"\r\n", b",mine\r\n"),
        ("summary.csv", b"verdict", b"my verdict"),
        ("summary.csv", b"unclear", b"better"),
        ("summary.csv", b"0.17078251276599327", b"0.171"),
        ("summary.csv", b"0.5625", b"0.5"),
        ("summary.csv", b"phe:high=3", b"PHE"),
        ("curves.csv", b"0.05773502691896256", b"0.058"),
        ("runs.csv", b"phe:high=3,4,1.1999999999999997\r\n", b""),
        ("observations.csv", b"2.5\r\n", b"2.5\r\nmy note"),
    ],
)
def test_an_edit_is_kept(rerun, name, old, new):
    edited = edit(name, old, new)
    for more in ([], ["--overwrite"]):
        outcome = rerun(*more)
        assert (outcome.code, f"{name} exists already" in outcome.err) == (2, True)
    assert Path("out", name).read_bytes() == edited


def test_results_that_were_not_edited_are_replaced(rerun):
    assert rerun().code == 0
    assert not [name for name in contents(Path("out")) if name.endswith(".bak")]


def test_results_that_cannot_be_checked_are_copied(rerun):
    edited = edit("summary.csv", b"unclear", b"better")
    Path("out/checkpoints/policy-2-runs-1-4.npz").unlink()
    outcome = rerun()
    assert (outcome.code, "summary.csv.1.bak" in outcome.err) == (0, True)
    assert Path("out/summary.csv.1.bak").read_bytes() == edited
