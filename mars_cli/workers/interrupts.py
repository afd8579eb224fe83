"""Signals: so that Ctrl-C is never lost, leaves no process behind, and a pause is known of."""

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
    """Take a request to end, or a hang-up, for Ctrl-C, so that children are ended too."""
    with ExitStack() as undo:
        for number in (getattr(signal, name, None) for name in ("SIGTERM", "SIGHUP", "SIGQUIT")):
            if number and signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, lambda *_: signal.raise_signal(signal.SIGINT))
                undo.callback(signal.signal, number, signal.SIG_DFL)
        yield


@contextmanager
def watching_for_pauses() -> Iterator[list[bool]]:
    """Yield a list that gains an item whenever this process goes on after being stopped."""
    pauses: list[bool] = []
    with ExitStack() as undo:
        if sys.platform != "win32":
            before = signal.signal(signal.SIGCONT, lambda *_: pauses.append(True))
            undo.callback(signal.signal, signal.SIGCONT, before)
        yield pauses
