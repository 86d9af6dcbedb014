"""Batches: what a second core gives, what a run pays for start-up, and that all ways agree.

Usage: python -m benchmarks.batch [cores] [start-up] [agreement]
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import dwellsim
from dwellsim.runs.tables import TABLES
from tests.clusters import cluster

LONG = "hotspot --seeds 40 --vary people=40,60,80"
SHORT = "starter --seeds 1000 --for 1h"
SEEDS, PHONES = range(8), ("0.4", "0.8", "1")


def timed(command, out):
    """Wall seconds of the whole command, CPU seconds of all its processes, and of its first."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    words = [sys.executable, "-m", "dwellsim", *command.split(), "--out", str(out)]
    with psutil.Popen(words, stdout=subprocess.DEVNULL) as process:
        while process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.02)
        own = sum(process.cpu_times()[:2])
    assert process.returncode == 0
    wall, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, own


def cores(folder):
    timed("run hotspot --for 1s", folder / "warm")  # compiles, if need be
    print(f"batch {LONG}\n  workers  wall s   CPU s   of which outside the workers")
    found = [timed(f"batch {LONG} --workers {count}", folder / f"on-{count}") for count in (1, 2)]
    for count, (wall, cpu, own) in enumerate(found, 1):
        print(f"  {count:7}  {wall:6.1f}  {cpu:6.1f}  {own:6.1f}")
    (one_wall, one_cpu, _), (two_wall, two_cpu, own) = found
    print(f"  Two workers are {one_wall / two_wall:.2f} times as fast as one.")
    print(f"  By CPU time, two idle cores allow {one_cpu / (own + (two_cpu - own) / 2):.2f}.")


def start_up(folder):
    alone = min(timed("run starter --for 1h", folder / f"alone-{n}")[1] for n in range(2))
    _, cpu, _ = timed(f"batch {SHORT} --workers 2", folder / "short")
    runs = dwellsim.open_batch(folder / "short").runs
    processes, each = len(runs["worker"].unique()), cpu / len(runs)
    print(f"batch {SHORT}\n  {processes} processes made {len(runs):,} runs in {cpu:.1f} CPU s:")
    print(f"  {1000 * each:.0f} ms each, and {1000 * alone:.0f} ms as a command of its own.")


def agreement(folder):
    alone = {
        (seed, phones): dwellsim.run(
            "office-fire", seed=seed, settings={"phones": phones}, out=folder / f"{seed}-{phones}"
        )
        for seed in SEEDS
        for phones in PHONES
    }
    print(f"office-fire: {len(alone)} runs, beside the same made one at a time")

    def compare(name, victims=None, **options):
        def harm(share, words):
            nonlocal victims
            if victims and share and share >= 0.4:
                victims()[0].kill()
                victims = None

        order = {"seeds": SEEDS, "vary": {"phones": PHONES}, "out": folder / name}
        batch = dwellsim.batch("office-fire", **order, **options, on_progress=harm)
        rows = differing = 0
        with batch.connected() as database:
            for (seed, phones), run in alone.items():
                for table in TABLES:
                    theirs = database.from_arrow(run.table(table)).order("ALL").to_arrow_table()
                    columns = ", ".join(theirs.column_names)
                    query = f"SELECT {columns} FROM {table} WHERE seed = ? AND phones = ?"
                    ours = database.sql(f"{query} ORDER BY ALL", params=[seed, float(phones)])
                    rows += len(theirs)
                    differing += not ours.to_arrow_table().equals(theirs)
        processes = len(batch.runs["worker"].unique())
        print(f"  {name:22} {rows:,} rows, {processes} processes; {differing} tables differ")

    compare("local", workers=2)
    compare("local, one killed", psutil.Process().children, workers=2)
    with cluster(folder) as (address, workers):
        compare("Dask", scheduler=address)
        compare("Dask, one killed", lambda: workers, scheduler=address)


PARTS = {"cores": cores, "start-up": start_up, "agreement": agreement}


def main(parts=PARTS):
    for part in parts:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[part](Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:] or PARTS)
