"""Many sensors take shorter ways, which must give the readings that each would give alone."""

import random

import numpy as np
import pytest

import dwellsim
from dwellsim.sensors import near_itineraries, neighbourhoods, polling
from dwellsim.sensors.batches import time_order
from dwellsim.sensors.sensor_set import SensorSet
from tests.homes import same_tables, write

ROOMS = 8


def corridor_of_rooms(sensors_in, listened=True):
    """Three people visit the rooms in turn. A bell cuts their plans short."""
    rng = random.Random(1)
    rooms = {f"room{n}": {"rect": [3 * n, 0, 3, 3]} for n in range(ROOMS)}
    doors = {f"door{n}": {"at": [3 * n + 1.25, 3], "open": n == 2} for n in range(ROOMS)}
    sensors = {f"{name}{n}": each for n in range(ROOMS) for name, each in sensors_in(n).items()}
    people = {}
    for name in ("ada", "ben", "cy"):
        visits = "".join(f"goto(room{n}); wait(70); " for n in rng.sample(range(ROOMS), ROOMS))
        script = f"on(bell) {{ leave(); wait(20); }} light_on(); {visits}"
        people[name] = {"at": "hall", "script": script}
    nodes = {
        f"of_{name}": {"models": {"rule": {"type": "rule", "input": name, "above": 0.5}}}
        for name, each in sensors.items()
        if listened and each["type"] != "presence"
    }
    nodes |= {
        f"of_{name}": {"models": {"rule": {"type": "rule", "input": name}}}
        for name, each in sensors.items()
        if listened and each["type"] == "presence"
    }
    plan = {
        "rooms": rooms | {"hall": {"rect": [0, 3, 3 * ROOMS, 2]}},
        "doors": doors | {"front": {"at": [0, 4]}},
    }
    parts = {"plan": plan, "sensors": sensors, "people": people, "nodes": nodes}
    return write("rooms.json", parts | {"duration": "15min", "alerts": {"bell": {"at": "155s"}}})


def of_people(n):
    return {
        "pir": {"type": "motion", "at": [3 * n + 1.25, 1], "range": 4, "hold": "5s"},
        "blind": {"type": "motion", "room": f"room{n}", "blind": "3s", "hold": "4s"},
        "radar": {"type": "mmwave", "room": f"room{n}"},
        "near": {"type": "presence", "room": f"room{n}"},
        "contact": {"type": "contact", "door": f"door{n}"},
        "mat": {
            "type": "pressure",
            "room": f"room{n}",
            "chatter": 1,
            "faults": [{"type": "dropout", "every": "5min", "lasts": "30s"}],
        },
    }


def of_air(n):
    room = {"room": f"room{n}"}
    return {
        "co2": {"type": "co2", "threshold": 10, "period": "4min", **room},
        "warm": {"type": "temperature", "on_change": False, "period": "70s", **room},
        "damp": {"type": "humidity", "threshold": 0, "phase": "0s", "period": "1min", **room},
        "light": {"type": "illuminance", **room},
        "slow": {"type": "co2", "threshold": 10, "delay": "40s", **room},
    }


@pytest.mark.parametrize("radios", [{}, {"type": "802.15.4", "sensors": "all"}])
def test_neighbourhoods_give_the_same_readings_at_the_same_instants(radios, monkeypatch):
    hub = {"type": "802.15.4", "hub": True, "at": "hall"}
    settings = {"radios": {"hub": hub, "mote": radios}} if radios else {}
    scenario = dwellsim.load(corridor_of_rooms(of_people), settings=settings)
    whole = dwellsim.run(scenario, out="whole")
    monkeypatch.setattr(neighbourhoods, "_SENSORS_IN_EACH", 3)
    assert whole.summary["rows"]["signals"] > 300
    assert same_tables(dwellsim.run(scenario, out="split"), whole)


@pytest.mark.parametrize("sensors_in", [of_people, of_air])
def test_sensors_among_a_crowd_read_the_same_whether_or_not_nodes_listen(sensors_in, monkeypatch):
    crowd = {"count": 4, "in": "front", "after": "uniform(1min, 2min)", "movement": "waypoint"}
    crowd |= {"to": ["room1", "room5"], "pause": "20s", "on": {"bell": {"movement": "leave"}}}
    settings = {"crowds": {"visitor": crowd}, "duration": "5min"}
    unheard = dwellsim.load(corridor_of_rooms(sensors_in, listened=False), settings=settings)
    readings = "FROM readings ORDER BY ALL"
    expected = dwellsim.run(unheard, out="unheard").sql(readings)
    monkeypatch.setattr(near_itineraries, "_MANY_SEGMENTS", 5)
    monkeypatch.setattr(near_itineraries, "MINUTE", 1)
    heard = dwellsim.load(corridor_of_rooms(sensors_in), settings=settings)
    assert expected.num_rows > 100
    assert dwellsim.run(heard, out="heard").sql(readings).equals(expected)


def test_a_crowd_that_moves_costs_one_short_pass_a_second(monkeypatch):
    crowd = {"count": 20, "in": "hall", "movement": "waypoint", "to": ["room1", "room5"]}
    settings = {"crowds": {"visitor": crowd | {"pause": "1s"}}, "duration": "100s"}
    scenario = dwellsim.load(corridor_of_rooms(of_people), settings=settings)
    lengths, advance = [], SensorSet.advance

    def counted(sensors, segments, until, air=None):
        lengths.append((until - sensors.reached) / 1e6)
        return advance(sensors, segments, until, air)

    monkeypatch.setattr(SensorSet, "advance", counted)
    dwellsim.run(scenario, out="run")
    assert len(lengths) < 160
    assert sum(length > 60 for length in lengths) < 5


def test_gauges_that_are_polled_together_give_the_same_readings(monkeypatch):
    scenario = dwellsim.load(corridor_of_rooms(of_air))
    together = dwellsim.run(scenario, out="together")
    monkeypatch.setattr(polling, "_FEWEST", 1_000)
    assert together.summary["rows"]["readings"] > 300
    assert same_tables(dwellsim.run(scenario, out="apart"), together)


def test_a_few_gauges_give_the_same_readings_once_they_are_polled_together(monkeypatch):
    scenario = dwellsim.load(corridor_of_rooms(of_air))
    monkeypatch.setattr(polling, "_FEWEST", 1_000)
    apart = dwellsim.run(scenario, out="apart")
    monkeypatch.setattr(polling, "_LONG_RUN", 120_000_000)
    assert same_tables(dwellsim.run(scenario, out="together"), apart)


@pytest.mark.parametrize("count", [0, 50, 3_000])
def test_events_are_ordered_as_python_sorts_their_tuples(count):
    columns = np.random.default_rng(count).integers(0, [[count + 1], [2], [3]], (3, count))
    rows = columns.T.tolist()
    assert time_order(*columns).tolist() == sorted(range(count), key=rows.__getitem__)
