"""`mars_cli.Agent`: `mars next` without the file."""

from collections.abc import Iterable, Sequence
from numbers import Real

import numpy as np

from mars_cli import limits
from mars_cli.core.policy import Policy
from mars_cli.errors import InputError, unknown
from mars_cli.specs import validate
from mars_cli.workflows.next import Learner, adviser


class Agent:
    """Chooses among named arms, and learns from rewards that may come late and in any order.

    Its history is all its state: it chooses as `mars next` does on a log of those pulls, and so
    chooses the same until it has observed something. It is not safe to share between threads.
    """

    def __init__(
        self,
        arms: Sequence[str],
        policy: str | Policy = "mars",
        *,
        minimize: bool = False,
        seed: int = 0,
        history: Iterable[tuple[str, float]] = (),
    ) -> None:
        names = [] if isinstance(arms, str) or not isinstance(arms, Iterable) else list(arms)
        texts = all(isinstance(name, str) for name in names)
        if not (texts and 0 < len(set(names)) == len(names) <= limits.ARMS):
            raise InputError(f"arms should be a list of 1 to {limits.ARMS:,} different strings.")
        self._names, self._given = names, dict.fromkeys(names)
        self._numbers: dict[str, int] = {}  # in the order of first rewards, as in a log
        self._history: list[tuple[str, float]] = []
        settings = (
            *adviser(policy, None, ()),
            len(names),
            validate(seed, int, "seed", ge=0),
            validate(minimize, bool, "minimize"),
        )
        self._learner = Learner(*settings)
        try:
            pulls = [self._checked(arm, reward) for arm, reward in history]
        except (TypeError, ValueError) as error:
            raise InputError(f"history should be (arm, reward) pairs: {error}") from None
        self._learn(pulls)

    @property
    def history(self) -> tuple[tuple[str, float], ...]:
        """The (arm, reward) pairs, in the order in which they were observed."""
        return tuple(self._history)

    def choose(self) -> str:
        """Return the arm to try next."""
        return self._names[self._learner.choose()[0]]

    def split(self, count: int) -> list[str]:
        """Return that many independent choices, as `mars next --count` does."""
        return [self._names[arm] for arm in self._learner.split(count).tolist()]

    def observe(self, arm: str, reward: float) -> None:
        """Learn of a reward. A bad one raises InputError, and changes nothing."""
        self._learn([self._checked(arm, reward)])

    def _checked(self, arm: str, reward: float) -> tuple[str, float]:
        if not isinstance(arm, str) or arm not in self._given:
            raise unknown("arm", str(arm), self._given)
        if not isinstance(reward, Real | np.bool_) or not abs(reward) <= limits.LARGEST:
            raise InputError(
                f"a reward should be a finite number, of size {limits.LARGEST:g} at most."
            )
        self._learner.check(np.array([reward], np.float64))
        return arm, float(reward)

    def _learn(self, pulls: list[tuple[str, float]]) -> None:
        known = len(self._numbers)
        arms = [self._numbers.setdefault(arm, len(self._numbers)) for arm, _ in pulls]
        if len(self._numbers) > known:
            self._names = list(self._numbers | self._given)
        self._learner.learn(np.array(arms, np.int64), np.array([reward for _, reward in pulls]))
        self._history += pulls
