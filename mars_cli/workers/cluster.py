"""Workers of a Dask cluster."""

import logging
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

import numpy as np

from mars_cli.errors import InputError, RunError
from mars_cli.version import __version__
from mars_cli.workers.job import Finished, Job, Numbered, Progress

CONNECT_SECONDS = 5
WORKER_SECONDS = 15  # to wait for a worker, at the start or when the last one is lost
SILENT_SECONDS = 30  # to wait for a scheduler that has stopped answering


@contextmanager
def connect(address: str) -> Iterator["Cluster"]:
    """Yield a cluster that has workers with this very mars and numpy."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--scheduler needs the cluster extra. In the clone, run: pip install ".[cluster]"'
        ) from None
    _silence_logs()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="distributed")
        try:
            client = Client(address, timeout=CONNECT_SECONDS)
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(
                f"cannot reach a Dask scheduler at {address} ({error}). Check the address, as in "
                "tcp://host:8786, and that `dask scheduler` is running there."
            ) from None
        try:
            _check(client, address)
            yield Cluster(client)
        finally:
            with suppress(OSError):
                client.close(timeout=CONNECT_SECONDS)


def _silence_logs() -> None:
    """A failure is reported once, by us. Dask gives several of its loggers a level of their own."""
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in ("distributed", "tornado"):
            logging.getLogger(name).setLevel(logging.CRITICAL)


def _check(client: Any, address: str) -> None:
    def versions() -> str:  # nested, so that it is sent whole and runs where mars is missing
        from importlib import import_module, util

        return " and ".join(
            f"{name} {import_module(name).__version__}" if util.find_spec(name) else f"no {name}"
            for name in ("mars_cli", "numpy")
        )

    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError:
        raise InputError(f"the cluster has no workers. Start some: dask worker {address}") from None
    try:
        found = {"the scheduler": client.run_on_scheduler(versions), **client.run(versions)}
    except Exception as error:
        raise InputError(
            f"the cluster cannot run Python code from here ({error!r}). Give it the same "
            "versions of Python and Dask."
        ) from None
    for name, theirs in found.items():
        if theirs != _versions():
            raise InputError(_mismatch(name, theirs, _versions()))


class Cluster:
    def __init__(self, client: Any) -> None:
        self.client = client

    def finish(self, jobs: Numbered, count: int, progress: Progress) -> Finished:
        """Run the jobs, yielding results as they come. Dask itself redoes a lost worker's jobs."""
        from distributed import wait

        client = self.client
        pending: dict[Any, int] = {}  # each job's number, by its future
        staffed_at = time.monotonic()
        try:
            while True:
                staff = client.sync(client.scheduler.ncores, callback_timeout=SILENT_SECONDS)
                threads = sum(staff.values())
                if threads:
                    staffed_at = time.monotonic()
                elif time.monotonic() - staffed_at > WORKER_SECONDS:
                    raise ConnectionError("no workers are left")
                for number, job in islice(jobs, max(2 * threads + 2 - len(pending), 0)):
                    future = client.submit(_run, job, _versions(), pure=False, priority=-number)
                    pending[future] = number
                if not pending:
                    return
                with suppress(TimeoutError):
                    wait(list(pending), timeout=1, return_when="FIRST_COMPLETED")
                for future in [future for future in pending if future.done()]:
                    try:
                        result = future.result(timeout=CONNECT_SECONDS)
                    except TimeoutError:  # its worker has just died, so it will be redone
                        break
                    progress(1)
                    yield pending.pop(future), result
        except RunError:
            raise
        except Exception as error:
            raise RunError(
                f"the cluster failed: {self._cause(error)}. Once it is back, the same command "
                "with --out goes on from the finished batches."
            ) from error

    def _cause(self, error: Exception) -> str:
        from distributed.comm import CommClosedError

        if isinstance(error, TimeoutError):
            return f"the scheduler was silent for {SILENT_SECONDS} seconds"
        if isinstance(error, CommClosedError) or self.client.status != "running":
            return "the connection to the scheduler was lost"
        return " ".join(str(error).split()).rstrip(".") or repr(error)


def _run(job: Job[Any], versions: str) -> Any:
    from distributed import get_worker

    if versions != _versions():  # on a worker that joined after the check
        raise RunError(_mismatch("a worker", _versions(), versions))
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def stop_if_unwanted(_: float) -> None:  # Dask cannot stop a thread
        if task.state == "cancelled":
            raise RunError("the command that asked for this job has ended")

    return job(stop_if_unwanted)


def _versions() -> str:
    return f"mars_cli {__version__} and numpy {np.__version__}"


def _mismatch(name: str, theirs: str, ours: str) -> str:
    return f"{name} has {theirs}, but this command has {ours}. Install the same versions on both."
