"""Works the actuators, for nodes and for commands that come by MQTT."""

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

#: As a relay takes. It also lets time pass in a loop from a sensor to an actuator and back.
REACTION = 10 * MILLISECOND


class ActuatorController(Device, SignalLogger):
    """`states` carries each change of an actuator, and the answer to each command."""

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
        self.coming: deque[tuple[int, str, float | str]] = deque()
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
            self._count(order.actuator, self._take(order, strict=False))
        for packet in bag.get(self.from_broker, ()):
            self._count(packet.topic, self._obey(packet))

    def wake(self) -> None:
        while self.coming and self.coming[0][0] <= self.now:
            _, name, state = self.coming.popleft()
            actuator = self.actuators[name]
            if isinstance(state, str):
                self.send(self.requests, Switch(actuator.number, state == "ON", None))
            elif state != self.state[name]:
                self.send(self.levels, ActuatorLevel(actuator.number, state))
            if state != self.state[name]:
                self.log(None, name, "state", state)
            self.state[name] = state
            self.send(self.states, Signal(name, state))
        self.alarm = self.coming[0][0] if self.coming else None

    def _obey(self, packet: Publish) -> bool:
        value = plain(decode(packet.payload))
        if packet.topic in self.by_topic:
            return self._take(ActuatorOrder(self.by_topic[packet.topic], value), strict=True)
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

    def _take(self, order: ActuatorOrder, strict: bool) -> bool:
        """A node's output saturates an actuator; a command that is off its scale is a mistake."""
        actuator, number = self.actuators[order.actuator], as_number(order.value)
        if self.now < actuator.installed:
            return False
        if number is None or (actuator.type == "blind" and isinstance(order.value, str | bool)):
            return False
        level = float(clamp(number, *actuator.scale))
        if strict and level != number:
            return False
        state: Any = ("ON" if level else "OFF") if actuator.switched else level
        self.coming.append((self.now + REACTION, order.actuator, state))
        self.alarm = self.coming[0][0]
        return True

    def _count(self, what: str, understood: bool) -> None:
        if not understood:
            self.ignored += 1
            self.log(None, self.name, "ignored", what)
