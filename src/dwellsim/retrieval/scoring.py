"""Scores a ranking against judgements, as trec_eval and ir_measures do."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.errors import InputError, SourceLocation, quoted
from dwellsim.core.textfiles import read_text, tables
from dwellsim.options.model import takes
from dwellsim.options.results import ScoreOptions
from dwellsim.retrieval.formats import trec_name

MEASURES = ("nDCG@10", "nDCG", "AP", "RR", "Rprec", "P@10", "R@100")
_ID = re.compile(r"(IZ|SSS?|VT|VS)\d+(-M\d+)?")
#: A line with none of these has only spaces between its cells.
_TABLE_MARK = re.compile(r'[,;|\t"]')

#: For each topic and document, a grade or a score.
Judgements = Mapping[str, Mapping[str, int]]
Scores = Mapping[str, Mapping[str, float]]


@takes(ScoreOptions)
def score(options: ScoreOptions) -> dict[str, float]:
    """The means over all judged topics of a folder that `topics` wrote, for a TREC run file."""
    folder, ranking = options.folder, options.ranking
    judgements: dict[str, dict[str, int]] = {}
    qrels = Path(folder, trec_name("qrels", options.split))
    if not qrels.is_file():
        raise InputError.at(str(folder), f"this has no {qrels.name}. Give what `topics` wrote.")
    for topic, document, grade in _entries(qrels, 4, 3, "TOPIC 0 DOCUMENT GRADE"):
        judgements.setdefault(topic, {})[document] = int(grade)
    # An id with no moment in it stands for that entity at the topic's moment.
    moments = {topic: "".join(min(ids).partition("-")[1:]) for topic, ids in judgements.items()}
    scores: dict[str, dict[str, float]] = {}
    for topic, document, value in _entries(Path(ranking), 6, 4, "TOPIC Q0 DOCUMENT RANK SCORE TAG"):
        scores.setdefault(topic, {})[document + moments.get(topic, "") * ("-" not in document)] = (
            value
        )
    if not scores.keys() & judgements.keys():
        known = ", ".join(list(judgements)[:3])
        raise InputError.at(str(ranking), f"this has none of the judged topics, such as {known}.")
    return means(judgements, scores)


def means(judgements: Judgements, scores: Scores) -> dict[str, float]:
    """Each measure's mean over the judged topics. A topic that the ranking leaves out scores 0."""
    return dict(zip(MEASURES, per_topic(judgements, scores).mean(axis=0).tolist(), strict=True))


def per_topic(judgements: Judgements, scores: Scores) -> NDArray[np.float64]:
    """A row for each judged topic, and a column for each of MEASURES."""
    return np.array(
        [_measure(grades, scores.get(topic, {})) for topic, grades in judgements.items()]
    )


def interval(values: NDArray[np.float64]) -> tuple[float, float]:
    """The 95 % bootstrap interval of their mean."""
    draws = np.random.default_rng(0)
    means = [draws.choice(values, (100, len(values))).mean(axis=1) for _ in range(20)]
    low, high = np.quantile(means, [0.025, 0.975]).tolist()
    return low, high


def _measure(grades: Mapping[str, int], scores: Mapping[str, float]) -> list[float]:
    # trec_eval goes by the score, in single precision, and among equals by the id, downwards.
    with np.errstate(over="ignore"):
        single = np.array(list(scores.values()), np.float32).tolist()
    ranked = sorted(zip(single, scores, strict=True), reverse=True)
    gains = [max(grades.get(document, 0), 0) for _, document in ranked]
    ideal = sorted((grade for grade in grades.values() if grade > 0), reverse=True)
    if not ideal:
        return [0.0] * len(MEASURES)
    hits = [rank for rank, gain in enumerate(gains, 1) if gain]
    found = [sum(rank <= depth for rank in hits) for depth in (len(ideal), 10, 100)]
    return [
        _dcg(gains[:10]) / _dcg(ideal[:10]),
        _dcg(gains) / _dcg(ideal),
        sum(nth / rank for nth, rank in enumerate(hits, 1)) / len(ideal),
        1 / hits[0] if hits else 0.0,
        *(found[0] / len(ideal), found[1] / 10, found[2] / len(ideal)),
    ]


def _dcg(gains: list[int]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1) if gain)


def _entries(file: Path, width: int, column: int, form: str) -> Iterator[tuple[str, str, float]]:
    """Each line's topic, document and number. Lines above the first entry are skipped."""
    seen: dict[tuple[str, str], int] = {}
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if tables.is_blank(line):
            continue
        cells, value = line.split(), None
        with suppress(ValueError, IndexError):
            if _TABLE_MARK.search(line):
                parted = tables.cells_of(line, tables.separator_of(line))
                cells = [cell.strip() for cell in parted] if len(parted) > column else cells
            value = tables.number(cells[column], decimal_commas=True)
        if value is None or any(cells[width:]):
            if not seen and not any(map(_ID.fullmatch, cells)):
                continue
            message = f"write each line as {form}."
            if len(cells) == width:
                message += f" {quoted(cells[column])} is not a number."
            raise InputError.at(SourceLocation(str(file), number), message)
        key = cells[0], cells[2].rpartition("/")[2].removesuffix(".xml").upper()
        if seen.setdefault(key, number) != number:
            message = f"{quoted(key[1])} is on line {seen[key]} for this topic already. Keep one."
            raise InputError.at(SourceLocation(str(file), number), message)
        yield *key, value
    if seen and not any(_ID.fullmatch(document) for _, document in seen):
        message = "none of its documents is an id, such as VT0007. Give each `_id` of the corpus."
        raise InputError.at(str(file), message)
