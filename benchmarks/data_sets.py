"""The time and memory that it takes to import each of the field's data sets, and 20 times as much.

Usage: python -m benchmarks.data_sets FOLDER
FOLDER holds a folder for each data set. A larger one has the same rows again in later years, or
for ARAS on later days.
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

import dwellsim
from benchmarks.processes import measure

TIMES = 20
_YEAR = re.compile(r"^20\d\d(?=-)|(?<=\s)20\d\d(?=-)|(?<=[a-z]-)20\d\d", re.MULTILINE)


def enlarge(folder, larger):
    larger.mkdir()
    for file in folder.iterdir():
        if file.name.startswith("DAY_1."):
            for day in range(1, TIMES + 1):
                shutil.copy(file, larger / file.name.replace("1", str(day)))
            continue
        text = file.read_text()
        rows = "".join(f"{line}\n" for line in text.splitlines() if _YEAR.search(line))
        later = (_YEAR.sub(lambda year, n=n: str(int(year[0]) + n), rows) for n in range(1, TIMES))
        (larger / file.name).write_text("".join([text, "\n", *later]))


def main(sets):
    for folder in sorted(filter(Path.is_dir, Path(sets).iterdir())):
        with tempfile.TemporaryDirectory() as scratch:
            enlarge(folder, larger := Path(scratch, "larger"))
            for times, source in ((1, folder), (TIMES, larger)):
                cost = measure("import", source, "--out", out := Path(scratch, str(times)))
                rows = dwellsim.open_run(out).summary["rows"]
                made = f"{rows['readings']:,} readings, {rows['activities']:,} activities"
                took = f"{cost.cpu_seconds:.1f} CPU s, {cost.megabytes:,.0f} MB"
                print(f"{folder.name} x {times}: {made}; {took}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
