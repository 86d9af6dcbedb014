"""The state of a live run's web of things, shared by the run's thread and the server's."""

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
    """An entry in the feed of changes."""

    serial: int
    entity: Entity
    time: int
    exists: bool


class WebAction(NamedTuple):
    """An action of a thing. It publishes `payload`, or if that is None an input like `schema`."""

    topic: str
    payload: str | None
    schema: dict[str, Any] | None = None


class LiveWeb:
    """A Watcher that keeps the web of things up to date. Hold `lock` to read `web` or `changes`."""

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
        """Apply all new rows at once, so that no client sees a half-made state."""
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
        """A sensor's latest values, if any. One with states and no reading is in its first."""
        sensed = self.scenario.nodes.sensors.get(sensor.entity)
        at_rest = sensed and sensed.states and not sensor.observations
        return sensed.properties if sensed and at_rest else sensor.latest()

    def actions(self, entity: Entity) -> dict[str, WebAction]:
        """An entity's actions by name: a fleet's, or commands to actuators and active sensors."""
        checked_nodes = self.scenario.nodes
        topics, found = checked_nodes.topics, {}
        if entity.level == "thing" and entity.entity in self.in_fleet:
            return {
                name: WebAction(topics.own("things", entity.entity, "set"), name)
                for name in ACTIONS
            }
        for sensor in entity.members():
            if (
                (sensed := checked_nodes.sensors.get(sensor.entity))
                and sensor.level == "sensor"
                and sensed.commands
            ):
                schema = {"type": "string", "enum": list(sensed.commands)}
                found[sensor.entity] = WebAction(
                    topics.own("sensors", sensor.entity, "set"), None, schema
                )
        for name, actuator in checked_nodes.actuators.items():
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
        """Send a message into the run from outside. The run records it."""
        self.live.send(Publish(topic, payload, False))
