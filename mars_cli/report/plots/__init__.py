"""Plots, which need the `plot` extra. This module can be imported without it."""

import importlib.util
import tempfile
from pathlib import Path

from mars_cli.errors import InputError


def check_plot(path: Path | None, new_folder: bool = False) -> None:
    """Refuse, before any work, a plot that could not be written. Its folder may be yet to come."""
    if path is None:
        return
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"--plot {path}: the name should end in .png, .svg or .pdf.")
    if importlib.util.find_spec("matplotlib") is None:
        raise InputError('--plot needs the plot extra. In the clone, run: pip install ".[plot]"')
    if path.is_dir():
        raise InputError(f"--plot {path} is a folder. Name a file.")
    if new_folder:
        return
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Choose another --plot.") from None
