"""Writes the pages that follow from the code. Usage: python -m docs.generate"""

import json
from pathlib import Path

from typer.main import get_command

from dwellsim import limits
from dwellsim.cli.commands import app
from dwellsim.nodes.kinds import KINDS, ModelSpec
from dwellsim.people.resident import STEPS_A_SECOND
from dwellsim.retrieval.topics import Topic
from dwellsim.scenario.schema import json_schema
from dwellsim.sensors import ActiveSensor, Sensor
from dwellsim.sensors.catalogue import Catalogue
from dwellsim.sensors.gauges import Gauge
from dwellsim.space.furniture import FURNITURE

SECTIONS = {
    "Parameter": "parameters.NAME",
    "PlanSpec": "plan",
    "Room": "plan.rooms.NAME",
    "WallSpec": "plan.walls",
    "Door": "plan.doors.NAME",
    "Window": "plan.windows.NAME",
    "Stairs": "plan.stairs.NAME",
    "ObjectSpec": "plan.objects.NAME",
    "ClimateSpec": "climate",
    "OutdoorSpec": "climate.outdoor",
    "RoomClimate": "climate.rooms.NAME",
    "RoutineSpec": "routines.NAME",
    "Habit": "routines.NAME.activities.NAME",
    "PersonSpec": "people.NAME",
    "Anomaly": "people.NAME.anomalies",
    "Drift": "people.NAME.drift",
    "CrowdSpec": "crowds.NAME",
    "Waves": "crowds.NAME.waves",
    "Reaction": "crowds.NAME.on.MESSAGE",
    "Fault": "sensors.NAME.faults",
    "ActuatorSpec": "actuators.NAME",
    "NodeSpec": "nodes.NAME",
    "NodeFault": "nodes.NAME.faults",
    "MqttSpec": "mqtt",
    "Message": "mqtt.send",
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
    "Daily": "fleet.LEVEL.NAME.sensors.NAME.daily",
    "Contact": "fleet.LEVEL.NAME.contact",
    "UntilSpec": "until",
    "Crowded": "until.crowded",
    "ForecastSpec": "forecast",
    "PatternSpec": "forecast.patterns.NAME",
    "Throng": "forecast.patterns.NAME.crowded",
    "Measure": "forecast.patterns.NAME.countermeasure",
    "ExpectationSpec": "expect.NAME",
    "Test": "expect.NAME.when.NAME",
    "MetricSpec": "metrics.NAME",
}
LIMITS = {
    "Bytes in a scenario, plan or script": limits.FILE_BYTES,
    "Characters in a scenario written as YAML": limits.YAML_BYTES,
    "Values in a scenario, aliases counted in full": limits.VALUES,
    "Depth of nesting in a scenario, or of blocks in a script": limits.NESTING,
    "Characters in a name": limits.NAME_LENGTH,
    "Lines in all files of a real log": limits.LOG_ROWS,
    "Characters in one of its lines": limits.LINE,
    "Sensors in it": limits.LOG_SENSORS,
    "Days in an episode that is compared": limits.EPISODE_DAYS,
    "Hours in an episode that is replayed": limits.REPLAY_HOURS,
    "Residents in it": limits.EPISODE_RESIDENTS,
    "Places that its plan's motion sensors tell apart": limits.EPISODE_SPOTS,
    "Rooms, walls, doors, windows or stairs, each": limits.PLAN_PARTS,
    "Objects, sensors or people, each": limits.ENTITIES,
    "People in all crowds": limits.ENTITIES,
    "The crowds' exits and goals, times the plan's tiles": limits.FIELD_TILES,
    "Things in a fleet, or sensors": limits.THINGS,
    "Places in a fleet": limits.PLACES,
    "Events a second in a fleet": limits.FLEET_EVENTS_A_SECOND,
    "Points of a fleet's streets, times its places": limits.STREET_TABLE,
    "Subspaces among which a movement model chooses": limits.MODELLED_PLACES,
    "Calls in a week of a timetable": limits.CALLS,
    "Bytes in a GTFS feed or a Sweet Home 3D file, unpacked": limits.ARCHIVE_BYTES,
    "Bytes in a Sweet Home 3D file's `Home.xml`": limits.FILE_BYTES,
    "Its levels": limits.LEVELS,
    "Square metres in its rooms": limits.HOME_M2,
    "Its pieces of furniture": limits.PLAN_PARTS,
    "Meetings of its walls and rooms' sides on one floor": limits.CROSSINGS,
    "Topics": limits.TOPICS,
    "New devices of one kind, for `place`": limits.PLACED_DEVICES,
    "Metres that its sensors see": limits.PLACED_RANGE_M,
    "Its `--seeds`": limits.PLACING_SEEDS,
    "Days in each of its runs": limits.PLACING_DAYS,
    "Thing Descriptions in one answer": limits.DESCRIPTIONS,
    "Copies in a forecast, or seeds that it simulates to learn from": limits.COPIES,
    "Places of all its patterns": limits.FORECAST_PLACES,
    "Intervals in its horizon": limits.HORIZON_INTERVALS,
    "Readings that wait for it; more are dropped and counted": limits.READINGS_WAITING,
    "Examples times features that a predictor learns from": limits.LEARNED_VALUES,
    "Bytes in a stored predictor": limits.PREDICTOR_BYTES,
    "Radios": limits.RADIOS,
    "Frames a second of all periodic traffic": limits.FRAMES_A_SECOND,
    "Bytes in one answer of an outside simulator": limits.ANSWER_BYTES,
    "Nodes": limits.NODES,
    "Nodes that agree in one zone": limits.ZONE_NODES,
    "Models in a node": limits.MODELS,
    "Bytes in a message from outside": limits.PAYLOAD_BYTES,
    "Messages from outside that wait while the broker holds a run back": limits.INPUTS_WAITING,
    "Clients, with `--client-per-sensor`": limits.CLIENTS,
    "Bytes of a deployed node's settings and replayed rows": limits.BOARD_BYTES,
    "Corners of a polygon": limits.CORNERS,
    "Tiles in the box round all floors": limits.TILES,
    "Length of all walls, in tiles": limits.WALL_TILES,
    "Tiles in the areas of all objects and sensors": limits.AREA_TILES,
    "Years in a run": limits.YEARS,
    "Instructions that one person runs, in a run with no duration": limits.INSTRUCTIONS,
    "Steps of a script in one simulated second": STEPS_A_SECOND,
    "Metrics": limits.METRICS,
    "Runs in a batch": limits.BATCH_RUNS,
    "Keys that it varies": limits.VARIED,
    "Its `--workers`": limits.WORKERS,
    "Bytes in a request to the studio": limits.UPLOAD_BYTES,
    "Runs that the studio has going at once": limits.LIVE_RUNS,
    "Slots for Linac's REST calls": limits.LINAC_SLOTS,
    "Seconds for the studio to check, import or export": limits.JOB_SECONDS,
    "Seconds for SQL over HTTP, or in a metric": limits.QUERY_SECONDS,
    "Bytes of memory for it; over HTTP on Linux, twice that for its process": limits.QUERY_BYTES,
    "Rows of its answer as JSON; as CSV it has all": limits.QUERY_ROWS,
    "Problems reported at once": limits.PROBLEMS,
}


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def code(names):
    return ", ".join(f"`{name}`" for name in names)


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
            about += f" From {part.get('minimum', 0):g} to {part['maximum']:,.0f}."
    default = field.get("default")
    shown = "" if default in (None, {}, []) else f"`{json.dumps(default).strip(chr(34))}`"
    return [f"`{name}`", "required" if required else shown, about]


def keys(definition, wanted=lambda name: True):
    required = definition.get("required", [])
    fields = definition["properties"].items()
    rows = [key_row(name, field, name in required) for name, field in fields if wanted(name)]
    return table(["Key", "Default", "Meaning"], rows) if rows else ""


def commands():
    for name, command in get_command(app).commands.items():
        arguments = [p.metavar for p in command.params if p.param_type_name == "argument"]
        rows = [
            [f"`{p.opts[0]}{f' {p.metavar}' if p.metavar else ''}`", p.help]
            for p in command.params
            if p.param_type_name == "option"
        ]
        yield from (f"### `dwellsim {' '.join([name, *arguments])}`", command.help)
        yield table(["Option", "Meaning"], rows) if rows else ""


def sensor_types(definitions):
    for name, kind in Catalogue().kinds.items():
        family = (
            "Gauge" if issubclass(kind, Gauge) else kind.__base__.__name__.removesuffix("Sensor")
        )
        yield f"### `{name}`"
        yield f"{family}. {kind.__doc__}"
        yield f"Commands: {code(kind.commands)}." if issubclass(kind, ActiveSensor) else ""
        yield table(
            ["Property", "Holds"], [[f"`{p}`", text] for p, text in kind.properties.items()]
        )
        yield keys(definitions[kind.__name__], lambda key: key not in Sensor.model_fields)


def model_types(definitions):
    for kind in KINDS:
        yield from (f"### `type: {kind.type_name()}`", kind.__doc__)
        yield keys(definitions[kind.__name__], lambda key: key not in ModelSpec.model_fields)


def reference():
    schema = json_schema()
    definitions = schema["$defs"]
    parts = ["# Reference", "<!-- Written by `make docs`. Edit the code, not this page. -->"]
    parts += ["## Commands", *commands(), "## Scenario", schema["description"], keys(schema)]
    for name, heading in SECTIONS.items():
        parts += [f"### `{heading}`", definitions[name]["description"], keys(definitions[name])]
    parts += ["### `sensors.NAME`", Sensor.__doc__, keys(Sensor.model_json_schema())]
    parts += [
        "### `nodes.NAME.models.NAME`",
        ModelSpec.__doc__,
        keys(ModelSpec.model_json_schema()),
    ]
    parts += ["## Topics", Topic.__doc__, keys(Topic.model_json_schema())]
    parts += ["## Sensor types", *sensor_types(definitions)]
    parts += ["## Model types", *model_types(definitions)]
    kinds = [
        [f"`{kind}`", *(f"{n:g}" if n else "" for n in draws)] for kind, draws in FURNITURE.items()
    ]
    parts += [
        "## Kinds of object",
        table(["Kind", "`power`", "`standby`", "`water`", "`vapour`"], kinds),
    ]
    parts += ["## Limits", table(["What", "At most"], [[w, f"{n:,}"] for w, n in LIMITS.items()])]
    return "\n\n".join(part for part in parts if part) + "\n"


def pages():
    schema = json.dumps(json_schema(), indent=1, ensure_ascii=False) + "\n"
    return {"reference.md": reference(), "scenario.schema.json": schema}


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
