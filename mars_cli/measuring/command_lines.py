"""From a command line as it was typed to what is run, with an arm's value in place of {arm}."""

import re
import shlex
import shutil

from mars_cli.errors import InputError

Command = list[str]  # a program and its arguments
ARM = "{arm}"

# Pieces of a line, as a POSIX shell reads them.
_ESCAPED = r"\\."
_SINGLE_QUOTED = r"'[^']*'"
_DOUBLE_QUOTED = r'"(?:\\.|[^"\\])*"'
_QUOTED = f"{_ESCAPED}|{_SINGLE_QUOTED}|{_DOUBLE_QUOTED}"
_COMMENT = r"(?<![^\s;&|()])(?<!\\.)#[^\n]*"  # from a # that begins a word

# Signs that quotes follow other rules from there on, or that {arm} itself is read as syntax.
_UNSAFE_BEFORE_ARM = re.compile(
    r"(\$\(|`|(?<!<)<<(?!<)|\$'(?=[^']*\\)).*\{arm\}|([$\\])\{arm\}", re.DOTALL
)
_NEEDS_A_SHELL = re.compile(r"[|&;<>`\n]|\$[\w({]|^\w+=")


def parse(line: str, value: str | None, shell: bool) -> Command:
    """Return what to run, in which the value stays one word."""
    if shell:
        return ["/bin/sh", "-c", line if value is None else _fill_in(line, value)]
    words = _split(line)
    if value is not None:
        words = [word.replace(ARM, value) for word in words]
    if not words or not shutil.which(words[0]):
        raise InputError(
            f"cannot find a program to run for '{line}'. Check its name, or give --shell."
        )
    return words


def _split(line: str) -> list[str]:
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise InputError(f"cannot split the command '{line}': {str(error).lower()}.") from None
    sign = _NEEDS_A_SHELL.search(re.sub(_QUOTED, "_", line.strip(), flags=re.DOTALL))
    if sign:
        raise InputError(
            f"'{line}' has '{sign[0]}', which needs a shell. Give --shell, or quote it."
        )
    return words


def _fill_in(line: str, value: str) -> str:
    """Put a plain value for {arm}, and for any other a variable, which is never read as code."""
    if shlex.quote(value) == value or ARM not in line:
        return line.replace(ARM, value)
    unsafe = _UNSAFE_BEFORE_ARM.search(line)
    if unsafe:
        raise InputError(
            f"after {unsafe[1] or unsafe[2]}, the value '{value}' might not arrive whole. Set a "
            'variable first, as in x={arm}; … "$x".'
        )
    pieces = f"{_COMMENT}|{_QUOTED}|{re.escape(ARM)}"
    filled = re.sub(pieces, _with_variable, line, flags=re.DOTALL)
    return f"MARS_ARM={shlex.quote(value)}; {filled}"


def _with_variable(match: re.Match[str]) -> str:
    """Return a piece of a line with the variable, in double quotes, in place of {arm}."""
    piece = match[0]
    if piece.startswith('"'):
        return piece.replace(ARM, "${MARS_ARM}")
    if piece.startswith("'"):
        return piece.replace(ARM, "'\"${MARS_ARM}\"'")
    return piece.replace(ARM, '"${MARS_ARM}"')
