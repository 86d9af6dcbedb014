"""The `dwellsim` command."""

import gc
import io
import os
import sys

from dwellsim.cli.commands import app
from dwellsim.errors import DwellsimError


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting more costs more than they save
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console has the drawing characters
    gc.set_threshold(50_000)  # importing and parsing make many objects, and little garbage
    try:
        app(prog_name="dwellsim")
    except DwellsimError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"{error.filename or 'dwellsim'}: {error.strerror or error}.")
    finally:
        gc.freeze()  # or Python spends a tenth of a second on Numba's objects as it exits
