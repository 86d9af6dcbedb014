"""Groups of people, and their queues at doors and stairs."""

import pytest

import dwellsim
from tests.homes import problems, seconds, write
from tests.people.houses import house, lived, places_during, table

LAST_OUT = "SELECT max(t(time)) FROM positions WHERE away"
HALL = {"rect": [0, 0, 12, 10]}


def leaving(count, crowd=0, **plan):
    data = {"duration": "10min", "plan": {"rooms": {"hall": HALL}} | plan}
    room = next(iter(data["plan"]["rooms"]))
    data["people"] = {"p": {"count": count, "at": room, "script": "leave();"}}
    if crowd:
        data["crowds"] = {"c": {"count": crowd, "in": room, "speed": 1.0, "movement": "leave"}}
    return seconds(dwellsim.run(data), LAST_OUT)[0]


@pytest.mark.parametrize("width", [0.9, 1.8])
def test_an_outer_door_lets_through_1_3_people_a_second_for_each_metre(width):
    took = leaving(200, doors={"out": {"at": [0, 5], "width": width}})
    assert took == pytest.approx(200 / (1.3 * width), rel=0.05)


def test_an_inner_door_does_too():
    rooms = {"hall": HALL, "porch": {"rect": [12, 0, 2, 10]}}
    doors = {"inner": {"at": [12, 5], "width": 1}, "out": {"at": [14, 5], "width": 3}}
    assert leaving(200, rooms=rooms, doors=doors) == pytest.approx(200 / 1.3, rel=0.05)


def test_stairs_let_through_one_person_a_second_for_each_metre():
    rooms = {"up": HALL | {"floor": 1}, "down": HALL}
    stairs, doors = {"s": {"at": [2.25, 5.25], "width": 0.8}}, {"out": {"at": [0, 5], "width": 3}}
    assert leaving(100, rooms=rooms, stairs=stairs, doors=doors) == pytest.approx(125 + 8, rel=0.05)


@pytest.mark.parametrize("is_inner", [False, True])
def test_residents_and_a_crowd_share_one_door(is_inner):
    plan = {"doors": {"narrow": {"at": [12, 5]}}}
    if is_inner:
        plan["rooms"] = {"hall": HALL, "porch": {"rect": [12, 0, 2, 10]}}
        plan["doors"]["out"] = {"at": [14, 5], "width": 3}
    assert leaving(100, crowd=100, **plan) == pytest.approx(200 / (1.3 * 0.9), rel=0.12)


def test_whoever_waits_at_a_door_stands_still_and_otherwise_keeps_their_speed():
    people = {"p": {"count": 9, "at": "table", "script": "goto(bath); goto(bedroom);"}}
    speeds = """SELECT DISTINCT round(sqrt((x - lag(x) OVER own)^2 + (y - lag(y) OVER own)^2)
        / (epoch_us(time) - epoch_us(lag(time) OVER own)) * 1e6, 3) AS speed FROM positions
        WINDOW own AS (PARTITION BY agent ORDER BY time) QUALIFY speed NOT NULL"""
    assert set(table(lived(people, duration="1min"), speeds)) == {(0,), (1,)}


SMOKE = """
from dwellsim.simulators import Hazard, Simulation, SimulatorSpec

class Smoke(SimulatorSpec):
    def build(self, name, site, seed):
        return Spreading(site.area([]))

class Spreading(Simulation):
    def __init__(self, tiles):
        self.tiles, self.next_time = tiles, 4_250_000

    def step(self, now):
        self.next_time = None
        return [Hazard("smoke", self.tiles, pace=0.5)]
"""


def test_smoke_slows_a_resident_who_is_already_on_the_way():
    data = {"plan": {"map": "." * 21}, "simulators": {"smoke": {"type": "smoke"}}}
    data["people"] = {"ada": {"tile": [0, 0], "script": "goto(20, 0);"}}
    run = dwellsim.run(data, plugins=[write("smoke.py", SMOKE)])
    # They finish the step that ends 4.5 m along, and walk the other 5.5 m at half their speed.
    assert run.summary["people"]["ada"]["script_ended_s"] == pytest.approx(4.5 + 11)


def test_members_are_named_and_can_be_told_apart():
    script = "agent(p) { activity(wait) { wait(9); } } agent(p2) { activity(own) { wait(9); } }"
    people = {"p": {"count": 3, "members": {"p3": {"removed": "5s"}}}}
    run = lived(people, script=script, duration="1min")
    query = "SELECT agent, activity, epoch(end_time - start_time) FROM activities ORDER BY 1"
    assert table(run, query) == [("p1", "wait", 9), ("p2", "own", 9), ("p3", "wait", 5)]
    assert table(run, "SELECT DISTINCT group_name FROM people") == [("p",)]
    assert dwellsim.run(run.path).sql(query) == run.sql(query)


def test_a_members_name_must_be_free():
    assert '"p2", and that name is taken' in problems(house({"p": {"count": 3}, "p2": {}}))[0]


def test_in_the_office_each_has_a_desk_and_hours_of_their_own_and_all_queue_in_the_drill():
    run = dwellsim.run("office", duration="3d")
    arrivals = """SELECT min(start_time) FROM activities WHERE activity = 'enter_home'
        GROUP BY agent, start_time::DATE"""
    assert len({time.strftime("%H:%M") for (time,) in table(run, arrivals)}) > 35
    desks = table(
        run,
        """SELECT mode((x, y))::TEXT FROM activities a ASOF JOIN positions p
            ON a.agent = p.agent AND a.start_time + INTERVAL 3 MINUTE >= p.time
            WHERE activity = 'work' GROUP BY a.agent""",
    )
    assert len(set(desks)) == 24
    assert all(11 < y < 16 and x < 7 for _, x, y in places_during(run, "meeting"))
    out = """SELECT epoch(time - lag(time) OVER (ORDER BY time)) AS gap FROM positions
        WHERE away AND time BETWEEN '2025-03-05 10:45+01' AND '2025-03-05 10:50+01'
        QUALIFY gap NOT NULL"""
    gaps = [gap for (gap,) in table(run, out)]
    assert len(gaps) > 12 and min(gaps) >= 1 / (1.3 * 1.2) - 1e-3
