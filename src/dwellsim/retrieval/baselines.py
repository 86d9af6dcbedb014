"""Runs the baseline engines on a collection's test topics, and measures them."""

import csv
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.specs import format_duration
from dwellsim.core.units import HOUR, MINUTE, SECOND
from dwellsim.retrieval.bm25 import FIELD_WEIGHTS, Bm25Engine, TermIndex
from dwellsim.retrieval.corpus import CorpusDocument
from dwellsim.retrieval.dense import DenseEngine, TextEncoder
from dwellsim.retrieval.formats import Ranking, write_ranking
from dwellsim.retrieval.scoring import MEASURES, Judgements, interval, per_topic

#: The ages of the crawls that a collection of one moment is also searched on.
AGES = (HOUR, 15 * MINUTE, 5 * MINUTE, 2 * MINUTE, 30 * SECOND, 0)
DEPTH = 100
#: By the names of their files.
ENGINES = {"flat": "BM25", "fielded": "BM25F", "dense": "Dense", "structured": "Ceiling"}
_Scorer = Callable[[str], NDArray[np.float32]]


class Crawl(NamedTuple):
    """The documents as they were `age` before the topics' moments."""

    age: int
    documents: list[CorpusDocument]
    #: What the topics' own conditions find in it.
    ceiling: dict[str, Ranking]


class BaselineStudy:
    """The comparison of the engines on one set of queries."""

    def __init__(
        self,
        folder: Path,
        queries: Mapping[str, str],
        judgements: Judgements,
        encoder: TextEncoder | None,
        on_progress: Callable[[str], object],
    ) -> None:
        self.folder, self.queries, self.judgements = folder, queries, judgements
        self.encoder, self.on_progress = encoder, on_progress
        self.rows: list[dict[str, Any]] = []
        #: Each engine's nDCG@10 for each topic, on the fresh crawl.
        self.fresh: dict[str, NDArray[np.float64]] = {}

    def measure(self, crawl: Crawl) -> None:
        age = f"a crawl that is {format_duration(crawl.age)} old" if crawl.age else "the corpus"
        self.on_progress(f"Searching {age}")
        ids = np.array([each.id for each in crawl.documents])
        for name, index_s, scorer in self._engines(crawl):
            began = time.perf_counter()
            rankings = {id: _best(scorer(query), ids) for id, query in self.queries.items()}
            query_ms = 1e3 * (time.perf_counter() - began) / len(rankings)
            self._add(name, crawl.age, rankings, round(index_s, 4), round(query_ms, 4))
        self._add("structured", crawl.age, crawl.ceiling, None, None)

    def differences(self) -> list[dict[str, Any]]:
        """For each pair of baselines, by how much the better one leads in nDCG@10."""
        names = sorted(self.fresh.keys() - {"structured"}, key=lambda n: -self.fresh[n].mean())
        found = []
        for place, better in enumerate(names):
            for other in names[place + 1 :]:
                gaps = self.fresh[better] - self.fresh[other]
                low, high = interval(gaps)
                lead = {"lead": float(gaps.mean()), "low": low, "high": high}
                found.append({"better": better, "other": other, **lead})
        return found

    def write(self) -> None:
        self.rows.sort(key=lambda row: row["crawl_delay_s"])
        with (self.folder / "baselines.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(self.rows[0]))
            writer.writeheader()
            writer.writerows(self.rows)
        _plot(self.folder / "baselines.png", self.rows)

    def _engines(self, crawl: Crawl) -> Iterator[tuple[str, float, _Scorer]]:
        """Each one's name, the seconds that its index took, and the engine."""
        began = time.perf_counter()
        index = TermIndex(crawl.documents)
        took = time.perf_counter() - began
        yield "flat", took, Bm25Engine(index).scores
        yield "fielded", took, Bm25Engine(index, FIELD_WEIGHTS).scores
        if self.encoder and not crawl.age:
            began = time.perf_counter()
            engine = DenseEngine(crawl.documents, self.encoder, self.on_progress)
            yield "dense", time.perf_counter() - began, engine.scores

    def _add(
        self,
        name: str,
        age: int,
        rankings: Mapping[str, Ranking],
        index_s: float | None,
        query_ms: float | None,
    ) -> None:
        write_ranking(self.folder, f"{name}-{format_duration(age)}", rankings)
        scores = per_topic(self.judgements, {id: dict(each) for id, each in rankings.items()})
        if not age:
            self.fresh[name] = scores[:, 0]
        figures = dict(zip(MEASURES, scores.mean(axis=0).tolist(), strict=True))
        figures["nDCG@10_low"], figures["nDCG@10_high"] = interval(scores[:, 0])
        row = {"engine": name, "crawl_delay_s": age // SECOND}
        row |= {"index_s": index_s, "query_ms": query_ms}
        self.rows.append(row | {key: round(value, 4) for key, value in figures.items()})


def _best(scores: NDArray[np.float32], ids: NDArray[np.str_]) -> Ranking:
    """Among equal scores, the order is that of trec_eval."""
    least = np.partition(scores, -DEPTH)[-DEPTH] if len(scores) > DEPTH else -np.inf
    rows = np.flatnonzero((scores >= least) & (scores != 0))
    rows = rows[np.lexsort((ids[rows], scores[rows]))[::-1][:DEPTH]]
    return list(zip(ids[rows].tolist(), scores[rows].tolist(), strict=True))


def _plot(file: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), dpi=120, layout="constrained")
    axes = figure.subplots()
    has_ages = any(row["crawl_delay_s"] for row in rows)
    colours = "#d9572b", "#1f6fb2", "#2e8b57", "#8a8f99"
    for (name, title), colour in zip(ENGINES.items(), colours, strict=True):
        if own := [row for row in rows if row["engine"] == name]:
            delays = [format_duration(row["crawl_delay_s"] * SECOND) for row in own]
            keys = "nDCG@10", "nDCG@10_low", "nDCG@10_high"
            mean, low, high = (np.array([row[key] for row in own]) for key in keys)
            spread = abs(np.array([low, high]) - mean)
            where = delays if has_ages else [title]
            axes.errorbar(where, mean, spread, fmt="o-", color=colour, capsize=3, label=title)
    axes.set(ylabel="nDCG@10, with its 95 % interval", ylim=(0, 1.03))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e3e5ea")
    if has_ages:
        axes.set_xlabel("Age of the crawl")
        axes.legend(frameon=False)
    figure.savefig(file)
