"""Whole `dwellsim` processes with the compile cache warm: start-up, and life in a flat."""

import json
import tempfile
from pathlib import Path

from benchmarks.flats import block
from benchmarks.processes import measure, warm
from benchmarks.table import Row, at_most, untargeted
from benchmarks.yardstick import yardstick


def rows():
    warm("apartment", "30d")  # a run of over a week has one more loop
    unit = yardstick()
    cost = measure("--help", tries=5)
    yield Row("`--help`", str(cost), at_most(0.5, cost.seconds / unit, "yardsticks"))
    cost = measure("run", "apartment", tries=3)
    yield Row("`run apartment`", str(cost), untargeted(cost.seconds / unit, "yardsticks"))
    tenth, year = (
        measure("run", "apartment", "--for", days, "--json") for days in ("876h", "365d")
    )
    ours = f"{year.cpu_seconds:.1f} CPU s, {year.summary['readings']:,} readings"
    yield Row("`apartment`, a year", ours, at_most(7, year.cpu_seconds / unit, "yardsticks"))
    yield Row("The same, memory", "", at_most(500, year.megabytes, "MB"))
    longer = at_most(12, year.cpu_seconds / tenth.cpu_seconds, "times")
    yield Row("The same, beside a tenth of it", f"A tenth: {tenth}", longer)
    for example, length in (("family", "28d"), ("office", "28d")):
        warm(example, length)
        cost = measure("run", example, "--for", length)
        yield Row(
            f"`{example}`, {length}", str(cost), untargeted(cost.seconds / unit, "yardsticks")
        )
    few, many = (checking(count) for count in (200, 2_000))
    yield Row("`check` of 200 flats", str(few), at_most(5, few.cpu_seconds / unit, "yardsticks"))
    yield Row("2,000 flats", str(many), at_most(12, many.cpu_seconds / few.cpu_seconds, "times"))


def checking(flats):
    """The cost of loading that many flats, each with a retiree and four sensors."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "flats.json")
        file.write_text(json.dumps(block(flats, "retiree", with_sensors=True)))
        return measure("check", file)
