"""`mars measure`: shuffled rounds, and at each look a decision on who plays on."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mars_cli.core.streams import generator
from mars_cli.data.formats.measure_log import Meaning, write_asked
from mars_cli.deciding.decide import decide
from mars_cli.deciding.question import Question, ask
from mars_cli.deciding.record import Decision, Finding
from mars_cli.deciding.risk import FIRST_LOOK
from mars_cli.deciding.vocabulary import GateResult
from mars_cli.errors import InputError, counted, unknown
from mars_cli.measuring.commands import Commands, Puller, Turn
from mars_cli.measuring.log import Log, Pull, Round
from mars_cli.measuring.pull_table import pull_table

DEFAULT_SECONDS = 60.0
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


def plan_trial(commands: Commands, keywords: Mapping[str, Any], budget: Budget) -> "Trial":
    """Return a trial of these commands, having refused whatever would fail once they had run."""
    trial = Trial(list(commands.arms), keywords, commands.timed)
    names = {spec.column for spec in trial.question.metrics}
    if commands.jobs > 1 and (commands.timed or "cpu" in names):
        raise InputError(
            "commands that run at once disturb each other's times, so --jobs needs "
            "--reward stdout, and no --metric cpu."
        )
    if keywords.get("minimize") is False and names <= {"cpu", "memory"}:
        raise InputError("--maximize is for a time or a score. Write --metric cpu:minimize=false.")
    if trial.question.expect_best and budget.rounds < trial.fewest_rounds:
        raise InputError(
            f"this gate cannot fail within --max-rounds {budget.rounds}. It takes at least "
            f"{trial.fewest_rounds} rounds."
        )
    return trial


class Trial:
    """The rounds so far, from which all else follows. The `keywords` are those of `ask`."""

    def __init__(self, arms: Sequence[str], keywords: Mapping[str, Any], timed: bool) -> None:
        self.arms = arms
        # The direction belongs to the time or the score, and goes with it into the log.
        self.meaning = Meaning(timed, keywords.get("minimize"))
        self.question = _about_rounds(ask(**keywords), arms)
        self._asked = write_asked({**keywords, "baseline": self.question.baseline})
        self.log: Log | None = None
        self.rounds: list[Round] = []
        self.remaining = list(arms)  # none, once the answer is known
        self._decided: dict[int, Decision] = {}  # the latest, by its number of rounds

        # Deciding on one made-up round checks the question, and tells how many rounds it needs.
        made_up = pull_table(arms, [dict.fromkeys(arms, Pull(2, cpu=2, memory=2))], self.meaning)
        for spec in self.question.metrics:
            if spec.column is not None and spec.column not in made_up.metrics:
                raise unknown("metric", spec.column, made_up.metrics)
        findings = decide(made_up, self.question).findings
        self.fewest_rounds = max(finding.sizes.fewest for finding in findings)

    def decision(self) -> Decision:
        """Return what `mars decide` finds in the rounds so far."""
        count = len(self.rounds)
        if count not in self._decided:
            table = pull_table(self.arms, self.rounds, self.meaning)
            self._decided = {count: decide(table, self.question)}
        return self._decided[count]

    def resume(self, log: Log) -> list[str]:
        """Go on from a log's rounds, and add to it from now on. Return notes on what it held."""
        if any(math.isnan(pull.cpu) for pulls in log.rounds for pull in pulls.values()):
            for spec in self.question.metrics:
                if spec.column in ("cpu", "memory"):
                    raise InputError(
                        f"{log.path} was begun by an earlier release, and has no {spec.column}. "
                        "Choose another --log."
                    )
        log.check_source(self.meaning.timed)
        if log.meaning and self.meaning.minimize is None:
            self.meaning = log.meaning
        self.log = log
        self.rounds = log.rounds
        if log.torn and self.rounds:
            last = self.rounds.pop()
            if set(last) >= set(self._due()):  # it is whole, so the torn line began a new round
                self.rounds.append(last)
        self.remaining = self._due()
        if self.rounds and self.remaining and len(self.rounds[-1]) < len(self.arms):
            self._bring_back_unbeaten()

        notes = log.begin(self.rounds, self.meaning, self._asked)
        if self.rounds:
            notes.append(f"going on from {counted(len(self.rounds), 'round')} in the log.")
        return notes

    def play(self, puller: Puller, budget: Budget) -> Iterator[None]:
        """Play until the answer is known or the budget is spent, and yield after each round."""
        deadline = time.monotonic() + (budget.seconds or DEFAULT_SECONDS)
        at_least = len(self.rounds) + 1  # rounds, however long they take
        if self.question.expect_best and budget.seconds is None:
            at_least = max(at_least, self.fewest_rounds)

        def may_start(number: int) -> bool:
            if number > budget.rounds:
                return False
            return number <= at_least or time.monotonic() < deadline

        if self.remaining and may_start(len(self.rounds) + 1):
            warm_up = (Turn(0, arm) for _ in range(budget.warmup) for arm in self.remaining)
            list(puller(warm_up))
        while self.remaining and may_start(len(self.rounds) + 1):
            pulls: Round = {}
            for turn, pull in puller(self._turns_to_next_look(may_start)):
                pulls[turn.arm] = pull
                if len(pulls) == len(self.remaining):
                    self._add(pulls)
                    pulls = {}
                    yield

    def order(self, number: int) -> list[str]:
        """Return the remaining arms, shuffled for the round of that number."""
        shuffle = generator(self.question.seed, "round", number).permutation(len(self.remaining))
        return [self.remaining[at] for at in shuffle]

    def _turns_to_next_look(self, may_start: Callable[[int], bool]) -> Iterator[Turn]:
        """No arm is dropped between looks, so these turns can be taken several at once."""
        played = len(self.rounds)
        for number in range(played + 1, next_look(played) + 1):
            if not may_start(number):
                return
            for arm in self.order(number):
                yield Turn(number, arm)

    def _add(self, pulls: Round) -> None:
        if self.log:
            self.log.append(len(self.rounds) + 1, pulls)
        self.rounds.append(pulls)
        self.remaining = self._due()

    def _due(self) -> list[str]:
        """Return the arms of the next round. At a look, those are the ones that a metric needs."""
        playing = [arm for arm in self.arms if not self.rounds or arm in self.rounds[-1]]
        if not is_look(len(self.rounds)):
            return playing
        needed: set[str] = set()
        for finding in self.decision().findings:
            needed |= self._needed_by(finding, playing)
        return [arm for arm in self.arms if arm in needed]

    def _needed_by(self, finding: Finding, playing: list[str]) -> set[str]:
        """Return the arms that must play on to settle one metric, or none if it is settled."""
        needed = set(finding.standing.unbeaten)
        gated = self.question.expect_best
        if gated is not None and gated in playing and self._gate_is_open(finding):
            needed.add(gated)  # even if beaten, it may be inside the tolerance, or beyond it
        elif finding.standing.chosen is not None:
            return set()
        return needed if len(needed) > 1 else set()

    def _gate_is_open(self, finding: Finding) -> bool:
        result = finding.gate.result if finding.gate else None
        if result == GateResult.PASSED and self.question.strict and finding.metric.within:
            return len(self.rounds) < _STRICT_ROUNDS
        return result in (GateResult.OPEN, GateResult.UNDECIDABLE)

    def _bring_back_unbeaten(self) -> None:
        """An arm that was dropped may be needed now, as at a higher --level or for a new metric."""
        needed = set(self.remaining)
        for finding in self.decision().findings:
            if finding.standing.chosen is None:
                needed.update(finding.standing.unbeaten)
        self.remaining = [arm for arm in self.arms if arm in needed]


def _about_rounds(question: Question, arms: Sequence[str]) -> Question:
    """Pair by round, and allow for the looks.

    Several metrics are shown against one arm. It is named here, as a log's first arm is chance's.
    """
    question = replace(question.about(arms), pair_by="round", sequential=True)
    if len(question.metrics) > 1 and question.baseline is None:
        baseline = next(arm for arm in arms if arm != question.expect_best)
        question = replace(question, baseline=baseline)
    return question
