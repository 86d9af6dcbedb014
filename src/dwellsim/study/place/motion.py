"""The task of placing motion sensors."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.errors import InputError
from dwellsim.radio import WiredStandard
from dwellsim.scenario import Scenario
from dwellsim.sensors.gauges import MotionSensor
from dwellsim.sensors.sight import Sight
from dwellsim.space import Footprint, Tiles
from dwellsim.space.footprints import middle
from dwellsim.space.paths import NO_REGION
from dwellsim.space.tiles import MOVES, STRAIGHT
from dwellsim.study.place.drafts import ScenarioDraft
from dwellsim.study.place.motion_minutes import MotionMinutes
from dwellsim.study.place.movements import Movements, blurred, labelling_of, movements_of
from dwellsim.study.place.recognition import RecognitionEstimate
from dwellsim.study.place.replacing import ExistingDevices, named_elsewhere, new_names, rewired
from dwellsim.study.place.sampling import sites
from dwellsim.study.place.search import BenefitEstimate, Choice
from dwellsim.study.place.tasks import Candidate, Scores, position
from dwellsim.study.place.traces import traced
from dwellsim.study.place.trial_runs import TrialRuns

#: The keys that new sensors take over from the first that the scenario has.
_INHERITED = ("product", "hold", "blind", "sensitivity", "fine_range", "delay", "jitter")
#: For each share of the small movements, the chance from which a sensor counts as reporting it.
_CHANCES = (0.3, 0.6, 0.9)
_STIRS_A_MINUTE = 1.5


class MotionTask:
    """The PlacementTask for motion sensors."""

    noun, fewest = "motion sensor", 0

    def __init__(
        self,
        draft: ScenarioDraft,
        trials: TrialRuns,
        keep: bool,
        range_m: float,
        most_sites: int,
    ) -> None:
        self.draft, self.trials, self.range_m = draft, trials, range_m
        self.scenario = scenario = draft.load()
        layout = scenario.plan.layout
        own = [each.name for each in scenario.sensors if isinstance(each.sensor, MotionSensor)]
        named = [] if keep else named_elsewhere(draft, scenario, own)
        staying = own if keep else named
        self.existing = ExistingDevices(
            staying, [name for name in own if name not in staying], named
        )
        first = draft.section("sensors")[own[0]] if own else {}
        self.inherited = {key: first[key] for key in _INHERITED if key in first}
        like = next((each.sensor for each in scenario.sensors if each.name in own), None)
        usual = MotionSensor.model_fields["fine_range"].default
        self.fine_range_m = float(like.fine_range if isinstance(like, MotionSensor) else usual)

        traces = [traced(trials, scenario, seed) for seed in trials.known]
        self.labelling = labelling_of(traces, layout)
        runs = [movements_of(trace, layout, self.labelling) for trace in traces]
        known = Movements(*map(np.concatenate, zip(*runs, strict=True)))
        if not len(known.tile):
            raise InputError.at(
                draft.origin,
                "nobody moves, so no place for a motion sensor is better than another. "
                "Add people with a routine or a script, a crowd, or a simulator that moves people.",
            )
        self.tiles, which = np.unique(known.tile, return_inverse=True)
        seen = np.bincount(which, known.seen) / len(runs)
        self.told = np.zeros((len(seen), max(len(self.labelling.names), 1)))
        np.add.at(self.told, (which, known.label), known.told / len(runs))
        self.busy = self.tiles, seen

        self.parts, self.weights = ["movement seen"], [1.0]
        self.meaning = "The benefit is the share of movement that a sensor reports."
        if what := self.labelling.what:
            self.parts, self.weights = [*self.parts, f"{what} told apart"], [0.5, 0.5]
            self.meaning = (
                "The benefit is the mean of two shares: of movement, that a sensor reports; "
                f"and of the movement in each of {len(self.labelling.names)} {what}, that the "
                "sensors which report it put down to the right one."
            )
        fields = dict(self._fields(sites(layout, *self.busy, most_sites)))
        self.candidates = list(fields)
        # Walks count on every tile in view. Small movements are cut into equal shares, of which
        # a sensor gets fewer the further off it is.
        worth = np.zeros((2, len(seen), 1 + self.told.shape[1]))
        walks = known.walks.astype(np.int64)
        np.add.at(
            worth, (walks, which, np.zeros_like(which)), known.seen * self.weights[0] / len(runs)
        )
        told = known.told * (1 - self.weights[0]) / len(runs)
        np.add.at(worth, (walks, which, 1 + known.label.clip(min=0)), told)
        self.walked, of_walks = blurred(layout, self.tiles, worth[1])
        stirred = worth[0].any(axis=1)
        self.stirred = self.tiles[stirred]
        worth = np.vstack([of_walks, *[worth[0, stirred] / len(_CHANCES)] * len(_CHANCES)])
        given = (scenario.site.sensors[name] for name in staying)
        self.estimate: BenefitEstimate = RecognitionEstimate(
            [self._noticed(candidate.tile, field) for candidate, field in fields.items()],
            [self._noticed(middle(layout, each.location), each.interact) for each in given],
            worth[:, 0].copy(),
            worth[:, 1:].copy(),
        )

    def entries(self, chosen: Choice) -> dict[str, dict[str, object]]:
        names = new_names(self.scenario, "motion", self.existing.going)
        return {next(names): self._entry(self.candidates[n]) | self.inherited for n in chosen}

    def equipped(self, chosen: Choice) -> ScenarioDraft:
        going, new = self.existing.going, self.entries(chosen)
        left = {name: s for name, s in self.draft.section("sensors").items() if name not in going}
        return rewired(self.draft.with_section("sensors", left | new), self.scenario, going, [*new])

    def judge(self, layouts: Sequence[Choice | None]) -> Scores:
        """A sensor reads the same whichever others there are, so one run serves all layouts."""
        wanted = sorted({number for chosen in layouts for number in chosen or ()})
        names = dict(zip(wanted, new_names(self.scenario, "motion"), strict=False))
        new = {names[n]: self._entry(self.candidates[n]) | self.inherited for n in wanted}
        draft = self.draft.with_section("sensors", self.draft.section("sensors") | new)
        if new and (radios := draft.section("radios")):  # so that they take no time on the air
            wire = {
                next(new_names(self.scenario, "wire")): {
                    "type": WiredStandard.name,
                    "sensors": [*new],
                }
            }
            draft = draft.with_section("radios", radios | wire)
        staying, going, _ = self.existing
        sets = [staying + (going if c is None else [names[n] for n in c]) for c in layouts]
        scenario, everyone = draft.load(), [*staying, *going, *new]
        by_seed = [self._judge(scenario, seed, everyone, sets) for seed in self.trials.fresh]
        parts = np.array(by_seed).swapaxes(0, 1)[..., : len(self.parts)]
        return np.dstack([parts @ self.weights, parts])

    def _judge(
        self, scenario: Scenario, seed: int, sensors: list[str], sets: list[list[str]]
    ) -> list[tuple[float, float]]:
        minutes = MotionMinutes(sensors, self.trials.length)
        trace = traced(self.trials, scenario, seed, minutes)
        moves = movements_of(trace, scenario.plan.layout, self.labelling)
        reported, visited = {}, {}
        for name in sensors:
            field = scenario.site.sensors[name].interact
            in_view = np.flatnonzero(np.isin(moves.tile, field))
            reported[name] = in_view[minutes.on_in_minute_of(name, moves.time[in_view])]
            visited[name] = _among(self.tiles, field)
        scores = []
        for chosen in sets:
            pattern = _patterns([reported[name] for name in chosen], len(moves.tile))
            learnt = _patterns([visited[name] for name in chosen], len(self.tiles))
            patterns, cell = np.unique(learnt, return_inverse=True)
            guess = np.array([np.bincount(cell, label) for label in self.told.T]).argmax(axis=0)
            nearest = np.searchsorted(patterns, pattern).clip(max=len(patterns) - 1)
            right = (
                (pattern != 0) & (patterns[nearest] == pattern) & (guess[nearest] == moves.label)
            )
            scores.append((moves.seen[pattern != 0].sum(), moves.told[right].sum()))
        return scores

    def _noticed(self, tile: int, field: Tiles) -> Tiles:
        """The rows of the estimate's worth that a sensor on the tile reports."""
        frame = self.scenario.plan.frame
        (x, y), (own_x, own_y) = frame.centre(field), frame.centre(tile)
        nearness = self.fine_range_m / np.hypot(x - own_x, y - own_y).clip(min=self.fine_range_m)
        chance = 1 - (1 - nearness**2) ** _STIRS_A_MINUTE
        shares = [_among(self.walked, field)]
        for number, least in enumerate(_CHANCES if len(self.stirred) else ()):
            first = len(self.walked) + number * len(self.stirred)
            shares.append(first + _among(self.stirred, field[chance >= least]))
        return np.concatenate(shares)

    def _entry(self, candidate: Candidate) -> dict[str, object]:
        facing = {} if candidate.facing is None else {"facing": candidate.facing}
        where = position(self.scenario.plan.frame, candidate.tile)
        return {"type": "motion", **where, **facing, "range": f"{self.range_m:g}"}

    def _fields(self, tiles: Tiles) -> Iterator[tuple[Candidate, Tiles]]:
        """Each candidate's field of view: all round, and beside a wall also facing away from it."""
        plan = self.scenario.plan
        sight = Sight(plan.layout, plan.fixtures)
        for tile in tiles.tolist():
            ways = [way for way in range(len(MOVES)) if plan.layout.moves[tile] >> way & 1]
            by_a_wall = not set(range(STRAIGHT)) <= set(ways)
            facings = [round(np.degrees(np.arctan2(*MOVES[way][::-1]))) for way in ways]
            for facing in [None, *(facings if by_a_wall else ())]:
                sensor = MotionSensor.model_validate(self._entry(Candidate(tile, facing)))
                field = sensor.sensed_area(Footprint.of(np.array([tile])), sight).interact
                if len(_among(self.tiles, field)) or plan.home_region(field) != NO_REGION:
                    yield Candidate(tile, facing), field


def _among(tiles: Tiles, field: Tiles) -> Tiles:
    """The indices in the sorted `tiles` of those that are in the field of view."""
    places = np.searchsorted(tiles, field).clip(max=len(tiles) - 1)
    return places.compress(tiles[places] == field)


def _patterns(sets: Sequence[Tiles], size: int) -> NDArray[np.uint64]:
    """For each item, a number that stands for the sets that hold it: 0 for none."""
    patterns = np.zeros(size, np.uint64)
    marks = np.random.default_rng(0).integers(1, 2**64, len(sets), np.uint64)
    for members, mark in zip(sets, marks, strict=True):
        patterns[members] ^= mark
    return patterns
