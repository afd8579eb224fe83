"""The stopping rule of `mars measure`, on made-up rewards."""

import itertools
import math

import numpy as np
import pytest
from helpers import SIGMAS
from mars_cli.workflows.decide import Question, gate, tolerance

from mars_cli.stats.contrasts.base import Risk
from mars_cli.storage.log import Pull
from mars_cli.workflows.measure import Budget, Trial, is_look

DRIFTS = {
    "ramp": lambda t, rng: 1 + t / 20 + rng.normal(0, 0.01),
    "steps": lambda t, rng: 1 + t // 7 % 3 + rng.normal(0, 0.01),
    "spikes": lambda t, rng: 1 + 9 * (t % 10 == 0) + rng.normal(0, 0.01),
    "skew": lambda t, rng: rng.lognormal(0, 2),
}


def play(trial, reward, rounds=1000):
    def puller(turns):
        return ((turn, Pull(reward(turn.arm))) for turn in turns)

    list(trial.play(puller, Budget(rounds, seconds=math.inf)))


def false_winners(arms, trials):
    """Return by how many standard errors like arms on a fake clock get over 5% of winners."""
    winners = 0
    for seed, drift in zip(range(trials), itertools.cycle(DRIFTS.values())):
        rng, clock = np.random.default_rng(seed), itertools.count()
        trial = Trial(list("abcde"[:arms]), Question(minimize=True, sequential=True, seed=seed))
        play(trial, lambda _: drift(next(clock), rng), 17)  # noqa: B023
        winners += bool(trial.case().standing.beaten)  # which a winner would need
    return (winners / trials - 0.05) / math.sqrt(0.05 * 0.95 / trials)


@pytest.mark.slow
@pytest.mark.parametrize("arms", [2, 5])
def test_no_drift_makes_a_winner_unless_the_order_is_fixed(arms, monkeypatch):
    assert false_winners(arms, 1000) < SIGMAS
    monkeypatch.setattr(Trial, "order", lambda self, _: self.remaining)
    assert false_winners(arms, 100) > SIGMAS


def test_the_looks_and_one_more_spend_less_than_the_risk():
    looks = [n for n in range(20_000) if is_look(n)]
    assert looks[:6] == [8, 10, 13, 17, 22, 28]
    spent = 2 * Risk(1, sequential=True).tails(np.array([*looks, 9])).sum()
    later = 1 / (3 * math.log(1.25) * math.log(looks[-1]))  # by an integral
    assert spent + later < 1


def test_a_beaten_arm_plays_on_until_its_gate_is_settled():
    rng = np.random.default_rng(0)
    question = Question(0.95, True, True, tolerance("3%", ""), expect_best="new")
    trial = Trial(["old", "new"], question)
    play(trial, lambda arm: rng.normal(100 + 2.5 * (arm == "new"), 0.5))
    assert (gate(trial.case(), question)[0], len(trial.rounds) > 10) == ("passed", True)


@pytest.mark.slow
def test_a_strict_gate_plays_long_enough_to_meet_a_rare_slow_pull():
    passes = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        question = Question(0.95, True, True, tolerance("3%", ""), None, "new", True, seed)
        trial = Trial(["old", "new"], question)

        def reward(arm, rng=rng):
            return rng.normal(1, 0.002) + 3 * (arm == "new" and rng.random() < 0.1)

        play(trial, reward, 60)
        passes += gate(trial.case(), question)[0] == "passed"
    assert passes < 40 * 0.05 + SIGMAS * (40 * 0.05 * 0.95) ** 0.5  # ten rounds would pass 35%
