import json
import re
from pathlib import Path

import ir_measures
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from dwellsim.retrieval import phrases
from dwellsim.retrieval.benchmark import write_topics
from dwellsim.retrieval.scoring import MEASURES, means, score
from tests.fleets import fleet, layer
from tests.homes import seconds, simulate, write

THEIRS = [ir_measures.parse_measure(name) for name in MEASURES]


def by_ir_measures(qrels, run):
    return {
        str(measure): value
        for measure, value in ir_measures.calc_aggregate(THEIRS, qrels, run).items()
    }


@pytest.fixture(scope="module")
def bikes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bikes")
    run = dwellsim.run(
        "bicing", settings={"bikes": 500, "stations": 40}, duration="2h", out=folder / "run"
    )
    return folder / "test", write_topics(run, folder / "test", at="2h", baselines=True)


def test_ir_measures_reads_our_files_and_agrees_with_our_scores(bikes):
    folder, _ = bikes
    rankings = sorted(folder.glob("runs/*.trec"))
    assert len(rankings) == 19
    for ranking in rankings:
        theirs = by_ir_measures(
            ir_measures.read_trec_qrels(str(folder / "qrels.trec")),
            ir_measures.read_trec_run(str(ranking)),
        )
        assert score(folder, ranking) == pytest.approx(theirs, abs=1e-9)


@settings(max_examples=60)
@given(
    st.dictionaries(
        st.sampled_from("abc"),
        st.dictionaries(st.integers(0, 30).map(str), st.integers(1, 3), min_size=1),
        min_size=1,
    ),
    st.dictionaries(
        st.sampled_from("abcd"),
        st.dictionaries(st.integers(0, 30).map(str), st.integers(-3, 3).map(float), min_size=1),
    ),
)
def test_any_ranking_with_ties_and_gaps_scores_as_in_ir_measures(qrels, run):
    assert means(qrels, run) == pytest.approx(by_ir_measures(qrels, run), abs=1e-9)


def test_the_ceiling_scores_1_and_falls_as_its_crawl_ages(bikes):
    folder, found = bikes
    ideal = score(folder, folder / "runs/ideal.trec")
    assert [ideal[name] for name in ("nDCG@10", "nDCG", "AP", "RR", "Rprec")] == pytest.approx(
        [1] * 5
    )
    flat, structured = (
        [row["nDCG@10"] for row in found["baselines"] if row["engine"] == e]
        for e in ("flat", "structured")
    )
    assert structured[0] == 1 and structured[:5] == sorted(structured[:5], reverse=True)
    assert structured[-1] < 0.5 and flat[-1] < flat[0] < structured[0]


def test_the_beir_files_hold_the_same_collection(bikes):
    folder, _ = bikes
    corpus, queries = (
        {json.loads(line)["_id"] for line in (folder / f).read_text().splitlines()}
        for f in ("corpus.jsonl", "queries.jsonl")
    )
    header, *rows = (
        line.split("\t") for line in (folder / "qrels/test.tsv").read_text().splitlines()
    )
    assert (header, len(corpus), len(queries)) == (["query-id", "corpus-id", "score"], 1043, 175)
    assert {row[0] for row in rows} == {str(n + 1) for n in range(50)} <= queries
    assert {row[1] for row in rows} <= corpus
    assert [f"{q} 0 {d} {g}" for q, d, g in rows] == (
        folder / "qrels.trec"
    ).read_text().splitlines()


def judged(run, **topics):
    write_topics(
        run,
        "test",
        topics=write("needs.json", {"topics": {n: {"text": "x"} | t for n, t in topics.items()}}),
    )
    names, found = dict(seconds(run, "SELECT id, entity FROM entities")), {}
    for topic, _, document, grade in map(
        str.split, Path("test/qrels.trec").read_text().splitlines()
    ):
        found.setdefault(topic, {})[names[document]] = int(grade)
    return found


def parked():
    write(
        "p.geojson",
        layer([0, 0], [0, 0.004], [0, 0.008], [0, 0.02], bikes=[1, 1, 2, 1], seats=[1, 2, 2, 5]),
    )
    thing = {
        "movement": "still",
        "description": ["red one", "blue one"],
        "sensors": {"s": {"distribution": "7", "failure": 0}},
    }
    return simulate(fleet("5min", {"p": {"file": "p.geojson"}}, t=thing))


def test_your_own_topics_are_graded_by_distance_and_answered_at_any_level():
    assert judged(
        parked(),
        near={"near": "p1"},
        beside={"find": "subspace", "free_seats": 1, "near": "t3", "within": 600},
        seats={"find": "subspace", "free_seats": 1, "near": [0.02, 0], "within": 2000},
        up={"words": "BLUE", "answer": "subspace"},
        top={"entity": "t1", "answer": "zone"},
        down={"find": "subspace", "entity": "p3", "answer": "sensor"},
        inside={"in": "p3", "reading": {"s": {"above": 6}}},
        none={"reading": {"s": {"above": 7}}},
    ) == {
        "near": {"t1": 3, "t2": 2, "t3": 1, "t4": 1},
        "beside": {"p2": 1},
        "seats": {"p4": 3, "p2": 1},
        "up": {"p2": 3, "p3": 3},
        "top": {"zone": 3},
        "down": {"t3.s": 3, "t4.s": 3},
        "inside": {"t3": 3, "t4": 3},
    }


@pytest.mark.parametrize(
    "topic",
    [
        {"category": "tt"},
        {"near": "p9"},
        {"reading": {"ss": 1}},
        {"entity": "t9"},
        {"characteristics": {"x": 1}},
        {"last": {"landing": 1}},
    ],
)
def test_a_topic_that_names_something_unknown_is_refused(topic):
    with pytest.raises(dwellsim.InputError, match=r"needs\.json:3: there is no"):
        judged(parked(), one=topic)
    assert not Path("test").exists()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("T001 Q0 VT0001 1 2 x\nT001 Q0 VT0001 2 1 x\n", "r.txt:2: .* on line 1"),
        ("T001 Q0 VT0001 1 high x\n", "r.txt:1: write each line as .*high.* is not a number"),
        ("1 Q0 bike1 1 2 x\n1 Q0 bike7 2 1 x\n", "r.txt: none of its documents is an id"),
        ("T1 Q0 VT0001 1 2 x\n", "none of the judged topics"),
    ],
)
def test_a_faulty_ranking_is_refused(bikes, text, complaint):
    with pytest.raises(dwellsim.InputError, match=complaint):
        score(bikes[0], write("r.txt", text))


@pytest.mark.parametrize("separator", "\t ,;")
def test_a_ranking_may_have_every_cell_in_quotes(bikes, separator):
    lines = (bikes[0] / "runs/ideal.trec").read_text().splitlines()
    text = "\n".join(separator.join(f'"{cell}"' for cell in line.split()) for line in lines)
    assert score(bikes[0], write("r.txt", text))["AP"] == 1


def test_a_home_has_topics_too():
    run = dwellsim.run("apartment", duration="9h")
    assert write_topics(run, "test", count=10)["topics"] == 10
    assert score("test", "test/runs/ideal.trec")["AP"] == 1


def test_things_in_a_building_are_graded_by_how_far_their_rooms_are():
    rooms = {name: {"rect": [4 * n, 0, 4, 4]} for n, name in enumerate("abcde")}
    objects = {f"{name}_chair": {"at": [4 * n + 1, 1]} for n, name in enumerate("abcde")}
    run = simulate({"duration": "1s", "plan": {"rooms": rooms, "objects": objects}})
    assert judged(run, seat={"near": "a", "within": 13}) == {
        "seat": {"a_chair": 3, "b_chair": 3, "c_chair": 2, "d_chair": 1}
    }


def test_in_a_building_each_floor_between_two_rooms_adds_15_metres():
    rooms = {f"r{n}": {"rect": [0, 0, 4, 4], "floor": n} for n in range(4)}
    run = simulate({"duration": "1s", "plan": {"rooms": rooms}})
    found = judged(run, up={"find": "subspace", "near": "r0", "within": 40})
    assert found == {"up": {"r0": 3, "r1": 2, "r2": 1}}


def test_a_characteristic_is_compared_as_a_value_and_not_found_as_a_word():
    bikes = {"count": 3, "name": "bike 6{n}", "characteristics": {"payload": "{n}6 kg"}}
    run = simulate(fleet("1min", {"p": {"count": 2}}, t=bikes | {"movement": "still"}))
    assert judged(
        run,
        by_name={"characteristics": {"payload": 62}},
        number={"characteristics": {"payload": 26}},
        unit={"characteristics": {"Payload": "26KG"}},
        more={"characteristics": {"payload": {"above": 16}}},
    ) == {"number": {"t2": 3}, "unit": {"t2": 3}, "more": {"t2": 3, "t3": 3}}


@pytest.fixture(scope="module")
def several(tmp_path_factory):
    folder = tmp_path_factory.mktemp("several")
    run = dwellsim.run("assisted-living", duration="3h", out=folder / "run")
    write_topics(run, folder / "test", count=80, baselines=True)
    return folder / "test"


def entries(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def test_topics_span_four_moments_and_all_kinds_and_splits_share_no_need(several):
    about = [each["metadata"] for each in entries(several / "queries.jsonl")]
    assert len({each["time"] for each in about}) == 4
    kinds = {"attribute", "range", "place", "state", "history", "level"}
    assert {each["kind"] for each in about if each["split"] == "test"} == kinds
    splits = {}
    for each in about:
        need = each["description"].rpartition(", as of")[0]
        splits.setdefault(need, []).append(each["split"])
    assert {len(set(each)) for each in splits.values()} == {1}
    assert {each["split"] for each in about} == {"test", "dev", "train"}


def test_only_the_topics_moment_is_relevant_and_an_id_with_none_means_that_one(several):
    ideal = (several / "runs/ideal.trec").read_text()
    assert score(several, write("plain.trec", re.sub(r"-M\d", "", ideal)))["AP"] == 1
    shifted = re.sub(r"-M(\d)", lambda found: f"-M{int(found[1]) % 4 + 1}", ideal)
    assert score(several, write("stale.trec", shifted))["AP"] == 0


def test_no_form_of_the_collection_names_a_distribution(several):
    dwellsim.collection(several.parent / "run", out="web")
    texts = [file.read_text() for file in [several / "corpus.jsonl", *Path("web").rglob("*.xml")]]
    assert "mg/dL" in texts[0] and not re.search(r"normal\(|beta\(|bernoulli", " ".join(texts))


def test_the_data_card_gives_the_sizes_and_scores_that_the_files_have(several):
    card = (several / "README.md").read_text()
    assert f"| Documents | {len(entries(several / 'corpus.jsonl'))}:" in card
    assert "model-labelled" in card
    assert f"| {score(several, several / 'runs/fielded-0s.trec')['nDCG@10']:.3f} |" in card


def test_the_reference_has_every_wording():
    page = (Path(__file__).parents[2] / "docs/reference/topics.md").read_text()
    tables = [value for name, value in vars(phrases).items() if name.isupper()]
    groups = [each for t in tables for each in (t.values() if isinstance(t, dict) else [t])]
    for wording in (w for each in groups for w in ([each] if isinstance(each, str) else each)):
        assert re.search(".+".join(map(re.escape, re.split(r"\{\w+\}", wording))), page), wording


def test_an_empty_building_has_nothing_to_ask_about():
    run = simulate({"duration": "1min", "plan": {"rooms": {"a": {"rect": [0, 0, 4, 4]}}}})
    with pytest.raises(dwellsim.InputError, match="nothing to ask about"):
        write_topics(run, "test")
    assert not Path("test").exists()
