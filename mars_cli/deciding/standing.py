"""From the contrasts of all pairs of arms to who is beaten, and who is chosen."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mars_cli import limits
from mars_cli.core.arrays import Ints
from mars_cli.deciding.contrasts.base import Contrast, Contrasts
from mars_cli.deciding.planning import growth_to_settle
from mars_cli.deciding.vocabulary import Outcome, Verdict


@dataclass(frozen=True)
class Tolerance:
    """A loss that does not matter."""

    size: float
    relative: bool  # to the other arm's value


@dataclass(frozen=True)
class Loss:
    """The interval for how far one arm trails another, in the tolerance's terms.

    Its ends are NaN where a percentage was asked for, and an arm's value could be 0.
    """

    least: float
    most: float
    allowed: float

    @property
    def too_much(self) -> bool:
        return self.least > self.allowed

    @property
    def tolerable(self) -> bool:
        return self.most <= self.allowed


@dataclass(frozen=True)
class Standing:
    """What the data show about some arms. Each list of them has the best estimate first."""

    decision: Outcome
    chosen: str | None
    leader: str  # the chosen arm, or else the first that is unbeaten
    unbeaten: tuple[str, ...]
    beaten_by: Mapping[str, str]  # for each beaten arm, one that is shown better
    leads: Mapping[str, Contrast]  # the leader against each other arm
    worst_loss: float  # the most by which the leader could trail an unbeaten arm
    no_percentage: tuple[str, ...]  # the arms against which a relative tolerance is undefined


class Comparison:
    """Asks a method's contrasts about arms by name, given what is better and what is tolerable."""

    def __init__(
        self,
        names: Sequence[str],
        method: Contrasts,
        minimize: bool,
        within: Tolerance | None,
        wider: Sequence[Contrasts] = (),  # each interval is stretched to hold theirs
    ) -> None:
        self.method = method
        self.minimize = minimize
        self.within = within
        self.wider = wider
        self.numbers = {name: number for number, name in enumerate(names)}
        merits = method.estimates if minimize else -method.estimates
        ranked = sorted(zip(np.nan_to_num(merits, nan=math.inf).tolist(), names, strict=True))
        self.order = [name for _, name in ranked]  # names settle ties, so that rows' order does not

    def by(self, method: Contrasts) -> "Comparison":
        """Return the same question, put to another method alone."""
        return Comparison(list(self.numbers), method, self.minimize, self.within)

    def also(self, method: Contrasts) -> "Comparison":
        """Return a comparison that shows only what another method shows too."""
        wider = [*self.wider, method]
        return Comparison(list(self.numbers), self.method, self.minimize, self.within, wider)

    @property
    def fullest(self) -> list[str]:
        """The two arms with the most data."""
        counts = self.method.evidence.unit_counts
        return sorted(self.order, key=lambda arm: -counts[self.numbers[arm]])[:2]

    @property
    def is_ranked(self) -> bool:
        """Whether the arms are few enough for every pair to be asked about."""
        return len(self.order) <= limits.PAIRWISE_ARMS

    @cached_property
    def wins(self) -> list[tuple[str, str]]:
        """Each arm with each that it is shown better than, directly or through a third."""
        if not self.is_ranked or len(self.order) < 3:
            return [(winner, loser) for loser, winner in self.standing.beaten_by.items()]
        count = len(self.order)
        beats = np.zeros((count, count), bool)
        for apart in range(1, count):
            firsts = np.arange(count - apart)
            beats[firsts, firsts + apart] = (beats[firsts] & beats.T[firsts + apart]).any(axis=1)
            places = [(at, at + apart) for at in firsts if not beats[at, at + apart]]
            contrasts = self.between([(self.order[p], self.order[q]) for p, q in places])
            for (p, q), contrast in zip(places, contrasts, strict=True):
                beats[p, q] = contrast.verdict(self.minimize) is Verdict.BETTER
                beats[q, p] = contrast.verdict(self.minimize) is Verdict.WORSE
        return [(self.order[p], self.order[q]) for p, q in np.argwhere(beats)]

    @cached_property
    def good_enough(self) -> list[str]:
        """The arms that are shown to trail no unbeaten arm by more than the tolerance."""
        if not self.within or not self.is_ranked:
            return []
        return [arm for arm in self.order if self.is_fit(arm, self.standing.unbeaten)]

    @cached_property
    def standing(self) -> Standing:
        beaten_by = self._beaten()
        unbeaten = [arm for arm in self.order if arm not in beaten_by]
        chosen = self._choose(unbeaten)
        leader = chosen or (unbeaten or self.order)[0]
        decision = Outcome.BEST if len(unbeaten) == 1 else Outcome.GOOD_ENOUGH
        losses = self.losses(leader, unbeaten).values()
        return Standing(
            decision=Outcome.UNCLEAR if chosen is None else decision,
            chosen=chosen,
            leader=leader,
            unbeaten=tuple(unbeaten),
            beaten_by=beaten_by,
            leads=self.against_each(leader, self.order),
            worst_loss=max((loss.most for loss in losses), default=0),
            no_percentage=tuple(self.no_percentage(leader)),
        )

    def undecided(self) -> Standing:
        """Return a standing in which no arm is chosen or beaten, whatever the rewards."""
        every_arm = tuple(self.order)
        return Standing(Outcome.UNCLEAR, None, every_arm[0], every_arm, {}, {}, math.inf, ())

    def between(self, pairs: Sequence[tuple[str, str]]) -> list[Contrast]:
        """Return the first arm of each pair against the second."""
        numbered = [(self.numbers[one], self.numbers[other]) for one, other in pairs]
        contrasts = self.method.between(numbered)
        for method in self.wider:
            contrasts = list(map(Contrast.covering, contrasts, method.between(numbered)))
        return contrasts

    def against_each(self, arm: str, others: Sequence[str]) -> dict[str, Contrast]:
        """Return one arm's contrast with each of the others."""
        others = [other for other in others if other != arm]
        return dict(zip(others, self.between([(arm, other) for other in others]), strict=True))

    def each_against(self, reference: str) -> dict[str, Contrast]:
        """Return every other arm's contrast with one."""
        others = [other for other in self.order if other != reference]
        contrasts = self.between([(other, reference) for other in others])
        return dict(zip(others, contrasts, strict=True))

    def losses(self, arm: str, others: Sequence[str]) -> dict[str, Loss]:
        contrasts = self.against_each(arm, others)
        return {other: self.loss(arm, other, contrast) for other, contrast in contrasts.items()}

    def loss(self, arm: str, other: str, contrast: Contrast) -> Loss:
        low, high = contrast.diff_low, contrast.diff_high
        if self.within and self.within.relative:
            low, high = self._relative_change(arm, other, contrast)
        if not self.minimize:
            low, high = 0.0 - high, 0.0 - low
        return Loss(low, high, self._allowed(arm, other))

    def rivals_that_fail(self, arm: str | None) -> list[str]:
        """Return the arms that a gated arm is shown to trail by more than the tolerance."""
        if arm is None or arm not in self.numbers:
            return []
        return [rival for rival, loss in self.losses(arm, self.order).items() if loss.too_much]

    def is_fit(self, arm: str, unbeaten: Sequence[str]) -> bool:
        """Say whether it is best, or shown to trail no unbeaten arm by more than the tolerance."""
        if len(self.order) < 2 or self.no_percentage(arm):
            return False
        if list(unbeaten) == [arm]:
            return True
        losses = self.losses(arm, unbeaten).values()
        return bool(self.within and losses) and all(loss.tolerable for loss in losses)

    def no_percentage(self, arm: str) -> list[str]:
        """Return the arms against which a relative tolerance is undefined, for all their data."""
        if not (self.within and self.within.relative):
            return []
        contrasts = self.against_each(arm, self.order)
        return [
            other
            for other, loss in self.losses(arm, self.order).items()
            if math.isnan(loss.least) and contrasts[other].bounded
        ]

    def growth_to_settle(self, arm: str, rival: str) -> float:
        """Return how many times the data would likely put an arm inside the tolerance, or out."""
        i, j = self.numbers[arm], self.numbers[rival]
        contrast = self.against_each(arm, [rival])[rival]
        allowed = self.within.size if self.within else 0.0
        if self.within and self.within.relative:
            allowed *= abs(self.method.compared(j, i))
        line = allowed if self.minimize else -allowed
        near_end = contrast.diff_high if line > contrast.diff else contrast.diff_low
        return growth_to_settle(
            self.method.risk,
            self.method.size(i, j),
            reach=abs(near_end - contrast.diff),
            margin=abs(line - contrast.diff),
        )

    def _relative_change(self, arm: str, other: str, contrast: Contrast) -> tuple[float, float]:
        """Return the interval for ratio − 1.

        A figure such as a count of allocations may stay at 0, where there is no ratio. Any rise
        from there is more than every percentage, and a fall to there is 100%.
        """
        if self._always_zero(other) and contrast.diff_low > 0:
            return math.inf, math.inf
        if self._always_zero(arm) and contrast.diff_high < 0:
            return -1, -1
        if self._always_zero(other) and contrast.diff_low == contrast.diff_high == 0:
            return 0, 0
        return contrast.ratio_low - 1, contrast.ratio_high - 1

    def _always_zero(self, arm: str) -> bool:
        return not self.method.evidence.samples[self.numbers[arm]].rewards.any()

    def _allowed(self, arm: str, other: str) -> float:
        if not self.within or not self.within.size:
            return 0
        if self.within.relative:
            return self.within.size + 1e-12
        return self.within.size + float(self.method.slack(self.numbers[arm], self.numbers[other]))

    def _beaten(self) -> dict[str, str]:
        """Return, for each arm that is shown worse than some other, the best such other."""
        top, *rest = self.order
        leads = self.against_each(top, rest)  # which settles most
        beaten_by = {
            arm: top for arm in rest if leads[arm].verdict(self.minimize) is Verdict.BETTER
        }
        if len(rest) == 1 and leads[rest[0]].verdict(self.minimize) is not Verdict.WORSE:
            return beaten_by
        left = [arm for arm in self.order if arm not in beaten_by]
        for winner, arms in self._possible_wins(rest, left).items():
            arms = [arm for arm in arms if arm not in beaten_by]
            for arm, contrast in self.against_each(winner, arms).items():
                if contrast.verdict(self.minimize) is Verdict.BETTER:
                    beaten_by[arm] = winner
        return beaten_by

    def _possible_wins(self, winners: list[str], losers: list[str]) -> dict[str, list[str]]:
        """Return the losers that each winner may be shown better than, by the cheap test."""
        rows, columns = np.indices((len(winners), len(losers))).reshape(2, -1)
        better = np.array([self.numbers[arm] for arm in winners], np.int64)[rows]
        worse = np.array([self.numbers[arm] for arm in losers], np.int64)[columns]
        pairs = np.flatnonzero(better != worse)
        found: dict[str, list[str]] = {}
        if pairs.size:
            i, j = self._higher_first(better[pairs], worse[pairs])
            for pair in pairs[self.method.may_exceed(i, j, 1, self.method.slack(i, j))]:
                found.setdefault(winners[rows[pair]], []).append(losers[columns[pair]])
        return found

    def _choose(self, unbeaten: list[str]) -> str | None:
        for arm in unbeaten:
            rivals = [other for other in unbeaten if other != arm]
            if self._may_suffice(arm, rivals) and self.is_fit(arm, unbeaten):
                return arm
        return None

    def _may_suffice(self, arm: str, rivals: list[str]) -> bool:
        """Rule most arms out far more cheaply than `is_fit` does."""
        if not rivals:
            return True
        if not self.within:
            return False
        ratio, shift = 1.0, -self.within.size
        if self.within.relative:
            ratio = 1 / (1 + self.within.size) if self.minimize else max(1 - self.within.size, 0)
            shift = 0
        for some in (rivals[:1], rivals[1:]):  # the first is the likeliest to rule it out
            others = np.array([self.numbers[rival] for rival in some], np.int64)
            i, j = self._higher_first(np.full(len(some), self.numbers[arm]), others)
            lenient = shift - 2 * self.method.slack(i, j) - 1e-300
            if some and not self.method.may_exceed(i, j, ratio, lenient).all():
                return False
        return True

    def _higher_first(self, better: Ints, worse: Ints) -> tuple[Ints, Ints]:
        return (worse, better) if self.minimize else (better, worse)
