"""`mars measure`: shuffled rounds, and at each look an exact test of who is out."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mars_cli.core.streams import generator
from mars_cli.data.observations import Observations
from mars_cli.errors import InputError, counted
from mars_cli.stats.contrasts.base import FIRST_LOOK
from mars_cli.stats.contrasts.shared_subsamples import bits_for
from mars_cli.storage.log import Log, Round
from mars_cli.workflows.commands import Puller, Turn
from mars_cli.workflows.decide import PAIR_BY, Case, Question, gate, weigh

DEFAULT_SECONDS = 60
_STRICT_ROUNDS = 55  # so as to meet, 19 times in 20, a slow pull that comes 1 time in 19


@dataclass(frozen=True)
class Budget:
    rounds: int  # in all, with those in the log
    seconds: float | None = None  # None is the default, which a gate outlasts until it can fail
    warmup: int = 0  # rounds


def next_look(rounds: int) -> int:
    """Return the first look after that many rounds.

    The looks are 8, 10, 13, 17, …: each 5/4 of the last, rounded up.
    """
    look = FIRST_LOOK
    while look <= rounds:
        look = math.ceil(look * 5 / 4)
    return look


def is_look(rounds: int) -> bool:
    return next_look(rounds - 1) == rounds


def check_size(arms: int, rounds: int, question: Question) -> None:
    """Refuse now what the last look would refuse."""
    counts = np.array([max(rounds, FIRST_LOOK)])
    bits_for(rounds, question.risk(math.comb(arms, 2)).tails(counts)[0])


class Trial:
    """The rounds so far, from which all else follows."""

    def __init__(self, arms: Sequence[str], question: Question, unit: str = "") -> None:
        self.arms = arms
        self.question = question
        self.unit = unit
        self.log: Log | None = None
        self.rounds: list[Round] = []
        self.remaining = list(arms)  # none, once the answer is known
        self._looked: tuple[int, Case] | None = None

    def resume(self, log: Log) -> list[str]:
        """Go on from a log's rounds, and add to it from now on. Return notes on what it held."""
        self.log = log
        self.rounds = log.rounds[:-1]
        if log.rounds:
            last = log.rounds[-1]
            if not log.torn or last.keys() >= set(self._due()):  # any torn line began a new round
                self.rounds.append(last)
        self.remaining = self._due()
        if self.rounds and self.remaining and len(self.rounds[-1]) < len(self.arms):
            self._bring_back_unbeaten()

        notes = []
        copy = log.keep(len(self.rounds))
        if copy:
            notes.append(
                f"the last line of {log.path} has no line end, so it may have been cut short, and "
                f"its round was taken out. The log as it was is in {copy}."
            )
        if self.rounds:
            notes.append(f"going on from {counted(len(self.rounds), 'round')} in the log.")
        return notes

    def _bring_back_unbeaten(self) -> None:
        """An arm that was dropped may be unbeaten now, as at a higher --level."""
        beaten = self.case().standing.beaten
        pairs = enumerate(self.arms)
        self.remaining = [arm for at, arm in pairs if arm in self.remaining or at not in beaten]

    def play(self, puller: Puller, budget: Budget) -> Iterator[None]:
        """Play until the answer is known or the budget is spent, and yield after each round."""
        deadline = time.monotonic() + (budget.seconds or DEFAULT_SECONDS)
        owed = len(self.rounds) + 1  # the last round that is played however late it is
        if self.question.expect_best and budget.seconds is None:
            owed = max(owed, self._fewest_rounds())

        def may_start(number: int) -> bool:
            return number <= budget.rounds and (number <= owed or time.monotonic() < deadline)

        if self.remaining and may_start(len(self.rounds) + 1):
            list(puller(Turn(0, arm) for _ in range(budget.warmup) for arm in self.remaining))
        while self.remaining and may_start(len(self.rounds) + 1):
            pulls: Round = {}
            for turn, pull in puller(self._turns_to_next_look(may_start)):
                pulls[turn.arm] = pull
                if len(pulls) == len(self.remaining):
                    self._add(pulls)
                    pulls = {}
                    yield

    def _fewest_rounds(self) -> int:
        """Return how many rounds it takes before any arm can be shown worse."""
        return self.question.risk(math.comb(len(self.arms), 2)).fewest_pairs()

    def _turns_to_next_look(self, may_start: Callable[[int], bool]) -> Iterator[Turn]:
        """No arm is dropped between looks, so these turns can be taken several at once."""
        played = len(self.rounds)
        for number in range(played + 1, next_look(played) + 1):
            if not may_start(number):
                return
            for arm in self.order(number):
                yield Turn(number, arm)

    def order(self, number: int) -> list[str]:
        shuffle = generator(self.question.seed, "round", number).permutation(len(self.remaining))
        return [self.remaining[at] for at in shuffle]

    def _add(self, pulls: Round) -> None:
        if self.log:
            self.log.append(len(self.rounds) + 1, pulls)
        self.rounds.append(pulls)
        self.remaining = self._due()

    def case(self) -> Case:
        """Return what `mars decide` finds in the rounds so far."""
        if not self._looked or self._looked[0] != len(self.rounds):
            numbers = {arm: at for at, arm in enumerate(self.arms)}
            arms = np.array([numbers[arm] for pulls in self.rounds for arm in pulls])
            rewards = np.array([pull.reward for pulls in self.rounds for pull in pulls.values()])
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
