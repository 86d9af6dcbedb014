"""A simulation of the scenario that writes no files, and whose readings and state are measured."""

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

_TRACKER = "head counts"


def check_copyable(scenario: Scenario) -> None:
    for name in outside_simulators(scenario):
        removal = Option.SETTINGS.entry(f"simulators.{name}", "")
        raise InputError.at(
            scenario.file,
            f"{quoted(name)} is an outside simulator, which a forecast cannot copy and run "
            f"ahead. Take it out of the scenario (or use {removal}).",
        )


def headcounts(questions: ForecastQuestions, tiles: Tiles) -> dict[int, int]:
    """For each target with an area, how many of the tiles lie in it. Areas are sorted."""
    return {
        number: int((area[np.searchsorted(area, tiles) % len(area)] == tiles).sum())
        for number, target in enumerate(questions.targets)
        if (area := target.area) is not None and len(area)
    }


class Replica:
    """One simulation of the building, as a forecast uses it: a copy, or the stand-in twin."""

    def __init__(self, questions: ForecastQuestions, live: LiveRun, held: Floats) -> None:
        self.questions, self.live = questions, live
        #: The latest value of each channel.
        self.held = held
        self._heard: list[ChannelValues] = []
        trackers = (model for model in family(live.world) if isinstance(model, PositionTracker))
        self._people = next((each.whereabouts for each in trackers if each.name == _TRACKER), None)
        live.row_listeners.append(self._take)

    @classmethod
    def new(cls, questions: ForecastQuestions, scenario: Scenario, seed: int) -> "Replica":
        acts = any(
            each.countermeasure or each.all_clear for each in questions.spec.patterns.values()
        )
        live = LiveRun(scenario, seed, interfaces=Interfaces(open=acts), obeys_until=False)
        if any(target.area is not None for target in questions.targets):
            agents = scenario.declared.agents
            tracker = PositionTracker(_TRACKER, scenario.plan.frame, len(agents.people))
            live.world.add(tracker)
            live.world.receive(topics.MOVEMENT, tracker.movement, agents.person_roles)
        return cls(questions, live, questions.channels.initial)

    def copy(self, seed: int | None = None) -> "Replica":
        if self._people:
            self._people.tiles_at(self.live.now)  # so that past moves are not copied
        return Replica(self.questions, self.live.copy(seed), self.held)

    def send(self, packet: Publish) -> None:
        self.live.send(packet)

    def correct(self, corrections: Corrections, rng: np.random.Generator) -> None:
        for model in family(self.live.world):
            if isinstance(model, Correctable):
                model.correct(corrections, rng)

    def read_until(self, until: int) -> ChannelValues:
        """Run on to `until`, and return the readings since the last call."""
        self.live.run_until(until)
        self.live.catch_up()
        heard, self._heard = ChannelValues.of(self._heard), []
        self.held = heard.after(self.held)
        return heard

    def look_ahead(self) -> Floats:
        """The quantities at each check of the coming horizon, from a copy with this seed."""
        reads = any(target.reading for target in self.questions.targets)
        return self.copy().measure_until(self.live.now + self.questions.horizon, reads)[1]

    def measure_until(self, until: int, reading_too: bool = True) -> tuple[ChannelValues, Floats]:
        """Run on to `until`. Return the readings, and each target's quantity at each check."""
        questions, held, checks = (
            self.questions,
            self.held,
            self.questions.checks(self.live.now, until),
        )
        stations = {n: t.station for n, t in enumerate(questions.targets) if t.station is not None}
        models = family(self.live.world) if stations else ()
        holders = [model for model in models if isinstance(model, StationHolder)]
        measured = []
        for check in checks:
            self.live.run_until(check)
            found = headcounts(questions, self._people.tiles_at(check)) if self._people else {}
            for holder in holders:
                found |= zip(stations, holder.things_at([*stations.values()]), strict=True)
            measured.append(found)
        heard = self.read_until(until) if reading_too else ChannelValues.of([])
        quantities = questions.as_sensed(held, heard, checks)
        for row, found in zip(quantities, measured, strict=True):
            row[list(found)] = list(found.values())
        return heard, quantities

    def _take(self, rows: Rows) -> None:
        if rows.table == "readings":
            self._heard.append(self.questions.channels.heard_in(rows))
