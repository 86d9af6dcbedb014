"""Whole `dwellsim` processes with the compile cache warm: start-up, and life in a flat."""

from benchmarks.processes import measure, warm
from benchmarks.table import Row, at_most, untargeted
from benchmarks.yardstick import yardstick


def rows():
    warm("starter")
    warm("apartment")
    unit = yardstick()
    cost = measure("--help", tries=5)
    yield Row("`--help`", str(cost), at_most(0.5, cost.seconds / unit, "yardsticks"))
    for example in ("starter", "apartment"):
        cost = measure("run", example, tries=3)
        yield Row(f"`run {example}`", str(cost), untargeted(cost.seconds / unit, "yardsticks"))
    year = measure("run", "apartment", "--for", "365d", "--json")
    ours = f"{year.seconds:.1f} s, {year.summary['readings']:,} readings"
    yield Row("`apartment`, a year", ours, at_most(30, year.seconds / unit, "yardsticks"))
    yield Row("The same, memory", "", at_most(500, year.megabytes, "MB"))
