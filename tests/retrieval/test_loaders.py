"""The field's own loaders read a collection whole."""

from pathlib import Path

import pytest

import dwellsim
from tests.homes import write
from tests.retrieval.judge import entries, judgements

SPLITS = {"test": "", "dev": ".dev", "train": ".train"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    parent = tmp_path_factory.mktemp("loaders")
    run = dwellsim.run(Path(__file__).with_name("awkward.yaml"), duration="1h", out=parent / "run")
    dwellsim.topics(run, out=parent / "test", count=20)
    return parent / "test"


@pytest.fixture
def ir_datasets(monkeypatch, tmp_path):
    """Importing it makes folders, which would otherwise be in the user's home."""
    monkeypatch.setenv("IR_DATASETS_HOME", str(tmp_path / "ir_datasets"))
    import ir_datasets

    return ir_datasets


def written(folder, split):
    """The queries and the grades of a split, by id."""
    grades = judgements(folder)
    queries = [q for q in entries(folder / "queries.jsonl") if q["metadata"]["split"] == split]
    assert queries and all(grades[each["_id"]] for each in queries)
    return {q["_id"]: q for q in queries}, {q["_id"]: grades[q["_id"]] for q in queries}


def documents(folder):
    return {each["_id"]: (each["title"], each["text"]) for each in entries(folder / "corpus.jsonl")}


@pytest.mark.parametrize("split", SPLITS)
def test_the_trec_readers_of_ir_datasets_get_every_id_text_and_grade(ir_datasets, folder, split):
    formats, file = ir_datasets.formats, ir_datasets.util.LocalDownload
    queries, grades = written(folder, split)
    topics = formats.TrecQueries(file(folder / f"topics{SPLITS[split]}.trec")).queries_iter()
    assert [tuple(each) for each in topics] == [
        (id, query["text"], query["metadata"]["description"], query["metadata"]["narrative"])
        for id, query in queries.items()
    ]
    titles = formats.TsvQueries(file(folder / f"topics{SPLITS[split]}.tsv")).queries_iter()
    assert dict(titles) == {id: query["text"] for id, query in queries.items()}
    assert formats.TrecQrels(file(folder / f"qrels{SPLITS[split]}.trec"), {}).qrels_dict() == grades


def test_a_title_is_whole_after_its_first_colon_where_anserini_starts_to_read(folder):
    lines = (folder / "topics.trec").read_text("utf-8").splitlines()
    titles = [line.partition(":")[2].strip() for line in lines if line.startswith("<title>")]
    assert titles == [query["text"] for query in written(folder, "test")[0].values()]


def test_the_beir_readers_of_ir_datasets_get_the_whole_collection(ir_datasets, folder):
    theirs, file = ir_datasets.datasets.beir, ir_datasets.util.LocalDownload
    corpus = theirs.BeirDocs("ours", file(folder / "corpus.jsonl"), theirs.BeirTitleDoc)
    assert {d.doc_id: (d.title, d.text) for d in corpus.docs_iter()} == documents(folder)
    query = ir_datasets.formats.GenericQuery
    queries = theirs.BeirQueries("ours", file(folder / "queries.jsonl"), query).queries_iter()
    assert [each.query_id for each in queries] == [str(n + 1) for n in range(20 + 10 + 40)]
    for split in SPLITS:
        qrels = theirs.BeirQrels(file(folder / "qrels" / f"{split}.tsv"), {})
        assert qrels.qrels_dict() == written(folder, split)[1]


@pytest.mark.filterwarnings("ignore:Using `tqdm.autonotebook")
@pytest.mark.parametrize("split", SPLITS)
def test_beirs_own_loader_gets_a_relevant_document_for_every_topic(beir, folder, split):
    from beir.datasets.data_loader import GenericDataLoader

    corpus, queries, qrels = GenericDataLoader(str(folder)).load(split)
    ours, grades = written(folder, split)
    assert {id: (each["title"], each["text"]) for id, each in corpus.items()} == documents(folder)
    assert (queries, qrels) == ({id: query["text"] for id, query in ours.items()}, grades)
    assert {id for each in qrels.values() for id in each} <= set(corpus)


def test_a_topics_own_text_cannot_end_it_or_start_another_field(ir_datasets, folder):
    text = "a <b> & c\n</top>\n<desc> d\te </title>"
    needs = write("needs.json", {"topics": {"odd.one": {"text": text, "category": "bike"}}})
    dwellsim.topics(folder.parent / "run", out="own", topics=needs)
    file = ir_datasets.util.LocalDownload
    [topic] = ir_datasets.formats.TrecQueries(file("own/topics.trec")).queries_iter()
    assert topic[:2] == ("odd.one", "a <b> & c &lt;/top> &lt;desc> d e &lt;/title>")
    [title] = ir_datasets.formats.TsvQueries(file("own/topics.tsv")).queries_iter()
    assert title == ("odd.one", "a <b> & c </top> <desc> d e </title>")
