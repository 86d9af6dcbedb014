"""Compares the two engines, as their index grows stale."""

import csv
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from dwellsim.core.specs import format_duration
from dwellsim.core.units import HOUR, MINUTE, SECOND
from dwellsim.retrieval.documents import render
from dwellsim.retrieval.engines import FlatEngine, StructuredEngine
from dwellsim.retrieval.scoring import Judgements, means
from dwellsim.retrieval.topics import SearchTopic
from dwellsim.retrieval.web import WebOfThings

AGES = (HOUR, 15 * MINUTE, 5 * MINUTE, 2 * MINUTE, 30 * SECOND, 0)
ENGINES: dict[str, type[FlatEngine | StructuredEngine]] = {
    "flat": FlatEngine,
    "structured": StructuredEngine,
}


def compare(
    folder: Path,
    crawls: Iterable[tuple[int, WebOfThings]],
    topics: Mapping[str, SearchTopic],
    judgements: Judgements,
    on_progress: Callable[[str], object],
) -> list[dict[str, Any]]:
    """Measure both engines on each crawl, which is its age and the web as it was then."""
    rows: list[dict[str, Any]] = []
    for delay, web in crawls:
        on_progress(f"Indexing a crawl that is {format_duration(delay)} old")
        documents = [render(entity) for entity in web]
        for name, kind in ENGINES.items():
            began = time.perf_counter()
            engine = kind(documents)
            indexed = time.perf_counter()
            rankings = {number: engine.search(topic) for number, topic in topics.items()}
            times = {
                "index_s": indexed - began,
                "query_ms": 1e3 * (time.perf_counter() - indexed) / len(topics),
            }
            engine.index.close()
            write_ranking(folder, f"{name}-{format_duration(delay)}", rankings)
            scores = means(
                judgements, {number: dict(ranking) for number, ranking in rankings.items()}
            )
            figures = {key: round(value, 4) for key, value in (times | scores).items()}
            rows.append({"engine": name, "crawl_delay_s": delay // SECOND, **figures})
    rows.sort(key=lambda row: row["crawl_delay_s"])
    with (folder / "baselines.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    _plot(folder / "baselines.png", rows)
    return rows


def write_ranking(
    folder: Path, tag: str, rankings: Mapping[str, Sequence[tuple[str, float]]]
) -> None:
    """Write the rankings as a TREC run file."""
    (folder / "runs").mkdir(exist_ok=True)
    with (folder / "runs" / f"{tag}.trec").open("w", encoding="utf-8", newline="\n") as file:
        for topic, ranking in rankings.items():
            for rank, (document, score) in enumerate(ranking, 1):
                file.write(f"{topic} Q0 {document} {rank} {score + 0} {tag}\n")


def _plot(file: Path, rows: list[dict[str, Any]]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), dpi=120, layout="constrained")
    axes = figure.subplots()
    for name, colour in zip(ENGINES, ("#d9572b", "#1f6fb2"), strict=True):
        own = [row for row in rows if row["engine"] == name]
        delays = [format_duration(row["crawl_delay_s"] * SECOND) for row in own]
        axes.plot(delays, [row["nDCG@10"] for row in own], "o-", color=colour, label=name)
    axes.set(xlabel="Age of the crawl", ylabel="nDCG@10", ylim=(0, 1.03))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e3e5ea")
    axes.legend(frameon=False)
    figure.savefig(file)
