"""The time and memory that it takes to import a long log, and to compare it with itself.

Usage: python -m benchmarks.logs FOLDER [ROWS]
FOLDER holds the CASAS Kyoto log as *.csv. Its days are repeated until there are so many rows.
"""

import sys
import tempfile
from datetime import date, timedelta
from itertools import count, islice
from pathlib import Path

from benchmarks.processes import measure


def repeated(lines):
    days = {line[:10]: date.fromisoformat(line[:10]) for line in lines}
    for shift in count(0, len(days)):
        later = {text: str(day + timedelta(shift)) for text, day in days.items()}
        yield from (f"{later[line[:10]]}{line[10:]}\n" for line in lines)


def main(logs, rows=10_000_000):
    texts = (file.read_text() for file in Path(logs).glob("*.csv"))
    lines = sorted(line for text in texts for line in text.splitlines() if line)
    with tempfile.TemporaryDirectory() as folder:
        log, run = Path(folder, "log.csv"), Path(folder, "run")
        with log.open("w") as file:
            file.writelines(islice(repeated(lines), int(rows)))
        print(f"{int(rows):,} rows, {log.stat().st_size / 1e6:.0f} MB")
        for words in (("import", log, "--out", run), ("compare", run, run)):
            cost = measure(*words)
            print(f"{words[0]}: {cost.cpu_seconds:.0f} CPU s, {cost.megabytes:,.0f} MB", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
