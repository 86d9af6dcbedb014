"""The CPU time of `dwellsim report` on each bundled example, as a whole process."""

import tempfile
from pathlib import Path

from benchmarks.processes import measure
from benchmarks.table import Row, at_most

EXAMPLES = Path(__file__).parents[1] / "src" / "dwellsim" / "examples"


def cpu_s(example):
    with tempfile.TemporaryDirectory() as folder:
        measure("run", example, "--out", folder)
        return measure("report", folder, tries=3).cpu_seconds


def rows():
    times = {file.parent.name: cpu_s(file.parent.name) for file in EXAMPLES.glob("*/scenario.yaml")}
    for name in sorted(times, key=times.get, reverse=True)[:3]:
        title = f"Of the examples' reports, the slowest: `{name}`"
        yield Row(title, f"{times[name]:.2f} s", at_most(2, times[name], "s of CPU"))
