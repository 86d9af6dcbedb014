"""Replaces each sensor entry that has `rooms` by a sensor in each of those rooms."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from dwellsim.core import limits
from dwellsim.core.errors import KeyPath, Problems, SourceLocation, quoted, unknown
from dwellsim.core.specs.base import check_name
from dwellsim.scenario.checking import place_objects
from dwellsim.scenario.spec import ScenarioSpec
from dwellsim.sensors.kinds import Sensor
from dwellsim.space import Placer, PlanSpec, lay_out
from dwellsim.space.room_kinds import OTHER, room_kind, room_kinds

_ALL = "all"


def with_room_sensors(
    spec: ScenarioSpec, problems: Problems
) -> tuple[ScenarioSpec, dict[str, str]]:
    """The spec with those sensors in place of their entries; and for each of them, its entry.

    An entry that has the name ROOM_ENTRY itself stands in for the sensor of that room.
    """
    # A faulty entry has been left out, and a use of one of its sensors is not a further problem.
    faulty = problems.broken_names
    faulty |= {f"{room}_{entry}" for entry in faulty for room in spec.plan.rooms}
    if all(sensor.rooms is None for sensor in spec.sensors.values()):
        return spec, {}
    kinds = _kinds_of_rooms(spec.plan, problems)
    sensors: dict[str, Sensor] = {}
    entries: dict[str, str] = {}
    for entry, sensor in spec.sensors.items():
        if sensor.rooms is None:
            sensors[entry] = sensor
            continue
        path = ("sensors", entry, "rooms")
        for room in _rooms_among(kinds, sensor.rooms, entry, problems):
            name = f"{room}_{entry}"
            if name in spec.sensors and spec.sensors[name].rooms is None:
                continue
            if fault := _name_fault(name, entries, len(sensors)):
                problems.add(path, fault)
                break
            device = {"device": f"{room}_{sensor.device}"} if sensor.device else {}
            sensors[name] = sensor.model_copy(update={"room": room, "rooms": None} | device)
            entries[name] = entry
    problems.locate = partial(_locate, problems.locate, entries)
    return spec.model_copy(update={"sensors": sensors}), entries


def _locate(
    locate: Callable[[KeyPath], SourceLocation], entries: Mapping[str, str], path: KeyPath
) -> SourceLocation:
    """A problem with one of these sensors is reported at its entry."""
    if len(path) > 1 and path[0] == "sensors" and path[1] in entries:
        path = ("sensors", entries[str(path[1])], *path[2:])
    return locate(path)


def _kinds_of_rooms(plan: PlanSpec, problems: Problems) -> dict[str, str]:
    """The kind of each room. The plan is laid out only if furniture has to decide."""
    kinds = {name: room_kind(name, room.kind) for name, room in plan.rooms.items()}
    reported_later = Problems(problems.locate)
    if OTHER in kinds.values() and plan.objects and (layout := lay_out(plan, reported_later)):
        objects = place_objects(plan, Placer(layout, reported_later))
        return dict(zip(plan.rooms, room_kinds(plan, layout, objects), strict=True))
    return kinds


def _rooms_among(
    kinds: Mapping[str, str], wanted: list[str], entry: str, problems: Problems
) -> Iterator[str]:
    """The rooms of the wanted kinds, in the plan's order. A kind that none has is reported."""
    present = list(dict.fromkeys(kinds.values()))
    chosen = set(present) if _ALL in wanted else set()
    for word in wanted:
        kind = room_kind("", word)  # `lounge` is `living`
        if kind in present:
            chosen.add(kind)
        elif word != _ALL or not kinds:
            message = unknown("kind of room", word, present) if kinds else "the plan has no rooms."
            if word in kinds:
                message += f" For that one room, write room: {word}."
            problems.add(("sensors", entry, "rooms"), message)
    return (room for room, kind in kinds.items() if kind in chosen)


def _name_fault(name: str, entries: Mapping[str, str], count: int) -> str | None:
    """Why there cannot be a further sensor with this name, after `count` others."""
    if name in entries:
        return f"{quoted(entries[name])} makes a sensor {quoted(name)} too. Rename one of them."
    if count >= limits.ENTITIES:
        return f"it makes more than the limit of {limits.ENTITIES:,} sensors."
    try:
        check_name(name)
    except ValueError as error:
        return str(error)
    return None
