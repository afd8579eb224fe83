"""Closed streams, terminals, and plots in odd surroundings."""

import errno
import io
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import log, slow, start

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


@pytest.mark.parametrize(
    ("script", "code", "out"),
    [
        ("set -o pipefail; mars --help | true", 0, ""),
        ("mars run clicks -n 5 -r 2 -f csv 2>&- | cut -c 1-4", 0, "poli\nmars\n"),
        ("mars run -n 5 -r 2 >&-", 0, ""),
        ("mars bounds - <&-", 2, ""),
        slow(
            "MPLBACKEND=module://matplotlib_inline.backend_inline "
            "mars run -n 5 -r 2 --plot p.png >/dev/null; ls",
            0,
            "p.png\n",
        ),
        ("MPLBACKEND=inline mars run -n 5 -r 2 --plot p.png >/dev/null; ls", 0, "p.png\n"),
    ],
)
def test_exit_1_only_ever_means_a_failed_check(tmp_path, script, code, out):
    command = ["bash", "-c", f'mars() {{ "$0" -m mars_cli "$@"; }}; {script}', sys.executable]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == code
    assert done.stdout == out
    assert "Traceback" not in done.stderr


def test_a_closed_pipe_as_windows_reports_it(tmp_path):
    class Closed(io.FileIO):
        def write(self, _):
            raise OSError(errno.EINVAL, "Invalid argument")

        def fileno(self):
            return 1

    from mars_cli.cli.stdio import _Lenient

    with type("Pipe", (_Lenient, Closed), {})(tmp_path / "x", "w") as pipe:
        assert pipe.write(b"abc") == 3


@pytest.mark.parametrize("form", ["", "-f csv"])
def test_a_terminal_is_shown_escapes_as_text(tmp_path, form):
    (tmp_path / "log.csv").write_text("arm,reward\n\x1b[2Jx,1\n")
    ours, theirs = os.openpty()
    start(f"next log.csv {form}", tmp_path, stdout=theirs).communicate()
    assert rb"\x1b[2Jx" in os.read(ours, 10_000)


def test_letters_that_a_plot_lacks(mars):
    assert (
        "font lacks" in mars("bounds - --plot p.png", stdin=log(东京=range(9), 大阪=range(9))).err
    )
    assert mars("bounds - --plot p.svg", stdin=log(**{"a\uffff": range(9)})).err == ""
    assert ElementTree.parse(Path("p.svg")).getroot().tag.endswith("svg")


def test_help_is_true_and_plain(mars):
    words = mars("run --help").words
    assert "by default MARS" not in words
    assert "<bool>" not in words
    assert "--horizon" in words
