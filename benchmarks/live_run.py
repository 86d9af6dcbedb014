"""A thermostat written as a loop over a LiveRun, and edits to a steered `apartment`."""

import json
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import dwellsim
from benchmarks.processes import measure
from benchmarks.table import Row, at_most
from dwellsim.devs import DAY, HOUR
from dwellsim.engine.steering import Steering

STEPS = 1_440
HEATER = {"heater": {"type": "heater", "room": "living"}}
THERMOMETER = {"type": "temperature", "room": "living", "period": "1min", "phase": 0}
ROOM = {
    "plan": {"rooms": {"living": {"rect": [0, 0, 5, 4]}}},
    "climate": {"initial": 21, "heating": 0},
    "sensors": {"living_temperature": THERMOMETER},
}
LAMP = {"rule": {"type": "rule", "input": "hall_motion", "works": "hall_light"}}
DEVICES = {
    "sensors": {"type": "motion", "room": "living"},
    "actuators": {"type": "heater", "room": "bath"},
    "nodes": {"models": LAMP},
    "radios": {"type": "zigbee", "hub": True, "at": "hall"},
}
EDITS = [
    {"do": "add_person", "name": "cy", "at": [2, 7], "routine": "retiree"},
    {"do": "move_person", "name": "cy", "at": [9, 4]},
    {"do": "fail_sensor", "name": "kitchen_motion"},
    {"do": "remove_person", "name": "ada"},
    *(
        {"do": "add_device", "section": section, "name": f"new_{section}", "spec": spec}
        for section, spec in DEVICES.items()
    ),
]


def step_ms(scenario):
    """CPU time for one simulated minute, with all writing, over the second day."""
    with (
        tempfile.TemporaryDirectory() as folder,
        dwellsim.start(scenario, settings={"actuators": HEATER}, out=f"{folder}/run") as live,
    ):
        live.advance("1d")
        began = time.process_time()
        for _ in range(STEPS):
            live.advance("1min")
            live.set("heater", live.value("living_temperature") < 21)
        return 1_000 * (time.process_time() - began) / STEPS


def slowest_edit_s(day):
    """CPU time of the slowest of all kinds of edit, in a run that has just come to that day."""
    steering, costs = Steering(paused=True), []
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(dwellsim.run, "apartment", duration="1000d", steering=steering)
        try:
            steering.step(day * DAY).result()
            for edit in EDITS:
                began = time.process_time()
                steering.edit(edit).result()
                costs.append(time.process_time() - began)
                steering.step(HOUR).result()
        finally:
            steering.stop()
    running.result()
    return max(costs)


def edit_rows():
    _, early, late = (measure(day, module=__name__) for day in (1, 30, 300))
    for day, cost in ((30, early), (300, late)):
        title = f"An edit on day {day} of a live `apartment`, the slowest kind"
        yield Row(title, "", at_most(1, json.loads(cost.printed), "s"))
    sizes = f"{late.megabytes:,.0f} MB, and {early.megabytes:,.0f} MB"
    growth = late.megabytes / early.megabytes
    yield Row("Its memory by day 300, against day 30", sizes, at_most(1.2, growth, "times"))


def rows():
    yield from edit_rows()
    for title, scenario in (("one room", ROOM), ("`apartment`", "apartment")):
        cost = min(step_ms(scenario) for _ in range(3))
        yield Row(f"A thermostat's step of a minute, {title}", "", at_most(1, cost, "ms"))


if __name__ == "__main__":
    print(slowest_edit_s(int(sys.argv[1])))
