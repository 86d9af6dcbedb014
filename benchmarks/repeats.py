"""Runs every example in two processes, and compares their tables.

The second process has another hash seed, and flushes as often as it can. So its parts are also
those that a run which is killed at any of these moments would leave.

Usage: python -m benchmarks.repeats [LENGTH, to which a longer example is cut]
"""

import contextlib
import os
import subprocess
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

import dwellsim
from benchmarks.kills import compare
from dwellsim.core.specs import LONGEST, parse_duration
from dwellsim.engine import loops, recorder
from dwellsim.engine.arguments import length_of
from dwellsim.examples import examples

#: An example with such a part is cut this many times shorter, since each second costs it more.
_BUSIER = {"fleet": 24, "crowds": 240, "nodes": 24}


def run_all(folder, hurried, longest):
    if hurried:
        loops._PROGRESS_S, recorder._FLUSH_S = 0.03, 0
    for name in examples():
        scenario, duration = dwellsim.load(name), None
        if longest:
            busy = max((n for key, n in _BUSIER.items() if getattr(scenario.spec, key)), default=1)
            length = min(length_of(scenario, None) or LONGEST, parse_duration(longest) // busy)
            duration = timedelta(microseconds=length)
        with contextlib.suppress(dwellsim.ExpectationError):  # cut short, it may miss one
            dwellsim.run(scenario, duration=duration, out=Path(folder, name))


def differences(folder, longest=""):
    """For each example, its rows, and those that only the one or the other process has."""
    for seed in "12":
        subprocess.run(
            [sys.executable, "-m", __spec__.name, longest, Path(folder, seed).absolute()],
            env=os.environ | {"PYTHONHASHSEED": seed},
            cwd=Path(__file__).parent.parent,
            check=True,
        )
    return {
        name: compare(*(dwellsim.open_run(Path(folder, seed, name)) for seed in "21"))
        for name in examples()
    }


def main(longest=""):
    with tempfile.TemporaryDirectory() as folder:
        found = differences(folder, longest)
    for name, counts in found.items():
        print(f"{name:16}{counts['rows']:12,} rows, {counts['foreign'] + counts['missing']} differ")
    return not any(counts["foreign"] or counts["missing"] for counts in found.values())


if __name__ == "__main__":
    if len(sys.argv) > 2:
        run_all(sys.argv[2], os.environ["PYTHONHASHSEED"] == "2", sys.argv[1])
    else:
        sys.exit(not main(*sys.argv[1:]))
