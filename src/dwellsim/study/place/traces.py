"""Follows the people of one run: where they move and stay, and what they are doing."""

from typing import Any

import numpy as np

from dwellsim.devs import SECOND
from dwellsim.messages import topics
from dwellsim.messages.movement import Movement
from dwellsim.messages.records import Records, joined, record
from dwellsim.messages.rows import NOTHING, Rows
from dwellsim.scenario import Scenario, World
from dwellsim.space.segments import tiles_at_ends
from dwellsim.space.tiles import OUTSIDE
from dwellsim.study.arrays import Integers
from dwellsim.study.place.sampling import thinned
from dwellsim.study.place.trial_runs import TrialObserver, TrialRuns
from dwellsim.world.positions import Whereabouts

#: A step, a small movement or a stay. Its `seconds` also stand for those that were thinned out.
SAMPLE = record(int64="time agent tile", float64="seconds", bool="walks")
_MOST_SAMPLES = 100_000


class Trace:
    """A sample of the moves and stays of all people in one run. It is complete after `finish`."""

    def __init__(self, scenario: Scenario) -> None:
        agents = scenario.site.agents
        self.moves: Records = np.empty(0, SAMPLE)
        self.stays: Records = np.empty(0, SAMPLE)
        self.end = 0
        self._numbers = {name: number for number, name in enumerate(agents)}
        self._people = Whereabouts(scenario.plan.frame, len(agents))
        self._entered = np.zeros(len(agents), np.int64)
        self._roles = scenario.declared.agents.person_roles
        self._activities: list[Any] = []
        self._rng = np.random.default_rng(0)

    def begin(self, world: World) -> None:
        world.listen(topics.MOVEMENT, self._hear, self._roles)

    def take(self, rows: Rows) -> None:
        if rows.table == "activities":
            self._activities.append(rows.columns)

    def finish(self, end: int) -> None:
        self._catch_up(end)
        self.end = end
        everyone, since = np.arange(len(self._entered)), self._entered
        self.stays = self._with(self.stays, since, everyone, self._people.tile_of, end - since)

    def activities(self) -> tuple[Integers, list[str]]:
        """The number of each move's innermost activity, or NOTHING; and the activities' names."""
        names: dict[str, int] = {}
        batches = [np.empty((4, 0), np.int64)]
        for columns in self._activities:
            (who, agents), (what, words) = columns["agent"], columns["activity"]
            agent = np.array([self._numbers.get(name, len(self._numbers)) for name in agents])[who]
            activity = np.array([names.setdefault(word, len(names)) for word in words])[what]
            times = (agent * (self.end + 1) + columns[key] for key in ("start_time", "end_time"))
            batches.append(np.array([*times, activity, columns["depth"]]))
        start, end, activity, depth = np.concatenate(batches, axis=1)
        # On this scale, each person has a stretch of time to themselves.
        time = self.moves["agent"] * (self.end + 1) + self.moves["time"]
        doing = np.full(len(time), NOTHING)
        for level in np.unique(depth):
            own = np.flatnonzero(depth == level)
            own = own[start[own].argsort()]
            latest = own[np.searchsorted(start[own], time, "right") - 1]
            doing = np.where(
                (start[latest] <= time) & (time < end[latest]), activity[latest], doing
            )
        return doing, list(names)

    def _hear(self, now: int, movement: Movement) -> None:
        self._people.add(now, movement)
        if self._people.piling_up():
            self._catch_up(now)

    def _catch_up(self, now: int) -> None:
        people = self._people
        segments = people.starting(now)
        start, (tile, target) = segments["start"], tiles_at_ends(segments, people.frame)
        lasts, agent = segments["end"] - start, segments["agent"]
        self.moves = self._with(self.moves, start, agent, tile, lasts, tile != target)

        before, entries = people.tile_of.copy(), people.advance(now)
        time, agent, tile = (column[entries.agent.argsort(kind="stable")] for column in entries)
        first = np.diff(agent, prepend=-1) != 0
        since = np.where(first, self._entered[agent], np.roll(time, 1))
        left = np.where(first, before[agent], np.roll(tile, 1))
        self._entered[agent] = time
        self.stays = self._with(self.stays, since, agent, left, time - since)

    def _with(
        self, samples: Records, time: Any, agent: Any, tile: Any, lasts: Any, walks: Any = False
    ) -> Records:
        more = np.empty(len(time), SAMPLE)
        more["time"], more["agent"], more["tile"] = time, agent, tile
        more["seconds"], more["walks"] = lasts / SECOND, walks
        samples = joined([samples, more[(tile != OUTSIDE) & (lasts > 0)]])
        kept, seconds = thinned(samples["seconds"], _MOST_SAMPLES, self._rng)
        samples = samples[kept]
        samples["seconds"] = seconds
        return samples


def traced(trials: TrialRuns, scenario: Scenario, seed: int, *others: TrialObserver) -> Trace:
    """Make one trial run, and return its trace."""
    trace = Trace(scenario)
    trace.finish(trials.run(scenario, seed, trace, *others))
    return trace
