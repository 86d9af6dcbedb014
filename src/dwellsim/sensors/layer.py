"""The layer of a building's sensors."""

import json
from collections.abc import Hashable, Iterable
from copy import copy
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

from pydantic import Field

from dwellsim.core import limits
from dwellsim.core.specs import Name, Spec
from dwellsim.messages import topics
from dwellsim.messages.home import SensorInfo
from dwellsim.messages.rows import Rows
from dwellsim.messages.tables import INCIDENTS, READINGS
from dwellsim.sensors.batches import naming_failures
from dwellsim.sensors.catalogue import AnySensor, SensorCatalogue
from dwellsim.sensors.consumption import Consumers
from dwellsim.sensors.energy import EnergyRecorder
from dwellsim.sensors.forms import SensorsForms
from dwellsim.sensors.gauges import AirGauge, WearableSensor
from dwellsim.sensors.gauges.meters import check_meters
from dwellsim.sensors.gauges.sources import SourceContext
from dwellsim.sensors.kinds import Sensor
from dwellsim.sensors.mounting import MountedSensor, fit_among_furniture, mount
from dwellsim.sensors.population import BuildingSensors, SensorPopulation
from dwellsim.sensors.possible_values import possible_values
from dwellsim.sensors.results import SensorsResults
from dwellsim.space import Footprint, Placer, Plan
from dwellsim.space.fixtures import Fixtures
from dwellsim.space.footprints import room_holding
from dwellsim.space.layout import NO_ROOM
from dwellsim.world.agents import CROWD_MEMBER, RESIDENT
from dwellsim.world.builder import WorldBuilder
from dwellsim.world.checking import CheckContext
from dwellsim.world.entities import BuildingEntities
from dwellsim.world.files import SavedScenario
from dwellsim.world.layer import Layer
from dwellsim.world.sections import Section

if TYPE_CHECKING:
    from dwellsim.world.handover import Handover

#: The keys of a sensor that run.json repeats, if they are set.
_HARDWARE = {"device", "product", "object", "period"}


class SensorsSections(Spec):
    """The sensors' part of a scenario."""

    sensors: Annotated[dict[Name, AnySensor], Section.REFERRED_TO, Section.NEEDS_PLAN] = Field(
        {}, max_length=limits.ENTITIES, description="Sensors by name."
    )


class SensorsSummary(TypedDict):
    """The sensors' part of a run's summary: the number of readings in all, and of each sensor."""

    readings: int
    sensors: dict[str, int]


class SensorsLayer(Layer[SensorsSections, SensorPopulation]):
    """The sensors in a building."""

    sections = SensorsSections
    forms = SensorsForms
    tables = (READINGS, INCIDENTS)
    results = SensorsResults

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
        self.sensors = fit_among_furniture(self.sensors, plan, context.calendar, context.problems)
        self.consumers = Consumers(plan, context.spec.actuators, self.sensors)
        check_meters(self.consumers, self.sensors, context.problems)
        self.info = {each.name: _info(each, plan) for each in self.sensors}
        context.sensor_values = partial(possible_values, self.spec.sensors)
        context.declared.sensors |= self.info
        context.describe_sensors = lambda: self.describe()["sensors"]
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

    def build(self, builder: WorldBuilder) -> SensorPopulation:
        reads_air = any(isinstance(each.sensor, AirGauge) for each in self.sensors)
        air = builder.take_air() if reads_air else None
        context = SourceContext(builder.site, builder.seed, self.consumers)
        has_crowd = CROWD_MEMBER in builder.declared.agents.person_roles
        model = SensorPopulation("sensors", BuildingSensors(self.sensors, context, air, has_crowd))
        if self.consumers.count:
            model.energy = _add_energy_recorder(builder, self.consumers)
        builder.later(lambda: _connect(builder, model))
        return builder.add(model)

    def save(self, saved: SavedScenario) -> None:
        entries = saved.data.get("sensors", {})
        saved.data["sensors"] = {name: {"type": s["type"]} | s for name, s in entries.items()}

    def describe(self) -> dict[str, Any]:
        return {"sensors": {each.name: self._description(each) for each in self.sensors}}

    def add_entities(self, building: BuildingEntities) -> None:
        for name, sensor, footprint in self.sensors:
            about = (type(sensor).__doc__ or "").strip().partition("\n")[0].replace("`", "")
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

    def going_on(self, models: SensorPopulation, now: int) -> Iterable[Rows]:
        return models.source.faults_going_on(now)

    def finish(self, models: SensorPopulation, end: int) -> None:
        for rows in models.source.faults_going_on(end):
            models.hand_over(rows)

    def totals(self, models: SensorPopulation, end: int) -> Iterable[Rows]:
        if models.energy:
            yield models.energy.totals(self.plan, end)
        for group in models.source.groups:
            yield from group.sensors.air.totals() if group.sensors.air else ()

    def summary(self, models: SensorPopulation) -> SensorsSummary:
        counts = models.source.counts()
        return SensorsSummary(readings=sum(counts.values()), sensors=counts)

    def carried_by_itself(self) -> tuple[type, ...]:
        return (BuildingSensors,)

    def carry_over(self, models: SensorPopulation, handover: "Handover") -> None:
        from dwellsim.sensors.carry_over import carry_over_sensors

        carry_over_sensors(models, handover)

    def _description(self, mounted: MountedSensor) -> dict[str, Any]:
        info = self.info[mounted.name]
        return mounted.sensor.describe_kind() | {
            "room": self.room_of(mounted),
            "commands": list(info.commands),
            "initial": dict(info.properties),
            "wearer": info.wearer,
            **mounted.sensor.model_dump(include=_HARDWARE, exclude_none=True),
        }


def _add_energy_recorder(builder: WorldBuilder, consumers: Consumers) -> EnergyRecorder:
    recorder = builder.add(EnergyRecorder("energy", consumers, builder.seed))
    builder.receive(topics.COMMANDS, recorder.commands)
    builder.receive(topics.SWITCHES, recorder.switches)
    builder.receive(topics.ACTUATOR_LEVELS, recorder.actuators)
    builder.receive(topics.LIGHT_LEVELS, recorder.lights)
    return recorder


def _connect(builder: WorldBuilder, model: SensorPopulation) -> None:
    """Call it when all layers have said which readings they need as they happen."""
    if wanted := builder.wanted & builder.site.sensed.keys():
        builder.send_readings(model.readings, wanted)
    model.listen_to(wanted)
    if builder.reading_stage:
        model.pass_rows_to(builder.reading_stage)
    keys: dict[object, Iterable[Hashable]] = {
        topics.MOVEMENT: builder.declared.agents.person_roles,
        topics.INTERVALS: (),
    }
    needed = model.source.input_types()
    for topic, port in model.inputs.items():
        if topic.carries in needed:
            builder.receive(topic, port, keys.get(topic))


def _declare_events(name: str, sensor: Sensor, context: CheckContext) -> None:
    path = ("sensors", name)
    context.add_change((*path, "installed"), "installed", name, sensor.installed)
    for number, fault in enumerate(sensor.faults):
        context.declared.late_events.add(fault.type)
        if fault.size != 0 or fault.offset:
            what = f"the {fault.type} fault of {name}"
            context.add_fault((*path, "faults", number), what, fault, sensor.installed)
    clocked: Any = sensor
    if sensor.has_own_clock and clocked.phase and clocked.period:
        what = f"the first period of {name}"
        context.add_event((*path, "phase"), what, clocked.phase, "Shorten its `phase`")


def _info(mounted: MountedSensor, plan: Plan) -> SensorInfo:
    with naming_failures(mounted):
        return mounted.sensor.sensor_info(plan)._replace(device=mounted.sensor.device)
