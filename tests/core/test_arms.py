import numpy as np
import pytest
from helpers import ROOT, assert_mean, assert_rate, result
from scipy import stats

from mars_cli import load_experiment
from mars_cli.core import arms
from mars_cli.core.bandit import Bandit, Rewards
from mars_cli.core.outcome import curve_rounds, even_rounds
from mars_cli.core.player import Player
from mars_cli.core.policy import Policy
from mars_cli.core.simulation import play
from mars_cli.core.streams import generator, uniform, words
from mars_cli.core.theory import lai_robbins
from mars_cli.plugins import Plugin, distributions

WEIBULL = distributions([Plugin.read(ROOT / "docs/examples/weibull.py")])["weibull"]
LAWS = [
    (arms.Gaussian(mean=2, sd=3), stats.norm(2, 3)),
    (arms.Uniform(mean=1, half_width=2), stats.uniform(-1, 4)),
    (arms.TruncatedGaussian(mean=1, sd=2, half_width=3), stats.truncnorm(-1.5, 1.5, 1, 2)),
    (arms.TruncatedGaussian(mean=1, sd=2, half_width=1.8), stats.truncnorm(-0.9, 0.9, 1, 2)),
    (arms.StudentT(mean=1, df=2.5, scale=2), stats.t(2.5, 1, 2)),
    (arms.Exponential(mean=3), stats.expon(0, 3)),
    (arms.Lognormal(mean=2, sigma=0.5), stats.lognorm(0.5, 0, 2 * np.exp(-0.125))),
    (arms.Pareto(mean=3, shape=2.5), stats.pareto(2.5, 0, 1.8)),
    (arms.Beta(mean=0.3, concentration=10), stats.beta(3, 7)),
    (arms.Beta(mean=0.1, concentration=0.8), stats.beta(0.08, 0.72)),
    (WEIBULL(mean=2, shape=0.5), stats.weibull_min(0.5)),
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
    assert_mean(draw(arm).ravel(), arm.mean)
    assert arm.support() == pytest.approx(law.support())


@pytest.mark.parametrize("mean", [1e-4, 0.7, 4, 300, 1e6])
def test_poisson_is_scipys_quantile_function(mean):
    bits = words(np.array([1], np.uint64), np.arange(5000))
    found = arms.Poisson(mean=mean).draw(bits, mean)
    assert found.tolist() == stats.poisson(mean).ppf(uniform(bits)).tolist()


@pytest.mark.slow
def test_the_gamma_draws_behind_beta_are_exact():
    found = arms._log_gamma(words(np.array([1], np.uint64), np.arange(10**6)), 0.5)
    assert stats.kstest(found, stats.loggamma(0.5).cdf).pvalue > 1e-4


def test_a_lognormal_with_zeros_keeps_its_mean():
    arm = arms.Lognormal(mean=2, sigma=0.5, zeros=0.75)
    rewards, rest = draw(arm).ravel(), stats.lognorm(0.5, 0, 8 * np.exp(-0.125))
    assert_rate((rewards == 0).sum(), rewards.size, 0.75)
    assert stats.kstest(rewards[rewards > 0], rest.cdf).pvalue > 1e-4
    assert_mean(rewards, 2)
    assert arm.variance() == pytest.approx(rest.moment(2) / 4 - 2**2)


def test_shuffling_is_uniform_and_the_same_in_any_batch():
    class First(Policy):
        def choose(self):
            return np.zeros(self.runs, int)

    bandit = Bandit(tuple(arms.Gaussian(mean=-gap) for gap in range(3)), shuffle=True)
    every, some = (
        play(Player(First(), len(runs), 3, 2, generator(0)), bandit, runs, 2, lambda _: None).regret
        for runs in (range(3000), range(40, 60))
    )
    assert some.tolist() == every[40:60].tolist()
    for regret in (0, 2, 4):
        assert_rate((every == regret).sum(), 3000, 1 / 3)


@pytest.mark.parametrize(
    ("spec", "law"),
    [
        ("gaussian:mean=1,mean_sd=2", stats.norm(1, 2)),
        *((f"{name}:mean=0..1", stats.uniform()) for name in [*arms.DISTRIBUTIONS, "weibull"]),
    ],
)
def test_drawn_means_have_their_law_and_are_the_rewards_means(spec, law):
    plugins = [ROOT / "docs/examples/weibull.py"]
    bandit = load_experiment(arms=[f"{spec},count=2"], plugins=plugins).bandit
    means = bandit.run_means(range(1000))
    assert stats.kstest(means.ravel(), law.cdf).pvalue > 1e-4
    assert_mean((means[0] - law.mean()) * (means[1] - law.mean()), 0)
    errors = Rewards(bandit, range(500, 1000)).draw(1, np.arange(20)).mean(axis=1) - means[1, 500:]
    assert_mean(errors, 0)
    assert_mean(errors * (means[1, 500:] - law.mean()), 0)


def test_a_random_problem_is_judged_by_each_runs_own_means():
    class First(Policy):
        name = "first"

        def choose(self):
            return np.zeros(self.runs, int)

    found = result(First(), arms=["bernoulli:mean=0..1,count=3"], horizon=2, runs=3000)
    assert_mean(found.regrets, 2 * (3 / 4 - 1 / 2))
    assert_rate((found.regrets == 0).sum(), 3000, 1 / 3)
    assert found.best_arm_share == (found.regrets == 0).mean()
    assert found.wrong_arm_rate == (found.regrets > 0).mean()


def test_lai_and_robbins_constant():
    found = [lai_robbins(load_experiment(p).bandit) for p in ("gaussian", "clicks", "exponential")]
    assert found == pytest.approx([12.1667, 4.5533, 75.682], rel=2e-5)
    counts = load_experiment(arms=["poisson:mean=1", "poisson:mean=2"], scale=3, minimize=True)
    assert lai_robbins(counts.bandit) == pytest.approx(3 / (2 * np.log(2) - 1))
    assert lai_robbins(load_experiment("unequal-noise").bandit) is None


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
    assert even_rounds(2000).tolist() == list(range(2, 2001, 2))
    assert curve_rounds(1).tolist() == [1]
    assert curve_rounds(5000)[:5].tolist() == [1, 2, 4, 5, 10]
    assert even_rounds(2001).tolist() == list(range(3, 2002, 3))
    assert curve_rounds(1001)[-2:].tolist() == [1000, 1001]
