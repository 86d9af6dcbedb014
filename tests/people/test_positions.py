"""`positions` says where everyone is at every moment of a run, as the sensors have it."""

import pytest

import dwellsim
from tests.homes import HOME, corridor, flat, one, rows, seconds, simulate

HALL = {
    "rooms": {"hall": {"rect": [0, 0, 40, 0.5]}},
    "doors": {"front": {"at": [0, 0.25], "width": 0.5}},
}


@pytest.mark.parametrize("end", [0.25, 2, 4.6])
def test_a_run_that_ends_during_a_walk_has_the_place_reached(end):
    run = dwellsim.run(corridor("goto(9, 0);"), duration=f"{end}s")
    assert rows(run, "positions", "time", "x") == [(0, 0.5), (end, pytest.approx(0.5 + end))]


@pytest.mark.parametrize(("column", "end"), [(3, 2.5), (9, 8.5)])
def test_so_has_a_run_that_a_condition_ends(column, end):
    sensors = {"s": {"type": "pressure", "tiles": [[column, 0]]}}
    run = dwellsim.run(corridor("goto(9, 0);", sensors), settings={"until": "{reading: {s: ON}}"})
    assert rows(run, "positions", "time", "x") == [(0, 0.5), (end, 0.5 + end)]


def test_so_has_one_that_ends_with_a_script_while_a_drone_flies():
    scenario = {
        "plan": HALL,
        "people": {"ada": {"script": "wait(5);"}},
        "drones": {"bee": {"route": [[0, 0], [40, 0]], "speed": 2, "pause": "0s"}},
    }
    assert rows(simulate(scenario), "positions", "time", "x", agent="bee")[-1] == (5, 10)


@pytest.mark.parametrize("end", [7, 7.4])
def test_a_crowds_member_has_a_row_at_the_end(end):
    crowd = {"count": 1, "in": [39.75, 0.25], "movement": "leave", "speed": 1, "after": "0s"}
    run = simulate({"plan": HALL, "crowds": {"p": crowd}, "duration": f"{end}s"})
    assert rows(run, "positions", "time", "x")[-1] == (end, pytest.approx(39.75 - end))


def test_nobody_sets_off_a_sensor_while_the_table_has_them_out():
    settings = {"sensors": {"pir": {"type": "motion", "room": "living", "range": 9, "jitter": 0}}}
    run = dwellsim.run(
        flat("repeat(3) { leave(); wait(1h); come_home(); wait(9); }", HOME), settings=settings
    )
    back = seconds(
        run,
        "SELECT t(time) FROM positions QUALIFY lag(away) OVER (ORDER BY time) AND NOT away",
    )
    assert len(back) == 3
    assert set(back) <= set(rows(run, "readings", "time", text="ON"))
    query = """SELECT count(*) FROM readings r ASOF JOIN positions p ON r.time >= p.time
        WHERE text = 'ON' AND away"""
    assert one(run, query) == 0


def test_a_crowds_member_has_a_row_before_any_sensor_sees_them():
    crowd = {
        "count": 5,
        "in": "front",
        "movement": "go",
        "to": [30, 0.25],
        "after": "uniform(0s, 60s)",
    }
    sensors = {"pir": {"type": "motion", "room": "hall", "hold": "1ms", "range": 1}}
    sensors["mat"] = {"type": "pressure", "door": "front"}
    run = simulate({"plan": HALL, "crowds": {"p": crowd}, "sensors": sensors, "duration": "70s"})
    first = "SELECT {}, min(t(time)) FROM {} GROUP BY 1"
    seen, placed = (
        dict(seconds(run, first.format(*a)))
        for a in (("cause", "readings"), ("agent", "positions"))
    )
    assert len(seen) > 3
    assert all(placed[agent] <= time for agent, time in seen.items())


def test_a_walk_after_coming_home_starts_when_the_door_is_passed():
    """The door takes 4 s each way, and then 5 m take 5 s."""
    ada = {"at": [0.25, 0.25], "speed": 1, "script": "leave(); wait(6); come_home(); goto(10, 0);"}
    run = simulate({"plan": HALL, "people": {"ada": ada}})
    assert rows(run, "positions", "time", "x", "away") == [
        (0, 0.25, False),
        (2, 0.25, True),
        (12, 0.25, False),
        (14, 0.25, False),
        (19, 5.25, False),
    ]
