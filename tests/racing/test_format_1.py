"""A folder of format 1 has no digests to tell an edited file by, so copies are kept."""

import shutil
from pathlib import Path

import pytest
from helpers import ROOT, contents

STORED = ROOT / "tests/stored/format-1"


@pytest.mark.parametrize("more", [[], ["--overwrite"], ["--overwrite", "--seed", "1"]])
def test_every_file_is_kept_once(mars, more):
    shutil.copytree(STORED, "out")
    names = ["summary.csv", "curves.csv", "runs.csv", "experiment.toml", "observations.csv"]
    for name in names:
        with Path("out", name).open("a") as file:
            file.write("# my note")
    edited = contents(Path("out"))

    first, second = (mars("compare -o out", STORED / "experiment.toml", *more) for _ in range(2))
    assert first.code == second.code == 0
    assert "summary.csv.1.bak" in first.err
    copies = {name: kept for name, kept in contents(Path("out")).items() if name.endswith(".bak")}
    assert copies == {f"{name}.1.bak": edited[name] for name in names}


def test_another_experiment_changes_nothing(mars):
    shutil.copytree(STORED, "out")
    assert mars("compare -o out --seed 1", STORED / "experiment.toml").code == 2
    Path("out/.lock").unlink(missing_ok=True)
    assert contents(Path("out")) == contents(STORED)
