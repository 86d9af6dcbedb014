"""The contents of run.json."""

import platform
from collections import Counter
from datetime import UTC, datetime
from typing import Any

import numba
import numpy
import pyarrow

import dwellsim
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.units import SECOND
from dwellsim.messages.rows import Rows
from dwellsim.radio.checks import CheckedRadios
from dwellsim.runs.fleet_sensors import sensors_among
from dwellsim.runs.folder import FORMAT, INCOMPLETE
from dwellsim.runs.tables import to_arrow
from dwellsim.runs.writing import RunWriter
from dwellsim.scenario import Scenario, World
from dwellsim.scenario.inventory import building_rows

_SCANNER: dict[str, Any] = {
    "type": "rssi",
    "class": "Radio",
    "properties": {"rssi": "dBm, of the radio that is its cause"},
    "room": None,
    "states": [],
    "commands": [],
    "initial": {"rssi": None},
    "pulses": False,
}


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
        "made": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": packages | {"python": platform.python_version()},
        "building": False,
        "sensors": {},
        "edits": [],
        "parts": {},
        "summary": {},
    }


def opening_record(scenario: Scenario, seed: int) -> dict[str, Any]:
    equipment, radios, until = scenario.equipment, scenario.premises.radios, scenario.spec.until
    alert_topics = [alert.topic for alert in scenario.premises.alerts if alert.topic]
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
                "wearer": equipment.sensors[each.name].wearer,
            }
            for each in scenario.sensors
        }
        | {radio.name: _SCANNER for radio in (radios.radios if radios else ()) if radio.spec.scan},
        "actuators": {
            name: {"type": each.type, "room": each.room}
            for name, each in equipment.actuators.items()
        },
        "radios": _fixed_radios(radios) if radios else {},
        "until": until.model_dump(mode="json", exclude_defaults=True) if until else None,
        "drones": list(scenario.spec.drones),
        "things": [thing.name for thing in scenario.premises.things],
        "building": scenario.spec.has_building,
        "mqtt": equipment.mqtt.model_dump(mode="json", exclude={"send", "outside", "delay"}),
        "subscribes": sorted({*equipment.subscribes(), *alert_topics}),
    }


def with_fleet_sensors(record: dict[str, Any], world: World, start: datetime) -> dict[str, Any]:
    entities = world.fleet.chains.register.rows() if world.fleet else ()
    fleet = sensors_among(to_arrow(rows, start) for rows in entities)
    return record | {"sensors": record["sensors"] | fleet}


def _fixed_radios(fitted: CheckedRadios) -> dict[str, Any]:
    return {
        radio.name: {"type": radio.spec.type, "hub": radio.spec.hub, "at": radio.spot}
        | {key: float(setup[key]) for key in ("power", "sensitivity")}
        | {"band": radio.spec.standard.band()._asdict()}
        for radio, setup in zip(fitted.radios, fitted.air.radios, strict=True)
        if radio.spot and radio.spec.standard.access.wireless
    }


def building_entities(scenario: Scenario) -> list[Rows]:
    """Numbered on from those of its fleet."""
    taken: Counter[str] = Counter()
    if fleet := scenario.fleet:
        for group in fleet.place_groups:
            taken[group.level] += len(group.members)
        taken["thing"] = len(fleet.gateways)
        taken["sensor"] = sum(len(group.members) for group in fleet.sensors)
    return [building_rows(scenario, taken)] if scenario.spec.has_building else []


def flushed_record(writer: RunWriter, now: int) -> dict[str, Any]:
    """What changes in run.json with each flush."""
    rows = dict(writer.rows_written)
    return {
        "end": Calendar(writer.start).local(now).isoformat(),
        "parts": dict(writer.parts_written),
        "summary": {"simulated_s": now / SECOND, "rows": rows, "readings": 0}
        | {"people": {}, "sensors": {}},
    }


def world_summary(world: World) -> dict[str, Any]:
    counts = world.sensors.counts() | (world.post.logbook.scan_counts() if world.post else {})
    people = {
        resident.name: {"walked_m": round(walked_m, 1), "script_ended_s": _seconds(resident.ended)}
        for resident, walked_m in zip(world.residents, world.tracks.walked_m.tolist(), strict=True)
    }
    layers = world.network.summary() if world.network else {}
    layers |= {"crowds": world.crowd.annals.summary()} if world.crowd else {}
    layers |= {"radios": world.post.summary()} if world.post else {}
    if world.dispatchers:
        layers["alerts"] = {each.alert.name: each.summary() for each in world.dispatchers}
    if fleet := world.fleet:
        layers |= {
            "fleet": fleet.chains.summary(),
            "ignored": layers.get("ignored", 0) + fleet.ignored,
        }
    readings = sum(counts.values()) + layers.get("fleet", {}).get("readings", 0)
    return {"readings": readings, "people": people, "sensors": counts, **layers}


def _seconds(time: int | None) -> float | None:
    return None if time is None else time / SECOND
