"""Worker processes on this machine.

Each has a pipe of its own, where a standard pool shares one queue. So a worker can report its
progress, can be stopped at any moment, and ends by itself if its parent is killed.
"""

import multiprocessing
import signal
import sys
import time
from contextlib import suppress
from multiprocessing import connection, resource_tracker
from typing import Any

from mars_cli.errors import RunError
from mars_cli.workers.interrupts import held_interrupts
from mars_cli.workers.job import Finished, Numbered, Progress
from mars_cli.workers.threads import one_blas_thread

_WINDOWS = 61  # pipes that it can wait on at once


class Processes:
    """Up to `most` processes, started when there are jobs for them. One job runs in this one."""

    def __init__(self, most: int) -> None:
        self.most = min(most, _WINDOWS) if sys.platform == "win32" else most
        self._workers: dict[Any, Any] = {}

    def finish(self, jobs: Numbered, count: int, progress: Progress) -> Finished:
        """Run the jobs, yielding results as they come."""
        if min(self.most, count) <= 1:
            yield from ((number, job(progress)) for number, job in jobs)
            return
        self._start(min(self.most, count) - len(self._workers))
        busy: dict[Any, int] = {}

        def assign(pipe: Any) -> None:
            if item := next(jobs, None):
                busy[pipe] = item[0]
                pipe.send(item[1])

        try:
            for pipe in self._workers:
                assign(pipe)
            while busy:
                ready: list[Any] = connection.wait(list(busy))
                for pipe in ready:
                    message = pipe.recv()
                    if isinstance(message, RunError):
                        raise message
                    if isinstance(message, float):
                        progress(message)
                    else:
                        number = busy.pop(pipe)
                        assign(pipe)
                        yield number, message
        except (EOFError, ConnectionError):
            raise RunError(
                "a worker process was lost, perhaps for lack of memory. Try a lower --jobs; "
                "with --out, the same command goes on from the finished batches."
            ) from None

    def close(self) -> None:
        for pipe, process in self._workers.items():
            process.kill()
            process.join()
            pipe.close()

    def _start(self, count: int) -> None:
        context = multiprocessing.get_context("spawn")
        if sys.platform != "win32":
            resource_tracker.ensure_running()  # or the first start would, and unblock Ctrl-C
        with one_blas_thread(), held_interrupts(children_too=True):
            for _ in range(count):
                ours, theirs = context.Pipe()
                process = context.Process(target=_serve, args=(theirs,), daemon=True)
                process.start()
                self._workers[ours] = process
                theirs.close()


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole process group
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
