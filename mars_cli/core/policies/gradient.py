"""The gradient bandit (Sutton and Barto 2018, section 2.8)."""

import numpy as np

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.bandit import Bandit
from mars_cli.core.parameters import parameter
from mars_cli.core.preferences import Preferring

_BOOKS_STEP = 0.1


class Gradient(Preferring):
    """A draw by the softmax of preferences, which climb the gradient of the reward."""

    name = "gradient"
    told = "scale"  # a good step depends on it
    step: float = parameter(_BOOKS_STEP, gt=0)
    baseline: bool = True

    def caution(self, bandit: Bandit) -> str:
        variance = bandit.variances().max()
        if self.step != _BOOKS_STEP or 0.1 <= variance <= 4:
            return ""
        return (
            f"the step of {{}} suits a variance near 1, but the arms' largest is {variance:.4g}. "
            "--tune on compare or sweep finds the best of several steps."
        )

    def start(self) -> None:
        self._preferences = self.tally.table()
        self._mean_reward = np.zeros(self.runs)

    def preferences(self) -> Floats:
        return self._preferences

    def update(self, arms: Ints, rewards: Floats) -> None:
        """Add step·(X − B)·(1 if pulled, else 0, less π), where B is the baseline or 0."""
        if self.baseline:
            self._mean_reward += (rewards - self._mean_reward) / self.round
        push = self.step * (rewards - self._mean_reward)
        self._preferences -= self.drawn_with() * push[:, None]
        self._preferences.ravel("F")[self.tally.slots] += push
