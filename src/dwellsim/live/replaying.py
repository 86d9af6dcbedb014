"""Publishes a stored run to a broker, as it was or would have been published live."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from dwellsim.core.errors import InputError, Problems, SourceLocation
from dwellsim.core.options import Option, mark
from dwellsim.core.specs.base import checked
from dwellsim.engine.pacing import paced_clock
from dwellsim.live.link import as_link
from dwellsim.live.publisher import Publisher
from dwellsim.messages import Reading
from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.nodes.zigbee.gateway import ZigbeeGateway
from dwellsim.options.model import takes
from dwellsim.options.running import ReplayOptions
from dwellsim.retrieval.web import epoch_us
from dwellsim.runs.folder import as_run
from dwellsim.runs.queries import connected, rows_of

# At one instant, inner activities end before outer ones, and then outer ones start before inner.
# `other` is when a reading was reported, an activity began, or something happened to a thing.
_EVENTS = """
SELECT epoch_us(received) - {start} AS at, {reading} AS turn, sensor AS subject, seq,
    epoch_us(time) - {start} AS sensed, property AS name, value, text, cause,
    epoch_us(reported) - {start} AS other FROM readings WHERE received IS NOT NULL
UNION ALL BY NAME SELECT epoch_us(start_time) - {start} AS at, 1 + depth AS turn, agent AS subject,
    depth AS seq, activity AS name, epoch_us(start_time) - {start} AS other FROM activities
UNION ALL BY NAME SELECT epoch_us(end_time) - {start} AS at, -1 - depth AS turn, agent AS subject,
    depth AS seq, activity AS name, epoch_us(start_time) - {start} AS other FROM activities
UNION ALL BY NAME SELECT epoch_us(received) - {start} AS at, {thing} AS turn, thing AS subject,
    row_number() OVER () AS seq, event AS name, state AS text, space AS cause, via,
    epoch_us(time) - {start} AS other FROM things WHERE received IS NOT NULL AND sensor IS NULL
ORDER BY "at", turn, subject, seq
"""
_THING, _READING = 1_000_000, 1_000_001


@takes(ReplayOptions)
def replay(options: ReplayOptions) -> dict[str, Any]:
    """Publish a stored run's readings, activities and events of things, and return a summary."""
    run, link = as_run(options.run), as_link(options.link)
    if link.lockstep:
        message = "a stored run cannot take commands, so it has no steps. Run the scenario instead."
        raise InputError.at(Option.LOCKSTEP, message)
    if not any(map(run.parts, ("readings", "activities", "things"))):
        raise InputError.at(str(run.path), "this run has no readings or activities to replay.")
    changed = {key.removeprefix("mqtt."): value for key, value in (options.settings or {}).items()}
    given = run.info.get("mqtt", {}) | changed
    spec = checked(MqttSpec, given, Problems(lambda path: SourceLocation(mark(str(path[0])))))
    pace = paced_clock(options.speed)
    with (
        link.session(run.info | {"sensors": run.sensors}, spec, commandable=False) as session,
        connected(run) as database,
    ):
        session.connect()
        gateway = session.publisher.gateway = _gateway(run.info, spec)
        query = _EVENTS.format(start=epoch_us(run.start), thing=_THING, reading=_READING)
        events = groupby(rows_of(database.sql(query)), lambda row: row[:4])
        now = None
        for (time, turn, subject, seq), rows in events:
            if now is None:  # only now, since sorting takes a while
                session.begin(pace, lambda: False)
            while gateway and (due := gateway.next_time) < time:
                now = session.wait(now or 0, due, lambda: False)
                for packet in gateway.due(due):
                    session.publisher.forward(packet)
            now = session.wait(now or 0, time, lambda: False)
            _publish(session.publisher, time, turn, subject, seq, rows)
        session.finish()
        return session.summary() | {"notes": session.notes()}


def _gateway(info: Mapping[str, Any], spec: MqttSpec) -> ZigbeeGateway | None:
    """The Zigbee2MQTT bridge of the building's sensors. A stored run takes no commands."""
    if not spec.zigbee2mqtt:
        return None
    sensors = {name: about for name, about in info["sensors"].items() if about["type"] != "rssi"}
    return ZigbeeGateway(spec, info["name"], sensors, {}, {})


def _publish(
    publisher: Publisher, time: int, turn: int, subject: str, seq: int, rows: Iterator[Any]
) -> None:
    parts = list(rows)
    sensed, name, _, text, cause, other, via = parts[0][4:]
    if turn == _READING:
        values = {
            name: value if text is None else text for name, value, text in (p[5:8] for p in parts)
        }
        publisher.unsimulated_reading(time, Reading(sensed, subject, seq, values, cause, other))
    elif turn == _THING:
        publisher.thing(subject, other, name, text, cause, via)
    else:
        publisher.activity(subject, name, other, time, turn > 0, seq)
