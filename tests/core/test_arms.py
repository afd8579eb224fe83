import numpy as np
import pytest
from helpers import assert_mean, assert_rate
from scipy import stats

from mars_cli.core import arms
from mars_cli.core.bandit import Bandit, Rewards
from mars_cli.core.player import Player
from mars_cli.core.policy import Policy
from mars_cli.core.simulation import curve_rounds, play
from mars_cli.core.streams import generator, words

LAWS = [
    (arms.Gaussian(mean=2, sd=3), stats.norm(2, 3)),
    (arms.Uniform(mean=1, half_width=2), stats.uniform(-1, 4)),
    (arms.TruncatedGaussian(mean=1, sd=2, half_width=3), stats.truncnorm(-1.5, 1.5, 1, 2)),
    (arms.TruncatedGaussian(mean=1, sd=2, half_width=1.8), stats.truncnorm(-0.9, 0.9, 1, 2)),
    (arms.StudentT(mean=1, df=2.5, scale=2), stats.t(2.5, 1, 2)),
    (arms.Exponential(mean=3), stats.expon(0, 3)),
    (arms.Lognormal(mean=2, sigma=0.5), stats.lognorm(0.5, 0, 2 * np.exp(-0.125))),
]


def draw(*kinds, arm=0, runs=range(500)):
    return Rewards(Bandit(kinds), runs).draw(arm, np.arange(200))


def test_the_stream_is_splitmix64():
    assert words(np.array([1234567], np.uint64), [1, 2]).tolist() == [
        6457827717110365317,
        3203168211198807973,
    ]


@pytest.mark.parametrize(("arm", "law"), LAWS)
def test_a_distribution_matches_scipy(arm, law):
    assert stats.kstest(draw(arm).ravel(), law.cdf).pvalue > 1e-4
    assert (arm.mean, arm.variance()) == pytest.approx((law.mean(), law.var()))
    assert arm.support() == pytest.approx(law.support())


def test_discrete_arms_pay_at_their_rates():
    assert_rate(draw(arms.Bernoulli(mean=0.1)).sum(), 100_000, 0.1)
    rewards = draw(arms.Observed.of(np.array([1.0, 2.0, 2.0, 7.0])))
    for value, share in ((1, 0.25), (2, 0.5), (7, 0.25)):
        assert_rate((rewards == value).sum(), rewards.size, share)


def test_rewards_are_uncorrelated_across_pulls_runs_and_arms():
    pair = arms.Gaussian(mean=0), arms.Gaussian(mean=0)
    x, y = draw(*pair), draw(*pair, arm=1)
    for products in (x[1:] * x[:-1], x[:, 1:] * x[:, :-1], x * y):
        assert_mean(products.ravel(), 0)


def test_the_loop_pays_each_arms_rewards_in_order_whatever_the_policy_or_batch():
    class Recorder(Policy):
        def start(self):
            self.log = []

        def choose(self):
            return (self.rng.random(self.runs) < 0.2).astype(int)

        def update(self, arms, rewards):
            self.log.append((arms[1], rewards[1]))

    bandit = Bandit((arms.Gaussian(mean=0), arms.Exponential(mean=1)), seed=3)
    player = Player(Recorder(), 3, 2, 300, generator(0))
    found = play(player, bandit, range(7, 10), 300, lambda _: None)
    for arm in (0, 1):
        paid = [reward for pulled, reward in player.policy.log if pulled == arm]
        assert paid == Rewards(bandit, range(8, 9)).draw(arm, np.arange(len(paid)))[0].tolist()
    assert found.regret[1] == player.policy.pulls[1, 0]


def test_the_curve_has_at_most_1000_even_rounds_and_the_last():
    assert curve_rounds(2000).tolist() == list(range(2, 2001, 2))
    assert curve_rounds(1).tolist() == [1]
    assert curve_rounds(2001).tolist() == list(range(3, 2002, 3))
    assert curve_rounds(1001)[-2:].tolist() == [1000, 1001]
