"""The layer of radios, wires and drones."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Any, NotRequired, TypedDict

from dwellsim.lorawan.spec import LorawanSpec
from dwellsim.messages import topics
from dwellsim.messages.home import CONNECTED, DISCONNECTED
from dwellsim.messages.radio import RadioSummary
from dwellsim.messages.rows import Rows, interval_rows
from dwellsim.messages.tables import INCIDENTS, LINKS, PACKETS, READINGS, ROUTES
from dwellsim.radio.forms import RadioForms
from dwellsim.radio.results import RadioResults
from dwellsim.radio.sections import RadioSections
from dwellsim.radio.standards import STANDARDS
from dwellsim.world.agents import DRONE
from dwellsim.world.builder import WorldBuilder
from dwellsim.world.checking import CheckContext
from dwellsim.world.declarations import RadioInfo
from dwellsim.world.files import SavedScenario
from dwellsim.world.layer import Layer
from dwellsim.world.outside import RADIO

if TYPE_CHECKING:
    from dwellsim.lorawan.network import LorawanTotals
    from dwellsim.radio.checks import CheckedRadios, Radio
    from dwellsim.radio.network import RadioNetwork
    from dwellsim.radio.standards.catalogue import StandardCatalogue
    from dwellsim.world.handover import Handover

#: What run.json says of a radio that scans, which is a sensor of its own.
_SCANNER: dict[str, Any] = {
    "type": "rssi",
    "class": "Radio",
    "properties": {"rssi": "dBm, of the radio that is its cause"},
    "room": None,
    "states": [],
    "commands": [],
    "initial": {"rssi": None},
    "pulses": False,
}


class RadiosSummary(TypedDict):
    """The radios' part of a run's summary. The readings are those of scans."""

    radios: dict[str, RadioSummary]
    readings: int
    sensors: dict[str, int]
    lorawan: NotRequired[dict[str, LorawanTotals]]


class RadioLayer(Layer[RadioSections, "RadioNetwork"]):
    """The radios and wires that carry packets, and the drones that carry radios."""

    sections = RadioSections
    forms = RadioForms
    tables = (PACKETS, LINKS, READINGS, INCIDENTS)
    results = RadioResults

    @classmethod
    def catalogues(cls, plugins: list[ModuleType]) -> dict[str, StandardCatalogue]:
        from dwellsim.radio.standards.catalogue import StandardCatalogue

        return {STANDARDS: StandardCatalogue(plugins)}

    def declare(self, context: CheckContext) -> None:
        context.declared.agents.add(DRONE, self.spec.drones)

    def install(self, context: CheckContext) -> None:
        spec, site, declared = self.spec, context.site, context.declared
        self.routes = {}
        if spec.drones:
            from dwellsim.radio.drones import routes_of

            self.routes = routes_of(spec.drones, site, context.problems)
        self.radios: CheckedRadios | None = None
        self.plan = site.plan
        self.areas_m2 = {name: room.area_m2() for name, room in context.spec.plan.rooms.items()}
        if not spec.radios:
            return
        from dwellsim.radio.checks import RadioCarriers, check_radios

        agents = declared.agents
        movers = agents.names[len(agents.people) :]
        hosts = RadioCarriers(agents.groups, movers, set(declared.nodes), site.installations)
        checked = check_radios(
            spec.radios, spec.propagation, context.spec.plan, site, hosts, context.problems
        )
        self.radios = replace(checked, lorawan=spec.lorawan) if checked.radios else None
        declared.radios += map(_info, checked.radios)
        declared.radio_groups += spec.radios
        context.site = replace(
            site,
            radios={radio.name: radio.spot for radio in checked.radios},
            installations={**site.installations, **{r.name: r.installed for r in checked.radios}},
        )

    def check(self, context: CheckContext) -> None:
        context.declared.messages |= {CONNECTED, DISCONNECTED}
        context.declared.late_events.add("outage")
        if self.spec.radios or self.spec.propagation.coverage:
            from dwellsim.radio.room_coverage import thresholds_of

            self.thresholds = thresholds_of(self.spec, context.problems)
        for name, radio in self.spec.radios.items():
            path = ("radios", name)
            context.declared.events |= {CONNECTED, DISCONNECTED}
            if radio.hub and radio.standard.mesh and ROUTES.name in context.table_names:
                context.problems.add(path, "a mesh needs the table routes. Rename the plug-in's.")
            context.add_change((*path, "installed"), "installed", name, radio.installed)
            for number, outage in enumerate(radio.outages):
                if outage.lasts != 0:
                    what = f"the outage of {name}"
                    context.add_fault((*path, "outages", number), what, outage, radio.installed)
        if (
            not self._has_lorawan()
            and self.spec.lorawan != LorawanSpec()
            and context.declared.stations
        ):
            context.problems.add(
                ("lorawan",), "this is for a building's radios. A fleet's goes in fleet.lorawan."
            )
        for name, drone in self.spec.drones.items():
            context.add_event(("drones", name, "after"), f"the flight of {name}", drone.after)

    def warnings(self, seed: int) -> Iterable[str]:
        if not self.radios:
            return ()
        from dwellsim.radio.medium import shadow_key
        from dwellsim.radio.mesh.findings import unrouted
        from dwellsim.radio.mesh.layout import mesh_layouts

        return unrouted(self.radios, mesh_layouts(self.radios, shadow_key(seed)))

    def build(self, builder: WorldBuilder) -> RadioNetwork | None:
        numbers = builder.declared.agents.numbers_of(DRONE)
        for number, (name, route) in zip(numbers, self.routes.items(), strict=True):
            from dwellsim.radio.drones import Drone

            drone = builder.add(Drone(name, self.spec.drones[name], route, number))
            builder.send(topics.MOVEMENT, drone.movement, [DRONE])
        return _add_network(builder, self.radios) if self.radios else None

    def save(self, saved: SavedScenario) -> None:
        if not self.spec.radios:
            saved.data.pop("propagation", None)
        if not self._has_lorawan():
            saved.data.pop("lorawan", None)

    def _has_lorawan(self) -> bool:
        if not self.spec.radios:
            return False
        from dwellsim.radio.lorawan_medium import LorawanMedium

        return any(map(LorawanMedium.takes, self.spec.radios.values()))

    def describe(self) -> dict[str, Any]:
        radios = self.radios.radios if self.radios else []
        all_settings: Iterable[Any] = self.radios.setup.radios if self.radios else []
        return {
            "sensors": {radio.name: _SCANNER for radio in radios if radio.spec.scan},
            "radios": {
                radio.name: {"type": radio.spec.type, "hub": radio.spec.hub, "at": radio.spot}
                | {key: float(settings[key]) for key in ("power", "sensitivity")}
                | {"band": radio.spec.standard.band()._asdict()}
                | ({"threshold": self.thresholds[radio.spec.type]} if radio.spec.hub else {})
                | ({"mesh": True} if radio.spec.standard.mesh else {})
                for radio, settings in zip(radios, all_settings, strict=True)
                if radio.spot and radio.spec.standard.access.wireless
            },
            "drones": list(self.spec.drones),
        }

    def going_on(self, models: RadioNetwork, now: int) -> Iterable[Rows]:
        outages = models.going_on(now)
        return [interval_rows("incidents", outages)] if outages else []

    def finish(self, models: RadioNetwork, end: int) -> None:
        models.finish(end)
        if models.outside:
            models.outside.finish(end)

    def totals(self, models: RadioNetwork, end: int) -> Iterable[Rows]:
        from dwellsim.radio.device_totals import device_rows
        from dwellsim.radio.mesh.findings import critical_rows
        from dwellsim.radio.room_coverage import coverage_rows

        yield device_rows(models, self.plan, end)
        yield from critical_rows(models.checked, models.medium.healer.layouts)
        yield from coverage_rows(
            models.checked, models.gives_coverage(end), self.plan, self.areas_m2, self.thresholds
        )

    def carried_by_itself(self) -> tuple[type, ...]:
        if not self.radios:
            return ()
        from dwellsim.radio.medium import BuiltInMedium
        from dwellsim.world.outages import Outages

        return BuiltInMedium, Outages

    def carry_over(self, models: RadioNetwork, handover: Handover) -> None:
        from dwellsim.radio.carry_over import carry_over_radios

        carry_over_radios(models, handover)

    def summary(self, models: RadioNetwork) -> RadiosSummary:
        scans = models.link_recorder.scan_counts()
        found = RadiosSummary(radios=models.summary(), readings=sum(scans.values()), sensors=scans)
        if models.lorawan:
            found["lorawan"] = {"building": models.lorawan.network.totals()}
        return found


def _info(radio: Radio) -> RadioInfo:
    spec, standard = radio.spec, radio.spec.standard
    deaf = None if standard.access.two_way else f"is {standard.title}, and so can only advertise"
    return RadioInfo(radio.name, radio.group, radio.carrier, spec.node, spec.hub, deaf)


def _report_links_if_heard(builder: WorldBuilder, network: RadioNetwork) -> None:
    network.reports_links = topics.LINK_STATES in builder.receivers


def _add_own_arrivals(builder: WorldBuilder, network: RadioNetwork) -> None:
    """A receiver's keys are the senders whose packets it wants."""
    for sender in (key for each in builder.receivers[topics.ARRIVALS] for key in each.keys or ()):
        network.own_arrivals[sender] = network.output_port(f"arrivals of {sender}")
        builder.send(topics.ARRIVALS, network.own_arrivals[sender], [sender])


def _add_network(builder: WorldBuilder, radios: CheckedRadios) -> RadioNetwork:
    from dwellsim.radio.medium import shadow_key
    from dwellsim.radio.network import RadioNetwork
    from dwellsim.radio.outside_medium import OutsideMedium

    seed, site, declared = builder.seed, builder.site, builder.declared
    told = {*declared.reacting.get(CONNECTED, ()), *declared.reacting.get(DISCONNECTED, ())}
    outside = None
    if process := builder.options.outside.get(RADIO):
        outside = OutsideMedium(radios, seed, shadow_key(seed), process)
    network = RadioNetwork("radio", radios, told, outside, seed, site)
    builder.add(network)
    builder.receive(topics.DAMAGE, network.damage)
    builder.receive(topics.PACKETS, network.packets)
    builder.send(topics.ARRIVALS, network.arrivals, keys=())
    builder.later(partial(_add_own_arrivals, builder, network))
    builder.send(topics.NOTICES_SENT, network.notices)
    follows_people = network.surroundings.matters.any()
    roles = [role for role in declared.agents.roles if follows_people or not role.is_person]
    builder.receive(topics.MOVEMENT, network.movement, roles)
    if radios.openings:
        builder.receive(topics.SWITCHES, network.switches)
    if radios.of_sensors():
        builder.delay_readings(network.readings, network.delivered, site.sensed)
        builder.reading_stage = network
        builder.send(topics.LINK_STATES, network.link_states)
        builder.later(partial(_report_links_if_heard, builder, network))
    builder.wanted |= radios.resent_sensors()
    return network
