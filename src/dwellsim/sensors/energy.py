"""Adds up the energy that each consumer draws, as a perfect meter on it would."""

from typing import TYPE_CHECKING, Any

import numpy as np

from dwellsim.core.units import HOUR
from dwellsim.devs import DAY, Atomic
from dwellsim.messages.home import Switch
from dwellsim.messages.rows import NEVER, NOTHING, Rows, labels
from dwellsim.sensors.consumption import Consumers, ConsumerStates
from dwellsim.space import Plan
from dwellsim.space.loads import MILLI

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag

_EVENTS_HELD, _LONGEST_STRETCH = 2_000, 7 * DAY
#: The kinds of object and the types of actuator that each use has. All others are `appliances`.
_KINDS = {
    "lighting": "light lamp",
    "heating": "heater",
    "cooling": "cooler",
    "ventilation": "fan",
    "cooking": "stove oven kettle microwave toaster coffee_machine",
    "refrigeration": "fridge freezer",
    "washing": "washer dryer dishwasher iron",
    "electronics": "tv computer laptop printer radio router",
}
_USES = {kind: use for use, kinds in _KINDS.items() for kind in kinds.split()}


class EnergyRecorder(Atomic):
    """The recorder of the table `energy`. It stores what happens, and catches up in batches."""

    def __init__(self, name: str, consumers: Consumers, seed: int) -> None:
        super().__init__(name)
        self.commands = self.input_port("commands")
        self.switches = self.input_port("switches", self._store)
        self.actuators, self.lights = self.input_port("actuators"), self.input_port("lights")
        self.states = ConsumerStates(consumers, range(len(consumers.fixtures)), seed)
        #: For each consumer, the sum of each change of its power times the time of that change.
        self.weighted_changes = np.zeros(consumers.count)
        self.reached = 0

    def external(self, elapsed: int, bag: "Bag") -> None:
        now, states = self.now, self.states
        for command in bag.get(self.commands, ()):
            states.obey(now, command.sensor, command.command, NOTHING)
        for level in bag.get(self.actuators, ()):
            states.adjust(now, level)
        for level in bag.get(self.lights, ()):
            states.dim(now, level)
        if len(states.waiting) > _EVENTS_HELD:
            self.advance(now)

    def _store(self, now: int, switch: Switch) -> None:
        if self.states.consumers.may_draw[switch.fixture]:
            self.states.switch(now, switch.fixture, switch.on, NOTHING)
            if len(self.states.waiting) > _EVENTS_HELD:
                self.advance(now)

    def totals(self, plan: Plan, end: int) -> Rows:
        self.advance(end)
        power = self.states.power.max(axis=1).astype(np.float64)
        kwh = ((power * end - self.weighted_changes) / (MILLI * 1_000 * HOUR)).round(6)
        drawing = np.flatnonzero(kwh > 0)
        described = [self.states.consumers.described[number] for number in drawing]
        floors: dict[str | None, int] = dict(
            zip(plan.layout.rooms, plan.layout.room_floors(), strict=True)
        )
        columns: dict[str, Any] = {
            "room": labels([each.room for each in described]),
            "floor": np.array([floors.get(each.room, NEVER) for each in described], np.int64),
            "use": labels([_USES.get(each.kind or "", "appliances") for each in described]),
            "consumer": labels([each.name for each in described]),
            "kwh": kwh[drawing],
            "metered": np.ones(len(drawing), np.bool_),
        }
        return Rows("energy", columns)

    def advance(self, now: int) -> None:
        while self.reached < now:
            self.reached = min(now, self.reached + _LONGEST_STRETCH)
            changes = self.states.advance(self.reached)
            np.add.at(self.weighted_changes, changes.consumer, changes.power * 1.0 * changes.time)
