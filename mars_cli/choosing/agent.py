"""`mars_cli.Agent`: `mars next` without the file."""

from collections.abc import Iterable, Sequence
from functools import partial
from numbers import Real

import numpy as np

from mars_cli import limits
from mars_cli.choosing.advice import Advice, Wish
from mars_cli.choosing.learner import Learner, adviser, window_of
from mars_cli.choosing.log import Log
from mars_cli.choosing.next import FOR_A_SPLIT, FOR_ONE_CHOICE, advise
from mars_cli.core.policies.stratified_thompson import StratifiedThompson
from mars_cli.core.policy import Policy
from mars_cli.errors import InputError, unknown
from mars_cli.specs import validate


class Agent:
    """Chooses among named arms, and learns from rewards that may come late and in any order.

    Its history is all its state: it chooses as `mars next` does on a log of those pulls, and so
    chooses the same until it has observed something. It is not safe to share between threads.
    """

    def __init__(
        self,
        arms: Sequence[str],
        policy: str | Policy | None = None,
        *,
        minimize: bool | None = None,
        seed: int = 0,
        history: Iterable[tuple[str, float]] = (),
    ) -> None:
        self._given = dict.fromkeys(checked_names(arms))
        self._names = list(self._given)  # by number
        self._numbers: dict[str, int] = {}  # in the order of first rewards, as in a log
        self._history: list[tuple[str, float]] = []
        label, chosen = adviser(FOR_ONE_CHOICE if policy is None else policy, None, ())
        self._splitter = adviser(FOR_A_SPLIT if policy is None else policy, None, ())
        self._by_periods = isinstance(chosen, StratifiedThompson)
        seed = validate(seed, int, "seed", ge=0)
        minimize = bool(validate(minimize, bool | None, "minimize"))
        self._wish = partial(Wish, seed, minimize)
        self._new_learner = partial(Learner, label, chosen, len(self._names), seed, minimize)
        self._learner = self._new_learner()
        self._window = window_of(chosen)
        self._window_moved = False
        try:
            pulls = [self._checked(arm, reward) for arm, reward in history]
        except (TypeError, ValueError) as error:
            raise InputError(f"history should be (arm, reward) pairs: {error}") from None
        self._record(pulls)

    @property
    def history(self) -> tuple[tuple[str, float], ...]:
        """The (arm, reward) pairs, in the order in which they were observed."""
        return tuple(self._history)

    def choose(self) -> str:
        """Return the arm to try next."""
        if self._by_periods:
            return self._names[self._advice(self._wish()).choice]
        arm, _ = self._up_to_date().choose()
        return self._names[arm]

    def split(self, count: int, floor: float | str | None = None) -> list[str]:
        """Return that many choices, as `mars next --count` does.

        Every arm gets at least the `floor` of them, such as 0.1 or "10%". The default is a fifth
        of an even share.
        """
        count = validate(count, int, "the count", ge=1, le=limits.CHOICES)
        choices = self._advice(self._wish(count, floor=floor)).choices
        assert choices is not None
        return [self._names[arm] for arm in choices.tolist()]

    def observe(self, arm: str, reward: float) -> None:
        """Learn of a reward. A bad one raises InputError, and changes nothing."""
        self._record([self._checked(arm, reward)])

    def _checked(self, arm: str, reward: float) -> tuple[str, float]:
        if not isinstance(arm, str) or arm not in self._given:
            raise unknown("arm", str(arm), self._given)
        if not isinstance(reward, Real | np.bool_) or not abs(reward) <= limits.LARGEST:
            raise InputError(
                f"a reward should be a finite number, of size {limits.LARGEST:g} at most."
            )
        if not self._by_periods:
            self._learner.check(np.array([reward], np.float64))
        return arm, float(reward)

    def _record(self, pulls: list[tuple[str, float]]) -> None:
        known = len(self._numbers)
        for arm, _ in pulls:
            self._numbers.setdefault(arm, len(self._numbers))
        if len(self._numbers) > known:
            self._names = list(self._numbers | self._given)
        if self._window is None:
            self._learner.learn(*self._log(pulls).pulls())
        else:
            self._window_moved = True
        self._history += pulls

    def _log(self, pulls: list[tuple[str, float]]) -> Log:
        arms = np.array([self._numbers[arm] for arm, _ in pulls], np.int64)
        return Log(self._names, arms, np.array([reward for _, reward in pulls]))

    def _advice(self, wish: Wish) -> Advice:
        return advise(*self._splitter, self._log(self._history), wish)

    def _up_to_date(self) -> Learner:
        """Return the learner. One with a window learns it afresh, as `mars next` would."""
        if self._window is not None and self._window_moved:
            skipped = max(len(self._history) - self._window, 0)
            self._learner = self._new_learner(skipped)
            self._learner.learn(*self._log(self._history[skipped:]).pulls())
            self._window_moved = False
        return self._learner


def checked_names(arms: Sequence[str]) -> list[str]:
    names = [] if isinstance(arms, str) or not isinstance(arms, Iterable) else list(arms)
    texts = all(isinstance(name, str) for name in names)
    if not (texts and 0 < len(set(names)) == len(names) <= limits.ARMS):
        raise InputError(f"arms should be a list of 1 to {limits.ARMS:,} different strings.")
    return names
