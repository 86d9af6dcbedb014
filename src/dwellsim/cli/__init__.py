"""The `dwellsim` command.

This file imports next to nothing, so that Ctrl-C is handled from the first moment.
"""

import gc
import sys


def main() -> None:
    # Starting a run makes about 250,000 objects and little garbage, so the first collection waits.
    gc.set_threshold(350_000)
    gc.callbacks.append(lambda *_: gc.set_threshold(50_000))
    try:
        from dwellsim.cli.process import run_command

        run_command()
    except KeyboardInterrupt:
        sys.exit(130)
