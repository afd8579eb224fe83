"""The gradient bandit, Exp3, and the variants of ε-greedy, on cases worked by hand."""

import math

import numpy as np
import pytest
from helpers import SIGMAS, assert_rate, fed, result

from mars_cli.core.player import Player
from mars_cli.core.policies import POLICIES
from mars_cli.core.streams import generator

RUNS = 20_000


def chances(name, log, **parameters):
    return fed(POLICIES[name](**parameters), log).policy.chances()[0]


def first_of_two(difference):
    """Return the softmax chance of the first of two arms, whose preference is that much higher."""
    return 1 / (1 + math.exp(-difference))


def test_gradient():
    # The first reward is its own baseline. The second is 2 above it, and π is ½: each moves by ½.
    assert chances("gradient", [[1, 5], []], step=0.5)[0] == pytest.approx(first_of_two(1))
    # Without one, the first reward moves each by ¼, and the second by 2.5·(1 − π).
    expected = first_of_two(0.5 + 5 * (1 - first_of_two(0.5)))
    assert chances("gradient", [[1, 5], []], step=0.5, baseline=False)[0] == pytest.approx(expected)


def test_exp3():
    # The first arm loses ¾ at a chance of ½. The second then loses 1, with η = √(ln 2/4).
    second = 1 / first_of_two(1.5 * math.sqrt(math.log(2) / 4))
    expected = first_of_two((second - 1.5) * math.sqrt(math.log(2) / 6))
    assert chances("exp3", [[2], [0]], high=8)[0] == pytest.approx(expected)


def test_an_arm_is_drawn_by_its_chance():
    log = [[0], [0.5, 1], [0, 0]]
    counts = np.bincount(fed(POLICIES["exp3"](), log, RUNS).choose())
    for count, chance in zip(counts, chances("exp3", log), strict=True):
        assert_rate(count, RUNS, chance)


def test_exp3_weighs_late_losses_by_the_chances_that_they_were_drawn_with():
    player = Player(POLICIES["exp3"](), 1, 2, 10, generator(0))
    player.choose()
    for _ in range(3):
        player.observe(np.array([1]), np.array([0.0]))
    assert player.policy.chances()[0, 0] == pytest.approx(
        first_of_two(6 * (math.log(2) / 8) ** 0.5)
    )


def test_exp3_survives_a_log_that_it_would_never_have_drawn():
    assert chances("exp3", [[0] * 300, [0] * 300]).sum() == pytest.approx(1)


@pytest.mark.parametrize("means", [(0.9, 0.1), (0.6, 0.4), (0.9, 0.6, 0.6, 0.3, 0)])
@pytest.mark.slow
def test_exp3_stays_within_its_bound(means):
    arms, horizon = [f"bernoulli:mean={mean}" for mean in means], 2000
    bound = 2 * math.sqrt(horizon * len(arms) * math.log(len(arms)))
    assert bound < horizon * (max(means) - np.mean(means))  # chance alone would break it
    found = result("exp3", arms=arms, horizon=horizon, runs=50)
    assert found.regret + SIGMAS * found.regret_se < bound


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({}, [4, math.inf]),
        ({"initial": 10}, [4, 10]),
        ({"step": 0.25}, [3, math.inf]),
        ({"initial": 10, "step": 0.25}, [7.5, 10]),
    ],
)
def test_epsilon_greedys_estimates(parameters, expected):
    policy = fed(POLICIES["epsilon-greedy"](**parameters), [[2, 6], []]).policy
    assert policy.estimates().tolist() == [expected]
    assert policy.told == ("scale" if "initial" in parameters else "nothing")


@pytest.mark.parametrize(("initial", "tried"), [(0, 2), (9, 1)])
def test_an_initial_estimate_is_in_the_users_sign(initial, tried):
    arms = ["gaussian:mean=1,sd=0", "gaussian:mean=2,sd=0"]
    spec = f"epsilon-greedy:epsilon=0,initial={initial}"
    found = result(spec, arms=arms, minimize=True, horizon=5, runs=1)
    assert np.count_nonzero(found.pulls) == tried


def test_a_step_alone_ignores_scale_and_shift():
    plain, moved = (
        result("epsilon-greedy:step=0.2", "gaussian", horizon=200, runs=30, **pay).pulls.tolist()
        for pay in ({}, {"scale": 0.1, "shift": 1e4})
    )
    assert plain == moved


@pytest.mark.parametrize(
    "spec",
    [
        *("epsilon-greedy:step=0", "epsilon-greedy:step=1.5", "epsilon-greedy:initial=inf"),
        *("gradient:step=0", "gradient:baseline=maybe", "exp3", "explore-then-commit:pulls=0"),
    ],
)
def test_bad_parameters_are_refused(mars, spec):
    assert mars(f"run gaussian -p {spec}").code == 2
