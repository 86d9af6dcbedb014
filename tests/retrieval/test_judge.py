"""Every judgement, against a judge that was written from the docs alone."""

import json
from pathlib import Path

import pytest

import dwellsim
from tests.retrieval import judge

#: A number in a name is often also a payload, and many docks share a name.
PAYLOADS = {
    "fleet": {
        "subspaces": {"dock": {"count": 150, "seats": 12, "name": "{street} dock"}},
        "things": {"bike": {"count": 120, "characteristics": {"payload": "{60..90} kg"}}},
    }
}
SCENARIOS = {
    "bicing": ("bicing", {"duration": "1h", "settings": {"bikes": 150, "stations": 15}}),
    "ekobus": ("ekobus", {"duration": "1h"}),
    "assisted-living": ("assisted-living", {"duration": "3h"}),
    "payloads": (PAYLOADS, {"duration": "2h"}),
    "awkward": (Path(__file__).with_name("awkward.yaml"), {}),
    "apartment": ("apartment", {"duration": "1d"}),
    "care-home": ("care-home", {"duration": "4h"}),
}


@pytest.mark.parametrize("name", SCENARIOS)
def test_an_independent_judge_agrees_with_every_grade_in_every_split(name):
    scenario, options = SCENARIOS[name]
    dwellsim.run(scenario, out="run", **options)
    dwellsim.topics("run", out="test")
    assert list(judge.disagreements("test")) == []
    grades = judge.judgements("test")
    assert len(grades) > 150
    assert set(grades) == {query["_id"] for query in judge.entries("test/queries.jsonl")}
    assert all(min(each.values()) >= 1 for each in grades.values())


def test_the_judge_finds_a_wrong_grade_a_missing_match_and_a_query_that_it_cannot_read():
    def bike(n, payload):
        text = "time: 01:00 on 2025-05-05\nlevel: thing\ncategory: bike\n"
        return {"_id": f"B{n}", "text": f"{text}name: Bike {n}\nattribute payload: {payload} kg"}

    def query(n, condition):
        return {"_id": str(n), "text": f"Which cycle {condition} at 01:00 on 2025-05-05?"}

    files = {
        "corpus": [bike(67, 76), bike(1, 67), bike(2, 67)],
        "queries": [query(n, "has payload of exactly 67 kg") for n in (1, 2, 3, 4)]
        + [query(5, "is near the sea")],
    }
    for name, entries in files.items():
        Path(f"{name}.jsonl").write_text("\n".join(map(json.dumps, entries)))
    rows = "q d s,1 B1 3,1 B2 3,2 B1 3,2 B2 1,3 B1 3,4 B1 3,4 B2 3,4 B67 3,5 B1 3"
    Path("qrels").mkdir()
    Path("qrels/test.tsv").write_text(rows.replace(",", "\n").replace(" ", "\t"))
    found = list(judge.disagreements("."))
    assert len(found) == 4
    assert "B67" in found[2]
    assert "0 readings" in found[3]
