"""A simulation of the scenario that writes nothing down: it is listened to, and measured."""

import numpy as np

from dwellsim.core.errors import InputError, quoted
from dwellsim.core.options import Option
from dwellsim.devs.models import family
from dwellsim.engine.live_run import Interfaces, LiveRun
from dwellsim.messages import topics
from dwellsim.messages.mqtt import Publish
from dwellsim.messages.rows import Rows
from dwellsim.scenario import Scenario
from dwellsim.space import Tiles
from dwellsim.study.arrays import Floats
from dwellsim.study.checks import outside_simulators
from dwellsim.study.forecast.channels import ChannelValues
from dwellsim.study.forecast.questions import ForecastQuestions
from dwellsim.world.corrections import Correctable, Corrections, StationHolder
from dwellsim.world.positions import PositionTracker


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
        self.brief, self.live = brief, live
        #: The latest value of each channel.
        self.held = held
        self._heard: list[ChannelValues] = []
        live.row_listeners.append(self._take)

    @classmethod
    def new(cls, brief: ForecastQuestions, scenario: Scenario, seed: int) -> "Replica":
        acts = any(each.countermeasure or each.all_clear for each in brief.spec.patterns.values())
        live = LiveRun(scenario, seed, interfaces=Interfaces(open=acts), obeys_until=False)
        if any(target.area is not None for target in brief.targets):
            agents = scenario.declared.agents
            tracker = PositionTracker("head counts", scenario.plan.frame, len(agents.people))
            live.world.add(tracker)
            live.world.receive(topics.MOVEMENT, tracker.movement, agents.person_roles)
        return cls(brief, live, brief.channels.initial)

    def copy(self, seed: int | None = None) -> "Replica":
        return Replica(self.brief, self.live.copy(seed), self.held)

    def send(self, packet: Publish) -> None:
        self.live.send(packet)

    def correct(self, corrections: Corrections, rng: np.random.Generator) -> None:
        for model in family(self.live.world):
            if isinstance(model, Correctable):
                model.correct(corrections, rng)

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
        models = list(family(self.live.world))
        people = next((m.whereabouts for m in models if isinstance(m, PositionTracker)), None)
        holders = [m for m in models if isinstance(m, StationHolder)] if stations else []
        measured = []
        for check in checks:
            self.live.run_until(check)
            found = headcounts(brief, people.tiles_at(check)) if people else {}
            for holder in holders:
                found |= zip(stations, holder.things_at([*stations.values()]), strict=True)
            measured.append(found)
        heard = self.listen(until) if listening else ChannelValues.of([])
        quantities = brief.as_sensed(held, heard, checks)
        for row, found in zip(quantities, measured, strict=True):
            row[list(found)] = list(found.values())
        return heard, quantities

    def _take(self, rows: Rows) -> None:
        if rows.table == "readings":
            self._heard.append(self.brief.channels.heard_in(rows))
