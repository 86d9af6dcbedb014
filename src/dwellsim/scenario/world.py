"""Builds the models of a scenario's layers into one coupled model."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from dwellsim.core.errors import KeyPath
from dwellsim.core.plugins import naming_faults
from dwellsim.devices.replay import Replay
from dwellsim.devs import Coupled, Port, Simulator, WiringError
from dwellsim.messages import topics
from dwellsim.messages.home import IntervalMark
from dwellsim.messages.rows import INTERVALS, Rows, interval_rows
from dwellsim.messages.topics import Carried, Topic
from dwellsim.scenario.checked import Scenario
from dwellsim.world.builder import WorldBuilder, WorldOptions, check_topic, connection
from dwellsim.world.declarations import ScheduledChange
from dwellsim.world.layer import Layer, Models
from dwellsim.world.outside import OutsideSimulator

if TYPE_CHECKING:
    from dwellsim.world.handover import Handover
    from dwellsim.world.merging import StateMerger


class World(Coupled):
    """The coupled model of a whole scenario, ready for a Simulator.

    Code outside it listens to topics, and sends on them. Readings are sent as they happen only for
    the `announced` sensors, and for those that a model waits for. MQTT messages can come in only
    if it is `open`. `partners` are the simulators in other processes, by name. `length` is
    how long it is to run, or 0 if that is not known.
    """

    @naming_faults()
    def __init__(
        self,
        scenario: Scenario,
        seed: int,
        announced: Collection[str] = (),
        open: bool = False,
        partners: Mapping[str, OutsideSimulator] | None = None,
        length: int = 0,
    ) -> None:
        super().__init__("world")
        self.site = scenario.site
        options = WorldOptions(announced, open, partners or {}, length)
        builder = WorldBuilder(self, scenario.site, scenario.declared, seed, options)
        built = [(layer, layer.build(builder)) for layer in scenario.layers]
        self._built = [(layer, models) for layer, models in built if models is not None]
        marks = _marks_of(scenario.declared.changes)
        self._changes = Replay("scheduled changes", marks) if marks else None
        if self._changes:
            builder.send(topics.INTERVALS, self.add(self._changes).value)
        builder.connect()
        self.positions, self.intervals = builder.positions, builder.intervals
        self._queues = builder.queues
        self._senders = dict(builder.senders)
        self._inputs = {topic: self.input_port(topic.name) for topic in builder.receivers}
        for topic, receivers in builder.receivers.items():
            for receiver in receivers:
                self.connect(self._inputs[topic], receiver.port)

    def models(self, kind: type[Layer[Any, Models]]) -> Models | None:
        """What a layer has built, or None if it takes no part."""
        return next((models for layer, models in self._built if isinstance(layer, kind)), None)

    def listen(
        self,
        topic: Topic[Carried],
        listener: Callable[[int, Carried], object],
        keys: Iterable[Hashable] | None = None,
    ) -> None:
        """Call `listener(time, message)` for each message on a topic. A copy has no listeners."""
        port = self.output_port(str(topic))
        self._connect_senders(topic, port, keys)
        self.simulator.listen(port, listener)

    def receive(
        self, topic: Topic[Any], port: Port, keys: Iterable[Hashable] | None = None
    ) -> None:
        """Bring a topic to a model that was added after the layers had built."""
        self._connect_senders(topic, *connection(topic, port, keys, is_input=True))

    def inject(self, topic: Topic[Carried], message: Carried, at: int | None = None) -> None:
        """Send a message on a topic from outside: as soon as possible, or `at` a time."""
        check_topic(topic)
        if not isinstance(message, topic.carries):
            raise WiringError(f'{message!r} is not what the topic "{topic.name}" carries.')
        if topic not in self._inputs:
            raise WiringError(f'No model of this world receives the topic "{topic.name}".')
        self.simulator.inject(self._inputs[topic], message, at)

    @property
    def simulator(self) -> Simulator:
        if self._simulator is None:
            raise WiringError("This world is in no simulation yet. Give it to a Simulator.")
        return self._simulator

    def going_on(self, now: int) -> Iterator[Rows]:
        """The intervals that have begun and not ended, as if they ended `now`. Nothing changes.

        Call it when the populations have caught up.
        """
        for table in INTERVALS:
            if intervals := self.intervals.going_on(table, now):
                yield interval_rows(table, intervals)
        for layer, models in self._built:
            yield from layer.going_on(models, now)

    def finish(self, end: int) -> None:
        """Close the intervals that are still open when a run is over."""
        self.positions.finish(end)
        self.intervals.finish(end)
        for layer, models in self._built:
            layer.finish(models, end)

    def totals(self, end: int) -> Iterator[Rows]:
        """The rows that sum up a run that has finished."""
        for layer, models in self._built:
            yield from layer.totals(models, end)
        yield from self._queues.totals(end)

    def summary(self) -> dict[str, Any]:
        """The summaries of all layers, joined."""
        return joined_entries(layer.summary(models) for layer, models in self._built)

    def overdue(self) -> set[KeyPath]:
        """The paths of the timed events that could have come by now, and have not."""
        return {path for layer, models in self._built for path in layer.overdue(models)}

    def is_away(self, person: str) -> bool:
        """Whether someone is outside, and cannot be put inside by an edit."""
        return any(layer.is_away(models, person) for layer, models in self._built)

    def take_state(self, first: "World", running: "World", merger: "StateMerger") -> None:
        """Merge in what `running`, which began as `first`, holds apart from its models."""
        self._queues = merger.merged(first._queues, running._queues, self._queues)
        for number, (layer, models) in enumerate(self._built):
            if (before := first.models(type(layer))) is not None:
                merged = merger.merged(before, running.models(type(layer)), models)
                self._built[number] = layer, merged

    def carry_over(self, handover: "Handover") -> None:
        """Have each layer mend its models, which have the state of those before an edit."""
        # What a layer carries over by itself may hold objects of another's.
        for layer, models in sorted(self._built, key=lambda each: not each[0].carried_by_itself()):
            layer.carry_over(models, handover)
        if self._changes:
            self._changes.alarm = handover.now
            handover.restart(self._changes)

    def _connect_senders(
        self, topic: Topic[Any], target: Port, keys: Iterable[Hashable] | None
    ) -> None:
        check_topic(topic)
        wanted = None if keys is None else set(keys)
        for sender in self._senders.get(topic, ()):
            if wanted is None or sender.keys is None or not wanted.isdisjoint(sender.keys):
                self.connect(sender.port, target)


def joined_entries(parts: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """All their entries. Under one key, mappings are joined, and anything else is added."""
    joined: dict[str, Any] = {}
    for part in parts:
        for key, value in part.items():
            if key not in joined:
                joined[key] = value
            else:
                joined[key] = (
                    joined[key] | value if isinstance(value, dict) else joined[key] + value
                )
    return joined


def _marks_of(changes: Iterable[ScheduledChange]) -> list[tuple[int, IntervalMark]]:
    """In order of time. A change takes no time, so its end follows its start."""
    return [
        (time, IntervalMark("incidents", subject, kind, time, starts))
        for kind, subject, time in sorted(changes, key=lambda change: change.time)
        for starts in (True, False)
    ]
