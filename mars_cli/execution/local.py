"""Worker processes on this machine.

Each has a pipe of its own, where a standard pool shares one queue. So a worker can report its
progress, can be stopped at any moment, and ends by itself if its parent is killed.
"""

import multiprocessing
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from typing import Any

from mars_cli.errors import RunError
from mars_cli.execution import one_blas_thread
from mars_cli.execution.job import Finished, Numbered, Progress


def in_processes(jobs: Numbered, count: int, progress: Progress) -> Finished:
    """Run the jobs in `count` processes, yielding results as they come."""
    context = multiprocessing.get_context("spawn")
    workers: dict[Any, Any] = {}
    busy: dict[Any, int] = {}

    def assign(pipe: Any) -> None:
        if item := next(jobs, None):
            busy[pipe] = item[0]
            pipe.send(item[1])

    try:
        with one_blas_thread(), _children_ignore_interrupts():
            for _ in range(count):
                ours, theirs = context.Pipe()
                process = context.Process(target=_serve, args=(theirs,), daemon=True)
                process.start()
                workers[ours] = process
                theirs.close()
        for pipe in workers:
            assign(pipe)
        while busy:
            ready: list[Any] = wait(list(busy))
            for pipe in ready:
                message = pipe.recv()
                if isinstance(message, RunError):
                    raise message
                if isinstance(message, float):
                    progress(message)
                else:
                    yield busy.pop(pipe), message
                    assign(pipe)
    except (EOFError, ConnectionError):
        raise RunError(
            "a worker process was lost, perhaps for lack of memory. Try a lower --jobs; "
            "with --out, the same command goes on from the finished batches."
        ) from None
    finally:
        for pipe, process in workers.items():
            process.kill()
            process.join()
            pipe.close()


@contextmanager
def _children_ignore_interrupts() -> Iterator[None]:
    """Ctrl-C reaches the whole process group. A child inherits this even before it has started."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    unsent, sent_at = 0.0, 0.0

    def progress(fraction: float) -> None:
        nonlocal unsent, sent_at
        unsent += fraction
        if time.monotonic() - sent_at > 0.1:
            pipe.send(unsent)
            unsent, sent_at = 0.0, time.monotonic()

    with suppress(EOFError, ConnectionError):  # the parent is gone
        while True:
            job = pipe.recv()
            try:
                pipe.send(job(progress))
            except RunError as error:
                pipe.send(error)
