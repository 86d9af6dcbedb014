"""The very first run of an example, with an empty compile cache."""

import tempfile

from benchmarks.processes import measure
from benchmarks.table import Row, at_most

TARGETS_S = {"apartment": 20, "bicing": 20, "office-fire": 35, "care-home --for 1d": 35}


def rows():
    for words, most_s in TARGETS_S.items():
        with tempfile.TemporaryDirectory() as cache:
            cost = measure("run", *words.split(), env={"NUMBA_CACHE_DIR": cache})
        ours = f"{cost.cpu_seconds:.1f} CPU s"
        yield Row(f"First `run {words}`", ours, at_most(most_s, cost.seconds, "s"))
