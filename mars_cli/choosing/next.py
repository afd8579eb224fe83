"""`mars next`: the arm to try, or a split of the traffic, from a log alone."""

from dataclasses import replace

import numpy as np

from mars_cli import limits
from mars_cli.choosing.advice import Advice, Wish
from mars_cli.choosing.floor import Floor
from mars_cli.choosing.learner import Learner, window_of
from mars_cli.choosing.log import Log
from mars_cli.choosing.stratified import advise_by_periods
from mars_cli.core.arms import Observed
from mars_cli.core.arrays import Bools
from mars_cli.core.bandit import Bandit
from mars_cli.core.families import traits
from mars_cli.core.policies.restart_ucb import RestartUcb
from mars_cli.core.policies.stratified_thompson import StratifiedThompson, with_floor
from mars_cli.core.policy import Policy
from mars_cli.core.sample import Sample
from mars_cli.data.options import split_names
from mars_cli.data.table import Kind, Request, Table
from mars_cli.errors import InputError, listing, series
from mars_cli.plugins import blame
from mars_cli.workers.machine import room_for

FOR_ONE_CHOICE, FOR_A_SPLIT = "jump-ucb", "stratified-thompson"  # the default policies
_CHOICES_FOR_SHARES = 10_000  # of a policy that has no shares of its own


def known_arms(typed: str | None) -> list[str]:
    known = [] if typed is None else split_names(typed)
    if typed is not None and not 0 < len(set(known)) == len(known) <= limits.ARMS:
        raise InputError(f"--arms should name 1 to {limits.ARMS:,} arms, once each, as in a,b,c.")
    return known


def columns_for(policy: Policy, strata: str | None) -> Request:
    """Ask the reader for the periods, or for the columns that may hold days if they matter."""
    by_periods = isinstance(policy, StratifiedThompson)
    if strata is None:
        forgets = window_of(policy) is not None or isinstance(policy, RestartUcb)
        return Request(others=by_periods or forgets)
    if not by_periods:
        raise InputError(f"{policy.name} pools the periods. With --strata, leave out -p.")
    return Request(keys=[strata])


def advise(label: str, policy: Policy, log: Log, wish: Wish) -> Advice:
    """Return what the policy would do after these pulls."""
    with blame(label, policy):
        need = int(policy.memory(len(log.names), len(log.rewards)))
    room_for(need, label, "Use fewer arms or rows, or another policy")
    if isinstance(policy, StratifiedThompson):
        return advise_by_periods(label, policy, log, wish)

    arms, window = len(log.names), window_of(policy)
    counted = log if window is None else log.latest(window)
    skipped = log.size - counted.size
    learner = Learner(label, policy, arms, wish.seed, wish.minimize, skipped)
    _, rewards, weights = log.pulls()
    learner.check(rewards)
    learner.learn(*counted.pulls())
    choice, index = learner.choose()

    notes = _cautions(label, policy, Sample(rewards, weights), wish.minimize)
    if learner.remembered < log.size:  # through a window, or a restart
        counted = log.latest(learner.remembered)
        notes.append(f"{label} counts the last {counted.size:,} of the {log.size:,} rewards.")
    if wish.splits and wish.count != 1 and index is not None:
        notes += _newcomer_notes(log, np.isinf(index), windowed=skipped > 0)
    advice = Advice(counted, label, policy, choice, index, notes)
    floor = Floor.of(wish.floor, arms)
    if wish.shares:
        choices = learner.split(_CHOICES_FOR_SHARES, Floor.of(0, arms))
        chances = np.bincount(choices, minlength=arms) / len(choices)
        [shares] = with_floor(chances[None], floor.share, np.ones((1, arms, arms), bool))
        return replace(advice, shares=shares)
    return replace(advice, choices=learner.split(wish.count, floor) if wish.count else None)


def left_out_notes(table: Table, log: Log) -> list[str]:
    gone = sorted({*table.arms.texts, *table.empty_arms} - set(log.names))
    return [f"left out {series(gone)}. To choose among other arms, give --arms."] if gone else []


def doubts_about_order(log: Log, advice: Advice) -> list[str]:
    """Warn if a reward that was forgotten is newer than most of those that were counted."""
    counted = len(advice.log.arms)
    for name, column in log.labels.items():
        if column.kind is not Kind.DATE or not 0 < counted < len(log.arms):
            continue
        ranks = column.ranks()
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


def _newcomer_notes(log: Log, new: Bools, windowed: bool) -> list[str]:
    """Say so if some arms take a whole split only because they have too few rewards."""
    if new.all() or not new.any():
        return []
    names = listing(log.names[arm] for arm in np.flatnonzero(new))
    which = "every choice above the floor"
    if windowed:
        return [
            f"{which} goes to {names}, for lack of rewards in the window. A window counts the "
            "last rewards, and not rows or days, so the file must be in order of time."
        ]
    return [f"{which} goes to {names}, for lack of rewards. Get a few first."]
