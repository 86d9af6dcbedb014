"""Writes the pages that follow from the code. Usage: python -m docs.generate"""

import inspect
import json
import re
from pathlib import Path

from dwellsim.cli.commands import COMMANDS, load_command
from dwellsim.core import limits
from dwellsim.nodes.kinds import KINDS, ModelSpec
from dwellsim.radio.standards.catalogue import StandardCatalogue
from dwellsim.retrieval.topics import SearchTopic
from dwellsim.scenario.schema import json_schema
from dwellsim.sensors import ActiveSensor, Sensor
from dwellsim.sensors.catalogue import SensorCatalogue
from dwellsim.sensors.gauges import Gauge
from dwellsim.space.furniture import FURNITURE

SECTIONS = {
    "Parameter": "parameters.NAME",
    "PlanSpec": "plan",
    "RoomSpec": "plan.rooms.NAME",
    "WallSpec": "plan.walls",
    "DoorSpec": "plan.doors.NAME",
    "WindowSpec": "plan.windows.NAME",
    "StairsSpec": "plan.stairs.NAME",
    "ObjectSpec": "plan.objects.NAME",
    "ClimateSpec": "climate",
    "OutdoorSpec": "climate.outdoor",
    "RoomClimate": "climate.rooms.NAME",
    "RoutineSpec": "routines.NAME",
    "Habit": "routines.NAME.activities.NAME",
    "PersonSpec": "people.NAME",
    "TraitsSpec": "people.NAME.traits",
    "Spell": "people.NAME.ill, people.NAME.away",
    "Anomaly": "people.NAME.anomalies",
    "Drift": "people.NAME.drift",
    "JointSpec": "together.NAME",
    "JointTask": "together.NAME.before, during, after, missed",
    "CrowdSpec": "crowds.NAME",
    "Waves": "crowds.NAME.waves",
    "Reaction": "crowds.NAME.on.MESSAGE",
    "SensorFault": "sensors.NAME.faults",
    "ActuatorSpec": "actuators.NAME",
    "NodeSpec": "nodes.NAME",
    "NodeFault": "nodes.NAME.faults",
    "MqttSpec": "mqtt",
    "ScheduledMessage": "mqtt.send",
    "RadioSpec": "radios.NAME",
    "Traffic": "radios.NAME.send",
    "Battery": "radios.NAME.battery",
    "Outage": "radios.NAME.outages",
    "PropagationSpec": "propagation",
    "DroneSpec": "drones.NAME",
    "AlertSpec": "alerts.NAME",
    "Fire": "simulators.NAME, type: fire",
    "Outside": "simulators.NAME, type: outside",
    "FleetSpec": "fleet",
    "PlaceSpec": "fleet.zones.NAME, fleet.spaces.NAME",
    "SubspaceSpec": "fleet.subspaces.NAME",
    "ThingSpec": "fleet.things.NAME",
    "Arrivals": "fleet.things.NAME.arrivals",
    "FleetSensor": "fleet.LEVEL.NAME.sensors.NAME",
    "DailyProfile": "fleet.LEVEL.NAME.sensors.NAME.daily",
    "ContactDetails": "fleet.LEVEL.NAME.contact",
    "UntilSpec": "until",
    "Crowded": "until.crowded",
    "ForecastSpec": "forecast",
    "PatternSpec": "forecast.patterns.NAME",
    "CrowdingSpec": "forecast.patterns.NAME.crowded",
    "CountermeasureSpec": "forecast.patterns.NAME.countermeasure",
    "ExpectationSpec": "expect.NAME",
    "ValueTest": "expect.NAME.when.NAME",
    "MetricSpec": "metrics.NAME",
}
FAMILIES = {
    "Gauge": "a [gauge](sensors.md#gauges)",
    "Passive": "a [passive sensor](sensors.md#linacs-sensors)",
    "Periodic": "a [periodic sensor](sensors.md#linacs-sensors)",
    "Active": "an [active sensor](sensors.md#linacs-sensors)",
}
#: What each limit is of, by its name.
LIMITS = {
    name: what
    for what, name in re.findall(r"^#: (.*)\n(\w+) =", inspect.getsource(limits), re.MULTILINE)
}


def sections(schema):
    """SECTIONS, and each top-level key whose class is not among those."""
    found = dict(SECTIONS)
    for key, field in schema["properties"].items():
        classes = re.findall(r'"#/\$defs/(\w+)"', json.dumps(field))
        if len(classes) == 1:
            found.setdefault(classes[0], f"{key}.NAME" if "additionalProperties" in field else key)
    return found


def summary(kind):
    """A class's docstring as one paragraph."""
    return " ".join(kind.__doc__.split())


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def code(names):
    return ", ".join(f"`{name}`" for name in names)


def number(value):
    return (
        f"{value:g}".replace("e+0", "e").replace("e+", "e")
        if abs(value) >= 1e9
        else f"{value:,.10g}"
    )


def key_row(name, field, required):
    about = field.get("description", "")
    for part in (field, *field.get("anyOf", [])):
        if (
            name
            in (
                "material",
                "type",
                "driver",
                "method",
                "direction",
                "movement",
                "by",
                "prediction",
                "find",
                "state",
                "answer",
            )
            and "enum" in part
        ):
            about += f" One of {code(part['enum'])}."
        if name != "floor" and "maximum" in part:
            about += f" From {number(part.get('minimum', 0))} to {number(part['maximum'])}."
        most = part.get("maxProperties") or part.get("maxItems") or part.get("maxLength")
        if most and most != part.get("minItems"):
            about += f" At most {most:,}{' characters' if 'maxLength' in part else ''}."
    default = field.get("default")
    shown = "" if default in (None, {}, []) else f"`{json.dumps(default).strip(chr(34))}`"
    return [f"`{name}`", "required" if required else shown, about]


def keys(definition, wanted=lambda name: True):
    required = definition.get("required", [])
    fields = definition["properties"].items()
    rows = [key_row(name, field, name in required) for name, field in fields if wanted(name)]
    return table(["Key", "Default", "Meaning"], rows) if rows else ""


def commands():
    for name in COMMANDS:
        command = load_command(name)
        arguments = [p.metavar for p in command.params if p.param_type_name == "argument"]
        rows = [
            [f"`{p.opts[0]}{f' {p.metavar}' if p.metavar else ''}`", p.help]
            for p in command.params
            if p.param_type_name == "option"
        ]
        yield from (f"### `dwellsim {' '.join([name, *arguments])}`", command.help)
        yield table(["Option", "Meaning"], rows) if rows else ""


def sensor_types(definitions):
    for name, kind in SensorCatalogue().kinds.items():
        family = (
            "Gauge" if issubclass(kind, Gauge) else kind.__base__.__name__.removesuffix("Sensor")
        )
        yield f"### `{name}`"
        yield f"{summary(kind)} It is {FAMILIES[family]}."
        yield f"Commands: {code(kind.commands)}." if issubclass(kind, ActiveSensor) else ""
        yield table(
            ["Property", "Holds"], [[f"`{p}`", text] for p, text in kind.properties.items()]
        )
        yield keys(definitions[kind.__name__], lambda key: key not in Sensor.model_fields)


def model_types(definitions):
    for kind in KINDS:
        yield from (f"### `type: {kind.type_name()}`", summary(kind))
        yield keys(definitions[kind.__name__], lambda key: key not in ModelSpec.model_fields)


def radio_types():
    header = ["`type`", "Also", "Channels", "`power`", "`sensitivity`", "`rate`", "`queue`"]
    rows = []
    for each in StandardCatalogue().kinds.values():
        channels = each.channels_in_words() if each.access.has_hub_channel else ""
        levels = [f"{n:g}" * each.access.wireless for n in (each.power_dbm, each.sensitivity_dbm)]
        rates = ", ".join(f"{rate.mbps:g}" for rate in each.rates)
        names = code([each.name]), code(each.aliases)
        rows.append([*names, channels, *levels, rates, f"{each.queue_frames:,}"])
    return table(header, rows)


def reference():
    schema = json_schema()
    definitions = schema["$defs"]
    parts = [
        "# Commands and keys",
        "<!-- Written by `make docs`. Edit the code, not this page. -->",
        "This page lists every [command](#commands), every key of a [scenario](#scenario), the "
        "types of [sensor](#sensor-types), [model](#model-types) and [radio](#radio-types), the "
        "[kinds of object](#kinds-of-object), and the [limits](#limits). In a heading, `NAME` "
        "stands for a name that you choose.",
    ]
    parts += ["## Commands", *commands(), "## Scenario", schema["description"], keys(schema)]
    for name, heading in sections(schema).items():
        parts += [f"### `{heading}`", definitions[name]["description"], keys(definitions[name])]
    parts += ["### `sensors.NAME`", summary(Sensor), keys(Sensor.model_json_schema())]
    parts += [
        "### `nodes.NAME.models.NAME`",
        summary(ModelSpec),
        keys(ModelSpec.model_json_schema()),
    ]
    parts += ["## Topics", summary(SearchTopic), keys(SearchTopic.model_json_schema())]
    parts += ["## Sensor types", *sensor_types(definitions)]
    parts += ["## Model types", *model_types(definitions)]
    parts += ["## Radio types", radio_types()]
    kinds = [
        [f"`{kind}`", *(f"{n:g}" if n else "" for n in draws)] for kind, draws in FURNITURE.items()
    ]
    parts += [
        "## Kinds of object",
        "These are the defaults of [an object's keys](#planobjectsname) for each kind. For an "
        "[appliance with cycles](appliances.md), they are means.",
        table(["Kind", "`power`", "`standby`", "`water`", "`vapour`"], kinds),
    ]
    rows = [[what, f"{getattr(limits, name):,}"] for name, what in LIMITS.items()]
    others = "The limits of a single key are given with that key, above."
    parts += ["## Limits", table(["What", "At most"], rows), others]
    return "\n\n".join(part for part in parts if part) + "\n"


def pages():
    schema = json.dumps(json_schema(), indent=1, ensure_ascii=False) + "\n"
    return {"reference/commands-and-keys.md": reference(), "scenario.schema.json": schema}


if __name__ == "__main__":
    for name, text in pages().items():
        (Path(__file__).parent / name).write_text(text, encoding="utf-8")
