"""Drives the actuators, for nodes and for commands that come by MQTT."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from dwellsim.core.values import as_number, clamp, decode, plain
from dwellsim.devices.device import Device
from dwellsim.devs import MILLISECOND
from dwellsim.messages import Command
from dwellsim.messages.home import ActuatorLevel, ActuatorOrder, Signal, Switch
from dwellsim.messages.mqtt import Publish, Subscribe
from dwellsim.space.actuators import Actuator
from dwellsim.world.mqtt_topics import MqttTopics
from dwellsim.world.signal_log import SignalLogger

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag

#: The time that a relay takes. It also lets time pass in a loop of a sensor and an actuator.
REACTION = 10 * MILLISECOND


class ActuatorController(Device, SignalLogger):
    """The model that carries out orders to actuators, and MQTT commands.

    `states` carries each change of an actuator, and the answer to each command.
    """

    def __init__(
        self,
        name: str,
        actuators: Mapping[str, Actuator],
        commands: Mapping[str, Sequence[str]],
        openings: Mapping[str, int],
        topics: MqttTopics,
    ) -> None:
        super().__init__(name)
        self.orders, self.from_broker = self.input_port("orders"), self.input_port("packets")
        self.switches, self.to_broker = self.input_port("switches"), self.output_port("packets")
        self.requests, self.levels = self.output_port("requests"), self.output_port("levels")
        self.commands, self.states = self.output_port("commands"), self.output_port("states")
        self.actuators, self.known_commands = actuators, commands
        self.by_topic = {topics.command(name): name for name in actuators}
        self.sensor_by_topic = {topics.own("sensors", name, "set"): name for name in commands}
        self.opening_by_topic = {
            topics.own("openings", name, "set"): number for name, number in openings.items()
        }
        self.by_fixture = {a.number: name for name, a in actuators.items() if a.switched}
        self.state: dict[str, float | str] = {
            name: "OFF" if actuator.switched else 0.0 for name, actuator in actuators.items()
        }
        self.pending: deque[tuple[int, str, float | str]] = deque()
        self.ignored = 0
        for family in ("actuators", "sensors"):
            self.send(self.to_broker, Subscribe(f"{topics.own(family)}/+/set"))

    def receive(self, bag: "Bag") -> None:
        for switch in bag.get(self.switches, ()):
            name, state = self.by_fixture.get(switch.fixture), "ON" if switch.on else "OFF"
            if name is not None and self.state[name] != state:
                self.state[name] = state
                self.send(self.states, Signal(name, state))
        for order in bag.get(self.orders, ()):
            self._count_if_ignored(order.actuator, self._accept(order, strict=False))
        for packet in bag.get(self.from_broker, ()):
            self._count_if_ignored(packet.topic, self._handle_message(packet))

    def wake(self) -> None:
        while self.pending and self.pending[0][0] <= self.now:
            _, name, state = self.pending.popleft()
            actuator = self.actuators[name]
            if isinstance(state, str):
                self.send(self.requests, Switch(actuator.number, state == "ON", None))
            elif state != self.state[name]:
                self.send(self.levels, ActuatorLevel(actuator.number, state))
            if state != self.state[name]:
                self.log(None, name, "state", state)
            self.state[name] = state
            self.send(self.states, Signal(name, state))
        self.alarm = self.pending[0][0] if self.pending else None

    def _handle_message(self, packet: Publish) -> bool:
        value = plain(decode(packet.payload))
        if packet.topic in self.by_topic:
            return self._accept(ActuatorOrder(self.by_topic[packet.topic], value), strict=True)
        if packet.topic in self.opening_by_topic and value in ("OPEN", "CLOSED"):
            door = self.opening_by_topic[packet.topic]
            self.send(self.requests, Switch(door, value == "OPEN", None))
            return True
        sensor = self.sensor_by_topic.get(packet.topic, "")
        for command in self.known_commands.get(sensor, ()):
            if command.casefold() == str(value).casefold():
                self.send(self.commands, Command(sensor, command, None))
                return True
        return False

    def _accept(self, order: ActuatorOrder, strict: bool) -> bool:
        """Schedule an order, and say whether it is usable.

        A value beyond the actuator's scale is clamped. With `strict` it is refused instead.
        """
        actuator, number = self.actuators[order.actuator], as_number(order.value)
        if self.now < actuator.installed:
            return False
        if number is None or (actuator.type == "blind" and isinstance(order.value, str | bool)):
            return False
        level = float(clamp(number, *actuator.scale))
        if strict and level != number:
            return False
        state: Any = ("ON" if level else "OFF") if actuator.switched else level
        self.pending.append((self.now + REACTION, order.actuator, state))
        self.alarm = self.pending[0][0]
        return True

    def _count_if_ignored(self, what: str, understood: bool) -> None:
        if not understood:
            self.ignored += 1
            self.log(None, self.name, "ignored", what)
