"""Joins a running simulation, and its simulated broker, to a real broker."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from dwellsim.core import limits
from dwellsim.core.categories import UNLABELLED
from dwellsim.core.errors import quoted
from dwellsim.devices.topics import topic_matches
from dwellsim.engine.live_run import Interfaces, LiveRun
from dwellsim.fleet.layer import FleetLayer
from dwellsim.live.filters import disjoint
from dwellsim.live.lockstep.clock import LockstepClock
from dwellsim.live.node_statuses import NodeStatuses
from dwellsim.live.row_feed import RowFeed
from dwellsim.live.session import BrokerSession
from dwellsim.messages import topics
from dwellsim.messages.home import IntervalMark
from dwellsim.messages.mqtt import Publish
from dwellsim.nodes.checked import OUTSIDE
from dwellsim.nodes.layer import NodesLayer
from dwellsim.nodes.network import NodeNetwork
from dwellsim.nodes.outside import OFFLINE
from dwellsim.scenario import Scenario
from dwellsim.simulators.layer import SimulatorsLayer
from dwellsim.world.ending import EndingLayer
from dwellsim.world.ignored_commands import REASONS_KEPT, IgnoredCommand, IgnoredTally


class BrokerBridge:
    """The two-way link between a simulation and a real broker. It is the run's LinkSession.

    `filters` are the topics that the simulated devices want from outside.
    """

    def __init__(self, session: BrokerSession, filters: Sequence[str]) -> None:
        self.session, self.publisher = session, session.publisher
        self.wanted, self.filters = filters, disjoint(filters)
        self.publisher.main.filters += self.filters
        self.publisher.on_send = self._expect_echo
        self.watcher = RowFeed(self.publisher)
        session.on_message, session.between_instants = self._take, self._between_instants
        self.statuses = NodeStatuses(self.publisher.main)
        self.status_filter = f"{self.publisher.topics.own('nodes')}/+/status"
        #: Our own messages that the broker will send back to us. MQTT 3.1.1 cannot prevent it.
        self.echoes: Counter[tuple[str, bytes]] = Counter()
        self.echoing: dict[str, bool] = {}
        #: The latest messages from outside, which a broker may repeat as retained ones.
        self.seen: dict[int, None] = {}
        self.most_remembered = limits.INPUTS_WAITING
        #: The topics on which a retained message can only be ours, from an earlier run.
        self.ours: set[str] = set()
        self.waiting: list[Publish] = []
        self.inject: Callable[[Publish], object] = self.waiting.append
        self.going_on: dict[str, list[IntervalMark]] = {}
        self.unpublished: list[IntervalMark] = []
        self.lockstep: LockstepClock | None = None
        self.received = self.waiting_inputs = 0
        #: The messages that never reached the simulation, and what the user has been told of.
        self.dropped = IgnoredTally()
        self.told: set[IgnoredCommand] = set()

    @property
    def ignored(self) -> int:
        return self.dropped.count

    def begin(self, live: LiveRun, stopping: Callable[[], bool]) -> None:
        scenario, simulator = live.scenario, live.simulator
        network, publisher = live.world.models(NodesLayer), self.publisher
        assert network is not None
        if simulator.clock is not None:
            _warm_up(scenario)
        self._add_devices(network)
        self.session.begin(simulator.clock, stopping)
        self._attach(live)
        for node in network.node_names:  # a board that waits for its peers starts now
            publisher.send(publisher.topics.status(node), "online")
        if outside := {publisher.topics.status(node) for node in scenario.nodes.mqtt.outside}:
            self.session.on_served = lambda: self._replace_lost_wills(outside)
        self.ours = scenario.nodes.retains()
        for packet in self.waiting:
            if packet.retain and packet.topic in self.ours:
                self.received, self.waiting_inputs = self.received - 1, self.waiting_inputs - 1
            else:
                self.inject(packet)

    def follow_edit(self, live: LiveRun) -> None:
        network, publisher, info = live.world.models(NodesLayer), self.publisher, live.describe()
        assert network is not None
        self._attach(live)
        publisher.describe(info)
        self._add_devices(network)
        if info["subscribes"] != self.wanted:
            self.wanted, before, self.filters = (
                info["subscribes"],
                self.filters,
                disjoint(info["subscribes"]),
            )
            self.echoing.clear()
            publisher.main.exchange_filters(before, self.filters)

    def _add_devices(self, network: NodeNetwork) -> None:
        controller, self.publisher.gateway = network.actuator_controller, network.gateway
        for name, actuator in controller.actuators.items():
            if name not in self.publisher.actuators_known:
                self.publisher.state(controller.report(name), actuator)

    def _attach(self, live: LiveRun) -> None:
        world, simulator = live.world, live.simulator
        building = world.site.sensed  # a fleet's readings are published from its rows
        world.listen(topics.DELIVERED, lambda _, reading: self.publisher.reading(reading), building)
        simulator.listen(world.intervals.marks, self._mark)
        network = world.models(NodesLayer)
        assert network is not None
        controller, state = network.actuator_controller, self.publisher.state
        simulator.listen(controller.reports, lambda _, r: state(r, controller.actuators[r.name]))
        simulator.listen(controller.refusals, lambda _, ignored: self._tell_of(ignored))
        world.listen(topics.MQTT_PUBLISHED, self._forward)
        simulator.on_input, simulator.clock = self._on_input_timed, self.session
        self.inject = live.send
        if self.lockstep:
            self.lockstep.attach(live)
            self.inject = self.lockstep.inject

    def finish(self, end: int) -> None:
        self.watcher.finish(end)
        for marks in self.going_on.values():
            while marks:
                self._mark(end, marks[-1]._replace(time=end, starts=False))
        if self.lockstep:
            self.lockstep.finish()
        self.session.finish()

    def summary(self) -> dict[str, Any]:
        counts = {"received": self.received, "dropped": self.ignored, **self.dropped.summary()}
        notes = self.session.notes()
        if self.lockstep:
            counts |= self.lockstep.summary()
            notes += self.lockstep.notes()
        return {"mqtt": self.session.summary() | counts} | ({"notes": notes} if notes else {})

    def _mark(self, time: int, mark: IntervalMark) -> None:
        """Publish the start or end of an activity.

        A start is held until its instant is over, since an activity that takes no time is dropped.
        """
        if mark.table != "activities" or mark.name == UNLABELLED:
            return
        marks = self.going_on.setdefault(mark.subject, [])
        if mark.starts:
            marks.append(mark)
            self.unpublished.append(mark)
            if self.lockstep:
                self.lockstep.note_sending()
            return
        depth = max(n for n, each in enumerate(marks) if each.name == mark.name)
        start = marks.pop(depth)
        if start in self.unpublished:
            self.unpublished.remove(start)
        else:
            self.publisher.activity(mark.subject, mark.name, start.time, mark.time, False, depth)

    def _between_instants(self) -> None:
        self.watcher.send()
        while self.unpublished:
            mark = self.unpublished.pop(0)
            depth = self.going_on[mark.subject].index(mark)
            self.publisher.activity(mark.subject, mark.name, mark.time, mark.time, True, depth)

    def _tell_of(self, ignored: IgnoredCommand) -> None:
        """Tell the user at once of the first few reasons, since a run may go on for days."""
        if len(self.told) < REASONS_KEPT and ignored not in self.told:
            self.told.add(ignored)
            self.session.connections.notify(f"Ignored on {quoted(ignored.topic)}: {ignored.reason}")

    def _forward(self, time: int, published: tuple[str, Publish]) -> None:
        if published[0] != OUTSIDE:
            self.publisher.forward(published[1])

    def _expect_echo(self, topic: str, payload: str) -> None:
        if self.lockstep:
            self.lockstep.note_sending()
        if topic not in self.echoing:
            _trim(self.echoing, self.most_remembered)  # each day has new topics for its activities
            self.echoing[topic] = any(topic_matches(each, topic) for each in self.wanted)
        if self.echoing[topic]:
            self.echoes[topic, payload.encode()] += 1
            _trim(self.echoes, limits.INPUTS_WAITING)  # some were lost, or are not allowed

    def _take(self, topic: str, payload: bytes, retained: bool) -> None:
        if self.lockstep and self.lockstep.receive(topic, payload, retained):
            return
        if not any(topic_matches(each, topic) for each in self.wanted):
            return
        known = topic in self.ours or topic in self.publisher.retained
        # A node's status can have gone back to an earlier one while we were not connected.
        if is_status := topic_matches(self.status_filter, topic):
            self.statuses.note(topic, payload[: limits.PAYLOAD_BYTES].decode(errors="replace"))
        if retained and (known or (hash((topic, payload)) in self.seen and not is_status)):
            return
        if not retained and (topic, payload) in self.echoes:
            self.echoes[topic, payload] -= 1
            if not self.echoes[topic, payload]:
                del self.echoes[topic, payload]
            return
        self.seen[hash((topic, payload))] = None
        _trim(self.seen, self.most_remembered)
        self.received += 1
        text = payload[: limits.PAYLOAD_BYTES].decode(errors="replace")
        if reason := self._why_dropped(payload, text):
            self.dropped.add(IgnoredCommand(topic, reason))
            self._tell_of(IgnoredCommand(topic, reason))
        else:
            self.waiting_inputs += 1
            self.inject(Publish(topic, text, bool(retained)))

    def _why_dropped(self, payload: bytes, text: str) -> str | None:
        if len(payload) > limits.PAYLOAD_BYTES:
            return f"its payload is over {limits.PAYLOAD_BYTES:,} bytes."
        if text.encode() != payload:
            return "its payload is not UTF-8."
        if self.waiting_inputs >= limits.INPUTS_WAITING:
            return f"{limits.INPUTS_WAITING:,} messages were waiting already."
        return None

    def _replace_lost_wills(self, status_topics: set[str]) -> None:
        """Send `offline` for each node that did not come back after the broker restarted.

        That can be told only if the broker retains messages.
        """
        if self.session.connections.features.retain:
            for topic in sorted(status_topics.intersection(self.statuses.overdue())):
                self.statuses.note(topic, OFFLINE)
                self.waiting_inputs += 1
                self.inject(Publish(topic, OFFLINE, False))

    def _on_input_timed(self, time: int, port: object, packet: object) -> None:
        self.waiting_inputs -= 1


def _trim(remembered: dict[Any, Any], most: int) -> None:
    if len(remembered) > most:
        del remembered[next(iter(remembered))]


def _warm_up(scenario: Scenario) -> None:
    """Run a throwaway copy for a second, so that compiling does not delay a paced run."""
    scenario = scenario.without(NodesLayer, SimulatorsLayer, FleetLayer, EndingLayer)
    LiveRun(scenario, 0, interfaces=Interfaces(live_readings=True)).advance("1s")
