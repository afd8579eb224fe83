"""What a repeated flag means, in every command."""

from pathlib import Path

import pytest
from typer.main import get_command

from mars_cli.cli.app import make_app
from mars_cli.cli.flags.common import ONE_VALUE

LOG = "arm,a,b\n" + "old,1,9\nnew,9,1\nold,2,8\nnew,8,2\n" * 4
TWO_VALUES = {
    "--side": ("upper", "lower"),
    "--scaling": ("arms", "runs"),
    "--curve": ("regret", "reward"),
}
USES = [
    (name, flag)
    for name, command in get_command(make_app()).commands.items()
    for parameter in command.params
    for flag in parameter.opts
    if flag in ONE_VALUE
]


def test_a_gate_cannot_pass_on_the_last_of_two_columns(mars):
    line = (
        "decide - --arm-column arm --expect-best new --strict --ignore a --ignore b --reward-column"
    )
    assert mars(f"{line} b", stdin=LOG).code == 1
    assert mars(f"{line} a", stdin=LOG).code == 0
    assert mars(f"{line} b --reward-column a", stdin=LOG).code == 2


@pytest.mark.parametrize(("command", "flag"), USES)
def test_a_second_value_is_refused(mars, command, flag):
    first, second = TWO_VALUES.get(flag, ("1", "2"))
    outcome = mars(f"{command} input {flag} {first} {flag}={second}")
    assert outcome.code == 2
    assert f"{flag} takes one value, but was given '{first}' and '{second}'" in outcome.err
    assert list(Path().iterdir()) == []


def test_the_same_value_may_be_repeated(mars):
    line = "decide - --arm-column arm --reward-column a -f csv"
    assert mars(f"{line} --reward-column a", stdin=LOG).rows == mars(line, stdin=LOG).rows


def test_a_repeat_overrides_a_setting(mars):
    [row] = mars("run -n 50 -r 9 -f json -n 20 -r 2 -f csv").rows
    assert row["horizon"] == 20
    assert row["runs"] == 2
