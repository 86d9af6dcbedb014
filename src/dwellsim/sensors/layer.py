"""The layer of a building's sensors."""

import json
from collections import defaultdict
from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from types import ModuleType
from typing import Annotated, Any, NamedTuple, TypedDict

from pydantic import Field

from dwellsim.core import limits
from dwellsim.core.specs import Name, Spec
from dwellsim.messages import topics
from dwellsim.messages.home import SensorInfo
from dwellsim.messages.rows import Rows, interval_rows
from dwellsim.sensors.batches import blaming
from dwellsim.sensors.catalogue import AnySensor, SensorCatalogue
from dwellsim.sensors.consumption import Consumers
from dwellsim.sensors.counter import CounterSensor
from dwellsim.sensors.gauges import AirGauge, FixtureGauge, Gauge, WearableSensor
from dwellsim.sensors.kinds import ActiveSensor, PassiveSensor, Sensor
from dwellsim.sensors.mounting import MountedSensor, mount, settle
from dwellsim.sensors.population import LiveReadings, SensorRecorder
from dwellsim.sensors.sensor_set import SensorSet, sees_people
from dwellsim.sensors.true_values import tied_to
from dwellsim.space import Footprint, Placer, Plan
from dwellsim.space.fixtures import Fixtures
from dwellsim.space.footprints import room_holding
from dwellsim.space.layout import NO_ROOM
from dwellsim.world.agents import RESIDENT
from dwellsim.world.builder import WorldBuilder
from dwellsim.world.checking import CheckContext
from dwellsim.world.entities import BuildingEntities
from dwellsim.world.files import SavedScenario
from dwellsim.world.layer import Layer
from dwellsim.world.sections import Section


class SensorsSections(Spec):
    """The sensors' part of a scenario."""

    sensors: Annotated[dict[Name, AnySensor], Section.REFERRED_TO, Section.NEEDS_PLAN] = Field(
        {}, max_length=limits.ENTITIES, description="Sensors by name."
    )


class SensorModels(NamedTuple):
    """The model that records all sensors, and those that send some readings as they happen."""

    recorder: SensorRecorder
    live: list[LiveReadings]


class SensorsSummary(TypedDict):
    """The sensors' part of a run's summary: the number of readings in all, and of each sensor."""

    readings: int
    sensors: dict[str, int]


class SensorsLayer(Layer[SensorsSections, SensorModels]):
    """The sensors in a building."""

    sections = SensorsSections

    @classmethod
    def catalogues(cls, plugins: list[ModuleType]) -> dict[str, SensorCatalogue]:
        return {"sensors": SensorCatalogue(plugins)}

    def furnish(
        self, context: CheckContext, placer: Placer, fixtures: Fixtures
    ) -> list[tuple[str, Footprint]]:
        wearers, actuators = context.declared.agents.names_of(RESIDENT), context.spec.actuators
        self.sensors = mount(self.spec.sensors, placer, fixtures, set(wearers), actuators)
        return [(each.name, each.footprint) for each in self.sensors]

    def install(self, context: CheckContext) -> None:
        self.plan = plan = context.site.plan
        self.sensors = settle(self.sensors, plan, context.calendar, context.problems)
        self.consumers = Consumers(plan, context.spec.actuators, self.sensors)
        self.consumers.check_meters(self.sensors, context.problems)
        self.info = {each.name: _info(each, plan) for each in self.sensors}
        context.declared.sensors |= self.info
        context.site = replace(
            context.site,
            sensors={each.name: each.footprint for each in self.sensors},
            sensed=self.info,
            installations={n: context.time(s.installed or 0) for n, s in self.spec.sensors.items()},
        )

    def check(self, context: CheckContext) -> None:
        labels = context.declared.labels
        for name, sensor in self.spec.sensors.items():
            _declare_events(name, sensor, context)
            if isinstance(sensor, WearableSensor) and sensor.wearer in labels:
                path, known = ("sensors", name, "detects"), labels[sensor.wearer]
                for label in sensor.detects:
                    context.check_spelling(path, "activity or incident", label, known)

    def room_of(self, sensor: MountedSensor) -> str | None:
        """The room that a sensor is in, if it has a place."""
        room = room_holding(self.plan.layout, sensor.footprint)
        placed = sensor.sensor.way() is not None and room != NO_ROOM
        return list(self.plan.layout.rooms)[room] if placed else None

    def without_faults(self) -> "SensorsLayer":
        sound = copy(self)
        sound.sensors = [
            each._replace(sensor=each.sensor.model_copy(update={"faults": []}))
            for each in self.sensors
        ]
        return sound

    def build(self, builder: WorldBuilder) -> SensorModels:
        recorder = builder.add(SensorRecorder("sensors", self._sensor_set(builder, self.sensors)))
        _connect(builder, recorder)
        builder.reading_source, models = recorder, SensorModels(recorder, [])
        builder.later(lambda: models.live.extend(self._add_live_readings(builder)))
        return models

    def save(self, saved: SavedScenario) -> None:
        entries = saved.data.get("sensors", {})
        saved.data["sensors"] = {name: {"type": s["type"]} | s for name, s in entries.items()}

    def describe(self) -> dict[str, Any]:
        return {"sensors": {each.name: self._description(each) for each in self.sensors}}

    def add_entities(self, building: BuildingEntities) -> None:
        for name, sensor, footprint in self.sensors:
            about = (type(sensor).__doc__ or "").strip().partition("\n")[0]
            if wearer := self.info[name].wearer:
                parent, about = building.building, f"{about} It is worn by {wearer}."
            else:
                parent = building.objects.get(sensor.object or "") or building.holder(footprint)
            building.add(
                "sensor",
                name,
                sensor.type,
                parent,
                description=about,
                property=next(iter(sensor.properties)),
                details=json.dumps({"properties": dict(sensor.properties)}, ensure_ascii=False),
                appears=building.site.installed(name),
            )

    def going_on(self, models: SensorModels, now: int) -> Iterable[Rows]:
        faults = models.recorder.going_on(now)
        return [interval_rows("incidents", faults)] if faults else []

    def finish(self, models: SensorModels, end: int) -> None:
        models.recorder.finish(end)

    def summary(self, models: SensorModels) -> SensorsSummary:
        counts = models.recorder.counts()
        return SensorsSummary(readings=sum(counts.values()), sensors=counts)

    def _description(self, mounted: MountedSensor) -> dict[str, Any]:
        sensor, info = mounted.sensor, self.info[mounted.name]
        return {
            "type": sensor.type,
            "class": type(sensor).__name__,
            "properties": dict(sensor.properties),
            "room": self.room_of(mounted),
            "states": list(info.states),
            "commands": list(info.commands),
            "initial": dict(info.properties),
            "pulses": info.pulses,
            "wearer": info.wearer,
        }

    def _add_live_readings(self, builder: WorldBuilder) -> list[LiveReadings]:
        """One for each kind of cause, since each has to look ahead afresh for other reasons."""
        by_cause, models = defaultdict(list), []
        for each in self.sensors:
            if each.name in builder.wanted:
                follows = "people" if sees_people(each.sensor) else "actions"
                by_cause["air" if isinstance(each.sensor, AirGauge) else follows].append(each)
        for cause, sensors in sorted(by_cause.items()):
            model = LiveReadings(f"live readings of {cause}", self._sensor_set(builder, sensors))
            models.append(builder.add(model))
            _connect(builder, model)
            builder.send_readings(model.readings, [each.name for each in sensors])
        return models

    def _sensor_set(self, builder: WorldBuilder, sensors: list[MountedSensor]) -> SensorSet:
        reads_air = any(isinstance(each.sensor, AirGauge) for each in sensors)
        air = builder.air() if reads_air and builder.air else None
        return SensorSet(sensors, builder.site, builder.seed, air, self.consumers)


def _connect(builder: WorldBuilder, model: SensorRecorder | LiveReadings) -> None:
    sensors = model.instruments
    builder.receive(topics.COMMANDS, model.commands)
    builder.receive(topics.DAMAGE, model.damage)
    if sensors.sees_people:
        builder.receive(topics.MOVEMENT, model.movement, builder.declared.agents.person_roles)
    if model.fixtures:
        builder.receive(topics.SWITCHES, model.switches)
    if sensors.air or sensors.consumption:
        builder.receive(topics.ACTUATOR_LEVELS, model.levels)
    if sensors.signals.wiring.worn:
        builder.receive(topics.INTERVALS, model.marks, keys=())


def _declare_events(name: str, sensor: Sensor, context: CheckContext) -> None:
    path = ("sensors", name)
    context.add_change((*path, "installed"), "installed", name, sensor.installed)
    for number, fault in enumerate(sensor.faults):
        context.declared.late_events.add(fault.type)
        if fault.size != 0 or fault.offset:
            what = f"the {fault.type} fault of {name}"
            context.add_fault((*path, "faults", number), what, fault, sensor.installed)
    if isinstance(sensor, Gauge | CounterSensor) and sensor.phase and sensor.period:
        what = f"the first period of {name}"
        context.add_event((*path, "phase"), what, sensor.phase, "Shorten its `phase`")


def _info(mounted: MountedSensor, plan: Plan) -> SensorInfo:
    sensor = mounted.sensor
    if isinstance(sensor, ActiveSensor):
        with blaming(mounted):
            state = sensor.initial_state()
            return SensorInfo(sensor.commands, {name: state[name] for name in sensor.properties})
    if not (isinstance(sensor, Gauge) and sensor.states):
        pulses = isinstance(sensor, PassiveSensor)
        return SensorInfo((), dict.fromkeys(sensor.properties), (), pulses)
    on = isinstance(sensor, FixtureGauge) and plan.fixtures[tied_to(sensor, plan)].starts_on
    first = sensor.states[on]
    wearer = sensor.wearer if isinstance(sensor, WearableSensor) else None
    return SensorInfo((), dict.fromkeys(sensor.properties, first), sensor.states, wearer=wearer)
