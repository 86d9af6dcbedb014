"""The frames of a run that is going on."""

import numpy as np
import pyarrow as pa

from dwellsim.devs import SECOND
from dwellsim.engine.live_run import LiveRun
from dwellsim.fleet.layer import FleetLayer
from dwellsim.fleet.place_index import NONE
from dwellsim.messages import topics
from dwellsim.messages.movement import AWAY, Movement
from dwellsim.messages.records import joined
from dwellsim.messages.tables import TABLES
from dwellsim.people.layer import PeopleLayer
from dwellsim.runs.tables import to_tables
from dwellsim.server.views.frames import Frame, FrameBuilder
from dwellsim.server.views.latest_rows import LatestRows
from dwellsim.space.segments import points_at
from dwellsim.world.positions import Whereabouts

_MAX_HELD_ROWS = 200_000  # rows of one selection


class LiveFrames:
    """A `Watcher` that makes frames of a live run, from its latest rows and its models' state."""

    def __init__(self) -> None:
        self.held: dict[str, list[pa.Table]] = {}

    def begin(self, live: LiveRun) -> None:
        scenario, world = live.scenario, live.world
        spec, portable = scenario.spec, [thing.name for thing in scenario.layer(PeopleLayer).items]
        self.builder = FrameBuilder(
            spec.start, list(spec.sensors), portable, scenario.fleet, bool(spec.radios)
        )
        self.world, self.simulator, self.start = world, live.simulator, spec.start
        self.agents = scenario.declared.agents.names
        # The world's recorder knows the moves of all other agents that have positions.
        roles = [role for role in scenario.declared.agents.person_roles if not role.is_recorded]
        self.unrecorded = Whereabouts(scenario.plan.frame, len(self.agents))
        world.listen(topics.MOVEMENT, self._hear, roles)

    def take(self, table: str, rows: pa.RecordBatch) -> None:
        for name, selection in self.builder.selections.items():
            if selection.table == table:
                held = self.held.setdefault(name, [])
                held.append(selection.taken_from(pa.Table.from_batches([rows])))
                if len(held) > 100 or sum(map(len, held)) > _MAX_HELD_ROWS:
                    self._keep_latest(name)

    def reached(self, now: int) -> None:
        pass

    def frame(self) -> Frame:
        """The present frame. Call it between instants, when the models have caught up."""
        now = self.simulator.now
        for name in self.held:
            self._keep_latest(name)
        under_way = {"people": self._walking(now), "trips": self._travelling(now)}
        indexes = {}
        for name, selection in self.builder.selections.items():
            more = [rows.select(selection.columns) for rows in under_way.get(name, ())]
            if tables := self.held.get(name, []) + more:
                indexes[name] = LatestRows(selection, tables)
        going_on = (rows for rows in self.world.going_on(now) if rows.table in TABLES)
        return self.builder.frame(now, indexes, to_tables(going_on, self.start))

    def _hear(self, now: int, movement: Movement) -> None:
        """Keep the last second's moves too, as their layer may write a row only once a second."""
        self.unrecorded.add(now, movement)
        self.unrecorded.advance(max(now - SECOND, 0))

    def _keep_latest(self, name: str) -> None:
        index = LatestRows(self.builder.selections[name], self.held[name])
        self.held[name] = [index.latest(self.builder.start + self.simulator.now)]

    def _walking(self, now: int) -> list[pa.Table]:
        """Where each walker is now. The table has a row only where a walk turns."""
        steps = joined([self.world.positions.itineraries.current(), self.unrecorded.segments()])
        steps = steps[steps["start"] <= now]
        if not len(steps):
            return []
        _, floor, x, y = points_at(steps, now)
        columns = {
            "time": self.builder.start + np.minimum(steps["end"], now),
            "agent": [self.agents[number] for number in steps["agent"].tolist()],
            "floor": floor.astype(np.int64),
            "x": x,
            "y": y,
            "away": floor == AWAY,
        }
        return [pa.table(columns)]

    def _travelling(self, now: int) -> list[pa.Table]:
        """The arrivals of the things that are under way."""
        if (fleet := self.world.models(FleetLayer)) is None:
            return []
        source = fleet.source
        things, places = source.state.things, source.fleet.place_names
        things = things[: len(self.builder.things)]
        bound = np.flatnonzero((things["goal"] != NONE) & (things["arrives"] > now))
        columns = {
            "time": self.builder.start + things["arrives"][bound],
            "thing": [self.builder.things[number] for number in bound.tolist()],
            "event": ["arrival"] * len(bound),
            "space": [places[number] for number in things["goal"][bound].tolist()],
        }
        return [pa.table(columns)] if len(bound) else []
