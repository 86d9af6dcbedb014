"""The fields of each entity at one moment. Documents show them, and topics are judged by them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, starmap
from typing import NamedTuple

from dwellsim.core.units import MINUTE
from dwellsim.retrieval.web import Entity, WebOfThings

#: Latitude and longitude; or x, y and floor in a building. It is empty if unknown.
Position = tuple[float, ...]
#: A code such as 0042, or one of over 12 digits, is a text, so that it keeps every digit.
NUMBER = r"-?(?:0|[1-9][0-9]{0,11})(?:\.[0-9]+)?"
#: A capital right after the number, as in "4G", makes a name and not an amount.
_AMOUNT = re.compile(rf"({NUMBER})(?![A-Z])(?: ?([^\d\s.,:/+-].*))?")


class FieldValue(NamedTuple):
    """An attribute or a latest reading."""

    name: str
    value: float | str
    unit: str = ""


class EntityFields(NamedTuple):
    """What is known of one entity at one moment. Names of fields are `spoken`."""

    entity: Entity
    category: str
    #: Only things and sensors have one.
    state: str | None
    is_reachable: bool
    attributes: tuple[FieldValue, ...]
    readings: list[FieldValue]
    #: For an event such as "arrival", or a state such as "motion on", the minutes since the last.
    minutes_since: dict[str, int]
    #: The place from which it last departed.
    came_from: Entity | None
    free_seats: int | None
    position: Position
    ancestors: list[Entity]


@lru_cache(maxsize=10_000)
def spoken(name: str) -> str:
    return one_line(name.replace("_", " ").replace(":", " ")).lower()


def one_line(text: str) -> str:
    return " ".join(text.split())


def fields_at(web: WebOfThings, now: int) -> list[EntityFields]:
    """The fields of all entities that exist. `now` is in microseconds since 1970."""
    found: dict[Entity, EntityFields] = {}
    ancestors: dict[Entity | None, list[Entity]] = {None: []}
    for entity in web:
        if (parent := entity.parent) and parent not in ancestors:
            ancestors[parent] = [parent, *parent.ancestors()]
        departure = entity.last_events.get("departure")
        found[entity] = EntityFields(
            entity,
            spoken(entity.category),
            entity.state if entity.level in ("thing", "sensor") else None,
            not entity.offline,
            tuple(starmap(_attribute, entity.characteristics.items())),
            [],
            {kind: _minutes(now - each.time) for kind, each in entity.last_events.items()},
            departure.place if departure else None,
            entity.free_seats(),
            entity.position,
            ancestors[parent],
        )
    for sensor, fields in found.items():
        if sensor.level == "sensor" and sensor.state == "active" and fields.is_reachable:
            _add_readings(sensor, [fields, found[fields.ancestors[0]]], now)
    return list(found.values())


def _minutes(microseconds: int) -> int:
    """Rounded up, so that "at most 20" is true of exactly the last 20 minutes."""
    return -(-microseconds // MINUTE) if microseconds > 0 else 0


@lru_cache(maxsize=100_000)
def _attribute(name: str, text: str) -> FieldValue:
    amount = _AMOUNT.fullmatch(text := one_line(text))
    value = (float(amount[1]), amount[2] or "") if amount else (text, "")
    return FieldValue(spoken(name), *value)


def _add_readings(sensor: Entity, holders: list[EntityFields], now: int) -> None:
    """A reading counts for the sensor, and for the thing or place that it belongs to."""
    for name, value in sensor.observations[-1].values.items() if sensor.observations else ():
        if value is None:
            continue
        unit = "" if isinstance(value, str) else one_line(sensor.unit_of(name))
        reading = FieldValue(spoken(name), value, unit)
        for holder in holders:
            holder.readings.append(reading)
        for state, time in _state_ends(sensor, name, now) if isinstance(value, str) else ():
            key, minutes = spoken(f"{name} {state}"), _minutes(now - time)
            for holder in holders:
                holder.minutes_since[key] = min(holder.minutes_since.get(key, minutes), minutes)


def _state_ends(sensor: Entity, name: str, now: int) -> Iterator[tuple[str, int]]:
    """Each state that the sensor has reported, with the time until which it held."""
    reports = [
        (each.time, each.values[name]) for each in sensor.observations if name in each.values
    ]
    for (_, state), (until, _) in pairwise([*reports, (now, None)]):
        if isinstance(state, str):
            yield state, until
