"""From a command line as it was typed to what is run, with an arm's value in place of {arm}."""

import os
import re
import shlex
import shutil

from mars_cli.errors import InputError
from mars_cli.measuring.child import Command

ARM = "{arm}"
WINDOWS = os.name == "nt"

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
        return line if value is None else _fill_in(line, value)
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
        words = split_as_windows(line) if WINDOWS else shlex.split(line)
    except ValueError as error:
        raise InputError(f"cannot split the command '{line}': {str(error).lower()}.") from None
    quoted = _DOUBLE_QUOTED if WINDOWS else _QUOTED
    sign = _NEEDS_A_SHELL.search(re.sub(quoted, "_", line.strip(), flags=re.DOTALL))
    if sign:
        raise InputError(
            f"'{line}' has '{sign[0]}', which needs a shell. Give --shell, or quote it."
        )
    return words


def split_as_windows(line: str) -> list[str]:
    """Split a line as Microsoft's C runtime does, where a backslash matters only before a quote."""
    words: list[str] = []
    in_word = False
    in_quotes = False
    just_closed = False
    for piece in re.findall(r'\\*"|.', line, re.DOTALL):
        if piece in " \t" and not in_quotes:
            in_word = False
            just_closed = False
            continue
        if not in_word:
            words.append("")
            in_word = True
        backslashes = len(piece) - 1
        words[-1] += "\\" * (backslashes // 2)
        is_delimiter = piece.endswith('"') and backslashes % 2 == 0
        is_doubled = piece == '"' and just_closed  # within quotes, "" stands for "
        if is_doubled or not is_delimiter:
            words[-1] += piece[-1]
        just_closed = is_delimiter and in_quotes
        if is_delimiter:
            in_quotes = not in_quotes
    if in_quotes:
        raise ValueError("no closing quotation")
    return words


def _fill_in(line: str, value: str) -> str:
    """Put a plain value for {arm}, and for any other a variable, which is never read as code."""
    if shlex.quote(value) == value or ARM not in line:
        return line.replace(ARM, value)
    if WINDOWS:
        raise InputError(f"cmd.exe might not keep '{value}' as one word. Leave out --shell.")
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
