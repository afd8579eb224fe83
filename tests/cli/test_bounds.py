import shlex
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from helpers import SIGMAS, assert_rate

from mars_cli import interval
from mars_cli.stats.shape import asymmetry

# Darwin (1876): differences in the height of crossed and selfed maize, in eighths of an inch.
DARWIN = [49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48]


def log(**arms):
    return "arm,reward\n" + "".join(f"{arm},{x}\n" for arm, xs in arms.items() for x in xs)


def test_darwins_interval(mars):
    assert interval(DARWIN) == interval(DARWIN, seed=1) == pytest.approx((-1 / 6, 41))
    assert "-0.0208333 5.125" in mars("bounds -", stdin=log(diff=np.array(DARWIN) / 8)).words


def test_the_rank_is_worked_out_in_exact_arithmetic():
    rewards = [1, 2, 4, 8, 16, 32]
    means = sorted(np.mean(c) for size in range(1, 7) for c in combinations(rewards, size))
    assert interval(rewards, 0.9) == pytest.approx((means[2], means[-3]))  # ⌊64 × 0.05⌋ = 3
    assert interval(rewards, 1 - 2 / 64) == (1, 32)
    assert interval(rewards[:5]) == (-np.inf, np.inf)


def test_a_long_sample_is_covered_at_the_level_and_hardly_depends_on_the_seed():
    rng = np.random.default_rng(0)
    found = [interval(rng.standard_cauchy(25), 0.6, seed=seed) for seed in range(1000)]
    assert_rate(sum(low < 0 < high for low, high in found), 1000, 0.6)
    sample = rng.normal(size=100)
    one, other = interval(sample), interval(sample, seed=1)
    # A quantile of 32,767 draws has a standard error of 0.015 sd, and the sd is about 0.1.
    assert 0 < abs(one[0] - other[0]) < SIGMAS * 2**0.5 * 0.0015


def test_no_arm_is_best_unless_the_intervals_show_it(mars):
    apart, close = log(a=range(8), b=range(20, 28)), log(a=range(8), b=range(1, 9))
    assert "b is best" in mars("bounds -", stdin=apart).words
    assert "a is best" in mars("bounds - --minimize", stdin=apart).words
    assert "No clear winner" in mars("bounds -", stdin=close).words


def test_differences_use_half_the_error_rate(mars):
    text = log(a=DARWIN, b=range(100, 110))
    b, a = mars("bounds - --baseline A -f csv", stdin=text).rows
    assert " ".join(b) == "arm count mean low high level diff diff_low diff_high"
    (low_a, high_a), (low_b, high_b) = interval(DARWIN, 0.975), interval(range(100, 110), 0.975)
    assert (b["diff_low"], b["diff_high"]) == pytest.approx((low_b - high_a, high_b - low_a))
    assert (b["diff"], a["diff"]) == pytest.approx((104.5 - np.mean(DARWIN), 0))
    assert "b is worse than a by" in mars("bounds - --baseline a --minimize", stdin=text).words


def test_too_few_observations(mars):
    outcome = mars("bounds - -f json --plot p.png", stdin=log(a=[1, 2, 3]))
    assert outcome.json["results"][0]["low"] is None
    assert "needs 6 observations an arm, but a has 3" in outcome.err


def test_the_skew_warning_names_a_command_that_finds_the_fault(mars):
    Path("my log.csv").write_text(log(a=[0] * 9 + [1]))
    command = shlex.split(mars("bounds --level 0.9", "my log.csv").err.split("with: ")[1])
    assert command[-2:] == ["--delta", "0.1"]
    assert mars("", *command[1:], "--check").code == 1


@pytest.mark.parametrize("count", [10, 50, 500])
def test_symmetric_data_seldom_look_skewed(count):
    rng = np.random.default_rng(count)
    for draw in (rng.normal, rng.uniform, lambda size: rng.integers(2, size=size) * 1.0):
        alarms = sum(bool(asymmetry(draw(size=count), 1)) for _ in range(500))
        assert alarms < 500 * 0.02 + SIGMAS * (500 * 0.02) ** 0.5


def test_skewed_data_look_skewed():
    assert asymmetry(np.random.default_rng(0).exponential(size=200), 5) == "looks skewed"


def test_names_stay_text(mars):
    names = ["[bold]x", "=1+1", "a|b", "$x_$", "-1", "\x1b[2J"]
    text = log(**{name: [-number] for number, name in enumerate(names)})
    table = mars("bounds - --plot p.svg", stdin=text).out
    assert all(name in table for name in [*names[:5], r"\x1b[2J"])
    assert [row["arm"] for row in mars("bounds - -f json", stdin=text).json["results"]] == names
    rows = mars("bounds - -f csv", stdin=text).rows
    assert [row["arm"] for row in rows] == [names[0], "'=1+1", *names[2:]]
    assert rows[1]["mean"] == -1
    markdown = mars("bounds - -f markdown", stdin=text).out
    assert all(cell in markdown for cell in (r"| \[bold\]x |", r"| a\|b |", r"| \$x\_\$ |"))
