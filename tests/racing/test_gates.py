"""A gate that no rewards could fail is refused, and one that just could is not."""

import pytest

SMALL = "-n 20 -r 4"
LIKE_ARMS = "--arm gaussian:mean=1,count=2"
BEST_ARM = "compare -p mars -p round-robin --goal best-arm -n 20 --expect-best mars"


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        (f"compare -p mars --expect-best mars {SMALL}", "Add a rival"),
        (f"compare -p mars -p mars:label=twin --expect-best mars {SMALL}", "Add a rival"),
        (f"compare {LIKE_ARMS} -p mars -p ucb --expect-best mars {SMALL}", "means differ"),
        (f"sweep uniform gaussian -p mars -p kl-ucb --expect-best mars {SMALL}", "Add a rival"),
        ("compare -p mars -p ucb --expect-best mars -n 20 -r 1", "--runs 2"),
        (f"{BEST_ARM} -r 5", "--runs 6"),
        (f"{BEST_ARM} -p ucb -r 6", "--runs 7"),
        (f"run uniform {SMALL} --max-regret 16", "costs 16"),
        (f"run bernoulli {SMALL} --change 10:0,1 --max-regret 15", "costs 14.9"),
        (f"run {LIKE_ARMS} {SMALL} --max-regret 0", "costs 0"),
        ("confidence --samples 5 --trials 2 --check", "Raise --trials"),
        ("confidence --samples 1 --method student-t --check", "undefined"),
        ("confidence --ranks --samples 5 --trials 2 --check", "Raise --trials"),
    ],
)
def test_a_gate_that_cannot_fail_is_refused(mars, line, advice):
    outcome = mars(line)
    assert outcome.code == 2
    assert "cannot fail" in outcome.err
    assert advice in " ".join(outcome.err.split())
    assert outcome.out == ""


@pytest.mark.parametrize(
    "line",
    [
        "compare -p mars -p ucb --expect-best mars -n 20 -r 2",
        f"compare -p mars -p ucb --tune ucb.variance=1,2 --expect-best mars {SMALL}",
        f"sweep uniform bernoulli -p mars -p kl-ucb --expect-best mars {SMALL}",
        f"{BEST_ARM} -r 6",
        f"run uniform {SMALL} --max-regret 15.9",
        "confidence --samples 5 --trials 3 --check",
        "confidence --ranks --samples 5 --trials 3 --check",
    ],
)
def test_a_gate_that_could_fail_is_judged(mars, line):
    assert mars(line).code in (0, 1)


def test_the_fewest_runs_that_are_accepted_can_fail_the_gate(mars, tmp_path):
    (tmp_path / "first.py").write_text(
        "from mars_cli import Policy\n"
        "class First(Policy):\n"
        "    name = 'first'\n"
        "    def choose(self): return 0 * self.pulls[:, 0]\n"
    )
    arms = "--arm gaussian:mean=0,sd=0.1 --arm gaussian:mean=9,sd=0.1"
    line = f"compare {arms} --plugin first.py -p first -p round-robin --goal best-arm -n 9 -r 6"
    assert mars(f"{line} --expect-best first").code == 1


def test_an_unsuited_policy_fails_even_alone(mars):
    assert mars(f"sweep uniform bernoulli -p kl-ucb --expect-best kl-ucb {SMALL}").code == 1
