"""From the contrasts of all pairs of arms to one decision."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mars_cli.core.arrays import Ints
from mars_cli.stats.contrasts.base import Contrast, Contrasts


@dataclass(frozen=True)
class Tolerance:
    """A loss that does not matter."""

    size: float
    relative: bool  # to the other arm's mean


def verdict(contrast: Contrast, minimize: bool) -> str:
    if contrast.diff_low <= 0 <= contrast.diff_high:
        return "unclear"
    return "better" if (contrast.diff_low > 0) != minimize else "worse"


@dataclass(frozen=True)
class Standing:
    """What the data show about some arms, which go by number. Each part is worked out on demand."""

    names: Sequence[str]
    contrasts: Contrasts
    minimize: bool = False
    within: Tolerance | None = None

    @cached_property
    def order(self) -> list[int]:
        """The arms, best mean first. Names settle ties, so that the order of rows does not."""
        keys = np.nan_to_num(self.contrasts.means * (1 if self.minimize else -1), nan=math.inf)
        return sorted(range(len(keys)), key=lambda arm: (keys[arm], self.names[arm]))

    @cached_property
    def beaten(self) -> dict[int, int]:
        """For each arm that another is shown better than, one such other."""
        found: dict[int, int] = {}
        for winners in (self.order[:1], self.order[1:]):  # the first settles most
            rest = np.array([arm for arm in self.order if arm not in found], np.int64)
            i, j = (x.ravel() for x in np.meshgrid(np.array(winners, np.int64), rest))
            i, j = i[i != j], j[i != j]
            shown = self.contrasts.above(*self._upright(i, j))
            found |= dict(zip(j[shown][::-1].tolist(), i[shown][::-1].tolist(), strict=True))
        return found

    @cached_property
    def unbeaten(self) -> list[int]:
        return [arm for arm in self.order if arm not in self.beaten]

    @property
    def leader(self) -> int:
        return (self.unbeaten or self.order)[0]

    @cached_property
    def chosen(self) -> int | None:
        if len(self.names) < 2:
            return None
        fit = self.unbeaten if len(self.unbeaten) == 1 else filter(self._suffices, self.unbeaten)
        chosen = next(iter(fit), None)
        return None if chosen is None or self.lacks_ratio(chosen) else chosen

    @property
    def decision(self) -> str:
        if self.chosen is None:
            return "unclear"
        return "best" if len(self.unbeaten) == 1 else "good-enough"

    def against(self, arm: int, others: Sequence[int]) -> dict[int, Contrast]:
        """Return this arm's contrast with each of the others."""
        others = [other for other in others if other != arm]
        self.contrasts.against(others, arm)  # all at once, and both ways round
        return {other: self.contrasts.against([arm], other)[0] for other in others}

    def losses(self, arm: int, others: Sequence[int]) -> dict[int, tuple[float, float]]:
        """Return the least and the most by which it trails each, in the tolerance's terms."""
        found = {}
        for other, c in self.against(arm, others).items():
            relative = self.within and self.within.relative
            low, high = (
                (c.ratio_low - 1, c.ratio_high - 1) if relative else (c.diff_low, c.diff_high)
            )
            found[other] = (low, high) if self.minimize else (0.0 - high, 0.0 - low)
        return found

    def shown_better(self, arm: int) -> list[int]:
        """Return the arms that are shown better than this one, by more than the tolerance."""
        losses = self.losses(arm, self.order).items()
        return [other for other, (least, _) in losses if least > self._allowed(arm, other)]

    def is_fit(self, arm: int) -> bool:
        """Say whether it is best, or shown to trail no unbeaten arm by more than the tolerance."""
        if len(self.names) < 2 or self.lacks_ratio(arm):
            return False
        losses = self.losses(arm, self.unbeaten).items()
        within = (
            self.within and losses and all(most <= self._allowed(arm, o) for o, (_, most) in losses)
        )
        return self.unbeaten == [arm] or bool(within)

    def lacks_ratio(self, arm: int) -> list[int]:
        """Return the arms with which a relative tolerance fails, as a mean could be 0."""
        if not (self.within and self.within.relative):
            return []
        contrasts = self.against(arm, self.order).items()
        return [other for other, c in contrasts if math.isnan(c.ratio) and c.diff_low > -math.inf]

    def _allowed(self, arm: int, other: int) -> float:
        if not self.within or not self.within.size:
            return 0
        rounding = 1e-12 if self.within.relative else float(self.contrasts.slack(arm, other))
        return self.within.size + rounding

    def _suffices(self, arm: int) -> bool:
        """`is_fit`, after a test that rules most arms out far more cheaply."""
        if not self.within:
            return False
        size, rivals = self.within.size, [other for other in self.unbeaten if other != arm]
        ratio = (
            (1 / (1 + size) if self.minimize else max(1 - size, 0)) if self.within.relative else 1
        )
        for some in (rivals[:1], rivals[1:]):
            i, j = self._upright(np.full(len(some), arm), np.array(some, np.int64))
            shift = (0 if self.within.relative else -size) - 2 * self.contrasts.slack(i, j) - 1e-300
            if not self.contrasts.exceeds(i, j, ratio, shift).all():
                return False
        return self.is_fit(arm)

    def _upright(self, better: Ints, worse: Ints) -> tuple[Ints, Ints]:
        return (worse, better) if self.minimize else (better, worse)
