"""The layer of a city's fleet of things."""

from __future__ import annotations

from collections.abc import Iterable
from types import ModuleType
from typing import TYPE_CHECKING, Annotated, Any, NotRequired

import numpy as np
from pydantic import Field

from dwellsim.core.errors import KeyPath, quoted
from dwellsim.core.specs import Spec
from dwellsim.core.specs.deferred import deferred_spec
from dwellsim.fleet.behaviours import BehaviourCatalogue, MovementModel, ReadingModel
from dwellsim.fleet.forms import FleetForms
from dwellsim.fleet.results import FleetResults
from dwellsim.messages import topics
from dwellsim.messages.rows import Rows
from dwellsim.messages.tables import ENTITIES, INCIDENTS, PACKETS, READINGS, THINGS
from dwellsim.world.agents import ITEM, RESIDENT
from dwellsim.world.builder import WorldBuilder
from dwellsim.world.checking import CheckContext
from dwellsim.world.declarations import StationCounter, Stations
from dwellsim.world.ignored_commands import IgnoredSummary
from dwellsim.world.layer import Layer
from dwellsim.world.sections import Section

if TYPE_CHECKING:
    from dwellsim.fleet.checks import CheckedFleet
    from dwellsim.fleet.fleet import Fleet
    from dwellsim.fleet.spec import FleetSpec
    from dwellsim.fleet.stepper import FleetCounts
    from dwellsim.lorawan.network import LorawanTotals
    from dwellsim.messages.radio import RadioSummary
else:
    FleetSpec = deferred_spec("dwellsim.fleet.spec:FleetSpec")


class FleetSections(Spec):
    """The fleet's part of a scenario."""

    fleet: Annotated[FleetSpec | None, Section.REFERRED_TO, Section.STANDS_ALONE] = Field(
        None, description="A web of things."
    )


class FleetSummary(IgnoredSummary):
    """The fleet's part of a run's summary. `ignored` counts the actions that made no sense."""

    fleet: FleetCounts
    readings: int
    ignored: int
    radios: NotRequired[dict[str, RadioSummary]]
    lorawan: NotRequired[dict[str, LorawanTotals]]


class FleetLayer(Layer[FleetSections, "Fleet"]):
    """A web of things: places, the things that move among them, and their sensors."""

    sections = FleetSections
    forms = FleetForms
    tables = (ENTITIES, THINGS, READINGS, PACKETS, INCIDENTS)
    results = FleetResults

    @classmethod
    def catalogues(cls, plugins: list[ModuleType]) -> dict[str, BehaviourCatalogue]:
        return {
            "movement models": BehaviourCatalogue(MovementModel, plugins),
            "reading models": BehaviourCatalogue(ReadingModel, plugins),
        }

    def install(self, context: CheckContext) -> None:
        spec, declared = self.spec.fleet, context.declared
        self.fleet: CheckedFleet | None = None
        if spec is None:
            return
        from dwellsim.fleet.checks import check_fleet
        from dwellsim.fleet.place_index import ANY_SEATS

        self.fleet = check_fleet(spec, context.files, context.calendar, context.problems)
        if not (fleet := self.fleet):
            return
        declared.sensors = fleet.sensed(declared.mentions) | declared.sensors
        seats = fleet.rules.places["seats"]
        declared.stations = Stations(
            fleet.place_names,
            {g.name: g.members for g in fleet.place_groups if g.level == "subspace"},
            np.where(seats >= ANY_SEATS, np.inf, seats).tolist(),
            _station_counters(fleet),
        )
        for places in fleet.place_groups:
            declared.entity_counts[places.level] += len(places.members)
        declared.entity_counts["thing"] += len(fleet.gateways)
        declared.entity_counts["sensor"] += sum(len(group.members) for group in fleet.sensors)

    def check(self, context: CheckContext) -> None:
        if self.fleet and context.declared.agents.names_of(ITEM):
            for path, name in _clashes_with_items(self.fleet, context).items():
                context.problems.add(path, f"{quoted(name)} names something else too. Rename one.")
        if self.fleet and self.fleet.masts:
            _check_radios(self.fleet, context)

    def contents(self) -> dict[str, list[str]]:
        if not (fleet := self.fleet):
            return {}
        subspaces = [group for group in fleet.place_groups if group.level == "subspace"]
        return {
            "subspaces": [f"{group.name} ({len(group.members):,})" for group in subspaces],
            "things": [f"{group.name} ({len(group.members):,})" for group in fleet.things],
            "gateways": [each.name for each in fleet.masts],
        }

    def build(self, builder: WorldBuilder) -> Fleet | None:
        if not self.fleet:
            return None
        from dwellsim.fleet.fleet import Fleet

        prefix = builder.declared.mqtt_topics.own("things")
        model = builder.add(Fleet("fleet", self.fleet, prefix, builder.seed))
        builder.receive(topics.MQTT_PUBLISHED, model.published)
        appearances = model.source.appearances
        builder.appearances = {"things": appearances.things, "sensors": appearances.sensors}
        builder.later(lambda: _send_readings(builder, model))
        return model

    def describe(self) -> dict[str, Any]:
        masts = self.fleet.masts if self.fleet else []
        positions = {each.name: [each.latitude, each.longitude] for each in masts}
        return {"gateways": positions} if masts else {}

    def going_on(self, models: Fleet, now: int) -> Iterable[Rows]:
        return models.source.radios.going_on(now) if models.source.radios else ()

    def finish(self, models: Fleet, end: int) -> None:
        models.finish(end)

    def totals(self, models: Fleet, end: int) -> Iterable[Rows]:
        if radios := models.source.radios:
            off = {outage.subject for outage in radios.outages.going_on(end)}
            yield radios.recorder.device_rows(models.source.state, off, end)

    def summary(self, models: Fleet) -> FleetSummary:
        counts = models.source.summary()
        found = FleetSummary(
            fleet=counts,
            readings=counts["readings"],
            ignored=models.ignored.count,
            **models.ignored.summary(),  # type: ignore[typeddict-item]
        )
        if radios := models.source.radios:
            found["radios"] = radios.recorder.summary(models.source.reached)
            found["lorawan"] = {"fleet": radios.network.totals()}
        return found


def _check_radios(fleet: CheckedFleet, context: CheckContext) -> None:
    """They share tables and a summary with a building's radios, so their names must differ."""
    paths: dict[str, KeyPath] = {
        group.owners.name: ("fleet", f"{group.owners.level}s", group.owners.name)
        for group in fleet.device_groups
    }
    for name, entry in {each.group: each.spec for each in fleet.masts}.items():
        paths[name] = path = ("fleet", "lorawan", "gateways", name)
        for number, outage in enumerate(entry.outages):
            if outage.lasts != 0:
                context.add_fault((*path, "outages", number), f"the outage of {name}", outage, None)
    for name in context.declared.radio_groups:
        if name in paths:
            context.problems.add(paths[name], f"{quoted(name)} names a radio too. Rename one.")


def _send_readings(builder: WorldBuilder, model: Fleet) -> None:
    if sensors := builder.wanted - builder.site.sensed.keys():
        model.source.listen_to(sensors)
        builder.send_readings(model.readings, sensors)


def _station_counters(fleet: CheckedFleet) -> list[StationCounter]:
    return [
        StationCounter(group.name, group.observes, group.spec.period, group.owners.members)
        for group in fleet.sensors
        if (group.owners.level, group.spec.by) == ("subspace", "count")
        and [fleet.sensors[number].owners.level for number in group.sources] == ["thing"]
    ]


def _clashes_with_items(fleet: CheckedFleet, context: CheckContext) -> dict[KeyPath, str]:
    """Carried items share the table `things` with the fleet, so their names must differ."""
    agents, places = context.declared.agents, set(fleet.place_names)
    rooms = context.site.plan.layout.rooms
    clashes: dict[KeyPath, str] = {("plan", "rooms", n): n for n in rooms if n in places}
    clashes |= {("people", n): n for n in agents.names_of(RESIDENT) if n in places}
    things = {name for group in fleet.things for name in group.names()}
    group_of = {member: group for group, members in agents.groups.items() for member in members}
    for item in agents.names_of(ITEM):
        group = group_of.get(item, item)
        if group in things or item in things:
            clashes.setdefault(("things", group), group if group in things else item)
    return clashes
