"""The web of a run that is going on, shared between the run's thread and the server's."""

import threading
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import pyarrow as pa

from dwellsim.engine.live_run import LiveRun
from dwellsim.fleet.layer import FleetLayer
from dwellsim.fleet.moving import ACTIONS
from dwellsim.messages.mqtt import Publish
from dwellsim.retrieval.web import Entity, WebOfThings, epoch_us

CHANGES_KEPT = 100_000


class WebChange(NamedTuple):
    serial: int
    entity: Entity
    time: int
    exists: bool


class WebAction(NamedTuple):
    """It publishes `payload`, or with None its input, which fits `schema`."""

    topic: str
    payload: str | None
    schema: dict[str, Any] | None = None


class LiveWeb:
    """A Watcher. Hold `lock` to read `web` or `changes`."""

    def __init__(self, on_ready: Callable[[], object]) -> None:
        self.lock, self.on_ready = threading.Lock(), on_ready
        self.ready = self.over = False
        self.changes: deque[WebChange] = deque(maxlen=CHANGES_KEPT)
        self.serial = 0
        self._rows: list[tuple[str, pa.RecordBatch]] = []
        self._changed: dict[Entity, None] = {}

    def begin(self, live: LiveRun) -> None:
        self.live, self.scenario = live, live.scenario
        fleet = live.world.models(FleetLayer)
        self.in_fleet = frozenset(fleet.source.register.things if fleet else ())
        if not self.ready:  # or else this is an edit, and the web goes on
            self.web = WebOfThings(epoch_us(live.scenario.spec.start))

    def take(self, table: str, rows: pa.RecordBatch) -> None:
        self._rows.append((table, rows))

    def reached(self, now: int) -> None:
        """All rows of a stretch show at once, so nobody sees a half-made state."""
        with self.lock:
            for table, rows in self._rows:
                self.web.add(table, rows)
            for entity in sorted(self._changed, key=lambda entity: entity.changed):
                self.serial += 1
                self.changes.append(WebChange(self.serial, entity, entity.changed, entity.exists))
            self._rows.clear()
            self._changed.clear()
            self.now = self.web.start + now
        if not self.ready:
            self.web.on_change, self.ready = self._changed.setdefault, True
            self.on_ready()

    def latest(self, sensor: Entity) -> Mapping[str, object]:
        """Empty if it is not known. A two-state gauge that has said nothing is at rest."""
        sensed = self.scenario.equipment.sensors.get(sensor.entity)
        at_rest = sensed and sensed.states and not sensor.observations
        return sensed.properties if sensed and at_rest else sensor.latest()

    def actions(self, entity: Entity) -> dict[str, WebAction]:
        """A fleet's thing can be sent off and so on; a building has its actuators and commands."""
        equipment = self.scenario.equipment
        topics, found = equipment.topics, {}
        if entity.level == "thing" and entity.entity in self.in_fleet:
            return {
                name: WebAction(topics.own("things", entity.entity, "set"), name)
                for name in ACTIONS
            }
        for sensor in entity.members():
            if (
                (sensed := equipment.sensors.get(sensor.entity))
                and sensor.level == "sensor"
                and sensed.commands
            ):
                schema = {"type": "string", "enum": list(sensed.commands)}
                found[sensor.entity] = WebAction(
                    topics.own("sensors", sensor.entity, "set"), None, schema
                )
        for name, actuator in equipment.actuators.items():
            own = (
                entity.entity == name
                if actuator.type == "switch"
                else entity.entity == actuator.room
            )
            if own and entity.level == ("thing" if actuator.type == "switch" else "subspace"):
                least, most = actuator.scale
                scale = {"type": "number", "minimum": least, "maximum": most}
                switch = {"type": "string", "enum": ["ON", "OFF"]}
                found[name] = WebAction(
                    topics.command(name), None, switch if actuator.switched else scale
                )
        return found

    def publish(self, topic: str, payload: str) -> None:
        """As a message from outside, which the run records."""
        self.live.send(Publish(topic, payload, False))
