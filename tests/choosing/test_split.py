"""Many choices at once, and a floor under each arm's share of them."""

from collections import Counter
from functools import partial

import numpy as np
import pytest
from helpers import assert_rate
from hypothesis import given
from hypothesis import strategies as st

from mars_cli import Agent, InputError
from mars_cli.choosing.floor import topped_up

CLOSE = [("a", 0.1), ("b", 0.3), ("a", 0.9), ("b", 0.4), ("c", 0.2), ("c", 0.8)] * 2


@pytest.mark.parametrize("name", ["thompson", "beta-thompson", "student-thompson", "exp3"])
def test_a_split_has_the_law_of_single_choices(name):
    history = CLOSE + [("a", 0.1), ("b", 0.3), ("c", 0.9)] * 2
    agent = partial(Agent, list("abc"), name, history=history, minimize=True)
    share = agent().split(10_000, floor=0).count("a") / 10_000
    assert_rate(sum(agent(seed=seed).choose() == "a" for seed in range(200)), 200, share)


def test_a_floor_that_is_met_changes_nothing():
    agent = Agent(list("abc"), "beta-thompson", history=CLOSE)
    assert agent.split(500, floor="5%") == agent.split(500, floor=0)


def test_new_arms_share_what_the_floor_leaves():
    split = Counter(Agent(list("abcde"), "beta-thompson", history=CLOSE).split(10_000, floor=0.1))
    assert [split[arm] for arm in "abc"] == [1000] * 3
    assert_rate(split["d"], 7000, 0.5)


def test_the_lifted_choices_are_spread_through_the_list():
    split = Agent(["a", "b"], "thompson", history=[("a", 0), ("b", 99)]).split(10_000, floor=0.2)
    assert_rate(split[:1000].count("a"), 1000, 0.2)


@given(st.lists(st.integers(0, 3), min_size=4, max_size=60), st.floats(0, 1))
def test_topping_up_moves_no_more_choices_than_it_must(choices, fraction):
    least = int(len(choices) // 4 * fraction)
    raised = topped_up(np.array(choices), 4, least, np.random.default_rng(0))
    assert np.bincount(raised, minlength=4).min() >= least
    assert (raised != choices).sum() == sum(max(least - choices.count(arm), 0) for arm in range(4))


@pytest.mark.parametrize("floor", [-0.1, 0.6, 10, "x%", "%", True, [0.1], np.nan])
def test_an_agent_refuses_a_bad_floor(floor):
    with pytest.raises(InputError, match="floor"):
        Agent(["a", "b"], "beta-thompson").split(100, floor=floor)
