"""From a typed line to what is run."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mars_cli.errors import InputError
from mars_cli.measuring import command_lines
from mars_cli.measuring.command_lines import parse, split_as_windows

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
VALUE = 'it\'s  a "b" $(touch made); * \\'


def printed(command, folder):
    shell = isinstance(command, str)
    return subprocess.check_output(command, shell=shell, text=True, cwd=folder)


@posix
@pytest.mark.parametrize("shell", [False, True])
def test_a_value_stays_one_word(shell, tmp_path):
    command = parse("""printf '[%s]' {arm} "{arm}" '{arm}'""", VALUE, shell)
    assert printed(command, tmp_path) == f"[{VALUE}]" * 3
    assert list(tmp_path.iterdir()) == []


@posix
@pytest.mark.parametrize(
    "line",
    [
        "# it's first\nprintf %s {arm} # and that's all",
        'true;# a " alone\nprintf %s {arm} # and another "',
        ": a#'b' \\ #'c\n'; printf %s '{arm}'",
        ": 'a$' $#; printf %s {arm}",
        'x={arm}; printf %s "$(cat <<END\n$x\nEND\n)"',
    ],
)
def test_a_value_arrives_whole_among_comments(line, tmp_path):
    assert printed(parse(line, VALUE, shell=True), tmp_path) == VALUE


@posix
@pytest.mark.parametrize(
    "line",
    [
        "cat <<END\n{arm}\nEND",
        "cat <<'END'\n{arm}\nEND",
        "cat <<END\nit's\nEND\necho {arm} 'x'",
        'echo "$(echo {arm})"',
        "echo `echo {arm}`",
        "echo $'it\\'s' {arm} 'x'",
        'echo "a\\{arm}"',
        "echo ${arm}",
    ],
)
def test_where_a_value_might_be_altered_only_a_plain_one_is_taken(line):
    with pytest.raises(InputError, match="might not arrive whole"):
        parse(line, "a b", shell=True)
    assert parse(line, "plain", shell=True) == line.replace("{arm}", "plain")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r'"a b c" d e', ["a b c", "d", "e"]),
        (r'"ab\"c" "\\" d', ['ab"c', "\\", "d"]),
        (r'a\\\b d"e f"g h', [r"a\\\b", "de fg", "h"]),
        (r"a\\\"b c d", [r"a\"b", "c", "d"]),
        (r'a\\\\"b c" d e', [r"a\\b c", "d", "e"]),
        (r'"say ""hi""" it' + "'s", ['say "hi"', "it's"]),
    ],
)
def test_a_line_is_split_as_windows_does(line, words):
    assert split_as_windows(line) == words


@given(st.lists(st.text("a \t\\\"'", max_size=6), max_size=4))
def test_splitting_undoes_the_quoting_that_python_does_for_windows(words):
    assert split_as_windows(subprocess.list2cmdline(words)) == words


def test_on_windows_a_command_loses_its_quotes(monkeypatch):
    monkeypatch.setattr(command_lines, "WINDOWS", True)
    line = f'"{sys.executable}" -c "import os; print(1)" C:\\data\\{{arm}}'
    assert parse(line, "a b", False) == [
        sys.executable,
        "-c",
        "import os; print(1)",
        r"C:\data\a b",
    ]
    with pytest.raises(InputError, match="Leave out --shell"):
        parse(line, "a b", True)
