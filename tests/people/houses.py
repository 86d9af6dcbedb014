"""A small house for the tests of households, and ways to read what happened in it."""

from copy import deepcopy

import dwellsim

HOUSE = {
    "start": "2025-03-03",
    "duration": "7d",
    "plan": {
        "rooms": {
            "living": {"rect": [0, 0, 6, 4]},
            "bath": {"rect": [6, 0, 2, 4]},
            "bedroom": {"rect": [0, 4, 6, 3]},
        },
        "doors": {
            "bath_door": {"at": [6, 2]},
            "bedroom_door": {"at": [3, 4]},
            "front_door": {"at": [0, 2.5]},
        },
        "objects": {
            "double_bed": {"rect": [0, 5, 2, 2]},
            "stove": {"rect": [5, 3.5, 1, 0.5]},
            "kettle": {"at": [4.25, 3.75]},
            "sink": {"at": [4.75, 0.25]},
            "table": {"rect": [3, 1.5, 1, 1]},
            "toilet": {"at": [7.75, 0.25]},
            "shower": {"rect": [7, 3, 1, 1], "interact": "top"},
        },
    },
}


def house(people, objects=None, without=(), **more):
    data = deepcopy(HOUSE) | {"people": people} | more
    data["plan"]["objects"] |= objects or {}
    for name in without:
        del data["plan"]["objects"][name]
    return data


def lived(*arguments, seed=0, **keywords):
    return dwellsim.run(house(*arguments, **keywords), seed=seed)


def table(run, query):
    return [tuple(row.values()) for row in run.sql(query).to_pylist()]


def places_during(run, activity):
    """For each time that anyone did it, who, and where they were just before its end."""
    return table(
        run,
        f"""SELECT a.agent, x, y FROM activities a ASOF JOIN positions p
            ON a.agent = p.agent AND a.end_time - INTERVAL 1 SECOND >= p.time
            WHERE activity = '{activity}' AND end_time - start_time > INTERVAL 1 MINUTE""",
    )


def within(rect, x, y, margin=0.0):
    left, top, width, height = rect
    return left - margin < x < left + width + margin and top - margin < y < top + height + margin
