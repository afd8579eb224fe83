"""A checkpoint can gain figures, and a folder from before them still ends as it would have."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT

from mars_cli import load_experiment
from mars_cli.racing.batches import batches
from mars_cli.racing.race import races
from mars_cli.racing.storage.checkpoints import Checkpoints, keys
from mars_cli.workers.job import unwatched
from mars_cli.workers.pool import hire

# The last digits of Student's t differ between versions of scipy.
FROM_SCIPY = {"diff_low", "diff_high", "p_value"}


def read_rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.parametrize("lost", [slice(0), slice(0, None, 2), slice(1, None, 2), slice(None)])
@pytest.mark.parametrize(("version", "command"), [(1, "compare"), (2, "sweep")])
def test_a_stored_folder_resumes_to_the_same_summary(mars, version, command, lost):
    shutil.copytree(ROOT / f"tests/stored/format-{version}", "out")
    summary = Path("out/summary.csv")
    released = read_rows(summary)
    summary.unlink()
    for checkpoint in sorted(Path("out/checkpoints").iterdir())[lost]:
        checkpoint.unlink()
    assert mars(f"{command} out/experiment.toml -o out --baseline mars").code == 0
    for old, new in zip(released, read_rows(summary), strict=True):
        assert list(new)[: len(old)] == list(old)
        for name, cell in old.items():
            if cell and name in FROM_SCIPY:
                assert float(new[name]) == pytest.approx(float(cell), rel=1e-9)
            else:
                assert new[name] == cell


def test_only_a_new_folder_counts_ties(mars):
    shutil.copytree(ROOT / "tests/stored/format-2", "out")
    line = f"sweep {ROOT}/tests/stored/format-2/experiment.toml -o out -f csv"
    outcomes = [mars(line), mars(f"{line} --overwrite"), mars(line)]
    old, new, resumed = (sum(row["wrong_arm_rate"] for row in one.rows) for one in outcomes)
    assert old < new == resumed
    assert ["older rule" in one.err for one in outcomes] == [True, False, False]


def test_a_curve_that_one_batch_lacks_is_unknown(tmp_path):
    experiment = load_experiment(policies=["ucb"], horizon=9, runs=4)
    key = keys(experiment)["ucb"]
    store = Checkpoints(tmp_path, {key: 2})
    first, _ = batches(experiment, {"ucb": 2})
    whole = first(unwatched)
    store.save(key, first.runs, type(whole)(*list(whole.figures().values())[:7]))
    with hire(1) as pool:
        [results] = races([experiment], pool, store)
    found = results["ucb"]
    assert np.isnan([found.curve_reward, found.curve_best, found.curve_best_se]).all()
    assert np.isfinite(found.curve).all()
