"""The same rows in any process, however it flushes and whenever it is killed."""

import random
from pathlib import Path

from benchmarks import kills, repeats
from tests.runs.test_format_1 import KEPT


def test_every_example_gives_the_same_tables_in_two_processes():
    for name, counts in repeats.differences("runs", "4h").items():
        assert counts["rows"] > 10 and counts["foreign"] == counts["missing"] == 0, name


def test_a_killed_run_opens_and_holds_only_rows_of_the_whole_run():
    whole = kills.run_whole([KEPT / "scenario", "--speed", "40"], Path("whole"))
    for moment in (kills.MAKING, kills.GOING):
        out = Path(f"{moment}/run")
        assert kills.kill(whole, moment, out, random.Random(5))
        counts = kills.outcome(out, whole)
        assert counts["broken"] == counts["foreign"] == counts["missing"] == 0
    assert counts["incomplete"] and counts["rows"]
