"""Running a user's command once, and timing it."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from mars_cli.workers.interrupts import held_interrupts
from mars_cli.workers.threads import USER_ENVIRONMENT

_TAIL = 4096  # bytes that are kept of each output


@dataclass(frozen=True)
class Ended:
    seconds: float
    failure: str  # empty if it succeeded
    output: str
    errors: str


def run_child(command: list[str] | str, timeout: float | None, keep_output: bool = False) -> Ended:
    """Run a program, or a line of the shell's, in a process group that does not outlive this call.

    Outputs go to files, since a pipe would have this process work while the clock runs.
    """
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        child, late = None, threading.Event()

        def stop() -> None:
            with suppress(ProcessLookupError, PermissionError):
                if child and sys.platform == "win32":
                    child.kill()
                elif child:
                    os.killpg(child.pid, signal.SIGKILL)

        def expire() -> None:
            late.set()
            stop()

        timer = threading.Timer(timeout or 0, expire)  # as a wait with a time-out would poll
        try:
            with held_interrupts():
                if timeout:
                    timer.start()
                start = time.perf_counter()
                child = subprocess.Popen(
                    command,
                    shell=isinstance(command, str),
                    stdin=subprocess.DEVNULL,
                    stdout=output if keep_output else subprocess.DEVNULL,
                    stderr=errors,
                    env=USER_ENVIRONMENT,
                    start_new_session=True,
                )
            if late.is_set():
                stop()
            code = child.wait()
            seconds = time.perf_counter() - start
        except OSError as error:
            return Ended(0, f"could not start: {error.strerror}", "", "")
        finally:
            with held_interrupts():
                timer.cancel()
                stop()
                if child:
                    child.wait()
        failure = (
            f"exited with {code}" if code > 0 else f"was ended by signal {-code}" if code else ""
        )
        if code and late.is_set():
            failure = f"passed --timeout {timeout:g}"
        return Ended(seconds, failure, _tail(output), _tail(errors))


def _tail(file: IO[bytes]) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - _TAIL, 0))
    return file.read().decode(errors="replace")
