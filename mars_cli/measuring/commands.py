"""Users' commands as arms: checked before anything runs, and then pulled."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from mars_cli import limits
from mars_cli.data.cells import Convention
from mars_cli.data.options import split_names, tidy
from mars_cli.data.texts import text_cells
from mars_cli.errors import InputError, RunError, clipped
from mars_cli.measuring.child import Children, Ended, children
from mars_cli.measuring.command_lines import ARM, Command, parse
from mars_cli.measuring.log import Pull


@dataclass(frozen=True)
class Turn:
    """A pull that is still to be taken."""

    round: int  # 0 in the warm-up
    arm: str


Puller = Callable[[Iterable[Turn]], Iterator[tuple[Turn, Pull]]]  # keeps the turns' order


@dataclass(frozen=True)
class CommandArm:
    command: Command
    prepare: Command | None


@dataclass(frozen=True)
class Commands:
    arms: dict[str, CommandArm]
    timed: bool  # the reward is the time, and not what is printed
    timeout: float | None
    jobs: int

    @contextmanager
    def puller(self) -> Iterator[Puller]:
        with children(self.jobs) as running:

            def take(turn: Turn) -> tuple[Turn, Pull]:
                return turn, self._pull(running, turn)

            yield lambda turns: running.map(take, turns)

    def _pull(self, running: Children, turn: Turn) -> Pull:
        arm = self.arms[turn.arm]
        variables = {"MARS_ROUND": str(turn.round)}
        if arm.prepare:
            prepared = running.run(arm.prepare, variables, self.timeout, keep_output=False)
            if prepared.prompted:
                return self._pull(running, turn)
            if prepared.failure:
                raise _error(turn, f"--prepare for '{turn.arm}' {prepared.failure}", prepared)
        ended = running.run(arm.command, variables, self.timeout, keep_output=not self.timed)
        if ended.prompted:
            return self._pull(running, turn)
        if ended.failure:
            raise _error(turn, f"'{turn.arm}' {ended.failure}", ended)
        reward = round(ended.seconds, 9) if self.timed else _score(turn, ended)
        return Pull(reward=reward, cpu=round(ended.cpu, 6), memory=ended.memory)


def _score(turn: Turn, ended: Ended) -> float:
    lines = ended.output.strip().splitlines()
    last = lines[-1].strip() if lines else ""
    [score] = Convention().read_plain(text_cells([last])).tolist()
    if math.isnan(score):
        printed = f"'{clipped(last)}'" if last else "nothing"
        problem = (
            f"'{turn.arm}' should print a number alone on its last line, but printed {printed}"
        )
        raise _error(turn, problem, ended)
    return float(score)


def _error(turn: Turn, problem: str, ended: Ended) -> RunError:
    when = f"round {turn.round}" if turn.round else "the warm-up"
    last_lines = " | ".join(ended.errors.strip().splitlines()[-5:])[-500:]
    if last_lines:
        return RunError(f"in {when}, {problem}. Its error output ends: {last_lines}")
    return RunError(f"in {when}, {problem}.")


def command_arms(
    lines: Sequence[str],
    *,
    names: Sequence[str],
    values: str | None,
    prepares: Sequence[str],
    shell: bool,
) -> dict[str, CommandArm]:
    """Return the arms by name: one for each line, or one for each of the values of {arm}."""
    variants = _variants(lines, values)
    count = len(variants)
    if names and len(names) != count:
        raise InputError(f"give --name once for each of the {count} arms, or not at all.")
    if len(prepares) <= 1:
        prepares = [prepares[0] if prepares else ""] * count
    if len(prepares) != count:
        raise InputError(f"give --prepare once for all the arms, or once for each of the {count}.")

    arms: dict[str, CommandArm] = {}
    for at, (line, value) in enumerate(variants):
        name = _on_one_line(names[at] if names else value or line)
        if not name or (names and name in arms):
            raise InputError("each arm needs a command, and a name of its own.")
        while name in arms:
            name = f"{name} #{at + 1}"
        prepare = parse(prepares[at], value, shell) if prepares[at] else None
        arms[name] = CommandArm(command=parse(line, value, shell), prepare=prepare)
    return arms


def _variants(lines: Sequence[str], values: str | None) -> list[tuple[str, str | None]]:
    """Return each arm's command line, and its value of {arm} if it has one."""
    variants: list[tuple[str, str | None]]
    if values is None:
        if any(ARM in line for line in lines):
            raise InputError("a command has {arm} in it. Give its values, as in --arms 1,6,9.")
        variants = [(line, None) for line in lines]
    else:
        if len(lines) != 1 or ARM not in lines[0]:
            raise InputError("--arms takes one command, with {arm} where each value goes.")
        variants = [(lines[0], value) for value in split_names(values)]
    if not 2 <= len(variants) <= limits.MEASURED_ARMS:
        raise InputError(
            f"give from 2 to {limits.MEASURED_ARMS} commands, each in quotes of its own."
        )
    return variants


def _on_one_line(name: str) -> str:
    """Return a name that a line of the log can hold, in UTF-8."""
    joined = re.sub(r"\s*[\r\n]\s*", " ", name)
    return tidy(joined).encode(errors="replace").decode()
