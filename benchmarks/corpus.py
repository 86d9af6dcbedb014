"""Corpora: what homes cost on one core and on two, and how queries and the report fare."""

import json
import os
import shutil
import tempfile
from pathlib import Path

from benchmarks.processes import measure, warm
from benchmarks.table import Row, at_least, at_most
from benchmarks.yardstick import yardstick

MADE, MANY = 100, 2_000
BY_ROOM = "SELECT room_kind, count(*) FROM readings JOIN sensors USING (home, sensor) GROUP BY ALL"


def rows():
    warm("apartment")
    yield from thousand_homes()
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "corpus")
        cost = measure("homes", "--count", MADE, "--residents", 1, "--for", "14d", "--out", corpus)
        size = sum(file.stat().st_size for file in corpus.rglob("*.*")) / 1e6
        yield Row(
            f"A corpus of {MADE} homes of one resident, 14d",
            f"{cost.cpu_seconds:.0f} CPU s, {size:.0f} MB on disk",
            at_most(0.5, cost.cpu_seconds / (2 * MADE), "CPU s a home-week"),
        )
        cost = measure("export", corpus, "--format", "features", "--out", "features.parquet")
        yield Row(
            "Its features", f"{cost.cpu_seconds:.1f} CPU s", at_most(600, cost.megabytes, "MB")
        )
        repeat_homes(corpus)
        for what, sql in (
            ("One home's readings", "FROM readings WHERE home = 7"),
            ("All readings by room", BY_ROOM),
        ):
            cost = measure("query", corpus, sql, tries=3)
            yield Row(
                f"{what}, with those homes repeated to {MANY:,}",
                f"{cost.cpu_seconds:.1f} CPU s",
                at_most(600, cost.megabytes, "MB"),
            )
        cost = measure("report", corpus)
        page = (corpus / "report.html").stat().st_size / 1e6
        ours = f"{cost.cpu_seconds:.1f} CPU s, a page of {page:.1f} MB"
        yield Row("Their report", ours, at_most(600, cost.megabytes, "MB"))


def thousand_homes():
    def cost_of(count, workers):
        return measure("homes", "--count", count, "--for", "7d", "--workers", workers, "--out", "c")

    cost_of(20, 1)  # between them, these homes need all the compiled loops
    tenth, alone, shared = cost_of(100, 1), cost_of(1_000, 1), cost_of(1_000, 2)
    yield Row(
        "`homes`, 1,000 for a week each",
        f"{alone.cpu_seconds:.0f} CPU s, {alone.megabytes:.0f} MB",
        at_most(150, alone.cpu_seconds / yardstick(), "yardsticks"),
    )
    yield Row(
        "The same on two cores",
        f"{shared.seconds:.0f} s, against {alone.seconds:.0f} s on one",
        at_least(1.8, alone.seconds / shared.seconds, "times as fast"),
    )
    yield Row(
        "1,000 homes against 100",
        f"100 take {tenth.cpu_seconds:.1f} CPU s, {tenth.megabytes:.0f} MB",
        at_most(12, alone.cpu_seconds / tenth.cpu_seconds, "times the time"),
    )


def repeat_homes(corpus):
    """Link the files of the homes that were made, since making all would take ten minutes."""
    for number in range(MADE, MANY):
        source, target = (corpus / "runs" / f"{n:05d}" for n in (number % MADE, number))
        shutil.copytree(source, target, copy_function=os.link)
    manifest = json.loads((corpus / "corpus.json").read_text()) | {"count": MANY}
    (corpus / "corpus.json").write_text(json.dumps(manifest))
