"""The contents of run.json."""

import platform
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import numpy
import pyarrow

import dwellsim
from dwellsim.compiled.loops import load_numba
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.units import SECOND
from dwellsim.fleet.layer import FleetLayer
from dwellsim.messages.rows import Rows
from dwellsim.messages.tables import own_tables
from dwellsim.runs.fleet_sensors import sensors_among
from dwellsim.runs.folder import FORMAT, INCOMPLETE
from dwellsim.runs.people_table import people_rows
from dwellsim.runs.sensor_table import sensor_rows
from dwellsim.runs.tables import row_count, to_arrow
from dwellsim.runs.writing import RunWriter
from dwellsim.scenario import Scenario, World
from dwellsim.scenario.layers import LAYERS
from dwellsim.scenario.world import joined_entries
from dwellsim.world.entities import BuildingEntities

#: Loaded on import, so that a worker process has it ready before its first run.
_NUMBA = load_numba()


def blank_record(name: str, seed: int, start: datetime) -> dict[str, Any]:
    """run.json before the first row. A run is incomplete until it says otherwise."""
    packages = {p.__name__: p.__version__ for p in (dwellsim, numpy, _NUMBA, pyarrow)}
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
        "made": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": packages | {"python": platform.python_version()},
        "building": False,
        "sensors": {},
        "edits": [],
        "parts": {},
        "summary": {},
    }


def opening_record(scenario: Scenario, seed: int) -> dict[str, Any]:
    added = [type(layer) for layer in scenario.layers if type(layer) not in LAYERS]
    return (
        blank_record(scenario.name, seed, scenario.spec.start)
        | {"parameters": scenario.parameters, "building": scenario.spec.has_building}
        | {"layers": {layer.__name__: layer.sections.known_keys() for layer in added}}
        | {"tables": own_tables(scenario.tables)}
        | joined_entries(layer.describe() for layer in scenario.layers)
    )


def with_fleet_sensors(record: dict[str, Any], world: World, start: datetime) -> dict[str, Any]:
    model = world.models(FleetLayer)
    entities = model.source.register.rows() if model else ()
    fleet = sensors_among(to_arrow(rows, start) for rows in entities if rows.table == "entities")
    return record | {"sensors": record["sensors"] | fleet}


def building_entities(scenario: Scenario) -> list[Rows]:
    if not scenario.spec.has_building:
        return []
    taken = scenario.declared.entity_counts
    building = BuildingEntities(scenario.name, scenario.spec, scenario.site, taken)
    for layer in scenario.layers:
        layer.add_entities(building)
    return [building.batch()]


def description_rows(scenario: Scenario, record: Mapping[str, Any]) -> list[Rows]:
    """The rows of `sensors` and `people`. `record` is the scenario's `opening_record`."""
    people = scenario.declared.agents.descriptions()
    found = [sensor_rows(record["sensors"], scenario), people_rows(people)]
    return [rows for rows in found if row_count(rows)]


def flushed_record(writer: RunWriter, now: int) -> dict[str, Any]:
    """What changes in run.json with each flush."""
    rows = dict(writer.rows_written)
    return {
        "end": Calendar(writer.start).local(now).isoformat(),
        "parts": dict(writer.parts_written),
        "summary": {"simulated_s": now / SECOND, "rows": rows, "readings": 0}
        | {"people": {}, "sensors": {}},
    }
