"""The rounds of `mars measure` as a table to decide from."""

from collections.abc import Sequence

import numpy as np

from mars_cli.data.formats.measure_log import Meaning
from mars_cli.data.table import BYTES, SECONDS, Labels, Numbers, Table
from mars_cli.measuring.log import Round


def pull_table(arms: Sequence[str], rounds: Sequence[Round], meaning: Meaning) -> Table:
    codes = {arm: code for code, arm in enumerate(arms)}
    arm_codes = np.array([codes[arm] for pulls in rounds for arm in pulls])
    round_names = [str(number) for number in range(1, len(rounds) + 1)]
    round_codes = np.arange(len(rounds)).repeat([len(pulls) for pulls in rounds])
    every_pull = [pull for pulls in rounds for pull in pulls.values()]
    rewards, cpu, memory = np.array(every_pull, np.float64).T
    if meaning.timed:
        numbers = {"time": Numbers(rewards, SECONDS, minimize=meaning.lower_is_better)}
    else:
        numbers = {"reward": Numbers(rewards, minimize=meaning.lower_is_better)}
    numbers["cpu"] = Numbers(cpu, SECONDS, minimize=True)
    numbers["memory"] = Numbers(memory, BYTES, minimize=True)
    return Table(
        arms=Labels(arms, arm_codes),
        numbers=numbers,
        metrics=tuple(numbers),
        labels={"round": Labels(round_names, round_codes)},
    )
