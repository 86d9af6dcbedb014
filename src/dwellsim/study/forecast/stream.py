"""A live stream as a source. It goes by the readings' times, and in a silence by the wall clock."""

import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from dwellsim.core import limits
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.units import DAY, HOUR, SECOND
from dwellsim.live.subscriber import ReadingSubscriber
from dwellsim.messages.mqtt import Publish
from dwellsim.scenario import Scenario
from dwellsim.sensors.layer import SensorsLayer
from dwellsim.study.forecast.questions import ForecastQuestions
from dwellsim.study.forecast.sources import ForecastSource, later_start

_GRACE_S = 2.0  # how long a reading may take, by the wall clock, without being late
_WAKES_S = 0.05
Early = deque[tuple[datetime, str, Mapping[str, object]]]


def followed(questions: ForecastQuestions, scenario: Scenario) -> dict[str, dict[str, Any]]:
    """The sensors to subscribe to, with the details that a topic template needs."""
    sensors: dict[str, dict[str, Any]] = {}
    for channel in questions.channels:
        about: dict[str, Any] = {"type": channel.property, "properties": []}
        if mounted := channel.mounted:
            about |= {
                "type": mounted.sensor.type,
                "room": scenario.layer(SensorsLayer).room_of(mounted),
            }
        sensors.setdefault(channel.sensor, about)["properties"].append(channel.property)
    return sensors


def first_readings(
    questions: ForecastQuestions,
    scenario: Scenario,
    subscriber: ReadingSubscriber,
    speed: float,
    poll: Callable[[], object],
) -> tuple[datetime, Early]:
    """Wait for readings that show what time it is, and return that time and the readings.

    The list goes on filling until a StreamSource takes over. One sensor's clock may be wrong, so a
    time that fits neither the wall clock nor the scenario waits a while for a second sensor to
    agree.
    """
    early: Early = deque(maxlen=limits.READINGS_WAITING)
    clocks: dict[str, datetime] = {}
    plausible: list[datetime] = []

    def is_near(one: datetime, other: datetime) -> bool:
        return abs(one - other).total_seconds() * SECOND <= max(questions.leeway, HOUR)

    def keep(given: datetime | None, sensor: str, values: Mapping[str, object]) -> None:
        moment = given or datetime.now(UTC)
        early.append((moment, sensor, values))
        if not plausible:
            clocks.setdefault(sensor, moment)
            plausible.extend(t for s, t in clocks.items() if s != sensor and is_near(t, moment))
            if is_near(moment, datetime.now(UTC)) or later_start(scenario, moment) is None:
                plausible.append(moment)

    subscriber.on_reading = keep
    patience_s = questions.leeway / SECOND / speed if len(questions.channels.sensors) > 1 else 0
    silent_at = time.monotonic()
    while not plausible and not (early and time.monotonic() - silent_at >= patience_s):
        if not early:
            subscriber.offline_at, silent_at = None, time.monotonic()
        subscriber.pump(_WAKES_S)
        poll()
    return min(plausible, default=early[0][0]), early


class StreamSource(ForecastSource):
    """A source of readings from a broker.

    `speed` is how fast the building's clock runs, which matters only while it is silent.
    """

    def __init__(
        self,
        questions: ForecastQuestions,
        scenario: Scenario,
        subscriber: ReadingSubscriber,
        first: datetime,
        early: Early,
        duration: int | None,
        speed: float,
        poll: Callable[[], object],
    ) -> None:
        self.calendar = Calendar(scenario.spec.start)
        start = max(self.calendar.offset_of(first), 0)
        super().__init__(questions, start, start + duration if duration else None)
        self.title = f"the broker at {subscriber.connections.access.address}"
        self.subscriber, self.speed, self.poll = subscriber, speed, poll
        #: The time of the latest reading, and the wall clock's time when it came.
        self.latest, self.heard_at = start, time.monotonic()
        #: The sensor and time of a reading from far ahead.
        self.jump: tuple[str, int] | None = None
        for reading in early:
            self._take(*reading)
        subscriber.on_reading = self._take

    def fill(self, until: int) -> bool:
        subscriber = self.subscriber
        subscriber.pump()
        while (self._clock() if subscriber.offline_at is None else self.latest) < until:
            if subscriber.has_ended():
                return False
            subscriber.pump(_WAKES_S)
            self.poll()
        return True

    def is_ahead(self) -> bool:
        return self.latest >= self.inbox.now + self.questions.interval

    def send(self, packets: Sequence[Publish]) -> None:
        for packet in packets:
            self.subscriber.publish(packet.topic, packet.payload)

    def _clock(self) -> int:
        waited = max(time.monotonic() - self.heard_at - _GRACE_S, 0)
        return self.latest + round(waited * self.speed * SECOND)

    def _take(self, moment: datetime | None, sensor: str, values: Mapping[str, object]) -> None:
        channels, counts = self.questions.channels, self.inbox.counts
        taken = self.calendar.offset_of(moment or datetime.now(UTC))
        keys = {channels.numbers.get((sensor, name)): value for name, value in values.items()}
        found = {channel: value for channel, value in keys.items() if channel is not None}
        if not found:
            counts["unreadable"] += 1
        elif not self._is_plausible(sensor, taken):
            counts["from the future"] += len(found)
        else:
            for channel, value in found.items():
                self.inbox.add(taken, channel, channels.encode(channel, value))
            if taken > self.latest:
                self.latest, self.heard_at = taken, time.monotonic()

    def _is_plausible(self, sensor: str, taken: int) -> bool:
        """Whether a reading's time is plausible. A jump ahead needs a second sensor to agree."""
        usual = self.questions.leeway
        ahead = taken - self._clock() - round(_GRACE_S * self.speed * SECOND)
        if ahead <= usual:
            self.jump = None if taken > self.latest else self.jump
            return True
        jump, self.jump = self.jump, (sensor, taken)
        if jump is None or ahead > DAY:
            return False
        alone = len(self.questions.channels.sensors) == 1
        return (jump[0] != sensor or alone) and abs(taken - jump[1]) <= usual
