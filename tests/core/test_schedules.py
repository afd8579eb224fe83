"""The policies that take the arms in turn."""

import numpy as np
import pytest
from helpers import assert_rate, result
from hypothesis import given
from hypothesis import strategies as st

from mars_cli.core.player import Player
from mars_cli.core.policies import POLICIES
from mars_cli.core.streams import generator

ELIMINATORS = ["successive-rejects", "sequential-halving"]
PLANNERS = ["explore-then-commit", "round-robin", *ELIMINATORS]


def sure(*means):
    return [f"gaussian:mean={mean},sd=0" for mean in means]


def scripted(policy, rewards_by_arm, horizon, runs=1):
    """Return a player after a run in which each arm paid its rewards in this order."""
    table = np.array(rewards_by_arm, float)
    player = Player(policy, runs, len(table), horizon, generator(0))
    for _ in range(horizon):
        arms = player.choose()
        player.observe(arms, table[arms, player.tally.pulls[range(runs), arms]])
    return player


def test_round_robin_shares_the_pulls_even_when_rewards_come_late():
    for every in (1, 7):
        found = result("round-robin", arms=sure(1, 2, 3), horizon=30, runs=4, update_every=every)
        assert found.pulls.tolist() == [10, 10, 10]


def test_round_robin_recommends_the_best_mean_and_not_the_most_pulled():
    player = scripted(POLICIES["round-robin"](), [[1, 1, 1], [2, 2, 2]], horizon=3, runs=50)
    assert set(player.tally.pulls[:, 0]) == {1, 2}
    assert player.recommend().tolist() == [1] * 50


@pytest.mark.parametrize(("every", "explored"), [(1, 5), (10, 5), (4, 6), (8, 8)])
def test_explore_then_commit_commits_at_the_next_update(every, explored):
    spec = "explore-then-commit:pulls=5"
    found = result(spec, arms=sure(0, 1), horizon=40, runs=3, update_every=every)
    assert found.pulls.tolist() == [explored, 40 - explored]


def test_explore_then_commit_never_goes_back():
    player = scripted(POLICIES["explore-then-commit"](pulls=1), [[2] + [-9] * 9, [1] * 10], 10)
    assert player.tally.pulls.tolist() == [[9, 1]]
    assert player.recommend().tolist() == [0]


def test_successive_rejects():
    # L = 4/3 and n − K = 20, so the phases end at 20/4 = 5 and ⌈20·3/8⌉ = 8 pulls. Two are left.
    found = result("successive-rejects", arms=sure(2, 3, 1), horizon=23, runs=3)
    assert found.pulls.tolist() == [8, 8 + 2, 5]


def test_sequential_halving():
    # Three phases of 11 rounds give 2 pulls to five arms, 3 to three and 5 to two. Four are left.
    found = result("sequential-halving", arms=sure(5, 4, 3, 2, 1), horizon=33, runs=3)
    assert found.pulls.tolist() == [10 + 4, 10, 5, 2, 2]


@pytest.mark.parametrize(("name", "winner"), [("successive-rejects", 0), ("sequential-halving", 1)])
def test_only_halving_forgets_the_earlier_phases(name, winner):
    rewards = [[99] + [0] * 9, [1] * 10, [-1] * 10]
    assert scripted(POLICIES[name](), rewards, horizon=12).recommend().tolist() == [winner]


@pytest.mark.parametrize("name", PLANNERS)
def test_chance_settles_a_tie_that_only_rounding_breaks(name):
    rewards = [[0.1, 0.2] * 3, [0.15, 0.15] * 3]
    horizon = 6 if name == "successive-rejects" else 4  # which judge each arm by two rewards
    player = scripted(POLICIES[name](), rewards, horizon, runs=4000)
    assert_rate((player.recommend() == 0).sum(), 4000, 1 / 2)


@pytest.mark.parametrize("name", PLANNERS)
@pytest.mark.parametrize("minimize", [False, True])
def test_it_finds_the_best_of_arms_that_are_far_apart(name, minimize):
    arms = [f"uniform:mean={mean}" for mean in (3, 0, 6)]
    found = result(name, arms=arms, horizon=20, runs=50, goal="best-arm", minimize=minimize)
    assert found.error == 0


@pytest.mark.parametrize("name", ELIMINATORS)
@given(arms=st.integers(2, 300), spare=st.integers(0, 5000))
def test_the_phases_fit_the_budget_and_leave_one_arm(name, arms, spare):
    policy = POLICIES[name]()
    horizon = policy.least_horizon(arms) + spare
    phases = policy.phases(arms, horizon)
    playing = [arms] + [phase.survivors for phase in phases[:-1]]
    assert np.dot(playing, [phase.pulls for phase in phases]) <= horizon
    assert phases[0].pulls > 0
    assert phases[-1].survivors == 1


@pytest.mark.parametrize(("name", "least"), [("successive-rejects", 6), ("sequential-halving", 15)])
@pytest.mark.parametrize("size", ["run -n {}", "compare -n {}", "sweep --vary horizon=20,{}"])
def test_a_budget_that_is_too_small_is_refused(mars, name, least, size):
    line = f"{size} uniform -p {name} -r 2"
    outcome = mars(line.format(least - 1))
    assert outcome.code == 2
    assert f"a horizon of at least {least} " in outcome.err
    assert mars(line.format(least)).code == 0


@pytest.mark.parametrize("name", ELIMINATORS)
def test_phases_cannot_wait_for_late_rewards(mars, name):
    outcome = mars(f"run uniform -p {name} --update-every 10")
    assert outcome.code == 2
    assert "Leave out --update-every" in outcome.err


@pytest.mark.parametrize("spec", ["round-robin", "explore-then-commit:pulls=7"])
def test_whole_periods_give_the_pulls_of_one_round_at_a_time(monkeypatch, spec):
    world = {"horizon": 203, "runs": 20, "update_every": 16, "shuffle": True, "goal": "best-arm"}
    by_period = result(spec, "random-gaussian", **world)
    monkeypatch.setattr("mars_cli.core.simulation.SHORTEST_PERIOD", 1000)
    by_round = result(spec, "random-gaussian", **world)
    assert by_period.regrets.tolist() == by_round.regrets.tolist()
    assert by_period.errors.tolist() == by_round.errors.tolist()
