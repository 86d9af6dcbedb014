"""Sets up the process of a command, and turns each way in which it can end into an exit code."""

import errno
import gc
import io
import os
import sys
from contextlib import suppress

from dwellsim.cli.spelling import for_terminal
from dwellsim.cli.stopping import ending_on_signals
from dwellsim.core.errors import DwellsimError
from dwellsim.core.options import spelling
from dwellsim.core.skipped_imports import SKIPPED
from dwellsim.core.textfiles.drafts import STANDARD_OUTPUT, naming_errors

_BROKEN_PIPE_CODE = 141  # what a shell shows for a program that SIGPIPE has ended
_LARGE = ("dwellsim.", "llvmlite.", "numba.", "numpy.", "pyarrow.", "pydantic.", "typer.")


def run_command() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting more costs more than they save
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # looking for them is slow
    SKIPPED.add("cffi")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console has the drawing characters
        if os.name == "nt" and "PYTHONIOENCODING" not in os.environ:
            sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # also into a file or a pipe
    try:
        with ending_on_signals(), spelling(for_terminal):
            _call_app()
    except DwellsimError as error:
        sys.exit(for_terminal(error.marked))
    except BrokenPipeError:  # the reader has had enough, as `head` does
        sys.exit(_BROKEN_PIPE_CODE)
    except OSError as error:
        if os.name == "nt" and error.errno == errno.EINVAL and error.filename == STANDARD_OUTPUT:
            sys.exit(_BROKEN_PIPE_CODE)  # that is how Windows reports it
        sys.exit(f"{error.filename or 'dwellsim'}: {error.strerror or error}.")
    finally:
        with suppress(OSError):
            _flush()
        _leave_objects_to_the_system()


def _leave_objects_to_the_system() -> None:
    """Keep Python from freeing the large packages' objects at exit, which takes 0.1 s.

    A plug-in's module is still cleared, so a file that it left open is written out.
    """
    modules = list(sys.modules.items())
    kept: list[object] = [vars(m).copy() for name, m in modules if m and name.startswith(_LARGE)]
    kept.append(kept)  # a cycle, which only the collector would free
    gc.freeze()


def _call_app() -> None:
    from dwellsim.cli.commands import app

    try:
        app(prog_name="dwellsim")
    except SystemExit as end:
        if isinstance(end.__context__, BrokenPipeError):  # Typer and Rich exit with 1 for this
            raise end.__context__ from None
        _flush()
        raise


def _flush() -> None:
    """Flush standard output. If that fails, drop the rest, or Python would report it at exit."""
    try:
        with naming_errors(STANDARD_OUTPUT):
            print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise
