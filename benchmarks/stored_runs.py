"""The slowest other commands on stored runs, on a generated home and on a tenth of its time."""

import shutil
import tempfile
from pathlib import Path

from benchmarks.exports import growth, simulated
from benchmarks.processes import measure
from benchmarks.table import Row, untargeted
from benchmarks.yardstick import yardstick

RUN = "RUN"
OF_A_YEAR = {
    "`export` as `xes`, with the readings": ("export", RUN, "--format", "xes", "--events", "both"),
    "`export` as `features`": ("export", RUN, "--format", "features"),
    "`export` as `ocel`": ("export", RUN, "--format", "ocel"),
    "`compare` with itself": ("compare", RUN, RUN),
    "`learn` with no plan and one trial": ("learn", RUN, "--trials", "1"),
}


def cost_of(words, run):
    folder = run.with_suffix(".out")
    folder.mkdir()
    cost = measure(*(run if each == RUN else each for each in words), "--out", folder / "out.yaml")
    shutil.rmtree(folder)
    return cost


def both_sizes(title, words, small, large, unit):
    if "learn" in words:
        cost_of(words, small)  # which fills the compile cache
    cost = cost_of(words, large)
    ours = f"{cost.cpu_seconds:.2f} CPU s, {cost.megabytes:,.0f} MB"
    yield Row(title, ours, untargeted(cost.cpu_seconds / unit, "yardsticks"))
    yield growth("The same, beside a tenth of it", cost_of(words, small), cost)


def rows():
    unit = yardstick()
    with tempfile.TemporaryDirectory() as folder:
        measure("new", "--random", "--seed", "11", "--out", home := Path(folder, "home"))
        year, _ = simulated(Path(folder, "year"), home, "--for", "365d")
        tenth, _ = simulated(Path(folder, "tenth"), home, "--for", "876h")
        for title, words in OF_A_YEAR.items():
            yield from both_sizes(f"{title}, a year of a home", words, tenth, year, unit)
        few, many = (Path(folder, f"homes{count}") for count in (2, 20))
        for count, out in ((2, few), (20, many)):
            measure("homes", "--count", count, "--for", "7d", "--seed", "1", "--out", out)
        words = OF_A_YEAR["`export` as `features`"]
        yield from both_sizes("`export` as `features`, a week of 20 homes", words, few, many, unit)
