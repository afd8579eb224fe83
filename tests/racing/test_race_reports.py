"""What the reports say about the world that was played, and about what they cannot show."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import log

STILL = "--arm gaussian:mean=0,sd=0 --arm gaussian:mean=2,sd=0 --arm gaussian:mean=9,sd=0"
MOVING = 'arms = ["gaussian:mean=1", "gaussian:mean=0"]\nchanges = ["10:0,1"]'


def test_a_heading_says_what_the_world_is(mars):
    flags = f"{STILL} -p ucb -n 30 -r 2 --update-every 5 --change 10:0,9,2 --change 20:0,2,9"
    for command in ("run", "compare", "sweep --vary scale=1,2"):
        words = mars(f"{command} {flags}").words
        assert "rewards learnt every 5 rounds, means change after rounds 10 and 20" in words
    assert "2 → 9 → 2 varies" in mars(f"run {flags}").words
    assert "change" not in mars(f"run {STILL} -n 30 -r 2 --change 10:0,2,9").words
    assert "learnt" not in mars(f"sweep {STILL} -p ucb -n 30 -r 2 --vary update_every=2,3").words


def test_a_lock_on_costs_the_gaps_of_each_era(mars):
    # The smallest gap is 7 for 20 rounds, and then 70 for 10.
    line = f"compare {STILL} -p chk -p student-thompson -n 30 -r 40"
    assert "chk wins" in mars(line).words
    line += " --change 20:0,2,72"
    needed = 3 * (140 + 700) / mars(line, "-f", "csv").rows[1]["diff"]
    assert f"about {10 * np.ceil(needed / 10):.0f} runs" in mars(line).words


def test_what_needs_fixed_means_refuses_or_says_so(mars):
    Path("moving.toml").write_text(MOVING)
    for line in ("confidence moving.toml", "run moving.toml --lower-bound --plot p.png"):
        done = mars(line)
        assert done.code == 2
        assert "fixed means" in done.err
    theory = "-p mars:delta=theory -n 20 -r 2"
    assert "Theorem 3 does not apply" in mars(f"run moving.toml {theory}").words
    assert "each reward at once" in mars(f"run gaussian {theory} --update-every 2").words


def test_an_audit_leaves_out_what_bears_only_on_a_race(mars):
    arms = 'arms = ["gaussian:mean=1"]\n'
    Path("a.toml").write_text(arms)
    Path("b.toml").write_text(f'{arms}update_every = 9\ngoal = "best-arm"')
    first, second = (mars(f"confidence {name}.toml --samples 6 --trials 50") for name in "ab")
    assert first.code == 0
    assert first.out == second.out


@pytest.mark.parametrize("grid", [[1], {"scale": 1}, 7])
@pytest.mark.parametrize("key", ["vary", "tune"])
def test_a_manifest_with_a_damaged_grid_gets_a_message(mars, key, grid):
    line = "sweep bernoulli -p ucb -n 5 -r 2 --vary scale=1,2 -o out"
    mars(line)
    manifest = json.loads(Path("out/manifest.json").read_text())
    manifest["job"][key] = grid
    Path("out/manifest.json").write_text(json.dumps(manifest))
    done = mars(line)
    assert done.code == 2
    assert done.err.count("\n") == 1
    assert "is damaged" in done.err


@pytest.mark.parametrize("command", ["run", "compare", "sweep"])
@pytest.mark.parametrize(("ones", "doubted"), [(66, True), (120, False)])
def test_a_race_on_counts_says_when_their_gap_may_be_noise(mars, command, ones, doubted):
    counts = f"arm,visitors,reward\nA,2000,54\nB,2000,{ones}\n"
    Path("counts.csv").write_text(counts)
    line = f"{command} --data counts.csv --count-column visitors -p ucb -n 20 -r 3 -q"
    decided = mars("decide counts.csv --count-column visitors -f csv").rows[0]["decision"]
    assert (decided == "unclear") == doubted
    assert ("cannot tell B from A" in mars(line).words) == doubted
    assert ("cannot tell B from A" in mars(f"{line} -f csv").err) == doubted


def test_only_the_best_arm_needs_to_be_clear_and_which_that_is_follows_minimize(mars):
    rewards = log(a=range(20), b=range(1, 21), c=range(100, 120))
    line = "compare --data - -p ucb -p ucb1 -n 20 -r 3"
    assert "mars decide" not in mars(line, stdin=rewards).words
    assert "cannot tell a from b." in mars(f"{line} --minimize", stdin=rewards).words


def test_a_race_on_twenty_like_arms_is_doubted(mars):
    noise = np.random.default_rng(0).normal(size=(20, 30))
    rewards = log(**{f"arm{at}": row for at, row in enumerate(noise)})
    words = mars("compare --data - -p ucb -p jump-ucb -n 40 -r 3", stdin=rewards).words
    assert "The data do not show which arm is best" in words
