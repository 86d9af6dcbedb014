"""Kills runs at random moments, and compares what is left with the whole run.

Usage: python -m benchmarks.kills [KILLS [EXAMPLE...]]
"""

import itertools
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import duckdb

import dwellsim
from dwellsim.messages.tables import TABLES, TOTALS

#: Each lasts for several flushes. The short ones are paced, which changes no row.
RUNS = {
    "apartment": ["--for", "90d"],
    "assisted-living": ["--for", "6h", "--speed", "4000"],
    "bicing": ["--for", "6h", "--speed", "8000"],
    "care-home": ["--for", "12h", "--speed", "8000"],
    "hotspot": ["--for", "2min", "--speed", "20"],
    "office-fire": ["--speed", "40"],
    "smart-room": ["--for", "30min", "--speed", "300"],
}
STARTING, MAKING, GOING, WRITING, FINISHING = range(5)
MOMENTS = [GOING, MAKING, WRITING, GOING, FINISHING, STARTING, GOING]
#: The moment by which a row is final: when its interval ends, or its message has arrived.
FINAL = {"activities": "end_time", "incidents": "end_time", "entities": "appears"}
FINAL |= {"sensors": "installed", "days": "(date + 2)::TIMESTAMPTZ"}
FINAL |= dict.fromkeys(("readings", "packets", "things"), "received")
COLUMNS = ["killed", "no folder", "no rows", "incomplete", "complete", "broken"]
COLUMNS += ["rows", "foreign", "missing"]


class Whole(NamedTuple):
    command: list[str]
    run: dwellsim.Run
    #: From the start of its process until its folder is made, and from then until it exits.
    start_s: float
    life_s: float


def wait(process, until):
    """Seconds until that holds, or the process has ended."""
    began = time.monotonic()
    while process.poll() is None and not until(time.monotonic() - began):
        time.sleep(0.002)
    return time.monotonic() - began


def run_whole(arguments, folder):
    command = [sys.executable, "-m", "dwellsim", "run", *arguments]
    with subprocess.Popen([*command, "--out", folder], stdout=subprocess.DEVNULL) as process:
        times = wait(process, lambda _: folder.exists()), wait(process, lambda _: False)
    return Whole(command, dwellsim.open_run(folder), *times)


def kill(whole, moment, out, draw):
    """Whether the process was still there to be killed. `out` is alone in its parent folder."""
    out.parent.mkdir()
    share, parts = draw.random(), whole.run.info["parts"]
    busiest = max(parts, key=parts.get)

    def begun(table):
        return len(list(out.glob(f"{table}/*part-*")))

    with subprocess.Popen([*whole.command, "--out", out], stdout=subprocess.DEVNULL) as process:
        if moment == STARTING:
            wait(process, lambda passed: passed > share * whole.start_s)
        else:
            wait(process, lambda _: any(out.parent.iterdir()))
        if moment == GOING:
            wait(process, lambda passed: passed > share * whole.life_s)
        elif moment == WRITING:
            wait(process, lambda _: begun("*") > share * sum(parts.values()))
        elif moment == FINISHING:
            wait(process, lambda _: begun(busiest) >= parts[busiest])
        time.sleep(share * (0.03 if moment == FINISHING else 0.002))
        process.kill()
    return process.returncode == -signal.SIGKILL


def compare(run, whole):
    """Counts of its rows, of those that the whole run lacks, and of those that it should have."""
    counts, database = Counter(), duckdb.connect()
    for table in TABLES:
        database.register("kept", run.table(table))
        database.register("whole", whole.table(table))
        final = f"'{run.start}'::TIMESTAMPTZ" if table == "people" else FINAL.get(table, "time")
        due = "false" if TABLES[table] in TOTALS else f"{final} < '{run.end}'"
        due = "true" if run.complete else due
        for name, rows in {
            "rows": "FROM kept",
            "foreign": "FROM kept EXCEPT ALL FROM whole",
            "missing": f"(FROM whole WHERE {due}) EXCEPT ALL FROM kept",
        }.items():
            counts[name] += database.sql(f"SELECT count(*) FROM ({rows})").fetchall()[0][0]
    return counts


def outcome(out, whole):
    if not out.exists():
        return Counter({"no folder": 1})
    try:
        run = dwellsim.open_run(out)
        counts = compare(run, whole.run)
        run.sql("SELECT count(*) FROM readings")
    except dwellsim.RunError as error:
        print(error)
        return Counter({"broken": 1})
    return counts + Counter({run.status if counts["rows"] else "no rows": 1})


def main(kills=100, *names):
    kills, names = int(kills), names or list(RUNS)
    draw, moments, total = random.Random(0), itertools.cycle(MOMENTS), Counter()
    print(f"{'':16}" + "".join(f"{column:>12}" for column in COLUMNS))
    for number, name in enumerate(names):
        with tempfile.TemporaryDirectory() as folder:
            run_whole([name, "--for", "1min"], Path(folder, "first"))  # which may have to compile
            whole, counts = run_whole([name, *RUNS[name]], Path(folder, "whole")), Counter()
            outs = (Path(folder, str(n), "run") for n in itertools.count())
            while counts["killed"] < len(range(number, kills, len(names))):
                if kill(whole, next(moments), out := next(outs), draw):
                    counts += outcome(out, whole) + Counter(killed=1)
        total += counts
        show(name, counts)
    show("all", total)
    return not any(total[fault] for fault in ("broken", "foreign", "missing"))


def show(name, counts):
    print(f"{name:16}" + "".join(f"{counts[column]:12,}" for column in COLUMNS), flush=True)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
