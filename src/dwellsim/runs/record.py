"""The contents of run.json."""

import platform
from datetime import UTC, timedelta
from typing import Any

import numba
import numpy
import pyarrow

import dwellsim
from dwellsim.runs.folder import FORMAT, INCOMPLETE
from dwellsim.runs.writing import Writer
from dwellsim.scenario import Scenario, World
from dwellsim.units import SECOND


def opening_record(scenario: Scenario, seed: int) -> dict[str, Any]:
    """run.json before the first step. A run is incomplete until it says otherwise."""
    start = scenario.spec.start.isoformat()
    packages = {p.__name__: p.__version__ for p in (dwellsim, numpy, numba, pyarrow)}
    return {
        "format": FORMAT,
        "status": INCOMPLETE,
        "stopped_by": None,
        "name": scenario.name,
        "seed": seed,
        "parameters": scenario.parameters,
        "timezone": scenario.spec.timezone,
        "start": start,
        "end": start,
        "versions": packages | {"python": platform.python_version()},
        "sensors": {
            name: {
                "type": sensor.type,
                "class": type(sensor).__name__,
                "properties": dict(sensor.properties),
            }
            for name, sensor in scenario.spec.sensors.items()
        },
        "parts": {},
        "summary": {},
    }


def progress_record(world: World, writer: Writer, now: int, wall_seconds: float) -> dict[str, Any]:
    """What changes in run.json with each flush."""
    end = writer.start.astimezone(UTC) + timedelta(microseconds=now)
    counts = world.sensors.counts()
    people = {
        resident.name: {"walked_m": round(walked_m, 1), "script_ended_s": _seconds(resident.ended)}
        for resident, walked_m in zip(world.residents, world.tracks.walked_m.tolist(), strict=True)
    }
    return {
        "end": end.astimezone(writer.start.tzinfo).isoformat(),
        "parts": dict(writer.parts_written),
        "summary": {
            "simulated_s": now / SECOND,
            "wall_s": round(wall_seconds, 3),
            "readings": sum(counts.values()),
            "rows": dict(writer.rows_written),
            "people": people,
            "sensors": counts,
        },
    }


def _seconds(time: int | None) -> float | None:
    return None if time is None else time / SECOND
