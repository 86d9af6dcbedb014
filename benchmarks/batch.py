"""Batches: what a second core gives, what a run pays for start-up, and that all ways agree.

Usage, for the agreement: python -m benchmarks.batch
"""

import tempfile
from pathlib import Path

import psutil

import dwellsim
from benchmarks.processes import measure, warm
from benchmarks.table import Row, at_least, at_most
from dwellsim.messages.tables import TABLES
from tests.clusters import cluster

LONG = "hotspot --seeds 40 --vary people=40,60,80"
SHORT = "starter --seeds 1000 --for 1h"
SEEDS, PHONES = range(8), ("0.4", "0.8", "1")


def rows():
    warm("hotspot")
    words = "batch", *LONG.split(), "--out", "batch", "--workers"
    one, two = (measure(*words, count).seconds for count in (1, 2))
    ratio = at_least(1.7, one / two, "times as fast")
    yield Row("A batch of 120 runs on two cores", f"{two:.1f} s", ratio, f"One core: {one:.1f} s")
    alone = measure("run", "starter", "--for", "1h", tries=3).cpu_seconds
    with tempfile.TemporaryDirectory() as folder:
        cost = measure("batch", *SHORT.split(), "--workers", 2, "--out", Path(folder, "batch"))
        runs = dwellsim.open_batch(Path(folder, "batch")).runs
    yield Row(
        f"A batch of {len(runs):,} short runs",
        f"{1000 * cost.cpu_seconds / len(runs):.0f} CPU ms each",
        at_most(2, len(runs["worker"].unique()), "start-ups"),
        f"As commands: {1000 * alone:,.0f}",
    )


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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        agreement(Path(folder))
