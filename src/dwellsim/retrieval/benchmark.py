"""Writes a test collection for one moment of a run: its corpus, topics and judgements."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from lxml import etree

from dwellsim.core.errors import InputError
from dwellsim.core.textfiles.drafts import new_folder
from dwellsim.options.model import takes
from dwellsim.options.results import TopicsOptions
from dwellsim.retrieval import baselines as experiment
from dwellsim.retrieval.documents import render
from dwellsim.retrieval.engines import text_of
from dwellsim.retrieval.markup import add, iso_time
from dwellsim.retrieval.scoring import QRELS_FILE, Judgements
from dwellsim.retrieval.snapshots import moment_in, web_at, web_through
from dwellsim.retrieval.topic_generator import generate_topics
from dwellsim.retrieval.topics import SearchTopic, judge, read_topics
from dwellsim.retrieval.web import WebOfThings
from dwellsim.runs.folder import as_run
from dwellsim.runs.queries import connected


@takes(TopicsOptions)
def write_topics(options: TopicsOptions) -> dict[str, Any]:
    """Write topics, judgements and a corpus for one moment of a run, and return their counts.

    `on_progress` is called with a line for each baseline that is measured.
    """
    run, topics = as_run(options.run), options.topics
    offset = moment_in(run, options.at)
    with new_folder(Path(options.out)) as folder, connected(run) as database:
        truth = web_at(run, database, offset, history=1, true=True)
        asked = (
            generate_topics(truth, options.count, options.seed)
            if topics is None
            else read_topics(Path(topics), truth)
        )
        judged = {name: judge(topic, truth) for name, topic in asked.items()}
        judgements = {name: grades for name, grades in judged.items() if grades}
        if not judgements:
            raise InputError.at(
                str(topics or run.path), "no topic has a relevant document at this time."
            )
        moment = iso_time(truth.start + offset)
        _write_topics(folder, asked, moment)
        _write_judgements(folder, judgements)
        ideal = {
            name: sorted(grades.items(), key=lambda pair: -pair[1])
            for name, grades in judgements.items()
        }
        experiment.write_ranking(folder, "ideal", ideal)
        found: dict[str, Any] = {"time": moment, "topics": len(asked)}
        found["unanswerable"] = [name for name in asked if name not in judgements]
        found["documents"] = _write_corpus(folder, web_at(run, database, offset))
        if options.baselines:
            ages = [age for age in experiment.AGES if age <= offset]
            webs = web_through(run, database, [offset - age for age in ages])
            crawls = zip(ages, webs, strict=True)
            found["baselines"] = experiment.compare(
                folder, crawls, asked, judgements, options.on_progress
            )
    return found


def _write_lines(file: Path, lines: Iterable[str]) -> None:
    file.parent.mkdir(exist_ok=True)
    with file.open("w", encoding="utf-8", newline="\n") as stream:
        stream.writelines(f"{line}\n" for line in lines)


def _write_corpus(folder: Path, web: WebOfThings) -> int:
    entities = list(web)
    entries = (
        {"_id": e.id, "title": e.name, "text": text_of(etree.fromstring(render(e)))}
        for e in entities
    )
    _write_lines(folder / "corpus.jsonl", map(json.dumps, entries))
    return len(entities)


def _write_topics(folder: Path, topics: Mapping[str, SearchTopic], moment: str) -> None:
    queries, tops = [], []
    for name, topic in topics.items():
        text = " ".join(topic.text.split())
        need = topic.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude={"text"})
        need = (
            {"time": moment, "find": topic.find}
            | need
            | ({"within": topic.within} if topic.near else {})
        )
        queries.append(json.dumps({"_id": name, "text": text, "metadata": need}))
        top = etree.Element("top")
        for tag, content in (
            ("num", name),
            ("title", text),
            ("desc", text),
            ("narr", json.dumps(need)),
        ):
            add(top, tag, content)
        etree.indent(top, "")
        tops.append(etree.tostring(top, encoding="unicode"))
    _write_lines(folder / "queries.jsonl", queries)
    _write_lines(folder / "topics.trec", tops)


def _write_judgements(folder: Path, judgements: Judgements) -> None:
    rows = [
        (name, id, grade)
        for name, grades in judgements.items()
        for id, grade in sorted(grades.items())
    ]
    _write_lines(folder / QRELS_FILE, (f"{name} 0 {id} {grade}" for name, id, grade in rows))
    beir = [("query-id", "corpus-id", "score"), *rows]
    _write_lines(folder / "qrels" / "test.tsv", ("\t".join(map(str, row)) for row in beir))
