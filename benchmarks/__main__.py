"""The speed benchmarks, in one table beside their peers and targets."""

import argparse
import os
import platform
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module

from benchmarks.table import Row, Score, Skipped, markdown
from benchmarks.yardstick import yardstick

PARTS = (
    "first_runs",
    "start_up",
    "homes",
    "live_run",
    "care_home",
    "linac",
    "rules",
    "kernel",
    "mqtt",
    "copies",
    "lockstep",
    "fleet",
    "crowd",
    "radio",
    "lorawan",
    "exports",
    "stored_runs",
    "reports",
    "institute",
    "search",
    "studio",
    "batch",
    "corpus",
    "forecast",
    "twin",
)


def rows_of(part):
    """A part that stops keeps the rows that it has, and says why in one more."""
    rows = []
    try:
        for row in import_module(f"benchmarks.{part}").rows():
            rows.append(row)
            print(f"  {row.benchmark}: {row.ours} {row.score.figure}", file=sys.stderr, flush=True)
    except ModuleNotFoundError as error:
        reason = f"{error.name} is not installed: run `make benchmark`"
        rows.append(Row(part, reason, Score(verdict="skipped")))
    except Skipped as reason:
        rows.append(Row(part, str(reason), Score(verdict="skipped")))
    except Exception as error:
        traceback.print_exc()
        rows.append(Row(part, type(error).__name__, Score(verdict="FAILED")))
    return rows


def main():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}. There are {', '.join(PARTS)}.")
    rows = []
    # Each has a new process, so that none pays for what another left in memory.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for part in parts:
            began = time.perf_counter()
            print(part, file=sys.stderr, flush=True)
            rows += pool.submit(rows_of, part).result()
            print(f"  ({time.perf_counter() - began:.0f} s)", file=sys.stderr)
    machine = f"{os.cpu_count()} cores of {platform.machine()}, Python {platform.python_version()}"
    print(f"\nOn {machine}. One yardstick is {yardstick():.2f} s.\n\n{markdown(rows)}")
    sys.exit(any(row.score.verdict in ("MISSED", "FAILED") for row in rows))


if __name__ == "__main__":
    from benchmarks.__main__ import main  # a new process cannot find a function of `__main__`

    main()
