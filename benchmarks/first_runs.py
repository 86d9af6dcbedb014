"""The very first run of an example, with an empty compile cache."""

import tempfile

from benchmarks.processes import measure
from benchmarks.table import Row, at_most


def rows():
    for words in ("apartment", "bicing", "office-fire", "care-home --for 1d"):
        with tempfile.TemporaryDirectory() as cache:
            cost = measure("run", *words.split(), env={"NUMBA_CACHE_DIR": cache})
        ours = f"{cost.cpu_seconds:.1f} CPU s"
        yield Row(f"First `run {words}`", ours, at_most(20, cost.seconds, "s"))
