"""Drives the actuators, for nodes and for commands that come by MQTT."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from dwellsim.core.errors import quoted
from dwellsim.core.values import as_number, clamp
from dwellsim.devices.device import Device
from dwellsim.devs import MILLISECOND
from dwellsim.messages import Command
from dwellsim.messages.home import ActuatorLevel, ActuatorOrder, LightLevel, Signal, Switch
from dwellsim.messages.mqtt import Subscribe
from dwellsim.nodes.actuator_commands import (
    TOGGLE,
    ActuatorChange,
    ActuatorCommand,
    read_command,
    set_level,
    shown,
)
from dwellsim.nodes.command_topics import CommandTopics
from dwellsim.space.actuators import FROST_PROTECTION, FULL_BRIGHTNESS, Actuator
from dwellsim.world.ignored_commands import IgnoredCommand, IgnoredTally
from dwellsim.world.signal_log import SignalLogger

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag

#: The time that a relay takes. It also lets time pass in a loop of a sensor and an actuator.
REACTION = 10 * MILLISECOND


class ActuatorReport(NamedTuple):
    """An actuator's state and settings, after a change or in answer to a command."""

    name: str
    state: float | str
    settings: Mapping[str, float | str]


class ActuatorController(Device, SignalLogger):
    """The model that carries out orders to actuators, and MQTT commands.

    `states` and `reports` carry each change of an actuator, and the answer to each command.
    `setting_changes` carries a Signal named ACTUATOR.SETTING. `decoded` takes what another dialect
    has made of a message, and `refusals` carries each IgnoredCommand.
    """

    def __init__(self, name: str, command_topics: CommandTopics) -> None:
        super().__init__(name)
        self.orders, self.from_broker = self.input_port("orders"), self.input_port("packets")
        self.switches, self.to_broker = self.input_port("switches"), self.output_port("packets")
        self.requests, self.levels = self.output_port("requests"), self.output_port("levels")
        self.commands, self.states = self.output_port("commands"), self.output_port("states")
        self.decoded, self.refusals = self.input_port("decoded"), self.output_port("refusals")
        self.reports, self.dimmings = self.output_port("reports"), self.output_port("dimmings")
        self.setting_changes = self.output_port("setting changes")
        self.command_topics, self.actuators = command_topics, command_topics.actuators
        self.by_fixture = {a.number: name for name, a in self.actuators.items() if a.switched}
        self.state = {name: actuator.first_state for name, actuator in self.actuators.items()}
        self.settings = {name: actuator.first_settings for name, actuator in self.actuators.items()}
        self.pending: deque[tuple[int, str, ActuatorChange]] = deque()
        #: When each actuator goes off that was switched on for a time.
        self.off_at: dict[str, int] = {}
        self.ignored = IgnoredTally()
        for family in ("actuators", "sensors"):
            self.send(self.to_broker, Subscribe(f"{command_topics.topics.own(family)}/+/set"))

    def report(self, name: str) -> ActuatorReport:
        return ActuatorReport(name, self.state[name], self.settings[name])

    def values(self) -> dict[str, float | str]:
        """The state of each actuator by its name, and each setting by ACTUATOR.SETTING."""
        settings = self.settings.items()
        return {f"{name}.{key}": own[key] for name, own in settings for key in own} | self.state

    def receive(self, bag: "Bag") -> None:
        for switch in bag.get(self.switches, ()):
            name, state = self.by_fixture.get(switch.fixture), "ON" if switch.on else "OFF"
            if name is not None and self.state[name] != state:
                self.state[name] = state
                self.off_at.pop(name, None)
                self._announce(name)
        for order in bag.get(self.orders, ()):
            self._take_order(order)
        decoded = [self.command_topics.decode(packet) for packet in bag.get(self.from_broker, ())]
        for message in (*decoded, *bag.get(self.decoded, ())):
            if isinstance(message, ActuatorCommand):
                self._take_command(message)
            elif isinstance(message, IgnoredCommand):
                self._ignore(message.topic, [message.reason])
            elif message is not None:
                self.send(self.commands if isinstance(message, Command) else self.requests, message)
        self._set_alarm()

    def wake(self) -> None:
        for name in [name for name, time in self.off_at.items() if time <= self.now]:
            self._carry_out(name, ActuatorChange("OFF"))
        while self.pending and self.pending[0][0] <= self.now:
            self._carry_out(*self.pending.popleft()[1:])
        self._set_alarm()

    def _set_alarm(self) -> None:
        times = [*self.off_at.values(), *([self.pending[0][0]] if self.pending else [])]
        self.alarm = min(times, default=None)

    def _take_order(self, order: ActuatorOrder) -> None:
        """A node's value is clamped to the actuator's scale."""
        name, value = order
        actuator, number = self.actuators[name], as_number(value)
        if number is None or (not actuator.takes_states and isinstance(value, str | bool)):
            self._ignore(name, [f"{quoted(name)} cannot be set to {shown(str(value))}."])
        elif self._is_installed(name, name):
            change = ActuatorChange()
            set_level(change, float(clamp(number, *actuator.scale)), value, actuator)
            self.pending.append((self.now + REACTION, name, change))

    def _take_command(self, command: ActuatorCommand) -> None:
        if self._is_installed(command.actuator, command.topic):
            change, refusals = read_command(command, self.actuators[command.actuator])
            if change:
                self.pending.append((self.now + REACTION, command.actuator, change))
            if refusals:
                self._ignore(command.topic, [*refusals, *["The rest was obeyed."] * bool(change)])

    def _is_installed(self, name: str, topic: str) -> bool:
        if is_early := self.now < self.actuators[name].installed:
            self._ignore(topic, [f"{quoted(name)} is not installed yet."])
        return not is_early

    def _carry_out(self, name: str, change: ActuatorChange) -> None:
        actuator, before = self.actuators[name], self.report(name)
        state, settings = _after(change, before, actuator)
        if change.state is not None or state != before.state:
            self.off_at.pop(name, None)
        if change.on_for:
            self.off_at[name] = self.now + change.on_for
        self.state[name], self.settings[name] = state, settings
        if state != before.state:
            self.log(None, name, "state", state)
        for key, value in settings.items():
            if value != before.settings[key]:
                self.log(None, name, key, value)
                self.send(self.setting_changes, Signal(f"{name}.{key}", value))
        if settings.get("brightness") != before.settings.get("brightness"):
            share = float(settings["brightness"]) / FULL_BRIGHTNESS
            self.send(self.dimmings, LightLevel(actuator.number, share))
        if actuator.switched:
            self.send(self.requests, Switch(actuator.number, state == "ON", None))
        elif (level := _level(self.report(name))) != _level(before):
            self.send(self.levels, ActuatorLevel(actuator.number, level))
        self._announce(name)

    def _announce(self, name: str) -> None:
        self.send(self.states, Signal(name, self.state[name]))
        self.send(self.reports, self.report(name))

    def _ignore(self, topic: str, sentences: Sequence[str]) -> None:
        ignored = IgnoredCommand(topic, " ".join(sentences))
        self.ignored.add(ignored)
        self.log(None, self.name, "ignored", f"{topic}: {ignored.reason}")
        self.send(self.refusals, ignored)


def _after(
    change: ActuatorChange, before: ActuatorReport, actuator: Actuator
) -> tuple[float | str, dict[str, float | str]]:
    """The state and the settings that a change leads to."""
    state = before.state if change.state is None else change.state
    settings = {**before.settings, **change.settings}
    if state == TOGGLE:
        is_on = bool(as_number(before.state))
        state = ("OFF" if is_on else "ON") if actuator.switched else float(not is_on)
    if change.step and (state == "ON" or change.step_switches):
        stepped = int(settings["brightness"]) * (state == "ON") + change.step
        if change.step_switches:
            state = "ON" if stepped > 0 else "OFF"
        if state == "ON":
            settings["brightness"] = clamp(stepped, 1, FULL_BRIGHTNESS)
    return state, settings


def _level(report: ActuatorReport) -> float:
    """What the climate and the meters take from an actuator that is not switched."""
    return FROST_PROTECTION if report.settings.get("mode") == "off" else float(report.state)
