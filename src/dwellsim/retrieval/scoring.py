"""Scores a ranking against judgements, as trec_eval and ir_measures do."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from dwellsim.core.errors import InputError, SourceLocation, quoted
from dwellsim.core.textfiles import read_text, tables
from dwellsim.options.model import takes
from dwellsim.options.results import ScoreOptions

QRELS_FILE = "qrels.trec"
MEASURES = ("nDCG@10", "nDCG", "AP", "RR", "Rprec", "P@10", "R@100")

#: For each topic and document, a grade or a score.
Judgements = Mapping[str, Mapping[str, int]]
Scores = Mapping[str, Mapping[str, float]]


@takes(ScoreOptions)
def score(options: ScoreOptions) -> dict[str, float]:
    """The means over all judged topics of a folder that `topics` wrote, for a TREC run file."""
    folder, ranking = options.folder, options.ranking
    judgements: dict[str, dict[str, int]] = {}
    if not Path(folder, QRELS_FILE).is_file():
        raise InputError.at(str(folder), f"this has no {QRELS_FILE}. Give what `topics` wrote.")
    for topic, document, grade in _entries(
        Path(folder, QRELS_FILE), 4, 3, "TOPIC 0 DOCUMENT GRADE"
    ):
        judgements.setdefault(topic, {})[document] = int(grade)
    scores: dict[str, dict[str, float]] = {}
    for topic, document, value in _entries(Path(ranking), 6, 4, "TOPIC Q0 DOCUMENT RANK SCORE TAG"):
        scores.setdefault(topic, {})[document] = value
    if not scores.keys() & judgements.keys():
        known = ", ".join(list(judgements)[:3])
        raise InputError.at(str(ranking), f"this has none of the judged topics, such as {known}.")
    return means(judgements, scores)


def means(judgements: Judgements, scores: Scores) -> dict[str, float]:
    """Each measure's mean over the judged topics. A topic that the ranking leaves out scores 0."""
    each = [_measure(grades, scores.get(topic, {})) for topic, grades in judgements.items()]
    return dict(zip(MEASURES, np.mean(each, axis=0).tolist(), strict=True))


def _measure(grades: Mapping[str, int], scores: Mapping[str, float]) -> list[float]:
    # trec_eval goes by the score, in single precision, and among equals by the id, downwards.
    with np.errstate(over="ignore"):
        ranked = sorted(scores, key=lambda id: (np.float32(scores[id]), id), reverse=True)
    gains = [max(grades.get(document, 0), 0) for document in ranked]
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
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))


def _entries(file: Path, width: int, column: int, form: str) -> Iterator[tuple[str, str, float]]:
    """Each line's topic, document and number. Lines above the first entry are skipped."""
    seen: dict[tuple[str, str], int] = {}
    for number, line in enumerate(read_text(file).split("\n"), 1):
        if tables.is_blank(line):
            continue
        cells, value = line.split(), None
        with suppress(ValueError, IndexError):
            parted = tables.cells_of(line, tables.separator_of(line))
            cells = [cell.strip() for cell in parted] if len(parted) > column else cells
            value = tables.number(cells[column], decimal_commas=True)
        if value is None or any(cells[width:]):
            if not seen and not any(re.fullmatch(r"(IZ|SSS?|VT|VS)\d+", cell) for cell in cells):
                continue
            raise InputError.at(SourceLocation(str(file), number), f"write each line as {form}.")
        key = cells[0], cells[2].rpartition("/")[2].removesuffix(".xml").upper()
        if seen.setdefault(key, number) != number:
            message = f"{quoted(key[1])} is on line {seen[key]} for this topic already. Keep one."
            raise InputError.at(SourceLocation(str(file), number), message)
        yield *key, value
