"""From a typed line to what is run."""

import subprocess
import sys

import pytest

from mars_cli.errors import InputError
from mars_cli.measuring.command_lines import parse

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
VALUE = 'it\'s  a "b" $(touch made); * \\'


def printed(command, folder):
    return subprocess.check_output(command, text=True, cwd=folder)


@pytest.mark.parametrize("shell", [False, True])
def test_a_value_stays_one_word(shell, tmp_path):
    command = parse("""printf '[%s]' {arm} "{arm}" '{arm}'""", VALUE, shell)
    assert printed(command, tmp_path) == f"[{VALUE}]" * 3
    assert list(tmp_path.iterdir()) == []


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


@pytest.mark.parametrize(
    "line",
    [
        "cat <<END\n{arm}\nEND",
        "cat <<'END'\n{arm}\nEND",
        "cat <<END\nit's\nEND\necho {arm} 'x'",
        'echo "$(echo {arm})"',
        "echo `echo {arm}`",
        "echo $'it\\'s' {arm} 'x'",
    ],
)
def test_where_a_value_might_be_altered_only_a_plain_one_is_taken(line):
    with pytest.raises(InputError, match="might not arrive whole"):
        parse(line, "a b", shell=True)
    assert parse(line, "plain", shell=True)[-1] == line.replace("{arm}", "plain")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("N=x; echo $N{arm}", "x2"),
        ('N=x; echo "$N{arm}"', "x2"),
        ("echo {arm}>out; cat out", "2"),
        ("echo a b c | awk '{print ${arm}}'", "b"),
    ],
)
def test_a_plain_value_does_not_merge_with_its_neighbour(line, expected, tmp_path):
    assert printed(parse(line, "2", shell=True), tmp_path) == f"{expected}\n"


@pytest.mark.parametrize(
    "line", ["echo ${arm}", 'echo "${arm}"', 'echo "a\\{arm}"', "echo $(echo $N{arm})"]
)
def test_a_value_that_would_be_read_as_syntax_is_refused(line):
    with pytest.raises(InputError, match="might not arrive whole"):
        parse(line, "plain", shell=True)
