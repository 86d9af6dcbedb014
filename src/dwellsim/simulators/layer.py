"""The layer of further simulators: the fire, plug-ins and outside processes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import TYPE_CHECKING, Annotated

from pydantic import Field, SerializeAsAny

from dwellsim.core.errors import quoted
from dwellsim.core.specs import Name, Spec
from dwellsim.core.specs.base import as_its_kind
from dwellsim.messages import topics
from dwellsim.messages.home import DANGER
from dwellsim.messages.tables import INCIDENTS, SIGNALS
from dwellsim.simulators.forms import SimulatorsForms
from dwellsim.simulators.kinds import Simulation, SimulatorSpec
from dwellsim.simulators.walks import SimulatorWalks
from dwellsim.world.agents import RESIDENT
from dwellsim.world.builder import WorldBuilder
from dwellsim.world.checking import CheckContext
from dwellsim.world.layer import Layer
from dwellsim.world.outside import RADIO

if TYPE_CHECKING:
    from dwellsim.simulators.catalogue import SimulatorCatalogue
    from dwellsim.simulators.host import SimulatorHost
    from dwellsim.world.handover import Handover

#: A simulator in a scenario.
AnySimulator = SerializeAsAny[Annotated[SimulatorSpec, as_its_kind("simulator")]]
_FIRE_EVENTS = {"fire", "smoke", "destroyed", "overcome", DANGER}


class SimulatorsSections(Spec):
    """The simulators' part of a scenario."""

    simulators: dict[Name, AnySimulator] = Field(
        {}, max_length=100, description="Further simulators by name, such as a fire."
    )


class SimulatorsLayer(Layer[SimulatorsSections, "list[SimulatorHost]"]):
    """The simulators that are written against the plug-in API, each in a host that checks it."""

    sections = SimulatorsSections
    forms = SimulatorsForms
    tables = (SIGNALS, INCIDENTS)

    @classmethod
    def catalogues(cls, plugins: list[ModuleType]) -> dict[str, SimulatorCatalogue]:
        from dwellsim.simulators.catalogue import SimulatorCatalogue

        return {"simulators": SimulatorCatalogue(plugins)}

    def check(self, context: CheckContext) -> None:
        declared = context.declared
        declared.messages.add(DANGER)
        if not self.spec.simulators:
            return
        from dwellsim.simulators.fire import Fire

        for name, spec in self.spec.simulators.items():
            with context.problems.at(("simulators", name)):
                if name == RADIO:
                    raise ValueError(f"the name {quoted(name)} is kept for ns-3. Choose another.")
                spec.check(context.site)
            if isinstance(spec, Fire):
                context.add_event(("simulators", name, "at"), f"the fire {quoted(name)}", spec.at)
                declared.events |= _FIRE_EVENTS
            declared.has_any_events |= type(spec) is not Fire

    def build(self, builder: WorldBuilder) -> list[SimulatorHost] | None:
        hosts = [_add_host(builder, name, spec) for name, spec in self.spec.simulators.items()]
        if not hosts:
            return None
        walks = builder.add(SimulatorWalks("walks", builder.site, builder.declared.idle))
        builder.send(topics.MOVEMENT, walks.movement, [RESIDENT])
        for host in hosts:
            builder.world.connect(host.walks, walks.walks)
        return hosts

    def finish(self, models: list[SimulatorHost], end: int) -> None:
        for host in models:
            host.finish(end)

    def carry_over(self, models: list[SimulatorHost], handover: Handover) -> None:
        """A simulator may have looked at any of these."""
        sites = handover.earlier[models[0]][0].site, handover.site
        old, new = ((list(site.agents), site.devices()) for site in sites)
        handover.require_same(old, new, "who and what a simulator finds in the building")


def _add_host(builder: WorldBuilder, name: str, spec: SimulatorSpec) -> SimulatorHost:
    from dwellsim.simulators.host import SimulatorHost
    from dwellsim.simulators.outside.model import Outside, OutsideSimulation

    site, seed = builder.site, builder.seed
    build: Callable[[], Simulation] = partial(spec.build, name, site, seed)
    if isinstance(spec, Outside):
        build = partial(OutsideSimulation, spec, site, seed, builder.options.outside[name])
    host = builder.add(SimulatorHost(name, site, build))
    listens, feeds = host.simulation.listens, host.feeds
    if "movement" in listens:
        builder.receive(topics.MOVEMENT, feeds["movement"], builder.declared.agents.person_roles)
    if "switches" in listens:
        builder.receive(topics.SWITCHES, feeds["switches"])
    if "notices" in listens:
        builder.receive(topics.NOTICES, feeds["notices"])
    if host.sensors:
        builder.receive_readings(feeds["readings"], host.sensors)
    builder.send(topics.HAZARDS, host.hazards)
    builder.send(topics.DAMAGE, host.damage)
    builder.send(topics.COMMANDS, host.commands)
    builder.send(topics.FIXTURE_REQUESTS, host.requests)
    builder.send(topics.NOTICES_SENT, host.notices)
    builder.send(topics.INTERVALS, host.marks)
    return host
