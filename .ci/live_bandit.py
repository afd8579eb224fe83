"""Measure the figures in docs/bandit-or-ab-test.md through the product.

Arguments pick parts by name: drift, revenue, cycle, recipe, loop and agent.
"""

import csv
import io
import math
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from unittest.mock import patch

import numpy as np

import mars_cli
from mars_cli.__main__ import main

DAYS, VISITORS = 28, 3000
TWO, FOUR = np.array([1, 1.1]), np.array([1, 1, 1.05, 1.15])
RISING = np.linspace(0.02, 0.04, DAYS)
# Each arm's rate on each day, and the most runs that may end on a wrong arm.
WORLDS = {
    "still": (np.outer([0.03] * DAYS, TWO), 0.05),
    "rising": (np.outer(RISING, TWO), 0.06),
    "sale": (np.outer([0.025] + [0.06] * 3 + [0.025] * (DAYS - 4), TWO), 0.06),
    "ramp": (np.outer([0.02] * 2 + [0.04] * (DAYS - 2), TWO), 0.04),
    "four arms": (np.outer(RISING, FOUR), 0.08),
}
WEEKLY = np.outer(([0.02] * 5 + [0.05] * 2) * 4, TWO)


def mars(*words):
    """Run a command in this process, and return the rows of its CSV."""
    out, err = io.TextIOWrapper(io.BytesIO()), io.TextIOWrapper(io.BytesIO())
    arguments = ["mars", *map(str, words), "-f", "csv"]
    with (
        patch("sys.argv", arguments),
        redirect_stdout(out),
        redirect_stderr(err),
        suppress(SystemExit),
    ):
        main()
    out.seek(0)
    err.seek(0)
    return list(csv.DictReader(out)) or sys.exit(err.read())


def race(means, policies, runs, law="bernoulli:"):
    """Race on a row of means for each day, and return the row of each policy."""
    words = ["compare", "-n", DAYS * VISITORS, "--update-every", VISITORS, "-r", runs]
    for mean in means[0]:
        words += ["--arm", f"{law}mean={mean}"]
    for day in range(1, DAYS):
        words += ["--change", f"{day * VISITORS}:{','.join(map(str, means[day]))}"]
    for policy in policies:
        words += ["-p", policy]
    return {row["policy"]: row for row in mars(*words)}


def rate(share, trials):
    return f"{share:.1%} ± {100 * math.sqrt(share * (1 - share) / trials):.1f}"


def show(name, rows):
    for policy, row in sorted(rows.items()):
        wrong = rate(float(row["wrong_arm_rate"]), int(row["runs"]))
        regret = f"{float(row['regret']):.1f} ± {float(row['regret_se']):.1f}"
        print(f"{name:10} {policy:34} wrong {wrong:13} regret {regret}", flush=True)


def drift(runs=1000):
    for name, (rates, goal) in WORLDS.items():
        show(name, race(rates, ["stratified-thompson", "beta-thompson"], runs))
        print(f"{name:10} goal: at most {goal:.0%}")


def revenue(runs=1000):
    """One visitor in ten spends a lognormal amount, whose mean drifts as those rates do."""
    for name, (rates, _) in WORLDS.items():
        policies = ["stratified-thompson", "student-thompson"]
        show(name, race(100 * rates, policies, runs, "lognormal:zeros=0.9,"))


def cycle(runs=300):
    windows = [f"beta-thompson:window={days * VISITORS}" for days in (3, 7)]
    show("weekly", race(WEEKLY, ["stratified-thompson", "beta-thompson", *windows], runs))


def recipe_trial(rng, rates, visitors=20_000, even=False):
    """Play the manual's recipe, or an even test. Return its winner, and the conversions lost."""
    arms, seed = ["A", "B"], int(rng.integers(2**32))
    log = {"day": [], "arm": [], "visitors": [], "bought": []}
    columns = {"arm": "arm", "count": "visitors", "reward": "bought"}
    lost = 0.0
    for day, today in enumerate(rates):
        shares = dict.fromkeys(arms, 0.5)
        if day and not even:
            shares = mars_cli.shares(log, **columns, seed=seed)
        served = rng.multinomial(visitors, [shares[arm] for arm in arms])
        lost += served @ (today.max() - today)
        for column, values in zip(
            log.values(), ([day] * 2, arms, served, rng.binomial(served, today)), strict=True
        ):
            column.extend(values)
    return mars_cli.decide(log, **columns, strata="day").chosen, lost


def recipe(trials=1000):
    days = {"still": np.full(14, 0.03), "rising": np.linspace(0.02, 0.04, 14)}
    for name, rates in days.items():
        for even in (False, True):
            rng = np.random.default_rng(0)
            like = [recipe_trial(rng, np.outer(rates, [1, 1]), even=even) for _ in range(trials)]
            lifted = [recipe_trial(rng, np.outer(rates, TWO), even=even) for _ in range(trials)]
            false = np.mean([winner is not None for winner, _ in like])
            found = np.mean([winner == "B" for winner, _ in lifted])
            lost = np.mean([lost for _, lost in lifted])
            print(
                f"{name:7} {'even test' if even else 'recipe':10} false {rate(false, trials):12}"
                f" found {rate(found, trials):13} lost {lost:.0f}",
                flush=True,
            )
    print("goals: at most 7% false, and at least 75% found")


def loop_ends_wrong(rng, rates, path):
    """Split each day by a real `mars next --count`, and judge the run as `compare` does."""
    path.write_text("day,arm,visitors,bought\n")
    line = f"--arms A,B --count-column visitors --reward-column bought --count {VISITORS}"
    seed, pulls = rng.integers(2**32), []
    for day, today in enumerate(rates):
        rows = mars("next", path, *line.split(), "--seed", seed)
        pulls.append([int(row["pulls"]) for row in sorted(rows, key=lambda row: row["arm"])])
        with path.open("a") as file:
            for arm, served, chance in zip("AB", pulls[-1], today, strict=True):
                print(day, arm, served, rng.binomial(served, chance), sep=",", file=file)
    return np.sum(pulls[(DAYS + 2) // 2 :], axis=0).argmax() != 1


def loop(runs=300):
    rng, (rates, goal) = np.random.default_rng(0), WORLDS["ramp"]
    with tempfile.TemporaryDirectory() as folder:
        wrong = [loop_ends_wrong(rng, rates, Path(folder, "days.csv")) for _ in range(runs)]
    print(f"ramp, by a loop of next: wrong {rate(np.mean(wrong), runs)}; goal: at most {goal:.0%}")


def agent_ends_wrong(rng, rounds=3000):
    rates = {"a": 0.02, "b": 0.06, "c": 0.02}
    player = mars_cli.Agent(list(rates), seed=int(rng.integers(2**32)))
    for _ in range(rounds):
        arm = player.choose()
        player.observe(arm, rng.random() < rates[arm])
    late = [arm for arm, _ in player.history[rounds // 2 :]]
    return max(rates, key=late.count) != "b"


def agent(runs=300):
    rng = np.random.default_rng(0)
    wrong = np.mean([agent_ends_wrong(rng) for _ in range(runs)])
    print(f"Agent on rates of 2%, 6% and 2%: wrong {rate(wrong, runs)}; goal: under 2%")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (drift, revenue, cycle, recipe, loop, agent)}
    for name in sys.argv[1:] or parts:
        parts[name]()
