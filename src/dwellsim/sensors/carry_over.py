"""Brings the sensors up to date when an edit hands a run over to a new world."""

from copy import deepcopy
from typing import Any, cast

import numpy as np

from dwellsim.devs import MINUTE
from dwellsim.messages.air import AirModel, AirValues
from dwellsim.messages.rows import NOTHING
from dwellsim.sensors.banks import PassiveBank
from dwellsim.sensors.batches import ReadingBatch
from dwellsim.sensors.consumption import ConsumerStates
from dwellsim.sensors.energy import EnergyRecorder
from dwellsim.sensors.gauges import Gauge
from dwellsim.sensors.gauges.meters import DrawSource
from dwellsim.sensors.gauges.motion import MotionSource
from dwellsim.sensors.gauges.sources import CountSource
from dwellsim.sensors.mounting import MountedSensor
from dwellsim.sensors.population import NO_AIR, BuildingSensors, SensorPopulation
from dwellsim.sensors.sensor_set import SensorSet
from dwellsim.world.handover import Handover
from dwellsim.world.merging import NeedsPast, attributes_of

#: A sensor's set, and its place in that.
Place = tuple[SensorSet, int]
_LONGEST_SPREAD = 8  # times its `hold`


def carry_over_sensors(model: SensorPopulation, handover: Handover) -> None:
    merger, new = handover.merger, model.source
    first, old = (each.source for each in handover.earlier[model])
    consumers = first.context.consumers.described
    handover.require_same(consumers, new.context.consumers.described[: len(consumers)], "meters")
    if merger.same(_members(first), _members(new)):
        merger.copies[id(old)] = new
        vars(new).update(merger.merged_entries(*map(attributes_of, (first, old, new))))
    else:
        _regroup(first, old, model, handover)
    new.silent_until = 0
    for group in new.live:
        group.foreseen, group.horizon = None, handover.now
    model.upcoming.clear()
    model.horizon = handover.now
    handover.restart(model)


def _members(source: BuildingSensors) -> object:
    return len(source.live), [group.sensors.members.sensors for group in source.groups]


def _places(source: BuildingSensors) -> dict[str, Place]:
    sets = [group.sensors for group in source.groups]
    return {name: (each, place) for each in sets for name, place in each.members.place_of.items()}


def _regroup(
    first: BuildingSensors, old: BuildingSensors, model: SensorPopulation, handover: Handover
) -> None:
    """Show the new sets the building as it is now, and then give each sensor its own state."""
    new = model.source
    first_places, was, places = map(_places, (first, old, new))
    for name, (sensors, place) in places.items():
        mounted = sensors.members.sensors[place]
        before = old.sensors[old.numbers[name]] if name in was else None
        if not handover.merger.same(before, mounted):
            _check_memory(mounted, before is None, handover)
            if before:
                failed = before.sensor.model_copy(update={"faults": mounted.sensor.faults})
                handover.require_same(before._replace(sensor=failed), mounted, f"the sensor {name}")
        if before and (faults := was[name][0].faults.get(was[name][1])):
            at_first, at = first_places[name]
            sensors.faults[place] = handover.merger.merged(
                at_first.faults[at], faults, sensors.faults[place]
            )
    airs = [[g.sensors.air for g in each.groups if g.sensors.air] for each in (first, old, new)]
    if len(airs[0]) != len(airs[2]):
        raise NeedsPast("no sensor has read the air so far")
    _show_present(new, model.energy, handover)
    for sensors in (group.sensors for group in new.groups if group.sensors.air):
        sensors.air = handover.merger.merged(*(each[0] for each in airs))
    for name, place_before in was.items():
        _move_state(place_before, places[name], handover)


def _check_memory(mounted: MountedSensor, is_new: bool, handover: Handover) -> None:
    """What a sensor or its new fault does must not depend on anything before the handover."""
    sensor: Any = mounted.sensor
    if is_new:
        held = _LONGEST_SPREAD * getattr(sensor, "hold", 0) + MINUTE * getattr(sensor, "chatter", 0)
        memory = held + (sensor.delay + sensor.jitter if isinstance(sensor, Gauge) else 0)
        if sensor.faults:
            raise NeedsPast(f"{mounted.name} may have had faults")
    else:
        is_steady = isinstance(sensor, Gauge) and sensor.polls and not sensor.on_change
        memory = sensor.period if is_steady and sensor.faults[-1].type == "stuck" else 0
    if memory >= handover.lead:
        raise NeedsPast(f"{mounted.name} remembers too far back")


class _NoAir:
    """Stands in for the air while the sensors are shown the present."""

    def __init__(self, air: AirModel) -> None:
        self.step, self.rate = air.step, air.rate

    def advance(self, *inputs: object) -> AirValues:
        return NO_AIR


def _show_present(
    source: BuildingSensors, energy: EnergyRecorder | None, handover: Handover
) -> None:
    """Take the sensors through the last minute, as if everything had come about then."""
    since, movement = handover.present.recent_movement()
    sets = [group.sensors for group in source.groups]
    for sensors in sets:
        sensors.reached = since
        sensors.air = sensors.air and cast(AirModel, _NoAir(sensors.air))
    marks = (m._replace(time=since) for begun in handover.present.begun.values() for m in begun)
    messages: list[Any] = [movement, *handover.switches(), *marks]
    for message in messages:
        source.take(since, message)
    for meters in (each for sensors in sets for each in sensors.gauges.sources):
        if isinstance(meters, DrawSource):
            assert energy is not None
            meters.consumption = _consumption(energy, handover)
    with np.errstate(invalid="ignore"):
        source.catch_up(handover.now)
    source.batches, source.incidents = [], []
    for gauges in (sensors.gauges for sensors in sets):
        for meters in gauges.sources:
            if not type(meters).__module__.startswith("dwellsim."):
                raise NeedsPast(f"the state of a {type(meters).__name__} is not known")
            if isinstance(meters, DrawSource):
                meters.count_afresh()
                gauges.true[list(meters.gauges)] = list(map(meters.first_value, meters.gauges))


def _consumption(energy: EnergyRecorder, handover: Handover) -> ConsumerStates:
    """What everything draws. The recorder follows all but what draws only water."""
    energy.advance(handover.now - 1)
    states = deepcopy(energy.states)
    for switch in handover.switches():
        if not states.consumers.may_draw[switch.fixture]:
            states.switch(handover.now - 1, switch.fixture, switch.on, NOTHING)
    states.advance(handover.now)
    if states.waiting:
        raise NeedsPast("a command is being carried out, and its cause is not known")
    return states


def _move_state(before: Place, after: Place, handover: Handover) -> None:
    (old, was), (new, place) = before, after
    mounted = new.members.sensors[place]
    pairs: list[tuple[Any, Any]] = [(old.counts, new.counts), (old.destroyed, new.destroyed)]
    if isinstance(mounted.sensor, Gauge):
        one, other = old.gauges, new.gauges
        pairs += [(one.true, other.true), (one.shown, other.shown), (one.sent, other.sent)]
        pairs += [(one.delays.held, other.delays.held)]
        sources = [
            next(s for s in g.sources if n in s.gauges) for g, n in ((one, was), (other, place))
        ]
        for kind, name in _BY_GAUGE:
            if isinstance(sources[0], kind):
                pairs += [(getattr(sources[0], name), getattr(sources[1], name))]
        before_edit, after_edit = sources
        if isinstance(before_edit, MotionSource) and was in before_edit.detectors:
            assert isinstance(after_edit, MotionSource)
            after_edit.detectors[place].take_state(before_edit.detectors[was])
    for given, taking in pairs:
        if not isinstance(given, dict) or was in given:
            taking[place] = deepcopy(given[was])
        else:
            taking.pop(place, None)
    if (member := new.active.by_name.get(mounted.name)) is not None:
        new.active.states[member] = deepcopy(old.active.states[old.active.by_name[mounted.name]])
    if (firing := _firing(before)) and (to_fire := _firing(after)):
        for name in ("people", "cause", "ready"):
            getattr(to_fire[0], name)[to_fire[1]] = getattr(firing[0], name)[firing[1]]
    if (injector := new.injectors.get(place)) and (earlier := old.injectors.get(was)):
        injector.true, injector.shown, injector.sent = earlier.true, earlier.shown, earlier.sent
    elif injector and (values := handover.latest.taken(mounted.name)):
        reading = ReadingBatch(place, np.zeros(1, np.int64), np.full(1, NOTHING), cast(Any, values))
        injector.apply(reading, [], 0, 1)


_BY_GAUGE = (
    (CountSource, "counts"),
    (CountSource, "scheduled"),
    (CountSource, "first_due"),
)


def _firing(where: Place) -> tuple[Any, int] | None:
    """The state of the set's passive sensors, and this one's number in it, if it is one."""
    sensors, place = where
    for bank in sensors.banks:
        numbers = [number for number, *_ in bank.members]
        if isinstance(bank, PassiveBank) and place in numbers:
            return bank.occupancy, numbers.index(place)
    return None
