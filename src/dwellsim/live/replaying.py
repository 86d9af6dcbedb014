"""Publishes a stored run to a broker, as it was or would have been published live."""

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any

from dwellsim.errors import InputError, Place, Problems
from dwellsim.live.link import Mqtt
from dwellsim.live.publisher import Publisher
from dwellsim.messages import Reading
from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.runs import Run
from dwellsim.runs.pacing import paced_clock
from dwellsim.runs.queries import connected, rows_of
from dwellsim.specs.base import checked

# At one instant, inner activities end before outer ones, and then outer ones start before inner.
# `other` is when a reading was reported, or when an activity began.
_EVENTS = """
SELECT epoch_us(received) - {start} AS at, 1000000 AS turn, sensor AS subject, seq,
    epoch_us(time) - {start} AS sensed, property AS name, value, text, cause,
    epoch_us(reported) - {start} AS other FROM readings WHERE received IS NOT NULL
UNION ALL BY NAME SELECT epoch_us(start_time) - {start} AS at, 1 + depth AS turn, agent AS subject,
    depth AS seq, activity AS name, epoch_us(start_time) - {start} AS other FROM activities
UNION ALL BY NAME SELECT epoch_us(end_time) - {start} AS at, -1 - depth AS turn, agent AS subject,
    depth AS seq, activity AS name, epoch_us(start_time) - {start} AS other FROM activities
ORDER BY "at", turn, subject, seq
"""
_READING = 1_000_000


def replay(
    run: Run,
    link: Mqtt,
    *,
    speed: float | None = None,
    settings: Mapping[str, object] | None = None,
) -> dict[str, Any]:
    """Its readings and activities. `settings` replace keys of the scenario's `mqtt`."""
    if not run.parts("readings") and not run.parts("activities"):
        raise InputError.at(str(run.path), "this run has no readings or activities to replay.")
    given = run.info.get("mqtt", {}) | dict(settings or {})
    spec = checked(MqttSpec, given, Problems(lambda path: Place(f"--{path[0]}")))
    pace = paced_clock(speed)
    with (
        link.session(run.info | {"sensors": run.sensors}, spec, commandable=False) as session,
        connected(run) as database,
    ):
        start = round(run.start.timestamp() * 1_000_000)
        session.connect()
        events = groupby(rows_of(database.sql(_EVENTS.format(start=start))), lambda row: row[:4])
        now = None
        for (time, turn, subject, seq), rows in events:
            if now is None:  # only now, since sorting takes a while
                session.begin(pace, lambda: False)
            now = session.wait(now or 0, time, lambda: False)
            _publish(session.publisher, run, time, turn, subject, seq, rows)
        session.finish()
        return session.summary()


def _publish(
    publisher: Publisher,
    run: Run,
    time: int,
    turn: int,
    subject: str,
    seq: int,
    rows: Iterator[Any],
) -> None:
    parts = list(rows)
    *_, sensed, name, _, _, cause, other = parts[0]
    if turn != _READING:
        publisher.activity(subject, name, other, time, turn > 0, seq)
        return
    values = {name: value if text is None else text for *_, name, value, text, _, _ in parts}
    ordered = {name: values[name] for name in run.sensors[subject]["properties"] if name in values}
    publisher.reading(Reading(sensed, subject, seq, ordered, cause, other))
