import numpy as np
import pytest
from helpers import result

import mars_cli
from mars_cli import InputError, Policy, interval, load_experiment


def test_masked_values_are_no_data():
    values = np.ma.masked_greater([1, 2, 4, 8, 16, 32, 9999], 100)
    assert interval(values) == interval([1, 2, 4, 8, 16, 32])
    assert load_experiment(data={"a": values}).means.tolist() == [10.5]


@pytest.mark.parametrize(
    "call",
    [
        lambda: interval(np.array([1, 2, "NaT"], "timedelta64[s]")),
        lambda: load_experiment(data={1: [1, 2], "1": [3, 4]}),
        lambda: load_experiment(shift=np.float32("nan")),
        lambda: load_experiment(arms=3),
        lambda: load_experiment(data=[1, 2]),
        lambda: load_experiment(
            arms=["gaussian:mean=1e-170,sd=1e-170", "gaussian:mean=0,sd=1e-170"]
        ),
    ],
)
def test_bad_arguments(call):
    with pytest.raises(InputError):
        call()


def test_none_overrides_nothing():
    assert len(load_experiment(arms=None, policies=None).arms) == 5


def test_a_policy_with_its_own_init_is_played_as_given():
    class Fixed(Policy):
        name = "fixed"

        def __init__(self, arm=0):
            self.arm = arm

        def choose(self):
            return np.full(self.runs, self.arm)

    assert result(Fixed(arm=3), horizon=5, runs=2).pulls.tolist() == [0, 0, 0, 5, 0]


def test_a_subclass_may_change_a_default_without_an_annotation():
    class Base(Policy):
        name = "base"
        c: float = 0.0

        def choose(self):
            return np.full(self.runs, int(self.c > 1))

    class Bold(Base):
        c = 100.0

    assert result(Bold(), horizon=5, runs=2).pulls[1] == 5
    with pytest.raises(InputError, match="should be a number"):
        result(Base(c=None), horizon=5, runs=2)


def test_a_policys_own_names_collide_with_none_of_ours():
    seen = []

    class Own(Policy):
        name = "own"

        def start(self):
            self._sums, self.tally = np.zeros(self.pulls.shape), None

        def update(self, arms, rewards):
            self._sums[np.arange(self.runs), arms] += rewards

        def index(self):
            seen.append(self.means[0, 0])
            return self.means

    result(Own(), arms=["gaussian:mean=5,sd=0"], horizon=3, runs=1)
    assert seen[1:] == [5, 5]


def test_the_trackers_keep_what_the_policy_was_paid():
    class Both(Policy):
        name = "both"

        def start(self):
            self.history, self.moments = mars_cli.History(self), mars_cli.Moments(self)

        def choose(self):
            rewards, sums = self.history.rewards(), self.history.sums
            assert sums(rewards) == pytest.approx(self.means * self.pulls)
            assert sums(rewards**2) - self.means**2 * self.pulls == pytest.approx(
                self.moments.squares
            )
            return self.rng.integers(self.arms, size=self.runs)

    assert result(Both(), horizon=120, runs=3).pulls.sum() == pytest.approx(120)
