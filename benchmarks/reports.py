"""The CPU time of `dwellsim report` on each bundled example, as a whole process."""

import tempfile
from pathlib import Path

from benchmarks.processes import measure
from benchmarks.table import Row, at_most
from benchmarks.yardstick import yardstick

EXAMPLES = Path(__file__).parents[1] / "src" / "dwellsim" / "examples"


def cpu_s(example, *options):
    with tempfile.TemporaryDirectory() as folder:
        measure("run", example, *options, "--out", folder)
        return measure("report", folder, tries=3).cpu_seconds


def rows():
    times = {file.parent.name: cpu_s(file.parent.name) for file in EXAMPLES.glob("*/scenario.yaml")}
    slowest = sorted(times, key=times.get, reverse=True)[:3]
    for name in slowest:
        title = f"Of the examples' reports, the slowest: `{name}`"
        yield Row(
            title, f"{times[name]:.2f} CPU s", at_most(4, times[name] / yardstick(), "yardsticks")
        )
    yield Row("The slowest, in seconds", "", at_most(2, times[slowest[0]], "s of CPU"))
    yield growth()


def growth():
    tenth, year = (cpu_s("apartment", "--for", length) for length in ("876h", "365d"))
    ours = f"{year:.2f} CPU s, and {tenth:.2f}"
    title = "The report of a year of `apartment`, beside a tenth of it"
    return Row(title, ours, at_most(12, year / tenth, "times"))
