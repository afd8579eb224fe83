"""What was released keeps working: see tests/stored/."""

import json
import runpy
import shutil

from helpers import ROOT

import mars_cli

INTERFACE = runpy.run_path(str(ROOT / ".ci/interface.py"))
[RECORD] = (ROOT / "tests/stored").glob("*/interface.json")  # of the latest release


def test_this_release_is_on_record():
    assert RECORD.parent.name == mars_cli.__version__


def test_no_command_flag_or_public_name_is_lost():
    now = INTERFACE["names"]()
    for name, members in json.loads(RECORD.read_text())["names"].items():
        assert set(members) <= set(now[name]), name


def test_columns_and_exit_codes_stay_and_new_columns_come_last(mars):
    def run(line, text):
        outcome = mars(line, stdin=text)
        return outcome.code, outcome.out

    released = json.loads(RECORD.read_text())["outputs"]
    now = INTERFACE["outputs"](run, released)
    assert {line: found[: len(released[line])] for line, found in now.items()} == released


def test_the_first_releases_examples(mars, capsys):
    folder = ROOT / "tests/stored/0.1.0"
    runpy.run_path(str(folder / "api_example.py"))
    assert "41.0)" in capsys.readouterr().out
    shutil.copy(folder / "my_policy.py", ".")
    rows = mars("compare --plugin my_policy.py -p mars -p moss:variance=1/3 -r 20 -f csv").rows
    assert [(row["policy"], row["verdict"]) for row in rows] == [
        ("moss:variance=1/3", "better"),
        ("mars", "baseline"),
    ]
