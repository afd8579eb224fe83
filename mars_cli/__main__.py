"""The entry point, and the one place where a failure becomes a message and an exit code."""

import atexit
import gc
import sys

from mars_cli.cli import stdio
from mars_cli.errors import InputError, RunError
from mars_cli.workers.threads import one_blas_thread


def main() -> None:
    gc.set_threshold(500_000)  # or the collector scans every module again and again at start-up
    atexit.register(gc.freeze)  # and once more at exit
    stdio.prepare()
    try:
        with one_blas_thread():
            sys.exit(_run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
    except (InputError, RunError, MemoryError, OSError) as error:
        from mars_cli.output.console import say

        lack = "there is not enough memory. Try a smaller job, or a lower --jobs."
        message = lack if isinstance(error, MemoryError) else str(error)
        say("error", message, getattr(error, "__notes__", ()))
        sys.exit(2 if isinstance(error, InputError) else 3)
    except Exception:  # a bug, for which Python's own exit code would pass for a failed check
        sys.excepthook(*sys.exc_info())
        sys.exit(3)


def _run(arguments: list[str]) -> int:
    """Return the exit code. Typer's errors become ours, so that all are shown alike."""
    import typer

    from mars_cli.cli.app import make_app

    try:
        return make_app(arguments)(prog_name="mars", standalone_mode=False) or 0
    except typer.TyperException as error:
        if not arguments:  # Typer has shown the help
            return 2
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "mars"
        message = error.format_message().replace("Value error, ", "")
        stop = "" if message.endswith((".", "?")) else "."
        raise InputError(f"{message}{stop} See `{command} --help`.") from None


if __name__ == "__main__":
    main()
