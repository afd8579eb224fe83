"""Race the textbook's baselines against other implementations, and print the table.

Run it in an environment of its own, which needs no part of mars:

    pip install SMPyBandits==0.9.7 "scipy<1.15"
    python .ci/baselines.py path/to/mars

SMPyBandits' UCB1-Tuned has no cap of ¼, its softmax divides by T + 1, and its ε-greedy compares
sums. So those three, and CHK, which it lacks, are plain loops here. It exits with 1 on a mismatch.
"""

import argparse
import contextlib
import csv
import math
import random
import statistics
import subprocess
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

with contextlib.redirect_stdout(sys.stderr):  # it prints advice as it is imported
    from SMPyBandits import Policies  # type: ignore[import-not-found]

HORIZON = 1000
RUNS = 400
OUR_RUNS = 2000
PROBLEMS = {
    "Coins": ("bernoulli", [0.4, 0.5, 0.6]),
    "Rare": ("bernoulli", [0.01, 0.02, 0.05, 0.1]),
    "Beta": ("beta", [0.2, 0.45, 0.55, 0.6]),  # with a + b = 2
}


class Plain:
    """A subclass has an `index` for an arm that has been pulled. SMPyBandits set the names."""

    def __init__(self, arms: int) -> None:
        self.pulls = [0] * arms
        self.sums = [0.0] * arms
        self.squares = [0.0] * arms

    def startGame(self) -> None:
        self.t = 0

    def getReward(self, arm: int, reward: float) -> None:
        self.t += 1
        self.pulls[arm] += 1
        self.sums[arm] += reward
        self.squares[arm] += reward**2

    def index(self, pulls: int, mean: float, variance: float) -> float:
        return mean

    def choice(self) -> int:
        indices = [
            self.index(n, total / n, max(squares / n - (total / n) ** 2, 0)) if n else math.inf
            for n, total, squares in zip(self.pulls, self.sums, self.squares, strict=True)
        ]
        return random.choice([arm for arm, index in enumerate(indices) if index == max(indices)])


class Tuned(Plain):
    def index(self, pulls: int, mean: float, variance: float) -> float:
        bound = variance + math.sqrt(2 * math.log(self.t) / pulls)
        return mean + math.sqrt(math.log(self.t) / pulls * min(0.25, bound))


class Chk(Plain):
    def index(self, pulls: int, mean: float, variance: float) -> float:
        if pulls < 3:
            return math.inf
        return mean + math.sqrt(variance) * math.sqrt(self.t ** (2 / (pulls - 2)) - 1)


class Softmax(Plain):
    def choice(self) -> int:
        if 0 in self.pulls:
            return super().choice()
        means = [total / n for total, n in zip(self.sums, self.pulls, strict=True)]
        return random.choices(range(len(means)), [math.exp(mean / 0.1) for mean in means])[0]


class FallingEpsilon(Plain):
    def choice(self) -> int:
        if random.random() * self.t < 50:
            return random.randrange(len(self.pulls))
        return super().choice()


CHECKS: list[tuple[str, Callable[[int], Any], tuple[str, str]]] = [
    ("moss:variance=1/4", lambda arms: Policies.MOSSH(arms, HORIZON), ("Coins", "Beta")),
    ("ucb-v", Policies.UCBV, ("Coins", "Beta")),
    ("bayes-ucb", Policies.BayesUCB, ("Coins", "Rare")),
    ("ucb1-tuned", Tuned, ("Coins", "Beta")),
    ("softmax", Softmax, ("Coins", "Beta")),
    ("epsilon-greedy:decay=50", FallingEpsilon, ("Coins", "Beta")),
    ("chk", Chk, ("Coins", "Beta")),
]


def regret_of_a_run(policy: Any, law: str, means: list[float]) -> float:
    policy.startGame()
    regret = 0.0
    for _ in range(HORIZON):
        arm = policy.choice()
        mean = means[arm]
        if law == "beta":
            policy.getReward(arm, random.betavariate(2 * mean, 2 * (1 - mean)))
        else:
            policy.getReward(arm, int(random.random() < mean))
        regret += max(means) - mean
    return regret


def theirs(build: Callable[[int], Any], law: str, means: list[float]) -> tuple[float, float]:
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002 (SMPyBandits breaks its ties with this)
    regrets = [regret_of_a_run(build(len(means)), law, means) for _ in range(RUNS)]
    return statistics.mean(regrets), statistics.stdev(regrets) / math.sqrt(RUNS)


def ours(mars: str, spec: str, law: str, means: list[float]) -> tuple[float, float]:
    arms = [f"--arm={law}:mean={mean}" for mean in means]
    command = [mars, "run", *arms, "-p", spec, f"-n{HORIZON}", f"-r{OUR_RUNS}", "-q", "-fcsv"]
    [row] = csv.DictReader(subprocess.check_output(command, text=True).splitlines())
    return float(row["regret"]), float(row["regret_se"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mars", help="the mars command to check")
    mars = parser.parse_args().mars
    print("| Policy | Against | Arms | Ours | Theirs | Arms | Ours | Theirs |")
    print("|---|---|---|---:|---:|---|---:|---:|")
    mismatches = []
    for spec, build, problems in CHECKS:
        cells = [f"`{spec}`", "A plain loop" if isinstance(build(2), Plain) else "SMPyBandits"]
        for problem in problems:
            our, our_se = ours(mars, spec, *PROBLEMS[problem])
            their, their_se = theirs(build, *PROBLEMS[problem])
            cells += [problem, f"{our:.1f} ± {our_se:.1f}", f"{their:.1f} ± {their_se:.1f}"]
            if abs(our - their) > 4 * math.hypot(our_se, their_se):
                mismatches.append(f"{spec} on {problem}")
        print(f"| {' | '.join(cells)} |", flush=True)
    if mismatches:
        sys.exit(f"More than four standard errors apart: {', '.join(mismatches)}.")


if __name__ == "__main__":
    main()
