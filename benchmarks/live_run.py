"""A thermostat written as a loop over a LiveRun, in one room and in `apartment`."""

import tempfile
import time

import dwellsim
from benchmarks.table import Row, at_most

STEPS = 1_440
HEATER = {"heater": {"type": "heater", "room": "living"}}
THERMOMETER = {"type": "temperature", "room": "living", "period": "1min", "phase": 0}
ROOM = {
    "plan": {"rooms": {"living": {"rect": [0, 0, 5, 4]}}},
    "climate": {"initial": 21, "heating": 0},
    "sensors": {"living_temperature": THERMOMETER},
}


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


def rows():
    for title, scenario in (("one room", ROOM), ("`apartment`", "apartment")):
        cost = min(step_ms(scenario) for _ in range(3))
        yield Row(f"A thermostat's step of a minute, {title}", "", at_most(1, cost, "ms"))
