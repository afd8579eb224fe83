"""A gate passes only on evidence: it is refused if it could not have failed."""

import numpy as np
import pytest
from helpers import log

from mars_cli import InputError, decide

GATE = "decide - --minimize --expect-best new"
NOISE = np.tile([-1, 0, 1], 10)
RAMP = "day,arm,n,reward\n1,A,90000,1800\n1,B,10000,200\n2,A,50000,2000\n2,B,50000,2000\n"


def test_two_rewards_an_arm_cannot_fail_it(mars):
    outcome = mars(GATE, stdin=log(old=[1, 1.1], new=[50, 55]))
    assert outcome.code == 2
    assert "It takes 3 rewards an arm" in outcome.err
    with pytest.raises(InputError, match="no values could have failed"):
        decide({"old": [1, 1.1], "new": [50, 55]}, minimize=True, expect_best="new")


def suite(groups, count):
    rng = np.random.default_rng(0)
    rows = [
        f"g{group},{arm},{(10 if (group, arm) == (0, 'new') else 1) * rng.normal(100, 1)}\n"
        for group in range(groups)
        for _ in range(count)
        for arm in ("old", "new")
    ]
    return "name,arm,reward\n" + "".join(rows)


def test_many_groups_take_more_rewards_and_it_says_how_many(mars):
    line = f"{GATE} --by name --statistic median"
    outcome = mars(line, stdin=suite(300, 6))
    assert outcome.code == 2
    needed = int(outcome.err.split("It takes ")[-1].split()[0])
    assert mars(line, stdin=suite(300, needed)).code == 1


def test_one_group_that_cannot_fail_is_enough_and_one_that_fails_comes_first(mars):
    short = "short,old,1\nshort,old,2\nshort,new,50\nshort,new,60\n"
    text = suite(3, 9)
    assert mars(f"{GATE} --by name", stdin=text + short).code == 1
    passing = "".join(line for line in text.splitlines(True) if not line.startswith("g0"))
    assert mars(f"{GATE} --by name", stdin=passing).code == 0
    assert mars(f"{GATE} --by name", stdin=passing + short).code == 2
    assert mars(f"{GATE} --by name", stdin=passing + "added,new,1\n").code == 0


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("arm,n,reward\nold,1000,900\nnew,1000,10\n", "--count-column n --within 2 --strict"),
        (log(old=100 + NOISE, new=2 + NOISE), "--within 100%"),
        (log(old=[1, 1.01, 1.02], new=[50, 50.5, 51]), "--minimize --planned 100"),
        (log(old=[1, 1.1], new=[50, 51, 52, 50.5], third=[60, 61, 62]), "--minimize"),
    ],
)
def test_other_gates_that_could_not_fail(mars, text, flags):
    outcome = mars(f"decide - --expect-best new {flags}", stdin=text)
    assert outcome.code == 2
    assert "no values could have failed" in outcome.err


def test_a_figure_that_never_changed_passes(mars):
    assert mars(GATE, stdin=log(old=[2] * 3, new=[2] * 3)).code == 0
    assert mars(GATE, stdin=log(old=[2] * 3, new=[9] * 3)).code == 2


@pytest.mark.parametrize("strict", ["", "--strict"])
def test_a_pass_that_the_file_contradicts_is_a_question(mars, strict):
    outcome = mars(f"decide - --count-column n --expect-best B {strict}", stdin=RAMP)
    assert outcome.code == 2
    assert "--strata day" in outcome.err


def test_a_contradiction_excuses_no_failure(mars):
    assert mars("decide - --count-column n --expect-best A", stdin=RAMP).code == 1
    data = {"old": np.arange(200) % 3 + 10, "new": np.arange(100) % 3 + 20}
    assert decide(data, minimize=True, expect_best="new", split="even").passed is False


def test_a_loss_that_only_the_strata_show_is_a_question(mars):
    text = "day,arm,n,reward\n1,A,90000,2700\n1,B,10000,200\n2,A,10000,440\n2,B,90000,2940\n"
    assert (
        mars(
            "decide - --count-column n --expect-best B --ignore day --ignore reward", stdin=text
        ).code
        == 0
    )
    assert mars("decide - --count-column n --expect-best B", stdin=text).code == 2


def test_a_gated_arm_with_no_rewards_fails(mars):
    outcome = mars(GATE, stdin=log(old=10 + NOISE, new=["NA"] * 5))
    assert outcome.code == 1
    assert "new gave no rewards" in outcome.err


def test_a_gate_with_no_rival_left_cannot_fail(mars):
    text = log(old=["NA"] * 5, new=10 + NOISE)
    assert mars(GATE, stdin=text).code == 2
    assert mars(GATE, "--strict", stdin=text).code == 1


@pytest.mark.parametrize(
    ("rows", "flags"),
    [
        ("y,old,NA,NA\ny,new,NA,NA\n", "--by name --metric one"),
        ("", "--metric one --metric two"),
        ("x,third,NA,NA\n", "--metric one"),
        (
            "x,third,30,NA\n" * 9 + "y,third,NA,NA\n" + "y,old,20,NA\ny,new,10,NA\n" * 9,
            "--by name --metric one",
        ),
    ],
    ids=["group", "metric", "rival", "rival in a group"],
)
def test_strict_needs_every_group_metric_and_rival(mars, rows, flags):
    text = "name,arm,one,two\n" + "".join(f"x,old,{20 + x},NA\nx,new,{10 + x},NA\n" for x in NOISE)
    assert mars(f"{GATE} --strict --metric one", stdin=text).code == 0
    outcome = mars(f"{GATE} --strict {flags}", stdin=text + rows)
    assert outcome.code == 1
    assert "no rewards for" in outcome.err


@pytest.mark.parametrize("flags", ["--expect-best a", "--expect-best b --strict"])
def test_no_percentage_settles_a_gate_on_a_mean_that_could_be_0(mars, flags):
    outcome = mars(f"decide - --within 3% {flags}", stdin=log(a=NOISE, b=NOISE + 9))
    assert outcome.code == 2
    assert "could be 0" in outcome.err
