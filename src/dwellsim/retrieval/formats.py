"""Writes a test collection's files, in the forms of TREC and of BEIR."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dwellsim.retrieval.corpus import CorpusDocument
from dwellsim.retrieval.wording import TopicWords

SPLITS = ("test", "dev", "train")
#: Documents with their scores, the best first.
Ranking = list[tuple[str, float]]
#: No reader of TREC's topics undoes an escape, so only the start of one of its own tags gets one.
_TAG = re.compile(r"<(?=/?(top|num|title|desc|narr))", re.IGNORECASE)
_json = json.JSONEncoder().encode


class JudgedTopic(NamedTuple):
    """A topic as a collection holds it."""

    words: TopicWords
    #: Its time, its kind and its conditions.
    metadata: dict[str, Any]
    #: By the ids of documents.
    grades: dict[str, int]


def trec_name(stem: str, split: str, ending: str = "trec") -> str:
    return f"{stem}.{ending}" if split == "test" else f"{stem}.{split}.{ending}"


def add_to_corpus(folder: Path, documents: Iterable[CorpusDocument], time: str) -> None:
    # Encoding a whole dict for each document would take three times as long.
    about, join = _json({"time": time}), "\n".join
    entries = (
        f'{{"_id": {_json(id)}, "title": {_json(title)}, "text": {_json(join(lines))}, '
        f'"metadata": {about}}}'
        for id, title, lines in documents
    )
    _write_lines(folder / "corpus.jsonl", entries)


def write_split(folder: Path, split: str, topics: Mapping[str, JudgedTopic]) -> None:
    queries = (
        {"_id": id, "text": words.query, "metadata": metadata | _longer(words, split)}
        for id, (words, metadata, _) in topics.items()
    )
    _write_lines(folder / "queries.jsonl", map(_json, queries))
    titles = (f"{id}\t{each.words.query}" for id, each in topics.items())
    _write_lines(folder / trec_name("topics", split, "tsv"), titles)
    _write_lines(folder / trec_name("topics", split), map(_trec_topic, topics.items()))
    rows = [(id, *pair) for id, each in topics.items() for pair in sorted(each.grades.items())]
    lines = (f"{id} 0 {document} {grade}" for id, document, grade in rows)
    _write_lines(folder / trec_name("qrels", split), lines)
    beir = [("query-id", "corpus-id", "score"), *rows]
    _write_lines(folder / "qrels" / f"{split}.tsv", ("\t".join(map(str, row)) for row in beir))


def write_ranking(
    folder: Path, tag: str, rankings: Mapping[str, Sequence[tuple[str, float]]]
) -> None:
    """Write the rankings as a TREC run file."""
    lines = (
        f"{topic} Q0 {document} {rank} {score + 0:.9g} {tag}"
        for topic, ranking in rankings.items()
        for rank, (document, score) in enumerate(ranking, 1)
    )
    _write_lines(folder / "runs" / f"{tag}.trec", lines)


def _trec_topic(entry: tuple[str, JudgedTopic]) -> str:
    """The form of TREC's first ad hoc tracks, which has no end tags inside a topic.

    Anserini drops a title up to its first colon, so "Topic:" must come before a time of day.
    """
    id, topic = entry
    title, description, narrative = (_TAG.sub("&lt;", text) for text in topic.words)
    return (
        f"<top>\n<num> Number: {id}\n<title> Topic: {title}\n\n"
        f"<desc> Description:\n{description}\n\n<narr> Narrative:\n{narrative}\n\n</top>\n"
    )


def _write_lines(file: Path, lines: Iterable[str]) -> None:
    """Add them to the file."""
    file.parent.mkdir(exist_ok=True)
    with file.open("a", encoding="utf-8", errors="replace", newline="\n") as stream:
        stream.writelines(f"{line}\n" for line in lines)


def _longer(words: TopicWords, split: str) -> dict[str, str]:
    return {"split": split, "description": words.description, "narrative": words.narrative}
