"""The published figures that are quick to reproduce. docs/reproduction.md has them all."""

import math

import pytest
from helpers import SIGMAS, result

from mars_cli.core.policies.rb_sda import RbSda


class NoLastBlock(RbSda):
    """RB-SDA itself has 15.2 where 14.8 is published. This departure from it explains the gap."""

    def block_starts(self, spare):
        return super().block_starts(spare.clip(1) - 1)


@pytest.mark.parametrize(
    ("preset", "policy", "regret", "se"),
    [
        ("uniform", "mars", 36.1, 1.0),
        ("uniform", "ucb", 67.5, 0.6),
        ("uniform", "thompson", 51.7, 0.6),
        ("truncated-gaussian", "mars", 32.9, 0.7),
        ("gaussian", "mars", 68.7, 1.5),
        ("gaussian", "ucb:variance=2", 121.3, 1.2),
        ("gaussian", "thompson:variance=2", 88.7, 1.1),
        ("exponential", "mars", 261, 9),
        ("exponential", "ucb", 457, 19),
        ("exponential", "thompson", 625, 21),
    ],
)
@pytest.mark.slow
def test_the_mars_authors_stored_results(preset, policy, regret, se):
    found = result(policy, preset)
    assert abs(found.regret - regret) < SIGMAS * math.hypot(found.regret_se, se)


@pytest.mark.parametrize(
    ("preset", "policy", "regret", "se"),
    [
        ("gaussian", "jump-ucb", 50.3, 0.3),
        ("heavy-tailed", "jump-ucb", 105.0, 0.7),
        ("gaussian", "chk", 93.1, 0.3),
        ("clicks", "chk", 45.2, 0.8),
    ],
)
def test_a_separate_implementations_results(preset, policy, regret, se):
    found = result(policy, preset, runs=1000)
    assert abs(found.regret - regret) < SIGMAS * math.hypot(found.regret_se, se)


@pytest.mark.parametrize(
    ("preset", "policy", "regret"),
    [
        ("random-bernoulli", "beta-thompson", 13.8),
        ("random-bernoulli", "imed:family=bernoulli", 15.1),
        ("random-bernoulli", NoLastBlock(forced=False), 14.8),
        ("random-gaussian", "thompson", 41.2),
        ("random-gaussian", "imed", 45.1),
        ("random-gaussian", "rb-sda:forced=false", 38.1),
    ],
)
@pytest.mark.slow
def test_baudrys_random_problems(preset, policy, regret):
    found = result(policy, preset, horizon=100, runs=10_000)
    assert abs(found.regret - regret) < SIGMAS * math.sqrt(2) * found.regret_se


def test_on_bernoulli_mars_beats_ucb_and_thompson(mars):
    rows = mars("compare bernoulli -p mars -p ucb -p thompson -r 300 -f csv").rows
    assert [row["verdict"] for row in rows] == ["baseline", "worse", "worse"]


def test_mars_loses_on_clicks(mars):
    outcome = mars("compare clicks -p mars -p beta-thompson -r 300 --expect-best mars -f csv")
    assert (outcome.code, outcome.rows[0]["verdict"]) == (1, "better")
    assert "beta-thompson had significantly less regret than mars" in outcome.err
