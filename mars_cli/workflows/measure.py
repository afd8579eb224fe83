"""`mars measure`: shuffled rounds, and at each look an exact test of who is out."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from mars_cli.core.streams import generator
from mars_cli.data.observations import Observations
from mars_cli.errors import InputError
from mars_cli.stats.contrasts.base import FIRST_LOOK
from mars_cli.stats.contrasts.shared_subsamples import bits_for
from mars_cli.storage.log import Log, Round
from mars_cli.workflows.decide import PAIR_BY, Case, Question, gate, weigh

_STRICT_ROUNDS = 55  # so as to meet, 19 times in 20, a slow pull that comes 1 time in 19


def is_look(rounds: int) -> bool:
    """The looks are 8, 10, 13, 17, …: each 5/4 of the last, rounded up."""
    look = FIRST_LOOK
    while look < rounds:
        look = -(-5 * look // 4)
    return look == rounds


def check_size(arms: int, rounds: int, question: Question) -> None:
    """Refuse now what the last look would refuse."""
    counts = np.array([max(rounds, FIRST_LOOK)])
    bits_for(rounds, question.risk(math.comb(arms, 2)).tails(counts)[0])


@dataclass
class Trial:
    """The rounds so far, from which all else follows."""

    arms: Sequence[str]
    question: Question
    unit: str = ""
    log: Log | None = None
    rounds: list[Round] = field(default_factory=list)
    remaining: list[str] = field(init=False)  # none, once the answer is known
    _looked: tuple[int, Case] | None = None

    def __post_init__(self) -> None:
        self.remaining = list(self.arms)
        if self.log and self.log.rounds:
            *self.rounds, last = self.log.rounds
            if not self.log.torn or last.keys() >= set(self._due()):  # the torn line began a round
                self.rounds.append(last)
            self.remaining = self._due()
        if self.log:
            self.log.keep(len(self.rounds))
        if self.rounds and self.remaining and len(self.rounds[-1]) < len(self.arms):
            beaten = self.case().standing.beaten  # at another level, a dropped arm may be back
            pairs = enumerate(self.arms)
            self.remaining = [arm for at, arm in pairs if arm in self.remaining or at not in beaten]

    def can_decide(self) -> bool:
        """Say whether the rounds are enough for any arm to be shown worse."""
        return len(self.rounds) >= self.question.risk(math.comb(len(self.arms), 2)).fewest_pairs()

    def play(self, pull: Callable[[str], float], more: Callable[[], bool]) -> Iterator[None]:
        """Play rounds while there are arms and `more` allows, and yield after each."""
        while self.remaining and more():
            number = len(self.rounds) + 1
            pulls = {arm: pull(arm) for arm in self.order(number)}
            if self.log:
                self.log.append(number, pulls)
            self.rounds.append(pulls)
            self.remaining = self._due()
            yield

    def order(self, number: int) -> list[str]:
        shuffle = generator(self.question.seed, "round", number).permutation(len(self.remaining))
        return [self.remaining[at] for at in shuffle]

    def case(self) -> Case:
        """Return what `mars decide` finds in the rounds so far."""
        if not self._looked or self._looked[0] != len(self.rounds):
            numbers = {arm: at for at, arm in enumerate(self.arms)}
            arms = np.array([numbers[arm] for pulls in self.rounds for arm in pulls])
            rewards = np.array([reward for pulls in self.rounds for reward in pulls.values()])
            keys = np.arange(len(self.rounds)).repeat(list(map(len, self.rounds)))
            labels = {PAIR_BY: ([str(number + 1) for number in range(len(self.rounds))], keys)}
            log = Observations(tuple(self.arms), arms, rewards, unit=self.unit, labels=labels)
            self._looked = len(self.rounds), weigh(log, self.question)[0]
        return self._looked[1]

    def _due(self) -> list[str]:
        playing = [arm for arm in self.arms if not self.rounds or arm in self.rounds[-1]]
        if not is_look(len(self.rounds)):
            return playing
        case, expected = self.case(), self.question.expect_best
        standing = case.standing
        wanted = {self.arms[arm] for arm in standing.unbeaten}
        if expected in playing and self._gate_is_open(case):
            wanted.add(str(expected))  # it may yet be shown within the tolerance, or beyond it
        elif standing.chosen is not None:
            return []
        left = [arm for arm in self.arms if arm in wanted]
        return left if len(left) > 1 else []

    def _gate_is_open(self, case: Case) -> bool:
        try:
            outcome = gate(case, self.question)[0]
        except InputError:  # which the report will raise
            return False
        early = self.question.strict and self.question.within and len(self.rounds) < _STRICT_ROUNDS
        return outcome == "open" or (outcome == "passed" and bool(early))
