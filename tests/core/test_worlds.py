"""Means that change, rewards that come late, and the arm that is recommended at the end."""

import math
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, assert_rate, fed, result
from hypothesis import given
from hypothesis import strategies as st

from mars_cli import InputError, Policy, RunError, load_experiment, regret_bound
from mars_cli.core.bandit import Rewards
from mars_cli.core.loops.periods import SHORTEST_PERIOD
from mars_cli.core.player import Player
from mars_cli.core.policies import POLICIES
from mars_cli.core.simulation import play
from mars_cli.core.streams import generator
from mars_cli.core.theory import lai_robbins

COINS = ["bernoulli:mean=0.2", "bernoulli:mean=0.7"]
RUN = "run --arm bernoulli:mean=0.2 --arm bernoulli:mean=0.7 -n 100 -r 4"


class First(Policy):
    name = "first"

    def choose(self):
        return np.zeros(self.runs, int)


class InTurn(Policy):
    name = "in-turn"

    def choose(self):
        return np.full(self.runs, self.round % self.arms)


class Spy(Policy):
    """Chooses by chance, and notes all that it is shown."""

    name = "spy"

    def start(self):
        self.chosen, self.known, self.told_of = [], [], []

    def choose(self):
        self.known.append((self.round, int(self.pulls[0].sum()), len(self.told_of)))
        self.chosen.append(self.rng.integers(self.arms, size=self.runs))
        return self.chosen[-1]

    def update(self, arms, rewards):
        self.told_of.append((arms, rewards))


def played(policy, horizon, runs=3, **settings):
    bandit = load_experiment(horizon=horizon, **settings).bandit
    player = Player(policy, runs, len(bandit.arms), horizon, generator(0), bandit.sign)
    return player.policy, play(player, bandit, range(runs), horizon, lambda _: None), bandit


def test_regret_is_against_each_rounds_best_arm():
    found = result(First(), arms=COINS, changes=["4:0.9,0.7", "7:0.5,0.6"], horizon=10, runs=2)
    assert found.curve == pytest.approx([0.5, 1, 1.5, 2, 2, 2, 2, 2.1, 2.2, 2.3])
    assert found.curve_reward == pytest.approx([0.2] * 4 + [0.9] * 3 + [0.5] * 3)
    assert found.curve_best.tolist() == [0] * 4 + [1] * 3 + [0] * 3
    assert found.best_arm_share == 0.3
    assert found.wrong_arm_rate == 1


def test_changes_follow_minimize_scale_and_shift():
    pay = {"minimize": True, "scale": 10, "shift": 1}
    changes = [{"after": 4, "means": np.array([0.9, 0.7])}]
    found = result(First(), arms=COINS, changes=changes, horizon=6, runs=2, **pay)
    assert found.curve == pytest.approx([0, 0, 0, 0, 2, 4])
    assert found.curve_reward == pytest.approx([3, 3, 3, 3, 10, 10])


def test_a_change_moves_the_same_arm_however_the_arms_are_shuffled():
    world = {"arms": COINS, "changes": ["5:0.7,0.2"], "shuffle": True}
    found = result(First(), horizon=8, runs=2000, **world)
    assert set(found.regrets.round(9)) == {2.5, 1.5}
    assert found.curve_best[0] + found.curve_best[-1] == 1
    assert_rate(found.curve_best[0] * 2000, 2000, 0.5)
    assert found.curve_best_se[0] == pytest.approx(0.5 / math.sqrt(2000), rel=0.01)
    assert found.curve_reward_se[0] == pytest.approx(0.5 * found.curve_best_se[0])


@given(st.integers(1, 149), st.integers(1, 160))
def test_a_pull_has_the_same_luck_whatever_the_mean_and_however_late(after, period):
    arms = ["gaussian:mean=0", "gaussian:mean=1"]
    spy, _, bandit = played(Spy(), 150, arms=arms, changes=[f"{after}:50,-7"], update_every=period)
    luck = [Rewards(bandit, range(1, 2)).draw(arm, np.arange(150))[0] - arm for arm in (0, 1)]
    pulls = [0, 0]
    assert len(spy.told_of) == 150 // period * period
    for at, (arms, rewards) in enumerate(spy.told_of):
        arm = spy.chosen[at][1]
        mean = (0, 1)[arm] if at < after else (50, -7)[arm]
        assert arms[1] == arm
        assert rewards[1] == pytest.approx(mean + luck[arm][pulls[arm]])
        pulls[arm] += 1


def test_a_policy_knows_only_what_was_due_at_the_last_update():
    spy, _, _ = played(Spy(), 23, arms=COINS, update_every=5)
    assert spy.known == [(at - at % 5,) * 3 for at in range(23)]


@pytest.mark.parametrize("period", [4, SHORTEST_PERIOD])
@pytest.mark.parametrize("name", POLICIES)
def test_no_policy_can_see_a_reward_before_it_is_due(name, period):
    """The best and the worst arm swap as the third period begins, and no choice in it may move."""
    arms = ["uniform:mean=0.7,half_width=0.1", "uniform:mean=0.2,half_width=0.1"]
    world = {"arms": arms, "update_every": period, "horizon": 4 * period, "runs": 30}
    _, steady, _ = played(POLICIES[name](), **world)
    _, moved, _ = played(POLICIES[name](), changes=[f"{2 * period}:0.1,0.9"], **world)
    third = slice(2 * period, 3 * period)
    assert (30 - moved.on_best[third]).tolist() == steady.on_best[third].tolist()


@pytest.mark.parametrize("period", [4, SHORTEST_PERIOD])
def test_a_reward_is_used_as_soon_as_it_is_due(period):
    arms = ["gaussian:mean=1,sd=0", "gaussian:mean=0,sd=0"]
    world = {"arms": arms, "update_every": period, "changes": [f"{2 * period}:-9,0"]}
    found = result("ucb:variance=1e-6", horizon=4 * period, runs=5, **world)
    assert found.curve_best[period:].tolist() == [1] * period + [0] * period + [1] * period


@pytest.mark.parametrize("flags", ["--update-every 1", "--change 17:1,1/2,1/3,1/4,1/5"])
def test_a_world_that_stands_still_changes_no_figure(mars, flags):
    race = "compare -p mars -p thompson -p rb-sda -n 60 -r 9 -f csv"
    assert mars(f"{race} {flags}").rows == mars(race).rows


def test_a_released_plugin_plays_in_both_worlds(mars):
    plugin = ROOT / "tests/stored/0.1.0/my_policy.py"
    line = f"{RUN} -p moss -f csv --plugin {plugin}"
    [steady], [moved] = mars(line).rows, mars(f"{line} --change 50:1,0 --update-every 25").rows
    assert steady["regret"] < 20 < moved["regret"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--change 50:0.1,0.2 --change 20:0.1,0.2", "in order"),
        ("--change 50:0.1,0.2 --change 50:0.1,0.3", "in order"),
        ("--change 100:0.1,0.2", "would never happen"),
        ("--change 0:0.1,0.2", "a change's round = '0' is not allowed"),
        ("--change 50:0.1", "has 1 mean for 2 arms"),
        ("--change 50:0.1,1.5", "(arm 2): mean = '1.5' is not allowed"),
        ("--change 50:0.1,nan", "finite"),
        ("--change 50", "needs a round and means"),
        ("--change 50:0.7,0.2 --goal best-arm", "these means change"),
        ("--update-every 0", "update_every = '0' is not allowed"),
        ("--update-every 2.5", "update_every = '2.5' is not allowed"),
    ],
)
def test_a_bad_world_is_refused(mars, flags, message):
    outcome = mars(f"{RUN} {flags} -o out")
    assert outcome.code == 2
    assert message in " ".join(outcome.err.split())
    assert not Path("out").exists()


def test_changes_are_checked_against_data_ranges_and_each_varied_horizon(mars):
    assert "from data" in mars("run --data - --change 5:1,2", stdin="a,1\nb,2\n").err
    assert "never happen" in mars("sweep clicks --change 50:0,0,1 --vary horizon=99,50").err
    with pytest.raises(InputError, match="from 0 to 1"):
        result("kl-ucb", arms=["uniform:mean=0.5,half_width=0.1"], changes=["5:2"])


def test_a_policy_that_plays_in_stages_is_unsuited_to_late_rewards(mars):
    flags = "clicks -p lb-sda -p ucb -n 20 -r 2 --update-every 5 -f csv"
    assert "lb-sda plays in stages" in mars(f"compare {flags}").err
    assert "left out lb-sda" in mars(f"sweep {flags}").err


def test_a_saved_world_is_played_again_from_its_file(mars):
    world = "--change 30:0.02,0.05,0.9 --vary update-every=1,20"
    rows = mars(f"sweep clicks -p ucb1 -n 60 -r 6 {world} -f csv -o out").rows
    assert [row["update_every"] for row in rows] == [1, 20]
    assert rows[0]["regret"] != rows[1]["regret"]
    assert mars("sweep out/experiment.toml -f csv").rows == rows
    other = mars(f"sweep clicks -p ucb1 -n 60 -r 6 {world.replace('30', '31')} -o out")
    assert other.code == 2
    assert "holds another experiment" in other.err


def test_the_bounds_need_fixed_means_and_prompt_rewards():
    moving = load_experiment("gaussian", changes=["9:0,1,0,0,0"])
    assert regret_bound(moving) is None
    assert lai_robbins(moving.bandit) is None
    assert regret_bound(load_experiment("gaussian", update_every=2)) is None
    assert result("mars:delta=theory", horizon=9, runs=2, update_every=3).regret_bound is None


def test_a_tie_with_a_worse_arm_counts_by_its_chance():
    assert result(InTurn(), "many-arms", horizon=200, runs=3).wrong_arm_rate == pytest.approx(0.95)


def test_the_default_recommendation_is_the_best_mean_of_a_much_pulled_arm():
    assert fed(First(), [[9], [1, 1], [0, 1, 1]]).recommend().tolist() == [1]
    tied = fed(First(), [[9], [1, 0, 0], [0, 0, 1]], runs=1000).recommend()
    assert set(tied) == {1, 2}
    assert_rate((tied == 1).sum(), 1000, 0.5)


@pytest.mark.parametrize("world", [{}, {"shuffle": True}, {"minimize": True}, {"update_every": 3}])
def test_the_error_is_the_share_of_runs_that_recommend_a_worse_arm(world):
    class OnceEach(Policy):
        name = "once-each"

        def start(self):
            self.turns = iter(range(2))

        def choose(self):
            return np.full(self.runs, next(self.turns))

    found = result(OnceEach(), arms=COINS, horizon=2, runs=4000, goal="best-arm", **world)
    assert_rate(found.errors.sum(), 4000, 0.2 * 0.3 + (0.2 * 0.7 + 0.8 * 0.3) / 2)
    assert found.error == found.errors.mean()
    assert found.error_se == pytest.approx(found.errors.std(ddof=1) / math.sqrt(4000))


def test_recommending_moves_no_other_figure():
    plain = result("thompson", horizon=50, runs=20)
    asked = result("thompson", horizon=50, runs=20, goal="best-arm")
    assert plain.error is None
    assert plain.regrets.tolist() == asked.regrets.tolist()


@pytest.mark.parametrize(
    ("answer", "message"), [([0, 5], "it recommended arm 5"), (0, r"recommend\(\) must return")]
)
def test_a_recommendation_that_is_no_arm_is_an_error(answer, message):
    class Lost(First):
        def recommend(self):
            return answer

    assert result(Lost(), horizon=5, runs=2).error is None
    with pytest.raises(RunError, match=message):
        result(Lost(), horizon=5, runs=2, goal="best-arm")


def test_an_empty_list_takes_away_a_presets_changes():
    assert load_experiment("switching").bandit.changes
    assert not load_experiment("switching", changes=[]).bandit.changes
