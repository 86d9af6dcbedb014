"""The JSON Schema of the scenario file, for editors.

Its `examples` and its keys that start with `x-` are hints for the studio, which validators ignore.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic.json_schema import models_json_schema

from dwellsim.core.specs import Spec
from dwellsim.people.routines import library_source, personas
from dwellsim.people.script import BLOCKS, COMMANDS
from dwellsim.people.syntax import parse
from dwellsim.radio.spec import STANDARDS, describe_standards
from dwellsim.scenario.catalogues import catalogues, layers_for
from dwellsim.scenario.spec import spec_class
from dwellsim.sensors import ActiveSensor, Sensor
from dwellsim.space.furniture import FURNITURE, KIND_BY_WORD

_PARAMETER = {"type": "string", "pattern": r"^\$"}
_SPELL = {"to": "retiree", "at": "7d"}
#: What a new entry starts as. Where a key takes a name, the studio puts in one of the file's.
_STARTS: dict[str, list[dict[str, Any]]] = {
    "Parameter": [{"default": 1}],
    "RoomSpec": [{"rect": [0, 0, 5, 4]}],
    "WallSpec": [{"from": [2, 0], "to": [2, 2]}],
    "DoorSpec": [{"at": [0, 2]}],
    "WindowSpec": [{"at": [2, 0]}],
    "ObjectSpec": [{"rect": [1, 1, 1, 1]}],
    "AreaSpec": [{"rect": [0, 0, 1, 1]}],
    "Patch": [{"rect": [0, 0, 1, 1]}],
    "Habit": [{"start": "15:00", "lasts": "30min"}],
    "Anomaly": [{"type": "fall", "at": "1min"}],
    "Drift": [
        {"type": "sudden", **_SPELL},
        *({"type": kind, **_SPELL, "lasts": "7d"} for kind in ("gradual", "incremental")),
        {"type": "recurring", **_SPELL, "lasts": "7d", "every": "28d"},
    ],
    "CrowdSpec": [{"count": 10, "movement": "waypoint"}],
    "Reaction": [{"movement": "leave"}],
    "SensorFault": [
        *({"type": kind} for kind in ("dropout", "stuck", "false_trigger")),
        *({"type": kind, "size": 1} for kind in ("noise", "bias", "drift", "clock_skew")),
    ],
    "ActuatorSpec": [
        *({"type": kind, "room": "room"} for kind in ("heater", "cooler", "fan")),
        {"type": "blind", "window": "window"},
    ],
    "NodeSpec": [{"models": {"adc": {"type": "adc", "value": 20}}}],
    "NodeFault": [{"type": "crash"}, {"type": "stick"}, {"type": "lie", "size": 1}],
    "AdcSpec": [{"type": "adc", "value": 20}],
    "ListenerSpec": [{"type": "listener", "quantity": "level"}],
    "WrapperSpec": [{"type": "wrapper", "input": "adc", "quantity": "level", "tolerance": 1}],
    "ReplaySpec": [{"type": "replay", "values": [["3s", "40"]]}],
    "ScheduledMessage": [{"at": "10s", "topic": "home/command", "payload": "ON"}],
    "Outage": [{"at": "1min"}],
    "DroneSpec": [{"route": [[0, 0], [5, 4]]}],
    "AlertSpec": [{"at": "1min"}],
    "ValueTest": [{"is": "ON"}],
    "ExpectationSpec": [{"when": {"sensor": "ON"}, "then": {"sensor": "OFF"}, "within": "1h"}],
    "SubspaceSpec": [{"count": 5}],
    "ThingSpec": [{"count": 10}],
    "Arrivals": [{"count": 10, "every": "exponential(10min)"}],
    "FleetSensor": [{"distribution": "normal(20, 2)"}],
}
#: Starting values that only make an entry complete, each with the keys that take its place.
#: Left beside one of those, it would be refused, or change what the entry does.
_STAND_INS: dict[str, dict[str, list[str]]] = {
    "Habit": {"lasts": ["until"]},
    "Anomaly": {"at": ["every"]},
    "Outage": {"at": ["every"]},
    "AdcSpec": {"value": ["input", "driver"]},
    "ReplaySpec": {"values": ["file"]},
    "RadioSpec": {"hub": ["sensors", "node", "send"], "at": ["carrier", "sensors"]},
    "AlertSpec": {"at": ["when", "topic"]},
    "ValueTest": {"is": ["is_not", "above", "at_least", "below", "at_most"]},
    "ExpectationSpec": {key: ["always"] for key in ("when", "then", "within")},
    "SubspaceSpec": {"count": ["file"]},
    "ThingSpec": {"count": ["timetable"]},
    "FleetSensor": {"distribution": ["min", "max", "falls", "fit", "fuses", "model"]},
}


def json_schema(plugins: Iterable[str | Path] = ()) -> dict[str, Any]:
    known = catalogues(plugins)
    families = known["sensors"].kinds, known["models"].kinds, known["simulators"].kinds
    whole_spec = spec_class(layers_for(known, None))
    models: list[type[Spec]] = [whole_spec, *(k for kinds in families for k in kinds.values())]
    references, schema = models_json_schema([(model, "validation") for model in models])
    definitions = schema["$defs"]
    top = definitions.pop("ScenarioSpec")
    sections = top["properties"]
    homes = (
        sections["sensors"],
        definitions["NodeSpec"]["properties"]["models"],
        sections["simulators"],
    )
    for home, kinds in zip(homes, families, strict=True):
        home["additionalProperties"] = {
            "anyOf": [references[k, "validation"] for k in kinds.values()]
        }
        for name, kind in kinds.items():
            definition = definitions[references[kind, "validation"]["$ref"].rpartition("/")[2]]
            about = definition.get("description")
            definition["properties"]["type"] = {"const": name, "description": about}
            _hint_at_kind(definition, name, kind)
    describe_standards(definitions["RadioSpec"], known[STANDARDS])
    _hint(top, definitions)
    for definition in (top, *definitions.values()):
        for field in definition.get("properties", {}).values():
            field.pop("title", None)
    whole = (
        {"$schema": "https://json-schema.org/draft/2020-12/schema"} | top | {"$defs": definitions}
    )
    return dict(_loosened(whole)) | {"title": "dwellsim scenario", "type": "object"}


def _hint_at_kind(definition: dict[str, Any], name: str, kind: type[Spec]) -> None:
    start = {"type": name}
    if issubclass(kind, Sensor):
        for way in set(Sensor.ways) - set(kind.ways):
            del definition["properties"][way]
        definition["x-ways"] = list(kind.ways)
        start[kind.ways[0]] = kind.ways[0]
    elif "inputs" in definition["properties"]:
        start["input"] = "sensor"
    if issubclass(kind, ActiveSensor):
        definition["x-commands"] = list(kind.commands)
    definition["examples"] = [start]


def _hint(top: dict[str, Any], definitions: dict[str, Any]) -> None:
    for name, starts in _STARTS.items():
        definitions[name]["examples"] = starts
    for name, stand_ins in _STAND_INS.items():
        definitions[name]["x-stand-ins"] = stand_ins
    for name in ("RoomSpec", "ObjectSpec", "AreaSpec", "Patch"):
        keys = definitions[name]["properties"]
        definitions[name]["x-ways"] = [way for way in Sensor.ways if way in keys]
    heads = [statement.arguments for statement in parse(library_source())]
    macros = [head[0].text for head in heads if len(head) == 1]
    usual = {
        "PersonSpec.routine RoutineSpec.like Drift.to": list(personas()),
        "Habit.do RoutineSpec.between": macros,
        "ObjectSpec.kind": list(FURNITURE),
    }
    for fields, words in usual.items():
        for name, key in (field.split(".") for field in fields.split()):
            definitions[name]["properties"][key]["examples"] = words
    for holder in (top, definitions["PersonSpec"]):
        holder["properties"]["script"]["contentMediaType"] = "text/x-ail"
    definitions["PlanSpec"]["properties"]["map"]["contentMediaType"] = "text/plain"
    instructions = {name: usage for name, (_, usage) in (COMMANDS | BLOCKS).items()}
    kinds = {"kinds": list(FURNITURE), "words": KIND_BY_WORD}
    top["x-ail"] = {"instructions": instructions, "macros": macros, **kinds}


def _loosened(schema: Any) -> Any:
    """As the file is read: any value may be `$name` or empty, and a number may serve as text."""
    if isinstance(schema, list):
        return [_loosened(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    schema = {k: v if k in ("default", "examples") else _loosened(v) for k, v in schema.items()}
    kind = schema.get("type")
    if not isinstance(kind, str) or kind == "null":
        return schema
    if kind != "string":
        return schema | _PARAMETER | {"type": [kind, "string", "null"]}
    if "enum" in schema:
        return {k: v for k, v in schema.items() if k != "enum"} | {
            "anyOf": [{"enum": schema["enum"]}, _PARAMETER]
        }
    return schema | {"type": ["string", "number", "null"]}
