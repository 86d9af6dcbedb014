"""`check` and the report warn of an alarm that nobody reacts to, and of rooms with no way out."""

from pathlib import Path

import dwellsim

PLAN = {"rooms": {"hall": {"rect": [0, 0, 4, 4]}}, "doors": {"front": {"at": [2, 0]}}}


def drill(script):
    people = {"ada": {"at": "hall", "script": script}}
    return {
        "duration": "20min",
        "plan": PLAN,
        "people": people,
        "alerts": {"bell": {"at": "15min"}},
    }


def warnings(scenario):
    return " ".join(dwellsim.load(scenario).warnings())


def test_an_alert_that_nobody_reacts_to_is_said_before_the_run_and_after():
    assert warnings(drill("on(bell) { leave(); } wait(1h);")) == ""
    assert "Nobody reacts to the alert bell" in warnings(drill("wait(1h);"))
    dwellsim.run(drill("wait(1h);"), out="run").report("report.html")
    page = Path("report.html").read_text()
    assert "Nobody reacts to the alert bell" in page and "00:15:00" in page


def test_those_who_would_stay_at_an_alarm_are_named():
    scenario = drill("on(bell) { leave(); } wait(1h);")
    scenario["people"] |= {"ben": {"script": "wait(1h);"}, "rex": {"role": "pet"}}
    assert warnings(scenario).endswith("have no reaction to it, and so stay: ben.")


def test_a_floor_with_no_stairs_has_no_way_out():
    plan = PLAN | {"rooms": PLAN["rooms"] | {"loft": {"rect": [0, 0, 4, 4], "floor": 1}}}
    assert "No exit can be reached from 1 room: loft." in warnings({"duration": "1h", "plan": plan})
    assert warnings({"duration": "1h", "plan": plan | {"stairs": {"up": {"at": [2, 3]}}}}) == ""
