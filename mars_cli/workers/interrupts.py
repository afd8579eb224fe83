"""Signals: so that Ctrl-C is never lost, and leaves no process behind."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def held_interrupts(children_too: bool = False) -> Iterator[None]:
    """Put Ctrl-C off until the end. With `children_too`, children inherit it blocked."""
    came = []
    with ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            before = signal.signal(signal.SIGINT, lambda *_: came.append(True))
            undo.callback(signal.signal, signal.SIGINT, before)
        if children_too and sys.platform != "win32":
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield
    if came:
        signal.raise_signal(signal.SIGINT)


@contextmanager
def as_interrupts() -> Iterator[None]:
    """Take a request to end, or a hang-up, for Ctrl-C.

    They raise KeyboardInterrupt themselves, since a script's background job ignores SIGINT.
    """
    with ExitStack() as undo:
        for name in ("SIGTERM", "SIGHUP", "SIGQUIT"):
            number = getattr(signal, name, None)  # Windows has only the first
            if number and signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, signal.default_int_handler)
                undo.callback(signal.signal, number, signal.SIG_DFL)
        yield
