"""The CPU time of `dwellsim report` on each bundled example, as a whole process."""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.table import Row, at_most

EXAMPLES = Path(__file__).parents[1] / "src" / "dwellsim" / "examples"


def cpu_s(*arguments):
    def so_far():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = so_far()
    subprocess.run([sys.executable, "-m", "dwellsim", *arguments], check=True, capture_output=True)
    return so_far() - before


def rows():
    for name in sorted(file.parent.name for file in EXAMPLES.glob("*/scenario.yaml")):
        with tempfile.TemporaryDirectory() as folder:
            cpu_s("run", name, "--out", folder)
            seconds = min(cpu_s("report", folder) for _ in range(2))
        yield Row(f"The report of `{name}`", f"{seconds:.2f} s", at_most(2, seconds, "s of CPU"))
