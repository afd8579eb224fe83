"""Which races are shared among the cores."""

import pytest

from mars_cli import load_experiment
from mars_cli.racing.batches import batch_sizes
from mars_cli.workers.processes import Processes


@pytest.mark.parametrize(
    ("line", "workers"),
    [
        ("run uniform", 2),
        ("run uniform -p ucb1 -n 1000000 -r 100", 2),
        ("compare uniform -n 200 -r 50", 1),
        ("compare uniform -n 200 -r 50 -j 2", 2),
    ],
)
def test_one_policy_is_shared_and_a_small_race_is_not(mars, monkeypatch, line, workers):
    asked = []

    def finish(self, jobs, count, progress):
        asked.append(min(self.most, count))
        raise KeyboardInterrupt  # so that nothing is played

    monkeypatch.setattr("mars_cli.cli.simulating.cores", lambda: 2)
    monkeypatch.setattr(Processes, "finish", finish)
    mars(line)
    assert asked == [workers]


def test_a_policys_batches_do_not_depend_on_its_rivals():
    alone, among = load_experiment("uniform", policies=["mars"]), load_experiment("uniform")
    assert batch_sizes(alone)["mars"] == batch_sizes(among)["mars"]
