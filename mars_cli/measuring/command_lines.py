"""From a command line as it was typed to what is run, with an arm's value in place of {arm}."""

import os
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
_PIECE = re.compile(f"{_COMMENT}|{_QUOTED}|{re.escape(ARM)}", re.DOTALL)

# Where even a plain value would merge with its neighbour, as in $N{arm}, or in {arm}>file with 2.
_MERGES = re.compile(r"(\$\w*|\\)\{arm\}|\{arm\}[<>]")
# Signs that quotes follow other rules from there on.
_OTHER_RULES = re.compile(r"(\$\(|`|(?<!<)<<(?!<)|\$'(?=[^']*\\)).*\{arm\}", re.DOTALL)
_ARM_AS_SYNTAX = re.compile(r"([$\\])\{arm\}")
_NEEDS_A_SHELL = re.compile(r"[|&;<>`\n]|\$[\w({]|^\w+=")


def parse(line: str, value: str | None, shell: bool) -> Command:
    """Return what to run, in which the value stays one word."""
    if shell:
        return ["/bin/sh", "-c", line if value is None else _fill_in(line, value)]
    words = _split(line)
    if value is not None:
        words = [word.replace(ARM, value) for word in words]
    if words and shutil.which(words[0]):
        return words
    if words and shutil.which(words[0], mode=os.F_OK):
        raise InputError(f"{words[0]} is not executable. Make it so with chmod +x.")
    raise InputError(f"cannot find a program to run for '{line}'. Check its name, or give --shell.")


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
    is_plain = shlex.quote(value) == value and not _MERGES.search(line)
    if is_plain or ARM not in line:
        return line.replace(ARM, value)
    filled = _PIECE.sub(_with_variable, line)
    unsafe = _OTHER_RULES.search(line) or _ARM_AS_SYNTAX.search(_PIECE.sub(_unless_literal, line))
    if unsafe:
        raise InputError(
            f"after {unsafe[1]}, the value '{value}' might not arrive whole. Set a variable "
            'first, as in x={arm}; … "$x".'
        )
    return f"MARS_ARM={shlex.quote(value)}; {filled}"


def _unless_literal(match: re.Match[str]) -> str:
    return "" if match[0].startswith(("'", "#")) else match[0]


def _with_variable(match: re.Match[str]) -> str:
    """Return a piece of a line with the variable, in double quotes, in place of {arm}."""
    piece = match[0]
    if piece.startswith('"'):
        return piece.replace(ARM, "${MARS_ARM}")
    if piece.startswith("'"):
        return piece.replace(ARM, "'\"${MARS_ARM}\"'")
    return piece.replace(ARM, '"${MARS_ARM}"')
