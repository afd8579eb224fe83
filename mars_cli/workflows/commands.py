"""Users' commands as arms: checked before anything runs, and then pulled."""

import os
import re
import shlex
import shutil
from dataclasses import dataclass

from mars_cli import limits
from mars_cli.data.cells import Numbers
from mars_cli.data.options import split_names, tidy
from mars_cli.errors import InputError, RunError, clipped
from mars_cli.workers.child import Ended, run_child
from mars_cli.workers.interrupts import watching_for_pauses

Command = list[str] | str  # a program and its arguments, or a line for the shell
_ARM = "{arm}"
_QUOTED = r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\""""


@dataclass(frozen=True)
class Commands:
    arms: dict[str, Command]
    prepare: dict[str, Command]
    timeout: float | None
    timed: bool  # the reward is the time, and not what is printed

    def pull(self, arm: str) -> float:
        if arm in self.prepare:
            _check(run_child(self.prepare[arm], self.timeout), f"--prepare, before '{arm}',")
        with watching_for_pauses() as pauses:
            ended = run_child(self.arms[arm], self.timeout, keep_output=not self.timed)
        if pauses and (self.timed or ended.failure):  # the clocks ran on during Ctrl-Z
            return self.pull(arm)
        _check(ended, f"'{arm}'")
        if self.timed:
            return round(ended.seconds, 9)
        last = (ended.output.strip().splitlines() or [""])[-1].strip()
        if (number := Numbers().read_plain([last])) is not None:
            return float(number[0])
        printed = f"'{clipped(last)}'" if last else "nothing"
        raise _failure(
            f"'{arm}' should print a number alone on its last line, but printed {printed}", ended
        )


def _check(ended: Ended, who: str) -> None:
    if ended.failure:
        raise _failure(f"{who} {ended.failure}", ended)


def _failure(problem: str, ended: Ended) -> RunError:
    errors = " | ".join(ended.errors.strip().splitlines()[-5:])[-500:]
    return RunError(f"{problem}. Its error output ends: {errors}" if errors else f"{problem}.")


def name_arms(
    lines: list[str], names: list[str], values: str | None
) -> dict[str, tuple[str, str | None]]:
    """Return each arm's command line and its value of {arm}, by its name."""
    if values is not None and not (len(lines) == 1 and _ARM in lines[0]):
        raise InputError("--arms takes one command, with {arm} where each value goes.")
    if values is None and any(_ARM in line for line in lines):
        raise InputError("a command has {arm} in it. Give its values, as in --arms 1,6,9.")
    arms: list[tuple[str, str | None]] = [(line, None) for line in lines]
    if values is not None:
        arms = [(lines[0], value) for value in split_names(values)]
    if not 2 <= len(arms) <= limits.MEASURED_ARMS:
        raise InputError(
            f"give from 2 to {limits.MEASURED_ARMS} commands, each in quotes of its own."
        )
    if names and len(names) != len(arms):
        raise InputError(f"give --name once for each of the {len(arms)} arms, or not at all.")
    found: dict[str, tuple[str, str | None]] = {}
    for at, (line, value) in enumerate(arms):
        typed = names[at] if names else value or line
        name = tidy(re.sub(r"\s*[\r\n]\s*", " ", typed)).encode(errors="replace").decode()
        if not name or (names and name in found):
            raise InputError("each arm needs a command, and a name of its own.")
        found[f"{name} #{at + 1}" if name in found else name] = line, value
    return found


def parse(line: str, value: str | None, shell: bool) -> Command:
    """Return what to run, in which the value stays one word."""
    if shell:
        return line if value is None else _fill_in(line, value)
    try:
        words = shlex.split(line, posix=os.name != "nt")
    except ValueError as error:
        raise InputError(f"cannot split the command '{line}': {str(error).lower()}.") from None
    bare = re.sub(_QUOTED, "_", line.strip(), flags=re.DOTALL)
    if sign := re.search(r"[|&;<>`\n]|\$[\w({]|^\w+=", bare):
        raise InputError(
            f"'{line}' has '{sign[0]}', which needs a shell. Give --shell, or quote it."
        )
    words = [word if value is None else word.replace(_ARM, value) for word in words]
    if not words or not shutil.which(words[0]):
        raise InputError(
            f"cannot find a program to run for '{line}'. Check its name, or give --shell."
        )
    return words


def _fill_in(line: str, value: str) -> str:
    """Put a plain value for {arm}, and for any other a variable, which is never read as code."""
    if shlex.quote(value) == value:
        return line.replace(_ARM, value)
    if re.search(r"(\$\(|`).*\{arm\}", line, re.DOTALL):
        raise InputError(
            f"after $( or `, the value '{value}' might not stay one word. Set a variable first, "
            'as in x={arm}; … "$x".'
        )

    def expand(match: re.Match[str]) -> str:
        quote, variable = match[0][0], "${MARS_ARM}"
        spliced = {"'": f"'\"{variable}\"'", '"': variable}.get(quote, f'"{variable}"')
        return match[0].replace(_ARM, spliced)

    filled = re.sub(rf"{_QUOTED}|\{{arm\}}", expand, line, flags=re.DOTALL)
    return f"MARS_ARM={shlex.quote(value)}; {filled}"
