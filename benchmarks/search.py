"""The time that a test collection of `bicing` takes, with its BM25 baselines."""

import tempfile

from benchmarks.processes import measure
from benchmarks.table import Row, at_most
from benchmarks.yardstick import yardstick


def rows():
    with tempfile.TemporaryDirectory() as run:
        measure("run", "bicing", "--out", run)
        for title, when in (
            ("four moments", ()),
            ("one moment, and stale crawls", ("--at", "12h")),
        ):
            words = "topics", run, "--count", 200, "--baselines", "--out", "test", *when
            cost = measure(*words, tries=3)
            score = at_most(15, cost.cpu_seconds / yardstick(), "yardsticks")
            yield Row(f"200 test topics of `bicing` with both BM25s: {title}", str(cost), score)
