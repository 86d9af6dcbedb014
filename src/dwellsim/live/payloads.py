"""The topics and payloads of readings, of activities and of what happens to things."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.units import SECOND
from dwellsim.export.linac_payload import linac_payload
from dwellsim.messages import Reading
from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.nodes.payload_words import READING_KEYS, PayloadWords
from dwellsim.world.mqtt_topics import FIELD, MqttTopics, level

as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def json_ready(value: object) -> object:
    """The value for JSON: a whole number without its point, and None in place of NaN."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else value if math.isfinite(value) else None
    return value


def as_text(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else as_json(json_ready(value))


def _plain_json(value: object) -> str:
    """The same as `as_json`, which takes several times as long over a finite number or None."""
    if value is None:
        return "null"
    return repr(value) if type(value) in (int, float) else as_json(value)


class Payloads:
    """The maker of each message's topic and payload. `sensors` is as in run.json."""

    def __init__(
        self, spec: MqttSpec, topics: MqttTopics, sensors: Mapping[str, Any], calendar: Calendar
    ) -> None:
        self.spec, self.sensors, self.calendar = spec, sensors, calendar
        self.apart = "{property}" in spec.topic
        self.words = words = PayloadWords(spec.keys, spec.values)
        self.topics = {
            (name, quantity): topics.sensor(name, about, words.key(quantity))
            for name, about in sensors.items()
            for quantity in about["properties"]
        }
        self.own = topics.own
        self.xes = MqttTopics.of(topics.scenario, spec.xes_base, "", topics.home)
        self.template = _Template(spec.payload)
        #: The latest whole second, and its text before and after the fraction.
        self._second: tuple[int | None, str, str] = None, "", ""

    def reading(self, reading: Reading) -> Iterator[tuple[str, str]]:
        given, listed = reading.values, self.sensors[reading.sensor]["properties"]
        values = {name: json_ready(given[name]) for name in listed if name in given}
        for part in [{name: value} for name, value in values.items()] if self.apart else (values,):
            topic = self.topics[reading.sensor, next(iter(part))]
            yield topic, self._payload(reading, self.words.spelled(part) if self.words else part)

    def activity(
        self, person: str, name: str, began: int, time: int, starts: bool, depth: int
    ) -> tuple[str, str]:
        """The topic and payload in MQTT-XES. A case is a person and the day that it began."""
        case = f"{person} {self.calendar.local(began).date()}"
        event = {
            "time:timestamp": self._timestamp(time),
            "lifecycle:transition": "start" if starts else "complete",
            "org:resource": person,
            "depth": str(depth),
        }
        topic = "/".join([self.xes.base, *map(level, (self.xes.scenario, case, name))])
        return topic, as_json({"event": event, "trace": {"concept:name": case}})

    def thing(
        self, name: str, time: int, event: str, state: str, space: str | None, via: str | None
    ) -> tuple[str, str]:
        fields = {"time": self._timestamp(time), "thing": name, "event": event, "state": state}
        return self.own("things", name), as_json(fields | {"space": space, "via": via})

    def _timestamp(self, time: int) -> str:
        """The local time in ISO 8601. The calendar is asked only once for each second."""
        second, fraction = divmod(time + self.calendar.start.microsecond, SECOND)
        if second != self._second[0]:
            text = self.calendar.local(time).isoformat(timespec="seconds")
            self._second = second, text[:19], text[19:]
        _, clock, zone = self._second
        return f"{clock}.{fraction:06}{zone}"

    def _payload(self, reading: Reading, values: dict[str, object]) -> str:
        form, (quantity, value) = self.spec.payload, next(iter(values.items()))
        if form == "value":
            return as_text(value if len(values) == 1 else values)
        about, time = self.sensors[reading.sensor], self._timestamp(reading.reported)
        if form == "json" and self.spec.keys:
            parts = time, reading.sensor, reading.seq, value, values, reading.cause
            return as_json(dict(zip(map(self.words.key, READING_KEYS), parts, strict=True)))
        if form == "json":
            first = _plain_json(value)
            listed = as_json(values) if len(values) > 1 else f"{{{as_json(quantity)}:{first}}}"
            return (
                f'{{"time":"{time}","sensor":{as_json(reading.sensor)},"seq":{reading.seq},'
                f'"value":{first},"values":{listed},"cause":{_plain_json(reading.cause)}}}'
            )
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
        unix = self.calendar.local(reading.reported).timestamp()
        fields |= {"unix": unix, "unix_ms": int(unix * 1_000 + 1e-4), "property": quantity}
        fields["home"] = self.spec.home or 0
        return self.template.filled(fields | {"type": about["type"], "room": about.get("room")})


class _Template:
    """A user's payload with {fields} in it.

    If it is JSON, a field becomes a JSON value, or a part of a string if it stands in quotes.
    """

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
