"""The rounds of `mars measure` as a table to decide from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mars_cli.data.table import BYTES, SECONDS, Labels, Numbers, Table
from mars_cli.measuring.log import Round

ROUND = "round"


@dataclass(frozen=True)
class Gauge:
    """Something that is recorded of each pull, and so can be a metric."""

    column: str  # in the log, and the attribute of a `Pull`
    measured_in: str = ""
    minimize: bool | None = None


_COSTS = {"cpu": Gauge("cpu", SECONDS, True), "memory": Gauge("memory", BYTES, True)}
# By metric, with the default first.
TIMED = {"time": Gauge("reward", SECONDS, True), **_COSTS}
SCORED = {"reward": Gauge("reward"), **_COSTS}


def pull_table(arms: Sequence[str], rounds: Sequence[Round], figures: dict[str, Gauge]) -> Table:
    numbers = {arm: number for number, arm in enumerate(arms)}
    arm_codes = np.array([numbers[arm] for pulls in rounds for arm in pulls])
    round_names = [str(number) for number in range(1, len(rounds) + 1)]
    round_codes = np.arange(len(rounds)).repeat([len(pulls) for pulls in rounds])
    every_pull = [pull for pulls in rounds for pull in pulls.values()]
    rewards = {}
    for name, figure in figures.items():
        values = np.array([getattr(pull, figure.column) for pull in every_pull], np.float64)
        rewards[name] = Numbers(values, figure.measured_in, minimize=figure.minimize)
    return Table(
        arms=Labels(arms, arm_codes),
        numbers=rewards,
        metrics=tuple(rewards),
        labels={ROUND: Labels(round_names, round_codes)},
    )
