"""Reads Linac's three JSON files: the floor plan, the script and the simulator's settings."""

from collections.abc import Callable
from difflib import get_close_matches
from typing import Any

from pydantic import Field, model_validator

from dwellsim.core import limits
from dwellsim.core.errors import InputError, KeyPath, Problems, SourceLocation, quoted
from dwellsim.core.specs import Name, Spec, format_duration
from dwellsim.core.specs.base import checked
from dwellsim.core.textfiles.document import Document
from dwellsim.scenario.parameters import escape


class _Lenient(Spec):
    """Linac's editor saves keys that mean nothing here. Only a likely slip is refused."""

    @model_validator(mode="before")
    @classmethod
    def _without_foreign_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        known = cls.known_keys()
        missing = [key.casefold() for key in known if key not in given]
        return {
            key: value
            for key, value in given.items()
            if key in known or get_close_matches(key.casefold(), missing, cutoff=0.85)
        }


class _LinacTile(_Lenient):
    x: int
    y: int


class _LinacAgent(_Lenient):
    id: Name
    initialPosition: _LinacTile
    speed: float


class _LinacEntity(_Lenient):
    name: Name
    physicalArea: list[_LinacTile] = Field([])
    interactArea: list[_LinacTile] = Field([])
    walkable: bool = False


class _LinacSensor(_LinacEntity):
    type: str
    triggerFrequency: int | None = Field(None, ge=0, lt=2**63)


class _FloorPlan(_Lenient):
    tileSideLength: float
    width: int = Field(ge=1)
    height: int = Field(ge=1)
    walls: list[_LinacTile] = Field([])
    agents: list[_LinacAgent] = Field([])
    entities: list[_LinacEntity] = Field([])
    activeSensors: list[_LinacSensor] = Field([])
    passiveSensors: list[_LinacSensor] = Field([])


class LinacSettings(_Lenient):
    """Linac's file of simulator settings."""

    clock: str | None = None
    seed: int | None = None
    mqttOutput: bool = False
    rootTopic: str | None = None
    qualityOfService: int | None = None


def _has(data: object, *keys: str) -> bool:
    return isinstance(data, dict) and any(key in data for key in keys)


def is_floor_plan(data: object) -> bool:
    theirs = _has(data, "tileSideLength", "passiveSensors", "activeSensors", "agents")
    return theirs and not _has(data, "plan")


def is_script(data: object) -> bool:
    return _has(data, "input")


def is_settings(data: object) -> bool:
    return _has(data, "instantSimulation", "relativeTime", "mqttOutput", "clock")


def settings(document: Document) -> dict[str, object]:
    """The start, the seed and the form of its messages. Its broker is never taken over."""
    given = checked(LinacSettings, document.data, Problems(document.locate))
    seed = None if given.seed is None else given.seed % 2**63  # Java's seeds may be negative
    found: dict[str, object] = {"start": given.clock, "seed": seed}
    if given.mqttOutput:
        found["mqtt"] = {
            "topic": given.rootTopic,
            "payload": "linac",
            "qos": given.qualityOfService,
        }
    return {key: value for key, value in found.items() if value is not None}


def translate(document: Document) -> Callable[[KeyPath], SourceLocation]:
    """Rewrite a floor plan's data as a scenario's. Returns where each new value came from."""
    problems = Problems(document.locate)
    plan = checked(_FloorPlan, document.data, problems)
    if plan.width * plan.height > limits.TILES:
        message = f"the plan has more than the limit of {limits.TILES:,} tiles."
        raise InputError.at(document.locate(("width",)), message)
    rows = [bytearray(b"." * plan.width) for _ in range(plan.height)]
    for wall in plan.walls:
        if 0 <= wall.x < plan.width and 0 <= wall.y < plan.height:
            rows[wall.y][wall.x] = ord("#")

    came_from: dict[KeyPath, KeyPath] = {("plan", "tile"): ("tileSideLength",)}
    sections: dict[KeyPath, dict[str, Any]] = {
        ("plan", "objects"): {},
        ("sensors",): {},
        ("people",): {},
    }

    def add(section: KeyPath, name: str, origin: KeyPath, entry: dict[str, Any]) -> None:
        if name in sections[section]:
            problems.add(origin, f"the name {quoted(name)} is used twice. Rename one.")
        sections[section][name] = entry
        came_from[*section, name] = origin

    for number, entity in enumerate(plan.entities):
        add(("plan", "objects"), entity.name, ("entities", number), _areas(entity))
    for key in ("activeSensors", "passiveSensors"):
        for number, sensor in enumerate(getattr(plan, key)):
            entry = {"type": sensor.type.rpartition(".")[2]} | _areas(sensor)
            if key == "passiveSensors" and sensor.triggerFrequency is not None:
                if sensor.triggerFrequency < 1_000_000:
                    message = (
                        "triggerFrequency is a period in nanoseconds, at least 1000000 (1 ms)."
                    )
                    problems.add((key, number, "triggerFrequency"), message)
                entry["period"] = format_duration(round(sensor.triggerFrequency / 1_000))
            add(("sensors",), sensor.name, (key, number), entry)
    for number, agent in enumerate(plan.agents):
        entry = {"tile": [agent.initialPosition.x, agent.initialPosition.y], "speed": agent.speed}
        add(("people",), agent.id, ("agents", number), entry)
    problems.raise_any()

    objects, sensors, people = sections.values()
    drawn = "".join(f"{row.decode()}\n" for row in rows)
    ours = {"tile": plan.tileSideLength, "map": drawn, "objects": objects}
    document.data = escape({"plan": ours, "sensors": sensors, "people": people})
    renamed = {"tile": "initialPosition", "period": "triggerFrequency", "interact": "interactArea"}

    def locate(path: KeyPath) -> SourceLocation:
        for length in range(len(path), 0, -1):
            if path[:length] in document.origins:
                return document.origins[path[:length]]
            if path[:length] in came_from:
                inner = [renamed.get(str(key), key) for key in path[length : length + 1]]
                return document.locate((*came_from[path[:length]], *inner))
        return SourceLocation(document.file)

    return locate


def _areas(entity: _LinacEntity) -> dict[str, Any]:
    return {
        "tiles": [[tile.x, tile.y] for tile in entity.physicalArea],
        "interact": {"tiles": [[tile.x, tile.y] for tile in entity.interactArea]},
        "walkable": entity.walkable,
    }
