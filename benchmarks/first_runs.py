"""The very first run of an example, with an empty compile cache."""

import tempfile

from benchmarks.processes import measure
from benchmarks.table import Row, at_most


def rows():
    for example in ("apartment", "bicing", "office-fire"):
        with tempfile.TemporaryDirectory() as cache:
            cost = measure("run", example, env={"NUMBA_CACHE_DIR": cache})
        ours = f"{cost.cpu_seconds:.1f} CPU s"
        yield Row(f"First `run {example}`", ours, at_most(20, cost.seconds, "s"))
