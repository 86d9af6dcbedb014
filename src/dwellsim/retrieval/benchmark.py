"""Writes a test collection from a run: its corpus, topics, judgements, baselines and data card."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count as count_from
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from dwellsim.core.errors import InputError
from dwellsim.core.garbage import collector_paused
from dwellsim.core.options import Option
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.textfiles.drafts import new_folder
from dwellsim.core.units import MINUTE
from dwellsim.devs import Stream
from dwellsim.options.defaults import DEFAULT_HISTORY, DEFAULT_MOMENTS
from dwellsim.options.model import takes
from dwellsim.options.results import TopicsOptions
from dwellsim.retrieval import formats
from dwellsim.retrieval.baselines import AGES, DEPTH, BaselineStudy, Crawl
from dwellsim.retrieval.corpus import CorpusDocument, corpus_document
from dwellsim.retrieval.data_card import write_data_card
from dwellsim.retrieval.dense import TextEncoder
from dwellsim.retrieval.fields import EntityFields, fields_at
from dwellsim.retrieval.formats import JudgedTopic, Ranking
from dwellsim.retrieval.judging import TopicJudge, words_in
from dwellsim.retrieval.markup import iso_time
from dwellsim.retrieval.snapshots import moment_in, web_through
from dwellsim.retrieval.topic_generator import TopicGenerator, need_of
from dwellsim.retrieval.topics import SearchTopic, read_topics
from dwellsim.retrieval.web import WebOfThings, epoch_us
from dwellsim.retrieval.wording import TopicWords, TopicWriter, WebVocabulary
from dwellsim.runs import Run
from dwellsim.runs.folder import as_run
from dwellsim.runs.queries import connected

#: For each test topic, so many are generated for development and for training.
_DEV, _TRAIN = 0.5, 2
#: If a web has too few needs for all that, the test topics get this share of them at most.
_TEST_SHARE = 0.6
#: Several moments with more documents than this are not searched on older crawls too.
_SMALL_CORPUS = 20_000
_NO_ANSWERS = "no topic has a relevant document at this time. Loosen them, or take another time."
_NO_NEEDS = "there is nothing to ask about. Give the scenario things that move, or sensors."


class CollectionMoment(NamedTuple):
    """One moment of a collection."""

    offset: int
    #: In local time, as documents and topics give it.
    label: str
    utc: str
    #: It follows the id of each of its documents.
    suffix: str


@takes(TopicsOptions)
def write_topics(options: TopicsOptions) -> dict[str, Any]:
    """Write a test collection for search, and return its counts and the baselines' scores.

    `on_progress` is called with a line for each longer step.
    """
    run = as_run(options.run)
    moments = _moments(run, options)
    encoder = TextEncoder(options.model) if options.dense else None
    with new_folder(Path(options.out)) as folder, connected(run) as database, collector_paused():
        builder = _CollectionBuilder(folder, options, moments)
        for age, moment, web in _crawls(run, database, moments, builder.has_baselines):
            builder.add(age, moment, web)
        if not any(each.grades for each in builder.topics):
            cause = _NO_ANSWERS if options.topics else _NO_NEEDS
            raise InputError.at(str(options.topics or run.path), cause)
        found = builder.finish(encoder)
        write_data_card(folder, run, options, found)
    return found


def _moments(run: Run, options: TopicsOptions) -> list[CollectionMoment]:
    """The last is `at`. Each other is a random minute in the later half of its share of time."""
    is_single = options.at is not None or options.topics is not None
    count = options.moments or (1 if is_single else DEFAULT_MOMENTS)
    if options.topics is not None and count > 1:
        raise InputError.at(
            Option.MOMENTS, "your own topics are judged at one moment. Leave it out."
        )
    last, stream = moment_in(run, options.at), Stream(options.seed, "", "moments")
    shares = ((n + stream.uniform(0.5, 1)) / count for n in range(count - 1))
    by_label = {}
    for offset in [*(int(last * share) // MINUTE * MINUTE for share in shares), last]:
        local = Calendar(run.start).local(offset)
        by_label[f"{local:%H:%M:%S}".removesuffix(":00") + f" on {local:%Y-%m-%d}"] = offset
    ordered = sorted((at, label) for label, at in by_label.items() if at or not last)
    start, is_numbered = epoch_us(run.start), len(ordered) > 1
    return [
        CollectionMoment(offset, label, iso_time(start + offset), f"-M{number}" * is_numbered)
        for number, (offset, label) in enumerate(ordered, 1)
    ]


def _crawls(
    run: Run, database: duckdb.DuckDBPyConnection, moments: list[CollectionMoment], older: bool
) -> Iterator[tuple[int, CollectionMoment, WebOfThings]]:
    """The web at each moment, and with `older`, at several ages before it if that is quick."""
    is_quick = len(moments) == 1 or len(moments) * run.table("entities").num_rows <= _SMALL_CORPUS
    ages = [age for age in AGES if age <= moments[0].offset] if older and is_quick else [0]
    wanted = sorted(product(ages, moments), key=lambda each: each[1].offset - each[0])
    # Only a building's sensors have states, whose last times lie in their earlier readings.
    history = DEFAULT_HISTORY if run.info.get("sensors") else 1
    webs = web_through(run, database, [moment.offset - age for age, moment in wanted], history)
    for (age, moment), web in zip(wanted, webs, strict=True):
        yield age, moment, web


class _CollectionBuilder:
    """The builder of one collection. It takes the web at one moment after another."""

    def __init__(
        self, folder: Path, options: TopicsOptions, moments: list[CollectionMoment]
    ) -> None:
        self.folder, self.options, self.moments = folder, options, moments
        self.has_baselines = options.baselines or options.dense
        self.stream = Stream(options.seed, "", "topics")
        self.topics: list[JudgedTopic] = []
        #: The conditions of each of `topics`, and the names of the user's own.
        self.needs: list[SearchTopic] = []
        self.names: list[str] = []
        self.levels, self.lines = Counter[str](), set[str]()
        self.documents: list[CorpusDocument] = []
        #: By age: the documents of the older crawls, and their judges by moment.
        self.older: dict[int, list[CorpusDocument]] = defaultdict(list)
        self.older_judges: dict[tuple[int, str], tuple[TopicJudge, str]] = {}

    def add(self, age: int, moment: CollectionMoment, web: WebOfThings) -> None:
        fields = fields_at(web, web.start + moment.offset)
        documents = [corpus_document(each, moment.label, moment.suffix) for each in fields]
        judge = TopicJudge(fields)
        if age:
            self.older[age] += documents
            self.older_judges[age, moment.utc] = judge, moment.suffix
            return
        formats.add_to_corpus(self.folder, documents, moment.utc)
        self.levels.update(each.entity.level for each in fields)
        self.lines.update(*(each.lines for each in documents))
        self.documents += documents if self.has_baselines else []
        if self.options.topics is None:
            self._generate(moment, judge)
        else:
            self._read(moment, judge, web, fields)

    def finish(self, encoder: TextEncoder | None) -> dict[str, Any]:
        splits = self._splits()
        for split, numbers in splits.items():
            formats.write_split(
                self.folder, split, {id: self.topics[n] for id, n in numbers.items()}
            )
        test = {id: n for id, n in splits["test"].items() if self.topics[n].grades}
        ideal = {id: _by_grade(self.topics[n].grades) for id, n in test.items()}
        formats.write_ranking(self.folder, "ideal", ideal)
        text = "\n".join(line for line in self.lines if "(" not in line)
        words = [word for word in set(words_in(text)) if word.isalpha()]
        found: dict[str, Any] = {
            "time": self.moments[-1].utc,
            "moments": [each._asdict() for each in self.moments],
            "topics": len(splits["test"]),
            "splits": {split: len(numbers) for split, numbers in splits.items()},
            "kinds": dict(Counter(self.topics[n].metadata["kind"] for n in test.values())),
            "judgements": sum(len(ranking) for ranking in ideal.values()),
            "unanswerable": [id for id in splits["test"] if id not in test],
            "documents": self.levels.total(),
            "levels": dict(self.levels),
            "words": len(words),
        }
        return found | (self._baselines(test, ideal, encoder) if self.has_baselines else {})

    def _generate(self, moment: CollectionMoment, judge: TopicJudge) -> None:
        total = self.options.count + sum(int(self.options.count * n) for n in (_DEV, _TRAIN))
        to_come = len(self.moments) - self.moments.index(moment)
        count = math.ceil((total - len(self.topics)) / to_come)
        generator = TopicGenerator(judge, moment.label, self.stream)
        for kind, topic, words, grades in generator.topics(count):
            self._keep(moment, kind, topic, words, grades)

    def _read(
        self,
        moment: CollectionMoment,
        judge: TopicJudge,
        web: WebOfThings,
        fields: list[EntityFields],
    ) -> None:
        vocabulary = WebVocabulary(fields)
        for name, topic in read_topics(Path(self.options.topics or ""), web, fields).items():
            words = TopicWriter(topic, vocabulary, moment.label).words()
            self._keep(moment, "own", topic, words, judge.grades(topic))
            self.names.append(name)

    def _keep(
        self,
        moment: CollectionMoment,
        kind: str,
        topic: SearchTopic,
        words: TopicWords,
        grades: dict[str, int],
    ) -> None:
        need = topic.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude={"text"})
        need = {"time": moment.utc, "kind": kind, "find": topic.find} | need
        need |= {"within": topic.within} if topic.near else {}
        self.needs.append(topic)
        self.topics.append(
            JudgedTopic(words, need, {id + moment.suffix: g for id, g in grades.items()})
        )

    def _splits(self) -> dict[str, dict[str, int]]:
        """For each split, its topics' ids and their places in `topics`."""
        if self.names:
            return {"test": {name: place for place, name in enumerate(self.names)}}
        by_need: dict[str, list[int]] = defaultdict(list)
        for place, topic in enumerate(self.needs):
            by_need[need_of(topic)].append(place)
        groups = sorted(by_need.values(), key=lambda _: self.stream.bits())
        test = min(self.options.count, max(round(_TEST_SHARE * len(self.topics)), 1))
        dev = round((len(self.topics) - test) * _DEV / (_DEV + _TRAIN))
        splits, ids = {}, map(str, count_from(1))
        for split, size in zip(formats.SPLITS, (test, dev, len(self.topics)), strict=True):
            places: list[int] = []
            while groups and len(places) < size:
                places += groups.pop()  # all topics of one need go to one split
            if places:
                splits[split] = {next(ids): place for place in places[:size]}
        return splits

    def _baselines(
        self, test: dict[str, int], ideal: dict[str, Ranking], encoder: TextEncoder | None
    ) -> dict[str, Any]:
        queries = {id: self.topics[n].words.query for id, n in test.items()}
        judgements = {id: self.topics[n].grades for id, n in test.items()}
        study = BaselineStudy(self.folder, queries, judgements, encoder, self.options.on_progress)
        study.measure(Crawl(0, self.documents, {id: each[:DEPTH] for id, each in ideal.items()}))
        for age, documents in self.older.items():
            ceiling = {id: self._ceiling(age, place) for id, place in test.items()}
            study.measure(Crawl(age, documents, ceiling))
        study.write()
        return {"baselines": study.rows, "differences": study.differences()}

    def _ceiling(self, age: int, place: int) -> Ranking:
        judge, suffix = self.older_judges[age, self.topics[place].metadata["time"]]
        best = _by_grade(judge.grades(self.needs[place]))[:DEPTH]
        return [(id + suffix, grade) for id, grade in best]


def _by_grade(grades: dict[str, int]) -> Ranking:
    return sorted(grades.items(), key=lambda pair: -pair[1])
