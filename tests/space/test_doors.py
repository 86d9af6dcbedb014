"""A door has one state, which its contact, sight, air, smoke and radio all follow."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from dwellsim.devs import SECOND, Simulator
from dwellsim.people.layer import PeopleLayer
from dwellsim.scenario import World
from dwellsim.simulators import DoorTracker, Whereabouts
from tests.homes import one, rows, seconds, simulate, write
from tests.sensors.test_population import listen_and_record


def two_rooms(script, at="a", door=None, **more):
    """A row of 1 m tiles, with a door between tiles 3 and 4. A step takes a second."""
    rooms = {"a": {"rect": [0, 0, 4, 1]}, "b": {"rect": [4, 0, 4, 1]}}
    doors = {"d": {"at": [4, 0.5], "width": 1} | (door or {})}
    return {
        "duration": "100s",
        "plan": {"tile": 1, "rooms": rooms, "doors": doors},
        "people": {"ada": {"at": [{"a": 3.5, "b": 4.5}[at], 0.5], "speed": 1, "script": script}},
        **more,
    }


PIR = {"pir": {"type": "motion", "at": [2.5, 0.5], "range": 9, "sensitivity": 1, "hold": "1s"}}
PIR["pir"] |= {"jitter": 0, "fine_range": 9}  # so that it sees all, at once


def test_a_motion_sensor_sees_through_a_door_just_while_it_is_open():
    scenario = two_rooms("lie_still(20); open(d); lie_still(30); close(d);", sensors=PIR)
    scenario["people"]["ben"] = {"at": [6.5, 0.5], "script": "fidget(100, 0, 200);"}
    found = rows(simulate(scenario), "readings", "time", "text", "cause")
    assert found == [(20.000001, "ON", "ben"), (51.000001, "OFF", "ben")]


def test_a_door_that_was_drawn_open_hides_what_is_behind_it_once_it_is_closed():
    scenario = two_rooms("close(d); wander(90, 2);", "b", {"open": True}, sensors=PIR)
    assert simulate(scenario).readings.num_rows == 0


def test_a_line_of_sight_through_two_doors_needs_both():
    scenario = two_rooms("lie_still(10); open(d);", sensors=PIR)
    scenario["plan"]["rooms"]["c"] = {"rect": [8, 0, 2, 1]}
    scenario["plan"]["doors"]["e"] = {"at": [8, 0.5], "width": 1}
    script = "fidget(30, 0, 99); open(e); fidget(70, 0, 99);"
    scenario["people"]["ben"] = {"at": [8.5, 0.5], "script": script}
    assert rows(simulate(scenario), "readings", "time", "text") == [(30.000001, "ON")]


def radios(kind="wifi"):
    return {
        "propagation": {"fading": False, "shadowing": 0, "obstructed_shadowing": 0},
        "radios": {
            "hub": {"type": kind, "hub": True, "at": [0.5, 0.5]},
            "s": {"type": kind, "at": [7.5, 0.5], "send": {"every": "100ms"}},
        },
    }


@pytest.mark.parametrize(
    ("script", "opens", "closes"),
    [("wait(20); open(d); wait(30); close(d);", 20, 50), ("wait(20); goto(7, 0);", 20, 23)],
)
def test_radio_loses_30_db_in_a_metal_door_unless_it_is_open(script, opens, closes):
    run = simulate(two_rooms(script, door={"material": "metal"}, **radios()))
    query = """SELECT round(rssi, 3), min(t(time)), max(t(time)) FROM packets
        WHERE rssi IS NOT NULL GROUP BY 1 ORDER BY 1"""
    (shut, *_), (clear, first, last) = seconds(run, query)
    assert clear - shut == pytest.approx(30, abs=0.01)
    assert (first, last) == pytest.approx((opens, closes), abs=0.2)


@pytest.mark.parametrize("thickness", [0.4, -0.1])
def test_a_door_in_a_thick_wall_counts_once(thickness):
    scenario = two_rooms("wait(50); open(d);", door={"material": "metal"}, **radios())
    scenario["plan"]["rooms"]["b"]["rect"][0] += thickness
    shut, clear = sorted(set(rows(simulate(scenario), "packets", "rssi")) - {None})
    assert clear - shut == pytest.approx(30, abs=0.01)


def test_a_good_wifi_link_is_lost_when_a_door_closes_on_it():
    more = radios()
    more["radios"]["hub"]["power"] = 0
    more["radios"]["s"] |= {"sensitivity": -85, "send": None}
    scenario = two_rooms(
        "wait(20); close(d); wait(30); open(d);", door={"material": "metal", "open": True}, **more
    )
    found = seconds(
        simulate(scenario), "SELECT event, t(time) FROM links WHERE radio = 's' ORDER BY time"
    )
    assert [event for event, _ in found] == ["connected", "disconnected", "connected"]
    assert [time for _, time in found] == pytest.approx([0, 21, 50], abs=1)  # ten beacons


def test_radio_follows_a_window_too():
    more = radios()
    scenario = two_rooms("wait(50); open(w);", **more)
    scenario["plan"]["windows"] = {"w": scenario["plan"].pop("doors")["d"]}
    before, after = seconds(
        simulate(scenario), "SELECT mode(rssi) FROM packets GROUP BY t(time) > 50 ORDER BY 1"
    )
    assert after - before == pytest.approx(2.5, abs=0.01)  # glass


def co2_behind(script):
    climate = {"air_changes": 0, "co2_per_person": 100, "height": 25}
    sensor = {"type": "co2", "room": "b", "period": "1h", "phase": "1h", "on_change": False}
    scenario = two_rooms(script, climate=climate, sensors={"s": sensor}, duration="61min")
    scenario["people"] |= {f"p{n}": {"at": "a"} for n in range(20)}
    return one(simulate(scenario), "SELECT value - 420 FROM readings")


def test_air_passes_a_door_for_as_long_as_it_is_open():
    """Open for 3 s in every 30, whichever 3; shut it passes 5 m³ an hour, and open 250."""
    shut = co2_behind("wait(1);")
    for wait in (1, 26):
        ajar = co2_behind(
            f"repeat {{ wait({wait}); open(d); wait(3); close(d); wait({27 - wait}); }}"
        )
        # Two rooms of 100 m³, of which one gets 2.1 m³ of CO2 an hour.
        for found, flow in ((shut, 5), (ajar, 0.9 * 5 + 0.1 * 250)):
            rate = 2 * flow / 100
            assert found == pytest.approx(21_000 / 2 * (1 - (1 - math.exp(-rate)) / rate), rel=0.03)


def test_air_passes_a_door_that_people_only_walk_through():
    passing = co2_behind("repeat { goto(4, 0); goto(3, 0); wait(28); }")
    assert passing == pytest.approx(
        co2_behind("repeat { open(d); wait(4); close(d); wait(26); }"), rel=0.03
    )


def front_door(script, door=None, **more):
    scenario = {
        "duration": "3min",
        "plan": {
            "rooms": {"hall": {"rect": [0, 0, 6, 4]}},
            "doors": {"front": {"at": [3, 4]} | (door or {})},
        },
        "sensors": {"s": {"type": "contact", "door": "front", "phase": "0s"}},
        "people": {"ada": {"at": "front", "script": script}} | more.pop("people", {}),
        **more,
    }
    return rows(simulate(scenario), "readings", "time", "text")


CROWD = {"g": {"count": 2, "movement": "leave", "after": "30s"}}
BEN = {"ben": {"at": "front", "script": "wait(30); leave();"}}


@pytest.mark.parametrize("others", [{"crowds": CROWD}, {"people": BEN}])
def test_nobody_who_passes_shuts_a_door_that_was_left_open(others):
    assert front_door("open(front); wait(150); close(front);", **others) == [
        (0, "OPEN"),
        (150, "CLOSED"),
    ]


@pytest.mark.parametrize("others", [{"crowds": CROWD}, {"people": BEN}])
def test_a_door_that_was_drawn_open_and_then_closed_opens_for_those_who_pass(others):
    found = front_door("wait(9); close(front);", {"open": True}, **others)
    assert [text for _, text in found] == ["OPEN", "CLOSED"] * 2
    assert found[2][0] >= 30


@pytest.mark.parametrize(
    "script", ["wait(28); leave();", "wait(28); open(front); wait(3); close(front);"]
)
def test_an_outer_door_stays_open_until_the_last_is_through(script):
    assert front_door(script, people=BEN) == [(28, "OPEN"), (34, "CLOSED")]


def test_someone_who_is_removed_in_the_doorway_does_not_hold_the_door():
    found = front_door("wait(1);", people={"ben": BEN["ben"] | {"removed": "31s"}})
    assert [text for _, text in found] == ["OPEN", "CLOSED"]


def test_a_contact_follows_a_door_that_has_one_room_on_both_sides():
    scenario = two_rooms("goto(7, 0);", sensors={"s": {"type": "contact", "door": "d"}})
    scenario["plan"] |= {
        "rooms": {"a": {"rect": [0, 0, 8, 1]}},
        "walls": [{"from": [4, 0], "to": [4, 1]}],
    }
    assert rows(simulate(scenario), "readings", "time", "text") == [(0, "OPEN"), (3, "CLOSED")]


def test_a_simulator_learns_which_doors_are_open_and_which_were_passed():
    scenario = dwellsim.load(write("s.json", two_rooms("lie_still(10); goto(7, 0);")))
    site, world = scenario.site, World(scenario, 0)
    doors, people = DoorTracker(site), Whereabouts(site.plan.frame, 1)
    simulator = Simulator(world)
    simulator.listen(world.models(PeopleLayer).residents[0].movement, doors.add)
    simulator.listen(world.models(PeopleLayer).residents[0].movement, people.add)
    simulator.run(20 * SECOND)
    door, times = site.fixture("door", "d"), range(0, 20 * SECOND, SECOND)
    assert [t // SECOND for t in times if doors.open_between(t, t + SECOND) == {door}] == [
        10,
        11,
        12,
        13,
    ]
    assert [t // SECOND for t in times if site.doors_passed(people, t, t + SECOND) == {door}] == [
        10
    ]


actions = st.lists(
    st.sampled_from(
        [
            "open(d);",
            "close(d);",
            "goto(0, 0);",
            "goto(4, 0);",
            "goto(7, 0);",
            "wait(2);",
            "fidget(5, 1, 3);",
        ]
    ),
    max_size=12,
).map(lambda steps: "wait(1);" + "".join(steps))


@settings(max_examples=40)
@given(actions, actions, st.lists(st.integers(0, 120), max_size=10))
def test_pauses_and_listeners_change_nothing_that_follows_a_door(ada, ben, pauses):
    sensors = PIR | {
        "contact": {"type": "contact", "door": "d", "period": "2s", "phase": "0s"},
        "air": {"type": "co2", "room": "b", "threshold": 0},
    }
    data = two_rooms(ada, sensors=sensors, **radios("802.15.4"))
    data["radios"]["mote"] = {"type": "802.15.4", "sensors": "all"}
    data["people"]["ben"] = {"at": [6.5, 0.5], "speed": 1, "script": ben}
    scenario = dwellsim.load(write("s.json", data))
    stops = [*(pause * SECOND // 2 for pause in pauses), 61 * SECOND]

    def by_time(readings):
        return sorted((r for r in readings if r.time < 60 * SECOND), key=lambda r: r[:3])

    recorded = by_time(listen_and_record(World(scenario, 0), stops[-1:])[1])
    assert by_time(listen_and_record(World(scenario, 0), stops)[1]) == recorded
    heard, again = listen_and_record(World(scenario, 0, list(sensors)), stops)
    assert by_time(again) == by_time(reading for _, reading in heard) == recorded


def two_storeys(upstairs=None, stairs=True, front=True, **more):
    """The door upstairs comes first by name, and is the nearer for those who start there."""
    plan = {
        "rooms": {"down": {"rect": [0, 0, 8, 4]}, "up": {"rect": [0, 0, 8, 4], "floor": 1}},
        "doors": {"balcony": {"at": [0, 2], "floor": 1} | (upstairs or {})}
        | ({"front": {"at": [0, 2]}} if front else {}),
        "stairs": {"stairs": {"at": [7, 2], "floors": [0, 1]}} if stairs else {},
    }
    sensors = {f"at_{door}": {"type": "contact", "door": door} for door in plan["doors"]}
    return {"duration": "5min", "plan": plan, "sensors": sensors} | more


def doors_opened(scenario):
    query = "SELECT DISTINCT sensor FROM readings WHERE text = 'OPEN' ORDER BY ALL"
    return [sensor.removeprefix("at_") for sensor in seconds(simulate(scenario), query)]


def test_residents_leave_by_a_door_upstairs_only_if_told_to_or_they_can_reach_no_other():
    people = {name: {"at": "up", "script": "leave(); wait(1min);"} for name in ("ada", "ben")}
    assert doors_opened(two_storeys(people=people)) == ["front"]
    assert doors_opened(two_storeys(people=people, stairs=False)) == ["balcony"]
    told = {"ada": {"at": "up", "script": "leave(balcony); wait(1min);"}}
    assert doors_opened(two_storeys(people=told)) == ["balcony"]


def test_nobody_leaves_by_a_door_that_is_no_exit():
    crowds = {"guest": {"count": 5, "in": "up", "movement": "leave"}}
    assert doors_opened(two_storeys(crowds=crowds)) == ["balcony"]
    assert doors_opened(two_storeys({"exit": False}, crowds=crowds)) == ["front"]
    for script, message in [("leave();", "no door that leads"), ("leave(balcony);", "exit: false")]:
        people = {"ada": {"at": "up", "script": script}}
        with pytest.raises(dwellsim.InputError, match=message):
            simulate(two_storeys({"exit": False}, front=False, people=people))
