"""Runs all the nodes that only have rules as one model, with the results that hosts would give."""

from collections.abc import Collection, Iterable, Mapping
from heapq import heappop, heappush
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from dwellsim.core.values import as_number, encode
from dwellsim.devices.adc import CONVERSION, Adc
from dwellsim.devices.device import next_tick
from dwellsim.devices.rule import Rule
from dwellsim.devs import DAY, Population, Port
from dwellsim.messages.home import ActuatorOrder, SensorInfo
from dwellsim.messages.mqtt import Publish
from dwellsim.nodes.blueprints import Blueprint
from dwellsim.nodes.rule_signals import RuleSignals
from dwellsim.nodes.rule_wiring import SensorProperty, common_wiring
from dwellsim.world.waking import RespondingModel

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag

_ROWS_AT_ONCE = 200_000
_MESSAGES_REMEMBERED = 100_000
#: A rule's output: the step of the instant in which a node's own simulator would give it, the
#: rule's number, and whether it is `then`.
_Action = tuple[int, int, bool]
#: A value for a model: its number, the place and the name of its port, and the value.
_Input = tuple[int, int, str, object]


class _Sampler:
    """An ADC that is not woken in each period, since its sample changes only with its input."""

    def __init__(self, adc: Adc) -> None:
        self.period, self.held = adc.period, adc.held
        #: The time of the first sample that is not logged yet.
        self.next_sample = next_tick(adc.warm_up, adc.period, adc.phase) + CONVERSION


class RuleNodes(RespondingModel, Population):
    """The model of all plain rule nodes. Models that several nodes have in common run once.

    As in a NodeHost, input counts from the next microsecond. An order to one of the actuators in
    `ordered_once` is left out if it repeats the one before it in the same instant.
    """

    def __init__(
        self,
        name: str,
        nodes: Iterable[Blueprint],
        sensors: Mapping[str, SensorInfo],
        ordered_once: Collection[str],
    ) -> None:
        super().__init__(name)
        self.readings, self.orders = self.input_port("readings"), self.output_port("orders")
        self.wiring = wiring = common_wiring(nodes)
        self.ordered_once = frozenset(ordered_once)
        publishers = (use.node for each in wiring.models for use in each.uses if use.topics)
        self.to_broker = {node: self.output_port(node) for node in dict.fromkeys(publishers)}
        self.signals = RuleSignals(wiring)
        self.rules: dict[int, Rule] = {}
        self.samplers: dict[int, _Sampler] = {}
        #: A heap of (time, model): rules' alarms, and samples that may differ from the last.
        self.wakes: list[tuple[int, int]] = []
        #: The rules that are in that heap. An alarm that is put off is booked again when it comes.
        self.booked: set[int] = set()
        #: The ADCs whose input has changed in this transition.
        self.changed: list[int] = []
        for number, (kind, settings, *_) in enumerate(wiring.models):
            if kind is Rule:
                self.rules[number] = Rule(name, **settings)
            else:
                self.samplers[number] = _Sampler(Adc(name, **settings))
                heappush(self.wakes, (self.samplers[number].next_sample, number))
        self.new_values: list[tuple[SensorProperty, object]] = [
            (key, sensors[key[0]].properties[key[1]])
            for key in wiring.targets
            if isinstance(key, tuple) and not sensors[key[0]].pulses
        ]
        self.new_values_due = 0
        rate = sum(self.signals.sizes[n] / each.period for n, each in self.samplers.items())
        self.next_catch_up = self.stride = max(1, int(_ROWS_AT_ONCE / rate)) if rate else DAY
        #: What is sent for the actions of an instant, and the number of messages in all of them.
        self.messages: dict[tuple[_Action, ...], list[tuple[Port, Any]]] = {}
        self.messages_held = 0

    def time_advance(self) -> int:
        if self.outbox:
            return 0
        due = min(self.wakes[0][0], self.next_catch_up) if self.wakes else self.next_catch_up
        return (min(due, self.new_values_due) if self.new_values else due) - self.now

    def external(self, elapsed: int, bag: "Bag") -> None:
        targets = self.wiring.targets
        for reading in bag[self.readings]:
            for name, value in reading.values.items():
                key = reading.sensor, name
                if key in targets and (self.new_values or self._matters(key, value)):
                    self.new_values.append((key, value))
                    self.new_values_due = self.now + 1

    def internal(self) -> None:
        if self.outbox:
            self.outbox = []
            return
        now, wakes, targets = self.now, self.wakes, self.wiring.targets
        if now >= self.next_catch_up or self.signals.waiting > _ROWS_AT_ONCE:
            self.catch_up()
            self.next_catch_up = now + self.stride
        actions: list[_Action] = []
        samples: list[_Input] = []
        while wakes and wakes[0][0] == now:
            number = heappop(wakes)[1]
            if number not in self.samplers:
                self.booked.remove(number)
                self._ring(number, 1, now, actions)
            elif (held := self.samplers[number].held) is not None:
                samples += [(*target, held) for target in targets.get(number, ())]
        if self.new_values and self.new_values_due == now:
            values, self.new_values = sorted(self.new_values, key=itemgetter(0)), []
            given = [(*to, v) for key, v in values if v is not None for to in targets[key]]
            self._take(given, 1, now, actions)
        if samples:
            self._take(samples, 2, now, actions)
        while self.changed:
            sampler = self.samplers[number := self.changed.pop()]
            if self._matters(number, sampler.held):
                heappush(wakes, (sampler.next_sample, number))
        if actions:
            self._act(tuple(actions), now)

    def catch_up(self) -> None:
        for number in self.samplers:
            self._log_samples(number, self.now)
        if self.signals.waiting:
            self.hand_over(self.signals.take_rows())

    def _matters(self, source: SensorProperty | int, value: object) -> bool:
        """Whether it feeds an ADC, or a rule that this value would move."""
        for number, _, port in self.wiring.targets.get(source, ()):
            if number not in self.rules or self.rules[number].is_moved_by(port, value):
                return True
        return False

    def _take(self, inputs: list[_Input], step: int, now: int, actions: list[_Action]) -> None:
        if len(inputs) > 1:
            inputs.sort(key=itemgetter(0, 1))
        for number, _, port, value in inputs:
            if number in self.samplers:
                self._hold(number, as_number(value), now)
            elif self.rules[number].take(port, value, now):
                actions.append((step, number, True))
        for number, *_ in inputs:
            if number in self.rules:
                self._ring(number, step + 1, now, actions)

    def _ring(self, number: int, step: int, now: int, actions: list[_Action]) -> None:
        """Have a rule act if its alarm has come, or else book the alarm."""
        rule = self.rules[number]
        if rule.alarm == now:
            rule.alarm = None
            actions.append((step, number, False))
        elif rule.alarm is not None and number not in self.booked:
            self.booked.add(number)
            heappush(self.wakes, (rule.alarm, number))

    def _hold(self, number: int, value: float | None, now: int) -> None:
        """Give an ADC new input. A sample of this very instant is still of the old one."""
        sampler = self.samplers[number]
        if value != sampler.held or not value:  # since 0.0 equals -0.0
            self._log_samples(number, now + 1)
            sampler.held = value
            self.changed.append(number)

    def _log_samples(self, number: int, until: int) -> None:
        sampler = self.samplers[number]
        if (first := sampler.next_sample) < until:
            count = -((first - until) // sampler.period)
            sampler.next_sample += count * sampler.period
            if sampler.held is not None:
                self.signals.add(number, first, sampler.held, count, sampler.period)

    def _act(self, actions: tuple[_Action, ...], now: int) -> None:
        for _, number, passes in actions:
            rule = self.rules[number]
            self.signals.add(number, now, rule.then if passes else rule.otherwise)
        if actions not in self.messages:
            if self.messages_held > _MESSAGES_REMEMBERED:
                self.messages, self.messages_held = {}, 0
            self.messages[actions] = self._messages(actions)
            self.messages_held += len(actions) + len(self.messages[actions])
        self.outbox = self.messages[actions]

    def _messages(self, actions: Iterable[_Action]) -> list[tuple[Port, Any]]:
        """The orders and the packets of every node, in the sequence in which hosts send them."""
        outputs = []
        for step, number, passes in actions:
            rule, uses = self.rules[number], self.wiring.models[number].uses
            value = rule.then if passes else rule.otherwise
            outputs += [((use.ranks[0], step, use.ranks[1]), use, value) for use in uses]
        messages: list[tuple[Port, Any]] = []
        latest: dict[str, str] = {}
        for _, use, value in sorted(outputs, key=itemgetter(0)):
            for actuator in use.actuators:
                if latest.get(actuator) != repr(value) or actuator not in self.ordered_once:
                    messages.append((self.orders, ActuatorOrder(actuator, value)))
                latest[actuator] = repr(value)
            for topic, retain in use.topics:
                messages.append((self.to_broker[use.node], Publish(topic, encode(value), retain)))
        return messages
