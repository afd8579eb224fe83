"""An A/B test, whose winner then gets all the traffic."""

from mars_cli.core.arrays import Ints
from mars_cli.core.parameters import parameter
from mars_cli.core.schedules import InTurn


class ExploreThenCommit(InTurn):
    """The arms in turn until each has had `pulls`, and then the largest m for good."""

    name = "explore-then-commit"
    # In play, this name holds every policy's array of pulls. So the parameter is copied first.
    pulls: int = parameter(100, ge=1)  # type: ignore[assignment]

    def __post_init__(self) -> None:
        self._test_pulls = self.pulls

    def start(self) -> None:
        super().start()
        self._winner: Ints | None = None

    def choose(self) -> Ints:
        if self._winner is None and self.round >= self._test_pulls * self.arms:
            self._winner = self.best_mean()
        return super().choose() if self._winner is None else self._winner

    def recommend(self) -> Ints:
        return self.best_mean() if self._winner is None else self._winner
