"""The entry point, and the one place where a failure becomes a message and an exit code."""

import atexit
import gc
import io
import sys

from mars_cli.errors import InputError, RunError
from mars_cli.execution import one_blas_thread


def main() -> None:
    gc.set_threshold(500_000)  # or the collector scans every module again and again at start-up
    atexit.register(gc.freeze)  # and once more at exit
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")
    try:
        with one_blas_thread():
            from mars_cli.cli.app import app

            app(prog_name="mars")
    except KeyboardInterrupt:
        sys.exit(130)
    except (InputError, RunError, MemoryError, OSError) as error:
        from mars_cli.report.console import say

        lack = "there is not enough memory. Try a smaller job, or a lower --jobs."
        say("error", lack if isinstance(error, MemoryError) else str(error))
        sys.exit(2 if isinstance(error, InputError) else 3)


if __name__ == "__main__":
    main()
