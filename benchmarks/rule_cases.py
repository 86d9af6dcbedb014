"""Scenarios with many nodes, each of which has one rule."""

import random

ROOMS_A_FLOOR, ROOMS_A_PERSON = 100, 10


def offices(count, sensor, models):
    """Offices on both sides of a corridor, each with a sensor, a fan if needed, and a node.

    One person in ten rooms comes in the morning, and spends 20 to 80 minutes in each of the ten.
    """
    rooms, doors, stairs, sensors, fans, nodes = {}, {"front": {"at": [0, 5]}}, {}, {}, {}, {}
    for number in range(count):
        floor, place = divmod(number, ROOMS_A_FLOOR)
        x, y, on, room = 3 * (place // 2), 6 * (place % 2), {"floor": floor}, f"room{number}"
        if not place:
            rooms[f"corridor{floor}"] = {"rect": [0, 4, 3 * ROOMS_A_FLOOR / 2, 2], **on}
        if floor and not place:
            at = [2.25 + floor % 2, 4.25]
            stairs[f"stairs{floor}"] = {"at": at, "floors": [floor - 1, floor]}
        rooms[room] = {"rect": [x, y, 3, 4], **on}
        doors[f"door{number}"] = {"at": [x + 1.25, 6 if y else 4], **on}
        sensors[f"sensor{number}"] = {**sensor, "room": room}
        nodes[f"node{number}"] = {"models": models(f"sensor{number}", room)}
        if sensor["type"] == "co2":
            fans[f"{room}_fan"] = {"type": "fan", "room": room}
    rng, people = random.Random(1), {}
    for first in range(0, count, ROOMS_A_PERSON):
        visited = rng.sample(range(first, first + ROOMS_A_PERSON), ROOMS_A_PERSON)
        visits = "".join(f"goto(room{n}); wait({rng.randint(1200, 4800)}); " for n in visited)
        corridor = f"corridor{first // ROOMS_A_FLOOR}"
        script = f"wait({rng.randint(7 * 3600, 9 * 3600)}); {visits}goto({corridor});"
        people[f"person{first // ROOMS_A_PERSON}"] = {"at": corridor, "script": script}
    return {
        "start": "2025-03-04",
        "duration": "1d",
        "plan": {"rooms": rooms, "doors": doors, "stairs": stairs},
        "sensors": sensors,
        "actuators": fans,
        "nodes": nodes,
        "people": people,
    }


def lights(count):
    def models(sensor, room):
        rule = {"type": "rule", "input": sensor, "after": "5min", "works": f"{room}_light"}
        return {"rule": rule}

    return offices(count, {"type": "motion", "hold": "30s"}, models)


def lights_and_crowd(count):
    """The same lights, and an open day: a crowd visits the rooms for an hour, and then leaves."""
    scenario = lights(count)
    roam = {"movement": "waypoint", "to": list(scenario["plan"]["rooms"]), "pause": "5min"}
    visitor = {"count": count // ROOMS_A_PERSON, "in": "front", "after": "uniform(10h, 10.25h)"}
    visitor |= roam | {"on": {"closing": {"movement": "leave"}}}
    return scenario | {"crowds": {"visitor": visitor}, "alerts": {"closing": {"at": "11h"}}}


def _fan_rule(source, room):
    rule = {"type": "rule", "input": source, "above": 700, "then": "1", "otherwise": "0"}
    return rule | {"after": "10min", "works": f"{room}_fan"}


def fans(count):
    return offices(count, {"type": "co2"}, lambda sensor, room: {"rule": _fan_rule(sensor, room)})


def polled_fans(count):
    def models(sensor, room):
        adc = {"type": "adc", "input": sensor, "period": "1min"}
        return {"adc": adc, "rule": _fan_rule("adc", room)}

    return offices(count, {"type": "co2"}, models)


def scooters(count):
    """A node for each scooter, which publishes when its battery is low."""
    battery = {"unit": "%", "max": 100, "falls": 200, "decimals": 0, "period": "15min"}
    scooter = {"count": count, "movement": "near", "speed": 4, "stay": "lognormal(40min, 30min)"}
    fleet = {
        "spaces": {"town": {"name": "Graz", "latitude": 47.07, "longitude": 15.44}},
        "subspaces": {"bay": {"count": count // 4, "seats": 8}},
        "things": {"scooter": scooter | {"sensors": {"battery": battery}}},
    }
    nodes = {}
    for number in range(1, count + 1):
        rule = {"type": "rule", "input": f"scooter{number}.battery", "below": 20}
        nodes[f"node{number}"] = {"models": {"rule": rule | {"publish": f"low/{number}"}}}
    return {"duration": "1d", "fleet": fleet, "nodes": nodes}


def of_one_home(count):
    """Nodes for `apartment`, each with a time of its own, on the sensors of three rooms."""
    nodes = {}
    for number in range(count):
        room = ("kitchen", "bath", "bedroom")[number % 3]
        rule = {"type": "rule", "input": f"{room}_motion", "after": f"{60 + number}s"}
        nodes[f"node{number}"] = {"models": {"rule": rule | {"works": f"{room}_light"}}}
    return nodes
