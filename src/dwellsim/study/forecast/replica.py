"""A simulation of the scenario that writes nothing down: it is listened to, and measured."""

from typing import TYPE_CHECKING, Any

import numpy as np

from dwellsim.core.errors import InputError, quoted
from dwellsim.core.options import Option
from dwellsim.crowds.layer import CrowdsLayer
from dwellsim.crowds.stepping import locate
from dwellsim.devs import Atomic
from dwellsim.engine.live_run import Interfaces, LiveRun
from dwellsim.fleet.layer import FleetLayer
from dwellsim.messages import topics
from dwellsim.messages.mqtt import Publish
from dwellsim.messages.rows import Rows
from dwellsim.scenario import Scenario
from dwellsim.space import Tiles
from dwellsim.space.site import Site
from dwellsim.study.arrays import Floats
from dwellsim.study.checks import outside_simulators
from dwellsim.study.forecast.channels import ChannelValues
from dwellsim.study.forecast.questions import ForecastQuestions
from dwellsim.world.agents import RESIDENT
from dwellsim.world.positions import Whereabouts

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag


def check_copyable(scenario: Scenario) -> None:
    for name in outside_simulators(scenario):
        removal = Option.SETTINGS.entry(f"simulators.{name}", "")
        raise InputError.at(
            scenario.file,
            f"{quoted(name)} is an outside simulator, which a forecast cannot copy and run "
            f"ahead. Take it out of the scenario (or use {removal}).",
        )


def headcounts(brief: ForecastQuestions, tiles: Tiles) -> dict[int, int]:
    """For each target with an area, how many of the tiles are in it. An area is in order."""
    return {
        number: int((area[np.searchsorted(area, tiles) % len(area)] == tiles).sum())
        for number, target in enumerate(brief.targets)
        if (area := target.area) is not None and len(area)
    }


class Replica:
    def __init__(self, brief: ForecastQuestions, live: LiveRun, held: Floats) -> None:
        self.brief, self.live, self.world = brief, live, live.world
        self.onlooker: Any = live.simulator.find("world.onlooker")
        #: The latest value of each channel.
        self.held = held
        self._heard: list[ChannelValues] = []
        live.row_listeners.append(self._take)

    @classmethod
    def new(cls, brief: ForecastQuestions, scenario: Scenario, seed: int) -> "Replica":
        acts = any(each.countermeasure or each.all_clear for each in brief.spec.patterns.values())
        live = LiveRun(scenario, seed, interfaces=Interfaces(open=acts), obeys_until=False)
        world = live.world
        onlooker = world.add(_CountRecorder("onlooker", scenario.site, len(scenario.people)))
        world.receive(topics.MOVEMENT, onlooker.movement, [RESIDENT])
        return cls(brief, live, brief.channels.initial)

    def copy(self, seed: int | None = None) -> "Replica":
        return Replica(self.brief, self.live.copy(seed), self.held)

    def send(self, packet: Publish) -> None:
        self.live.send(packet)

    def listen(self, until: int) -> ChannelValues:
        """Go on, and give the readings."""
        self.live.run_until(until)
        self.live.catch_up()
        heard, self._heard = ChannelValues.of(self._heard), []
        self.held = heard.after(self.held)
        return heard

    def foresee(self) -> Floats:
        """The quantities at each check of the coming horizon, from a copy with the same seed."""
        reads = any(target.reading for target in self.brief.targets)
        return self.copy().watch(self.live.now + self.brief.horizon, reads)[1]

    def watch(self, until: int, listening: bool = True) -> tuple[ChannelValues, Floats]:
        """Go on, and give the readings and the true quantity of each target at each check."""
        brief, held, checks = self.brief, self.held, self.brief.checks(self.live.now, until)
        stations = {n: t.station for n, t in enumerate(brief.targets) if t.station is not None}
        counts_people = any(target.area is not None for target in brief.targets)
        measured = []
        for check in checks:
            self.live.run_until(check)
            found = headcounts(brief, self._tiles()) if counts_people else {}
            if stations and (fleet := self.world.models(FleetLayer)):
                fleet.catch_up()
                found |= zip(stations, fleet.source.state.seated[[*stations.values()]], strict=True)
            measured.append(found)
        heard = self.listen(until) if listening else ChannelValues.of([])
        quantities = brief.as_sensed(held, heard, checks)
        for row, found in zip(quantities, measured, strict=True):
            row[list(found)] = list(found.values())
        return heard, quantities

    def _tiles(self) -> Tiles:
        """Of everyone who is inside."""
        now, residents = self.live.now, self.onlooker.whereabouts
        if len(residents.tile_of):
            residents.advance(now)
        tiles: Tiles = residents.tile_of
        if crowd := self.world.models(CrowdsLayer):
            _, floor, x, y = locate(crowd.crowds.rules, crowd.state, now)
            tiles = np.concatenate([tiles, residents.frame.under(floor.astype(np.int64), x, y)])
        return tiles

    def _take(self, rows: Rows) -> None:
        if rows.table == "readings":
            self._heard.append(self.brief.channels.heard_in(rows))


class _CountRecorder(Atomic):
    """Follows the residents."""

    def __init__(self, name: str, site: Site, residents: int) -> None:
        super().__init__(name)
        self.movement = self.input_port("movement")
        self.whereabouts = Whereabouts(site.plan.frame, residents)

    def external(self, elapsed: int, bag: "Bag") -> None:
        self.whereabouts.follow(self.now, bag[self.movement])
