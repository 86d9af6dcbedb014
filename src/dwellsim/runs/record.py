"""The contents of run.json."""

import platform
from datetime import datetime
from typing import Any

import numba
import numpy
import pyarrow

import dwellsim
from dwellsim.runs.folder import FORMAT, INCOMPLETE
from dwellsim.runs.writing import Writer
from dwellsim.scenario import Scenario, World
from dwellsim.specs.calendar import Calendar
from dwellsim.units import SECOND


def blank_record(name: str, seed: int, start: datetime) -> dict[str, Any]:
    """run.json before the first row. A run is incomplete until it says otherwise."""
    packages = {p.__name__: p.__version__ for p in (dwellsim, numpy, numba, pyarrow)}
    return {
        "format": FORMAT,
        "status": INCOMPLETE,
        "stopped_by": None,
        "name": name,
        "seed": seed,
        "parameters": {},
        "timezone": str(start.tzinfo),
        "start": start.isoformat(),
        "end": start.isoformat(),
        "versions": packages | {"python": platform.python_version()},
        "building": False,
        "sensors": {},
        "parts": {},
        "summary": {},
    }


def opening_record(scenario: Scenario, seed: int) -> dict[str, Any]:
    equipment = scenario.equipment
    return blank_record(scenario.name, seed, scenario.spec.start) | {
        "parameters": scenario.parameters,
        "sensors": {
            each.name: {
                "type": each.sensor.type,
                "class": type(each.sensor).__name__,
                "properties": dict(each.sensor.properties),
                "room": scenario.room_of(each),
                "states": list(equipment.sensors[each.name].states),
                "commands": list(equipment.sensors[each.name].commands),
                "initial": dict(equipment.sensors[each.name].properties),
                "pulses": equipment.sensors[each.name].pulses,
            }
            for each in scenario.sensors
        },
        "actuators": {
            name: {"type": each.type, "room": each.room}
            for name, each in equipment.actuators.items()
        },
        "building": scenario.spec.has_building,
        "mqtt": equipment.mqtt.model_dump(mode="json", exclude={"send", "outside", "delay"}),
        "subscribes": equipment.subscribes(),
    }


def flushed_record(writer: Writer, now: int) -> dict[str, Any]:
    """What changes in run.json with each flush."""
    rows = dict(writer.rows_written)
    return {
        "end": Calendar(writer.start).local(now).isoformat(),
        "parts": dict(writer.parts_written),
        "summary": {"simulated_s": now / SECOND, "rows": rows, "readings": 0}
        | {"people": {}, "sensors": {}},
    }


def world_summary(world: World) -> dict[str, Any]:
    counts = world.sensors.counts()
    people = {
        resident.name: {"walked_m": round(walked_m, 1), "script_ended_s": _seconds(resident.ended)}
        for resident, walked_m in zip(world.residents, world.tracks.walked_m.tolist(), strict=True)
    }
    devices = world.network.summary() if world.network else {}
    return {"readings": sum(counts.values()), "people": people, "sensors": counts, **devices}


def _seconds(time: int | None) -> float | None:
    return None if time is None else time / SECOND
