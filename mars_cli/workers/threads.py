"""Keeping numpy's BLAS to one core a process.

Only the environment can do that before BLAS starts its threads, which would slow every start-up.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

_THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
USER_ENVIRONMENT = dict(os.environ)  # as it was before any change, for the user's own commands


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep a numpy that is imported meanwhile, here or in a child, to one core."""
    before = {name: os.environ[name] for name in _THREADS if name in os.environ}
    os.environ.update(dict.fromkeys(_THREADS, "1"))
    try:
        yield
    finally:
        for name in _THREADS:
            del os.environ[name]
        os.environ.update(before)
