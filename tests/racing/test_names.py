"""What a release adds takes nothing from users: not a plugin's name, and not a line-up."""

from pathlib import Path

import pytest

POLICY = """
import numpy as np
from mars_cli import Policy

class Last(Policy):
    name = "{}"

    def index(self):
        return np.tile(np.arange(self.arms), (self.runs, 1))
"""
DISTRIBUTION = """
from mars_cli import Distribution

class Flat(Distribution):
    name = "{}"

    def quantile(self, u):
        return self.mean + 0 * u
"""


@pytest.mark.parametrize("name", ["chk", "imed", "exp3", "Gradient", "round_robin"])
def test_a_plugin_takes_the_name_of_a_later_policy(mars, name):
    Path("mine.py").write_text(POLICY.format(name))
    outcome = mars(f"run uniform --plugin mine.py -p {name} -n 50 -r 2 -f json")
    assert outcome.json["results"][0]["pulls"] == [1, 1, 1, 1, 46]
    advice = mars(f"next - --plugin mine.py -p {name}", stdin="a,9\nb,0\n")
    assert advice.out == "b\n"
    for one in (outcome, advice, mars("policies --plugin mine.py")):
        assert one.err.count(f"'{name}' means the one in mine.py") == 1


@pytest.mark.parametrize("name", ["beta", "poisson", "pareto"])
def test_a_plugin_takes_the_name_of_a_later_distribution(mars, name):
    Path("mine.py").write_text(DISTRIBUTION.format(name))
    outcome = mars(f"run --plugin mine.py --arm {name}:mean=-1 --arm {name}:mean=-2 -n 20 -r 2")
    assert (outcome.code, f"'{name}' means the one in mine.py" in outcome.err) == (0, True)


@pytest.mark.parametrize("source", [POLICY.format("mars"), DISTRIBUTION.format("gaussian")])
def test_the_first_releases_names_stay_taken(mars, source):
    Path("mine.py").write_text(source)
    outcome = mars("policies --plugin mine.py")
    assert (outcome.code, "is taken" in outcome.err) == (2, True)


def test_all_adds_the_policies_that_it_was_released_with(mars):
    line = "compare --arm beta:mean=0.4 --arm beta:mean=0.6 -p mars --all -n 5 -r 2 -f csv"
    released = {
        *("mars", "ucb", "thompson", "phe", "giro", "besa", "bootstrap-ucb", "ucb1", "kl-ucb"),
        *("beta-thompson", "student-thompson", "rb-sda", "epsilon-greedy", "jump-ucb", "chk"),
        *("imed", "npts", "lb-sda"),
    }
    assert {row["policy"] for row in mars(line).rows} == released
    Path("mine.py").write_text(POLICY.format("chk"))
    assert {row["policy"] for row in mars(line, "--plugin", "mine.py").rows} == released - {"chk"}


def test_the_default_sweep_leaves_out_the_later_presets(mars):
    swept = {row["experiment"] for row in mars("sweep -p mars -n 3 -r 2 -f csv").rows}
    listed = {row["preset"] for row in mars("presets -f csv").rows}
    assert (len(swept), listed - swept) == (14, {"daily", "switching", "testbed"})


def test_a_file_keeps_the_name_of_a_later_preset(mars):
    Path("daily").write_text('arms = ["gaussian:mean=1"]\nhorizon = 7\nruns = 2\n')
    assert mars("run daily -f json").json["experiment"]["horizon"] == 7


def test_a_presets_description_names_no_policy_or_rival(mars):
    for row in mars("presets -f csv").rows:
        assert not {"mars", "rivals"} & set(row["description"].lower().split())


@pytest.mark.parametrize(
    ("race", "noted"),
    [
        ("random-bernoulli -p thompson", True),
        ("random-bernoulli -p thompson:variance=25 --minimize --scale 10", False),
        ("random-bernoulli -p thompson:variance=0.25", False),
        ("random-gaussian -p thompson", False),
    ],
)
def test_a_variance_that_is_far_off_is_noted_where_means_are_drawn(mars, race, noted):
    assert ("far from that told to thompson" in mars(f"compare {race} -n 20 -r 2").err) == noted
