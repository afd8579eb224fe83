"""`mars next`: the arm to try, from a log alone."""

from dataclasses import dataclass

import numpy as np

from mars_cli import limits
from mars_cli.choosing.learner import Learner, window_of
from mars_cli.choosing.log import Log
from mars_cli.core.arms import Observed
from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.core.bandit import Bandit
from mars_cli.core.families import traits
from mars_cli.core.policies.restart_ucb import RestartUcb
from mars_cli.core.policy import Policy
from mars_cli.core.sample import Sample
from mars_cli.data.options import split_names
from mars_cli.data.table import NOTHING_MORE, Kind, Request, Table
from mars_cli.errors import InputError, listing
from mars_cli.plugins import blame
from mars_cli.workers.machine import room_for


@dataclass(frozen=True)
class Advice:
    log: Log  # the pulls that the policy counts
    label: str
    policy: Policy
    choice: int
    index: Floats | None  # in the rewards' own units and sign
    notes: list[str]
    choices: Ints | None = None  # for --count


def known_arms(typed: str | None) -> list[str]:
    known = [] if typed is None else split_names(typed)
    if typed is not None and not 0 < len(set(known)) == len(known) <= limits.ARMS:
        raise InputError(f"--arms should name 1 to {limits.ARMS:,} arms, once each, as in a,b,c.")
    return known


def beyond_mars(log: Log, count: int | None) -> bool:
    """Say whether these are 0/1 rewards in a job that MARS cannot do: counts, or a split."""
    split = count is not None and count > 1
    return log.counts is not None or (split and Sample(log.rewards).binary)


def advise(
    label: str,
    policy: Policy,
    log: Log,
    seed: int,
    minimize: bool,
    count: int | None = None,
    floor: str | None = None,
) -> Advice:
    """Return the arm that the policy picks after these pulls, or that many picks."""
    with blame(label, policy):
        need = int(policy.memory(len(log.names), len(log.rewards)))
    room_for(need, label, "Use fewer arms or rows, or a larger delta")
    window = window_of(policy)
    counted = log if window is None else log.latest(window)
    skipped = log.size - counted.size
    learner = Learner(label, policy, len(log.names), seed, minimize, skipped)
    _, rewards, weights = log.pulls()
    pooled = Sample(rewards, weights)
    learner.check(rewards)
    learner.learn(*counted.pulls())
    choice, index = learner.choose()

    notes = _cautions(label, policy, pooled, minimize)
    if learner.remembered < log.size:  # through a window, or a restart
        counted = log.latest(learner.remembered)
        notes.append(f"{label} counts the last {counted.size:,} of the {log.size:,} rewards.")
    if count is None:
        return Advice(counted, label, policy, choice, index, notes)
    suggestion = "-p beta-thompson" if pooled.binary else "-p student-thompson"
    choices = learner.split(count, floor, suggestion)
    if index is not None and count > 1:
        notes += _newcomer_notes(log, np.isinf(index), floor, windowed=skipped > 0)
    return Advice(counted, label, policy, choice, index, notes, choices)


def dates_for(policy: Policy) -> Request:
    """Ask the reader for the columns of dates, if the policy counts only the last rewards."""
    if window_of(policy) is None and not isinstance(policy, RestartUcb):
        return NOTHING_MORE
    return Request(others=True)


def doubts_about_order(table: Table, advice: Advice) -> list[str]:
    """Warn if a reward that was forgotten is newer than most of those that were counted."""
    counted = len(advice.log.arms)
    for name, column in table.labels.items():
        ranks = column.ranks()[table.has_reward()]
        if column.kind is not Kind.DATE or not 0 < counted < len(ranks):
            continue
        if ranks[:-counted].max() > np.median(ranks[-counted:]):
            return [
                f"{advice.label} counts the last rows, but by '{name}' they are not the newest. "
                "Sort the file with the oldest row first."
            ]
    return []


def _cautions(label: str, policy: Policy, sample: Sample, minimize: bool) -> list[str]:
    """Return notes on how the rewards break what the policy assumes."""
    if not sample.count:
        return []
    mean = float(np.average(sample.rewards, weights=sample.weights))
    pooled = Bandit((Observed(mean=mean, rewards=sample.rewards),), minimize=minimize)
    notes = []
    if sample.binary and (reason := traits(policy).unsuited(pooled)):
        notes.append(f"{label} {reason}.")
    if caution := traits(policy).log_caution(pooled, sample.count):
        notes.append(caution.replace("{}", label))
    return notes


def _newcomer_notes(log: Log, new: Bools, floor: str | None, windowed: bool) -> list[str]:
    """Say so if some arms take a whole split only because they have too few rewards."""
    if new.all() or not new.any():
        return []
    names = listing(log.names[arm] for arm in np.flatnonzero(new))
    which = "every choice" if floor is None else "every choice above the floor"
    if windowed:
        return [
            f"{which} goes to {names}, for lack of rewards in the window. A window counts the "
            "last rewards, and not rows or days, so the file must be in order of time."
        ]
    return [f"{which} goes to {names}, for lack of rewards. Get a few first."]
