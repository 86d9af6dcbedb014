"""Whole `dwellsim` processes beside Linac's time on the same input."""

import json
import tempfile
from pathlib import Path

from benchmarks.needs import samples
from benchmarks.processes import measure
from benchmarks.table import Row, at_least, at_most
from benchmarks.yardstick import yardstick

# Linac (commit 9b8cb99) on its sample script 1,950 times over. It needs a Java server, so this
# was measured once, and the yardstick carries it to this machine.
YARDSTICKS, MEGABYTES = 8.3, 615


def rows():
    linac = samples("linac")
    text = json.loads((linac / "input.json").read_text())["input"]
    body = text[text.index("{") + 1 : text.rindex("}")]

    def cost(script, tries):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "meals.ail")
            file.write_text(script)
            return measure("run", linac / "floorplan.json", "--script", file, tries=tries)

    once, month, ten = (
        cost(f"macro(meal){{{body}}} agent(Agent1){{{'meal(); ' * calls}}}", 3)
        for calls in (1, 1_950, 19_500)
    )
    unit, peer = yardstick(), f"Linac: {YARDSTICKS} yardsticks"
    score = at_most(4.1, month.seconds / unit, "yardsticks")
    yield Row("Linac's sample as a macro, 30 days", f"{month.seconds:.2f} s", score, peer)
    yield Row("The same, memory", "", at_most(400, month.megabytes, "MB"), f"Linac: {MEGABYTES} MB")
    growth = at_most(1.2, ten.megabytes / month.megabytes, "times the memory")
    yield Row("The same, 300 days", str(ten), growth)
    alone = (ten.seconds - once.seconds) / 10
    ratio = at_least(10, YARDSTICKS * unit / alone, "times as fast")
    yield Row("30 days, start-up aside", f"{alone:.2f} s", ratio, peer)
    written, longer = (
        cost(f"agent(Agent1){{{body * times}}}", tries)
        for times, tries in ((1_950, 3), (19_500, 1))
    )
    score = at_most(2, written.cpu_seconds / unit, "yardsticks")
    yield Row("30 days, written out", str(written), score, peer)
    growth = at_most(12, longer.cpu_seconds / written.cpu_seconds, "times")
    yield Row("300 days, written out", str(longer), growth)
