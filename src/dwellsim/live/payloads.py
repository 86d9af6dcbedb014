"""The topics and payloads of readings, of activities and of what happens to things."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from dwellsim.export.linac_payload import linac_payload
from dwellsim.messages import Reading
from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.nodes.topics import FIELD, Topics, level
from dwellsim.specs.calendar import Calendar

as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def tidy(value: object) -> object:
    """A whole number without its point, and no NaN, which JSON lacks."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else value if math.isfinite(value) else None
    return value


def as_text(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else as_json(tidy(value))


class Payloads:
    """`sensors` is as in run.json."""

    def __init__(
        self, spec: MqttSpec, topics: Topics, sensors: Mapping[str, Any], calendar: Calendar
    ) -> None:
        self.spec, self.sensors, self.calendar = spec, sensors, calendar
        self.apart = "{property}" in spec.topic
        self.topics = {
            (name, quantity): topics.sensor(name, about, quantity)
            for name, about in sensors.items()
            for quantity in about["properties"]
        }
        self.own = topics.own
        self.xes = Topics.of(topics.scenario, spec.xes_base, "")
        self.template = _Template(spec.payload)
        self._last: tuple[int, datetime, str] | None = None

    def reading(self, reading: Reading) -> Iterator[tuple[str, str]]:
        given, listed = reading.values, self.sensors[reading.sensor]["properties"]
        values = {name: tidy(given[name]) for name in listed if name in given}
        for part in [{name: value} for name, value in values.items()] if self.apart else (values,):
            yield self.topics[reading.sensor, next(iter(part))], self._payload(reading, part)

    def activity(
        self, person: str, name: str, began: int, time: int, starts: bool, depth: int
    ) -> tuple[str, str]:
        """As MQTT-XES. A case is a person and the day on which the activity began."""
        case = f"{person} {self.calendar.local(began).date()}"
        event = {
            "time:timestamp": self._moment(time)[1],
            "lifecycle:transition": "start" if starts else "complete",
            "org:resource": person,
            "depth": str(depth),
        }
        topic = "/".join([self.xes.base, *map(level, (self.xes.scenario, case, name))])
        return topic, as_json({"event": event, "trace": {"concept:name": case}})

    def thing(
        self, name: str, time: int, event: str, state: str, space: str | None, via: str | None
    ) -> tuple[str, str]:
        fields = {"time": self._moment(time)[1], "thing": name, "event": event, "state": state}
        return self.own("things", name), as_json(fields | {"space": space, "via": via})

    def _moment(self, time: int) -> tuple[datetime, str]:
        if self._last is None or self._last[0] != time:
            moment = self.calendar.local(time)
            self._last = time, moment, moment.isoformat(timespec="microseconds")
        return self._last[1:]

    def _payload(self, reading: Reading, values: dict[str, object]) -> str:
        form, (quantity, value) = self.spec.payload, next(iter(values.items()))
        if form == "value":
            return as_text(value if len(values) == 1 else values)
        about, (moment, time) = self.sensors[reading.sensor], self._moment(reading.reported)
        if form == "linac":
            return linac_payload(time[:26], about["class"], reading.sensor, values)
        fields = {
            "time": time,
            "sensor": reading.sensor,
            "seq": reading.seq,
            "value": value,
            "values": values,
            "cause": reading.cause,
        }
        if form == "json":
            return as_json(fields)
        unix = moment.timestamp()
        fields |= {"unix": unix, "unix_ms": int(unix * 1_000 + 1e-4), "property": quantity}
        return self.template.filled(fields | {"type": about["type"], "room": about.get("room")})


class _Template:
    """In one that is JSON, a field becomes a JSON value, or inside quotes a part of a string."""

    def __init__(self, text: str) -> None:
        self.parts = FIELD.split(text)
        self.is_json = bool(re.match(r'\s*(\{\s*"|\[)', text))
        self.quoted, inside = [], False
        for literal in self.parts[::2]:
            inside ^= re.sub(r"\\.", "", literal).count('"') % 2 == 1
            self.quoted.append(inside)

    def filled(self, fields: Mapping[str, object]) -> str:
        parts = list(self.parts)
        for number, name in enumerate(self.parts[1::2]):
            text = as_text(fields[name])
            if self.is_json:
                text = as_json(text)[1:-1] if self.quoted[number] else as_json(fields[name])
            parts[2 * number + 1] = text
        return "".join(parts)
