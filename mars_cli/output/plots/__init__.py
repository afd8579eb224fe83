"""Plots, which need the `plot` extra. This module can be imported without it."""

import importlib.util
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from mars_cli.errors import InputError
from mars_cli.files import is_among


def check_plot(path: Path, inputs: Sequence[str], new_folder: Path | None) -> None:
    """Refuse, before any work, a plot that could not be written. Its folder may be yet to come."""
    os.environ.pop("MPLBACKEND", None)  # a notebook's backend may not be installed here
    if is_among(path, inputs):
        raise InputError(f"--plot would replace the input {path}. Choose another name.")
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"--plot {path}: the name should end in .png, .svg or .pdf.")
    if importlib.util.find_spec("matplotlib") is None:
        raise InputError('--plot needs the plot extra. In the clone, run: pip install ".[plot]"')
    if path.is_dir():
        raise InputError(f"--plot {path} is a folder. Name a file.")
    if path.parent == new_folder and not path.parent.exists():
        return
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Choose another --plot.") from None
