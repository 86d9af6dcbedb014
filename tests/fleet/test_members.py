"""What must hold for each member of a group, however many there are."""

import json

from tests.fleets import fleet
from tests.homes import seconds, simulate


def test_characteristics_are_json_whatever_their_keys_and_words_hold():
    words = ['a "b"', "c\\d", "é\n{n}"]
    given = {'the "{n}"': "{odd} \\ {n}", "plain": '"', "empty": ""}
    things = {"count": 30, "description": "{odd}", "characteristics": given}
    run = simulate(fleet("1s", more={"words": {"odd": words}}, t=things))
    rows = [row for row in run.table("entities").to_pylist() if row["level"] == "thing"]
    assert {row["description"] for row in rows} == set(words)
    for number, row in enumerate(rows, 1):
        filled = {'the "{n}"': f"{row['description']} \\ {number}", "plain": '"', "empty": ""}
        assert json.loads(row["characteristics"]) == filled


def test_a_thing_moves_alike_among_few_and_among_very_many():
    """With no limit on seats, things do not affect one another."""

    def events(count):
        run = simulate(fleet("10min", t={"count": count, "disconnect": 0.5}))
        own = "thing IN ('t1', 't2', 't3', 't4', 't5', 't6', 't7', 't8', 't9')"
        return seconds(run, f"FROM things WHERE {own} ORDER BY ALL")

    assert len(few := events(9)) > 20
    assert events(25_000) == few
