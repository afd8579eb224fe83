"""No output replaces an input, and --out replaces no file that mars did not write."""

import errno
import json
import sys
from pathlib import Path

import pytest

RUN = "run -n 5 -r 2 -o ."
MINE = "arm,reward,site\na,1,x\nb,2,x\nb,9,y\n"


@pytest.mark.parametrize("source", ["observations.csv", "other.csv"])
def test_a_file_put_in_a_result_folder_is_safe(mars, source):
    mars(RUN)
    for name in ("observations.csv", source):
        Path(name).write_text(MINE)
    assert mars(f"{RUN} --data {source} --where site=x --overwrite").code == 2
    assert Path("observations.csv").read_text() == MINE


@pytest.mark.parametrize("name", ["summary.csv", "experiment.toml", "manifest.json"])
@pytest.mark.parametrize("begun", [False, True])
def test_overwrite_spares_a_file_with_one_of_our_names(mars, name, begun):
    if begun:
        mars(RUN)
    Path(name).write_text("seed = 0\n")
    assert mars(f"{RUN} --overwrite").code == 2
    assert Path(name).read_text() == "seed = 0\n"


def test_a_plot_replaces_no_input(mars):
    Path("log.svg").write_text(MINE)
    assert mars("bounds log.svg --plot ./log.svg").code == 2
    assert Path("log.svg").read_text() == MINE


@pytest.mark.parametrize(
    "change",
    [{"batch_runs": {"mars": 1.5}}, {"job": {"policies": [{"label": "mars"}], "arms": [3]}}],
)
def test_a_manifest_with_a_wrong_type(mars, change):
    mars(RUN)
    manifest = json.loads(Path("manifest.json").read_text())
    Path("manifest.json").write_text(json.dumps(manifest | change))
    outcome = mars(RUN)
    assert outcome.code == 2
    assert "damaged" in outcome.err


@pytest.mark.skipif(sys.platform == "win32", reason="needs fcntl")
@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_mount_without_locks(mars, monkeypatch, code):
    def flock(*_):
        raise OSError(code, "no locks here")

    monkeypatch.setattr("fcntl.flock", flock)
    assert [mars(RUN).code, mars(RUN).code] == [0, 0]


@pytest.mark.parametrize("name", ["summary.csv", "runs.csv", "curves.csv"])
def test_a_result_that_was_edited_is_safe(mars, name):
    mars(RUN)
    Path(name).write_bytes(edited := Path(name).read_bytes() + b"my note")
    assert mars(RUN).code == 2
    assert Path(name).read_bytes() == edited


def test_a_growth_that_fails_loses_nothing(mars):
    race, plugin = (
        "compare -p mars -n 9 -r 3 -o out",
        "from mars_cli import Policy\nclass P(Policy):\n name = 'p'\n"
        " def index(self): return self.",
    )
    mars(race)
    finished = {name: Path("out", name).read_bytes() for name in ("summary.csv", "experiment.toml")}
    Path("p.py").write_text(plugin + "maens")
    assert mars(f"{race} -p p --plugin p.py").code == 3
    assert {name: Path("out", name).read_bytes() for name in finished} == finished
    assert mars(race).code == 0
    Path("p.py").write_text(plugin + "means")
    assert "1 of 2 batches" in mars(f"{race} -p p --plugin p.py").err
