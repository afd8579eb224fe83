"""`mars --help` shows a newcomer where to start."""

import re
import shlex
import sys
from pathlib import Path

import pytest
from helpers import log


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_the_first_commands_that_it_suggests_work(mars):
    Path("results.csv").write_text(log(a=[1, 2, 3], b=[7, 8, 9]))
    for name in ("old", "new"):
        Path(name).write_text("#!/bin/sh\n")
        Path(name).chmod(0o755)
    small = {"decide": "", "measure": "--max-rounds 1", "compare": "-n 20 -r 4"}
    suggested = re.findall(r"(?m)^ +mars (\w+) (.*?)  +Which", mars("--help").out)
    assert [command for command, _ in suggested] == list(small)
    for command, arguments in suggested:
        assert mars(f"{command} {small[command]}", *shlex.split(arguments)).code == 0
