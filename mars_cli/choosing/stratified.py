"""`stratified-thompson` on a log, in a way that leaves the order of its rows no part."""

from dataclasses import replace

import numpy as np

from mars_cli.choosing.advice import Advice, Wish
from mars_cli.choosing.floor import Floor, topped_up
from mars_cli.choosing.log import Log
from mars_cli.choosing.periods import find_periods
from mars_cli.core.arrays import Bools, Floats, Ints
from mars_cli.core.player import Player
from mars_cli.core.policies.stratified_thompson import StratifiedThompson
from mars_cli.core.streams import generator
from mars_cli.errors import series

_DRAWN_EFFECTS = 2**17  # over all the arms. With two, a share's standard error is under 0.2%


def advise_by_periods(label: str, policy: StratifiedThompson, log: Log, wish: Wish) -> Advice:
    arms = len(log.names)
    floor = Floor.of(wish.floor if wish.splits else 0, arms, policy.floor)
    periods, notes = find_periods(log, wish.strata)
    by_name = np.array(sorted(range(arms), key=log.names.__getitem__))
    places = by_name.argsort()
    renumbered = replace(log, arms=places[log.arms])

    rng = generator(wish.seed, "periods", log.size)
    player = Player(policy, 1, arms, None, rng).policy
    assert isinstance(player, StratifiedThompson)
    for rows in periods:
        pulled, rewards, weights = renumbered.take(rows).pulls()
        player.learn_period(pulled, -rewards if wish.minimize else rewards, weights)
    [shares] = player.shares(_DRAWN_EFFECTS // arms, floor.share)

    count = wish.count or 1
    least = floor.choices(count, arms) if wish.count else 0
    choices = by_name[topped_up(_dealt(shares, count, rng), arms, least, rng)]
    notes += _unlinked_notes(log, player.linked[0][places][:, places])
    advice = Advice(log, label, policy, int(choices[0]), None, notes)
    if wish.shares:
        return replace(advice, shares=shares[places])
    return replace(advice, choices=choices if wish.count else None)


def _dealt(shares: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Return choices in a random order, of which each arm has its share, rounded by chance."""
    lots = (np.arange(count) + rng.random()) / count
    return rng.permutation(shares.cumsum()[:-1].searchsorted(lots, "right"))


def _unlinked_notes(log: Log, linked: Bools) -> list[str]:
    if linked.all() or not log.size:
        return []
    sizes = linked.sum(axis=1)
    if sizes.max() == 1:
        return ["no two arms have shared a period yet, so the split is even."]
    apart = [log.names[arm] for arm in np.flatnonzero(~linked[sizes.argmax()])]
    share = f"{len(apart)}/{len(log.names)}"
    return [f"no period compares {series(apart)} with the other arms, so {share} goes there."]
