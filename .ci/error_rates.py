"""Measure the error rates in docs/methods.md, with the code behind `mars decide` and `mars bounds`.

The tests run the quick ones.
"""

import math

import numpy as np

from mars_cli import interval
from mars_cli.data.objects import as_observations
from mars_cli.workflows.decide import PAIR_BY, Question, gate, tolerance, weigh


def rate(p):
    return lambda rng, n: 1.0 * (rng.random(n) < p)


def gaussian(mean=0.0, sd=1.0):
    return lambda rng, n: rng.normal(mean, sd, n)


def exponential(rng, n):
    return rng.exponential(size=n)


def lognormal(rng, n):
    return rng.lognormal(size=n)


def revenue(scale=1.0):
    return lambda rng, n: scale * rate(0.05)(rng, n) * lognormal(rng, n)


def share(event, trials):
    rng = np.random.default_rng(0)
    return sum(bool(event(rng)) for _ in range(trials)) / trials


def case(data, question, paired=False):
    return weigh(as_observations(data, pair_flag=PAIR_BY if paired else ""), question)[0]


def winner(draw, *counts, paired=False):
    def event(rng):
        data = {arm: draw(rng, count) for arm, count in enumerate(counts)}
        return case(data, Question(), paired).standing.decision == "best"

    return event


def found(worse, better, count):
    def event(rng):
        data = {"a": worse(rng, count), "b": better(rng, count)}
        return case(data, Question()).standing.chosen == 1

    return event


def gated(slowdown, outcome):
    question = Question(minimize=True, within=tolerance("3%", ""), expect_best="new")

    def event(rng):
        data = {"old": rng.normal(1, 0.04, 30), "new": slowdown * rng.normal(1, 0.04, 30)}
        return gate(case(data, question), question)[0] == outcome

    return event


def watched(draw, last=2000, growth=1.04):
    """A look after every reward up to about 1/(growth − 1), and then at each such growth."""
    steps = math.ceil(math.log(last / 8, growth))
    looks = np.unique(np.geomspace(8, last, steps + 1).round().astype(int))

    def event(rng):
        a, b = draw(rng, last), draw(rng, last)
        cases = (case({"a": a[:n], "b": b[:n]}, Question(sequential=True)) for n in looks)
        return any(one.standing.decision == "best" for one in cases)

    return event


def covers(draw, mean, count, method):
    def event(rng):
        low, high = interval(draw(rng, count), method=method)
        return low <= mean <= high

    return event


# Each is an event, and the share of trials that it should stay under or reach.
FALSE_WINNERS = {
    "0/1 at 3%, 950 and 50": (winner(rate(0.03), 950, 50), 0.06),
    "0/1 at 5%, 20 and 200": (winner(rate(0.05), 20, 200), 0.06),
    "0/1 at 50%, 10 and 10": (winner(rate(0.5), 10, 10), 0.06),
    "Gaussian, 5 and 50": (winner(gaussian(), 5, 50), 0.06),
    "Exponential, 20 and 200": (winner(exponential, 20, 200), 0.07),
    "Revenue, 950 and 50": (winner(revenue(), 950, 50), 0.08),
    "Revenue, 200 and 200": (winner(revenue(), 200, 200), 0.08),
    "Revenue, 200 and 1,000": (winner(revenue(), 200, 1000), 0.08),
    "Lognormal, 10 pairs": (winner(lognormal, 10, 10, paired=True), 0.06),
    "0/1 at 30%, 50 pairs": (winner(rate(0.3), 50, 50, paired=True), 0.06),
}
WEAK_SPOTS = {
    "Lognormal, 5 and 50": (winner(lognormal, 5, 50), None),
    "Lognormal, 20 and 200": (winner(lognormal, 20, 200), None),
}
WATCHED = {
    "Gaussian, watched": (watched(gaussian()), 0.05),
    "Lognormal, watched": (watched(lognormal), 0.05),
    "0/1 at 10%, watched": (watched(rate(0.1)), 0.05),
}
POWER = {
    "3% against 3.75%, 10,000 each": (found(rate(0.03), rate(0.0375), 10_000), 0.80),
    "A 6% slowdown shown to be over 3%": (gated(1.06, "failed"), 0.72),
    "No slowdown shown to be within 3%": (gated(1, "passed"), 0.75),
    "Revenue against 1.5 times it, 2,000 each": (found(revenue(), revenue(1.5), 2000), 0.35),
}
MEANS = {
    "Exponential, 20": (exponential, 1, 20, 0.94),
    "Lognormal, 20": (lognormal, math.exp(0.5), 20, 0.93),
    "Revenue, 200": (revenue(), 0.05 * math.exp(0.5), 200, 0.94),
}
COVERAGE = {
    f"{name}, {method}": (covers(*setting, method), least if method == "skew-t" else None)
    for name, (*setting, least) in MEANS.items()
    for method in ("typical-values", "skew-t", "auto")
}

if __name__ == "__main__":
    for events in (FALSE_WINNERS, WEAK_SPOTS, POWER, COVERAGE, WATCHED):
        trials = 1000 if events is WATCHED else 5000
        for name, (event, goal) in events.items():
            print(f"| {name} | {share(event, trials):.1%} | {goal or ''} |", flush=True)
