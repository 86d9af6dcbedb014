"""The task of placing access points, or the hubs of another technology."""

from collections.abc import Sequence

import numpy as np

from dwellsim.radio import RadioStandard
from dwellsim.radio.coverage import setup_without_radios
from dwellsim.radio.layer import RadioLayer
from dwellsim.radio.spec import RadioSpec
from dwellsim.space.site import Spot
from dwellsim.space.tiles import OUTSIDE
from dwellsim.study.arrays import Floats
from dwellsim.study.place.channels import hub_channels
from dwellsim.study.place.coverage import CoverageEstimate, SamplePoints, failures, losses
from dwellsim.study.place.drafts import ScenarioDraft
from dwellsim.study.place.reach import FixedRadio
from dwellsim.study.place.replacing import ExistingDevices, named_elsewhere, new_names
from dwellsim.study.place.sampling import sites, spread
from dwellsim.study.place.search import BenefitEstimate, Choice
from dwellsim.study.place.stations import (
    StationDeliveries,
    demand_of,
    stations_of,
    traffic_for,
    with_carriers,
)
from dwellsim.study.place.successors import OldRadio, successors, usual_keys
from dwellsim.study.place.tasks import Candidate, Scores, position
from dwellsim.study.place.traces import traced
from dwellsim.study.place.trial_runs import TrialRuns

#: A good signal is this far above the sensitivity.
#: For Wi-Fi that makes -67 dBm, the usual aim of a site survey.
GOOD_MARGIN_DB = 15
_DELIVERY = 0.75  # of the benefit
_TIE_BREAK = 0.004  # of places that cover the same floor, the one with the stronger signal wins
_FLOOR_POINTS = 1_500


class HubTask:
    """The PlacementTask for the hubs of one radio standard, such as Wi-Fi access points."""

    def __init__(
        self,
        draft: ScenarioDraft,
        trials: TrialRuns,
        keep: bool,
        standard: type[RadioStandard],
        most_sites: int,
    ) -> None:
        self.draft, self.trials, self.standard = draft, trials, standard
        self.kind = kind = standard.name
        self.noun = standard.hub_noun
        self.scenario = scenario = draft.load()
        frame, layout, fitted = (
            scenario.plan.frame,
            scenario.plan.layout,
            scenario.layer(RadioLayer).radios,
        )
        hubs = [radio for radio in (fitted.radios if fitted else ()) if radio.spec.hub]
        self.hubs = {radio.name: FixedRadio(radio.spot, radio.spec) for radio in hubs if radio.spot}
        self.has_carried_hub = any(radio.carrier and radio.spec.type == kind for radio in hubs)
        own = [name for name, hub in self.hubs.items() if hub.spec.type == kind]
        going = [] if keep else own
        self.existing = ExistingDevices(
            own if keep else [], going, named_elsewhere(draft, scenario, going)
        )
        self.fewest = len(self.existing.named)
        first = draft.section("radios")[own[0]] if own else {}
        self.inherited = usual_keys(first)
        plain = RadioSpec.model_validate(
            {"type": kind, "hub": True, "at": [0, 0]}, context=scenario.kinds
        )
        self.pattern = self.hubs[own[0]].spec if own else plain
        self.setup = setup_without_radios(
            scenario.spec.plan, scenario.site, scenario.spec.propagation
        )

        self.adds_stations = not stations_of(scenario, kind)
        self.stations = stations_of(
            self._with_stations(draft).load() if self.adds_stations else scenario, kind
        )
        traces = [traced(trials, scenario, seed) for seed in trials.known]
        self.traffic = traffic_for(self.stations, min(trace.end for trace in traces))
        self.demand = demand_of(scenario, self.stations, traces)
        tiles = frame.under(*self.demand.points)
        self.busy = tiles[tiles != OUTSIDE], self.demand.share[tiles != OUTSIDE]
        tiles = spread(layout, _FLOOR_POINTS)
        self.floor = SamplePoints(frame.address(tiles)[0], *frame.centre(tiles))

        self.good_dbm = standard.sensitivity_dbm + GOOD_MARGIN_DB
        covered = f"the share of the floor with a mean signal of {self.good_dbm:g} dBm or more"
        self.parts, self.weights = ["floor covered"], [1.0]
        self.meaning = f"With nobody to serve, the benefit is {covered}."
        if len(self.demand.share):
            self.parts = [*self.parts, "packets delivered"]
            self.weights = [1 - _DELIVERY, _DELIVERY]
            whose = "a station that each person carries" if self.adds_stations else "each station"
            self.meaning = (
                f"Three quarters of the benefit is the share of packets that arrive from {whose}, "
                f"and one quarter is {covered}."
            )
        self.candidates = [Candidate(t) for t in sites(layout, *self.busy, most_sites).tolist()]
        self.estimate: BenefitEstimate = self._coverage_estimate()

    def entries(self, chosen: Choice) -> dict[str, dict[str, object]]:
        """The new hubs by name. Each old hub's settings go to the nearest new one."""
        spots, (_, going, named) = [self._new(number).spot for number in chosen], self.existing
        written, frame = self.draft.section("radios"), self.scenario.plan.frame
        old = {name: OldRadio(self.hubs[name].spot, written[name]) for name in going}
        stem = self.standard.hub_stem or self.noun.replace(" ", "_")
        names = new_names(self.scenario, stem, set(going) - set(named))
        inherited = successors(spots, old, named, self.inherited, names)
        channels = hub_channels(self.setup, self.standard, spots, self.hubs, going)
        return {
            name: {"type": self.kind, "hub": True}
            | position(frame, self.candidates[number].tile)
            | channel
            | keys
            for (name, keys), number, channel in zip(
                inherited.items(), chosen, channels, strict=True
            )
        }

    def equipped(self, chosen: Choice) -> ScenarioDraft:
        left = {
            n: r for n, r in self.draft.section("radios").items() if n not in self.existing.going
        }
        return self.draft.with_section("radios", left | self.entries(chosen))

    def judge(self, layouts: Sequence[Choice | None]) -> Scores:
        scores = {chosen: self._judge(chosen) for chosen in dict.fromkeys(layouts)}
        parts = np.array([scores[chosen] for chosen in layouts])[..., : len(self.parts)]
        return np.dstack([parts @ self.weights, parts])

    def _judge(self, chosen: Choice | None) -> list[tuple[float, float]]:
        own = self.existing.staying + (self.existing.going if chosen is None else [])
        hubs = [*(self.hubs[name] for name in own), *map(self._new, chosen or ())]
        covered = float(np.any([self._spare_db(hub) >= 0 for hub in hubs], axis=0).mean())
        if not (hubs or self.has_carried_hub) or len(self.parts) == 1:
            return [(covered, 0.0)] * len(self.trials.fresh)
        draft = self._with_stations(self.draft if chosen is None else self.equipped(chosen))
        radios = draft.section("radios")
        radios |= {name: radios[name] | {"send": send} for name, send in self.traffic.items()}
        # Draws go by a radio's number, so with the hubs last, all layouts get the same draws.
        last = {*self.existing.going, *(self.entries(chosen) if chosen else ())}
        radios = dict(sorted(radios.items(), key=lambda entry: entry[0] in last))
        scenario, scores = draft.with_section("radios", radios).load(), []
        for seed in self.trials.fresh:
            self.trials.run(scenario, seed, deliveries := StationDeliveries(self.stations))
            scores.append((covered, deliveries.share()))
        return scores

    def _with_stations(self, draft: ScenarioDraft) -> ScenarioDraft:
        return with_carriers(draft, self.scenario, self.kind) if self.adds_stations else draft

    def _new(self, number: int) -> FixedRadio:
        frame, tile = self.scenario.plan.frame, self.candidates[number].tile
        spot = Spot(int(frame.address(tile)[0]), *map(float, frame.centre(tile)))
        return FixedRadio(spot, self.pattern)

    def _coverage_estimate(self) -> CoverageEstimate:
        levels = len(self._failures(self._new(0)))
        worth = [np.full(len(self.floor.x), self.weights[0] / len(self.floor.x))]
        worth += [self.demand.share * (1 - self.weights[0]) / levels] * levels

        def fails(hub: FixedRadio) -> Floats:
            spare_db = self._spare_db(hub)
            uncovered = np.where(spare_db < 0, 1, _TIE_BREAK * 0.95 ** abs(spare_db))
            return np.concatenate([uncovered, *self._failures(hub)])

        staying = np.ones(sum(map(len, worth)))
        for name in self.existing.staying:
            staying *= fails(self.hubs[name])
        each = [fails(self._new(n)).astype(np.float32) for n in range(len(self.candidates))]
        return CoverageEstimate(np.array(each), staying, np.concatenate(worth))

    def _spare_db(self, hub: FixedRadio) -> Floats:
        loss_db = losses(self.setup, self.standard, hub.spot, self.floor)
        return hub.spec.power_dbm - loss_db - self.good_dbm

    def _failures(self, hub: FixedRadio) -> Floats:
        demand = self.demand
        allowed_db = demand.power - hub.spec.sensitivity_dbm
        if self.standard.access.associates:
            allowed_db = np.minimum(allowed_db, hub.spec.power_dbm - demand.sensitivity)
        return failures(self.setup, self.standard, hub.spot, demand.points, allowed_db)
