"""All the sensors of a building: as a source of readings, and as the model that feeds it."""

from collections.abc import Collection, Sequence
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from dwellsim.core.errors import RunError, unknown
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.devs import DAY
from dwellsim.messages import Command, topics
from dwellsim.messages.air import AirModel, AirValues
from dwellsim.messages.hazards import Damage
from dwellsim.messages.movement import Movement
from dwellsim.messages.rows import Interval, Rows, interval_rows
from dwellsim.messages.sharing import shared
from dwellsim.sensors.batches import MixedBatch, ReadingBatch, to_rows
from dwellsim.sensors.energy import EnergyRecorder
from dwellsim.sensors.gauges import AirGauge
from dwellsim.sensors.gauges.sources import SensorInput, SourceContext
from dwellsim.sensors.groups import LiveSensorGroup, SensorGroup, time_for
from dwellsim.sensors.kinds import ActiveSensor
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.sensors.neighbourhoods import MovementRouter, neighbourhoods
from dwellsim.sensors.sensor_set import SensorSet
from dwellsim.space.footprints import room_holding
from dwellsim.world.corrections import Corrections
from dwellsim.world.live_readings import LiveReadings, ReadingOutlook

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag

_READINGS_AT_ONCE, _LONGEST_STRIDE = 100_000, 30 * DAY
_REST = "rest"
_HORIZON: "attrgetter[int]" = attrgetter("horizon")
NO_AIR = AirValues(np.empty(0, np.int64), *np.empty((4, 0, 0)))
#: The messages of one step are taken in this order.
_INPUT_TOPICS: list[topics.Topic[Any]] = [
    topics.MOVEMENT,
    topics.COMMANDS,
    topics.SWITCHES,
    topics.INTERVALS,
    topics.DAMAGE,
    topics.ACTUATOR_LEVELS,
    topics.LIGHT_LEVELS,
]


@shared
class _AllSensors(tuple[MountedSensor, ...]):
    """A building's sensors by number. Read-only, so copies share it."""


class BuildingSensors:
    """The ReadingSource of a building. Each sensor is in one group, and so is the climate.

    The sensors that are listened to are in up to three groups, by what they follow: actions, the
    air or people. So each group looks ahead again only after the input that concerns it. The rest
    are in one group, which only catches up. Where many follow people, each neighbourhood of them
    is a further group.
    """

    def __init__(
        self,
        sensors: Sequence[MountedSensor],
        context: SourceContext,
        air: AirModel | None,
        has_crowd: bool = False,
    ) -> None:
        self.sensors, self.context, self.site = _AllSensors(sensors), context, context.site
        self.numbers = {each.name: number for number, each in enumerate(sensors)}
        #: The climate, until `listen_to` gives it to a group.
        self.air = air
        self.live: list[LiveSensorGroup] = []
        self.rest: SensorGroup | None = None
        self.groups: list[SensorGroup] = []
        #: The groups that are not neighbourhoods, by each type of message that they need.
        self.wide: dict[object, list[SensorGroup]] = {}
        self.has_crowd = has_crowd
        self.router: MovementRouter | None = None
        self.stride = _LONGEST_STRIDE
        #: The output that `advance` has not given yet.
        self.batches: list[ReadingBatch | MixedBatch] = []
        self.incidents: list[Interval] = []
        #: It has caught up to the first of these times, and has no reading before the second.
        self.reached = self.silent_until = 0

    def listen_to(self, sensors: Collection[str]) -> None:
        members: dict[str, dict[int, MountedSensor]] = {}
        for number, each in enumerate(self.sensors):
            key = _follows(each) if each.name in sensors else _REST
            members.setdefault(key, {})[number] = each
        # A crowd moves everywhere at once, so all neighbourhoods would look ahead each second.
        parts = [] if self.has_crowd else neighbourhoods(members.get("people", {}), self.site)
        for number in (number for part in parts for number in part):
            del members["people"][number]
        air, self.air = self.air, None
        keeps_air, step = "air" if "air" in members else _REST, air.step if air else None
        sets = {
            key: SensorSet(members[key], self.context, step, air if key == keeps_air else None)
            for key in sorted(members)
            if members[key]
        }
        local = [SensorSet(part, self.context, step, None) for part in parts]
        rate = sum(each.peak_rate() for each in (*sets.values(), *local))
        self.stride = time_for(_READINGS_AT_ONCE, rate, _LONGEST_STRIDE)
        self.rest = SensorGroup(sets.pop(_REST)) if _REST in sets else None
        self.live = [LiveSensorGroup(each, self.sensors, self.has_crowd) for each in sets.values()]
        wide = [*self.live, *([self.rest] if self.rest else [])]
        for topic in _INPUT_TOPICS:
            self.wide[topic.carries] = [g for g in wide if topic.carries in g.sensors.input_types()]
        nearby = [LiveSensorGroup(each, self.sensors) for each in local]
        self.router = MovementRouter(nearby, self.site) if nearby else None
        self.live, self.groups = self.live + nearby, [*wide, *nearby]

    def input_types(self) -> set[type]:
        """The types of message that it must be given."""
        types: set[type] = {Command}  # even with no sensor to obey it, so that it is refused
        for group in self.groups:
            types.update(group.sensors.input_types())
        return types

    def take(self, now: int, message: Movement | SensorInput | Damage) -> list[SensorGroup]:
        """Note a message. Returns the groups in which it can change a reading."""
        if isinstance(message, Command):
            self._check_is_active(message.sensor)
        groups = self.wide[type(message)]
        if self.router:
            groups = groups + self.router.concerned(now, message)
        if groups := [group for group in groups if group.take(now, message)]:
            self.silent_until = 0
        return groups

    def outlook_holds_until(self) -> int:
        return min(map(_HORIZON, self.live), default=FOREVER)

    def catch_up(self, now: int) -> None:
        """Bring the state of every sensor, and of the climate, up to `now`."""
        for live in self.live:
            live.catch_up(now)
        self._gather_output(now)

    def _gather_output(self, now: int) -> None:
        self.reached = now
        for live in self.live:
            live.give_output(now)
        if self.rest:
            parts = [each.air for live in self.live for each in live.output if each.air]
            air = AirValues.joined(parts) if len(parts) > 1 else parts[0] if parts else NO_AIR
            self.rest.catch_up(now, air)
        for group in self.groups:
            for output in group.output:
                self.batches += output.batches
                self.incidents += output.incidents
            group.output = []

    def advance(self, until: int) -> list[Rows]:
        # The radios ask each millisecond while a packet is awaited, and mostly there is nothing.
        if until > max(self.reached, self.silent_until):
            self._gather_output(until)
            self.silent_until = min([each.silent_until() for each in self.groups], default=FOREVER)
        rows = [to_rows(self.batches, self.sensors, self.site.agents)] if self.batches else []
        rows += self._incident_rows(self.incidents)
        self.batches, self.incidents = [], []
        return rows

    def peek(self, now: int, until: int) -> ReadingOutlook:
        for group in self.live:
            group.look_ahead(now)
        until = min(until, self.outlook_holds_until())
        readings = [each for group in self.live for each in group.readings_between(now, until)]
        return ReadingOutlook(sorted(readings, key=itemgetter(0)), until)

    def redraw(self, now: int) -> None:
        self.silent_until = 0
        for group in self.groups:
            group.redraw(now)

    def faults_going_on(self, end: int) -> list[Rows]:
        """The rows of the faults that are still there, as if they ended at `end`."""
        faulty = (faults for group in self.groups for faults in group.sensors.faults.values())
        return self._incident_rows([interval for each in faulty for interval in each.going_on(end)])

    def counts(self) -> dict[str, int]:
        """How many readings each sensor has made."""
        counts = np.zeros(len(self.sensors), np.int64)
        for group in self.groups:
            counts[group.sensors.members.numbers] = group.sensors.counts
        return dict(zip(self.numbers, counts.tolist(), strict=True))

    def match_air(self, name: str, value: float, is_fresh: bool) -> None:
        """Set the air of a gauge's room to `value`, as if the gauge had sent that.

        If the value is not fresh, the air is only brought within the gauge's threshold of it. Call
        this when the sensors have caught up, and go on in a copy with a new seed.
        """
        _, gauge, footprint = self.sensors[self.numbers[name]]
        assert isinstance(gauge, AirGauge)
        room = room_holding(self.site.plan.layout, footprint)
        slack = 0 if is_fresh else gauge.threshold
        for sensors in (group.sensors for group in self.groups):
            if sensors.air:
                sensors.air.confine(gauge.quantity(), room, value - slack, value + slack)
            if name in sensors.members.place_of:
                sensors.gauges.sent[sensors.members.place_of[name]] = value

    def _incident_rows(self, intervals: list[Interval]) -> list[Rows]:
        intervals = sorted(intervals, key=lambda each: (each.end, self.numbers[each.subject]))
        return [interval_rows("incidents", intervals)] if intervals else []

    def _check_is_active(self, name: str) -> None:
        number = self.numbers.get(name)
        if number is None or not isinstance(self.sensors[number].sensor, ActiveSensor):
            active = [each.name for each in self.sensors if isinstance(each.sensor, ActiveSensor)]
            raise RunError(f"A command was sent, but {unknown('active sensor', name, active)}")


def _follows(mounted: MountedSensor) -> str:
    if isinstance(mounted.sensor, AirGauge):
        return "air"
    return "people" if mounted.sensor.sees_people() else "actions"


class SensorPopulation(LiveReadings[BuildingSensors]):
    """The model of all the sensors of a building. It passes what happens on to them."""

    def __init__(self, name: str, source: BuildingSensors) -> None:
        super().__init__(name, source)
        self.inputs = {topic: self.input_port(topic.name) for topic in _INPUT_TOPICS}
        #: The layer's other model, if anything can draw power.
        self.energy: EnergyRecorder | None = None

    def listen_to(self, sensors: Collection[str]) -> None:
        self.source.listen_to(sensors)
        if self.source.live:
            return
        # No input can change when it is due. But a switch must not overtake a command of its step.
        self.inputs[topics.MOVEMENT].store = self._store
        if not any(isinstance(each.sensor, ActiveSensor) for each in self.source.sensors):
            self.inputs[topics.SWITCHES].store = self._store

    def _store(self, now: int, message: Movement | SensorInput) -> None:
        for group in self.source.take(now, message):
            if group.piling_up():
                self.catch_up()

    def external(self, elapsed: int, bag: "Bag") -> None:
        now, source = self.now, self.source
        changed: list[SensorGroup] = []
        for port in self.inputs.values() if len(bag) > 1 else bag:
            for message in bag.get(port, ()):
                changed += source.take(now, message)
        for group in changed:
            if group.piling_up():
                self.catch_up()
                break
        if source.live and changed:
            if (until := source.outlook_holds_until()) <= now:
                self.look_ahead()
            elif until < self.horizon:
                self.cut_outlook(until)

    def catch_up(self) -> None:
        self.source.catch_up(self.now)
        super().catch_up()

    def correct(self, corrections: Corrections, rng: np.random.Generator) -> None:
        for reading in corrections.air:
            self.source.match_air(*reading)

    def redraw(self) -> bool:
        self.source.redraw(self.now)
        self.look_ahead()
        return True
