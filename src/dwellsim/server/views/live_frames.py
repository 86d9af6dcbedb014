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

_MOST_HELD = 200_000  # rows of one strand


class LiveFrames:
    """A run's Watcher. It keeps each owner's latest row, and asks the models what is under way."""

    def __init__(self) -> None:
        self.held: dict[str, list[pa.Table]] = {}

    def begin(self, live: LiveRun) -> None:
        scenario, world = live.scenario, live.world
        spec, portable = scenario.spec, [thing.name for thing in scenario.layer(PeopleLayer).items]
        self.framer = FrameBuilder(spec.start, list(spec.sensors), portable, scenario.fleet)
        self.world, self.simulator, self.start = world, live.simulator, spec.start
        self.agents = scenario.declared.agents.names
        # The world's recorder knows the moves of all other agents that have positions.
        roles = [role for role in scenario.declared.agents.person_roles if not role.is_recorded]
        self.unrecorded = Whereabouts(scenario.plan.frame, len(self.agents))
        world.listen(topics.MOVEMENT, self._hear, roles)

    def take(self, table: str, rows: pa.RecordBatch) -> None:
        for name, strand in self.framer.strands.items():
            if strand.table == table:
                held = self.held.setdefault(name, [])
                held.append(strand.taken_from(pa.Table.from_batches([rows])))
                if len(held) > 100 or sum(map(len, held)) > _MOST_HELD:
                    self._thin_out(name)

    def reached(self, now: int) -> None:
        pass

    def frame(self) -> Frame:
        """Of the present. Call it between instants, when the models have caught up."""
        now = self.simulator.now
        for name in self.held:
            self._thin_out(name)
        under_way = {"people": self._walking(now), "trips": self._travelling(now)}
        reels = {}
        for name, strand in self.framer.strands.items():
            more = [rows.select(strand.columns) for rows in under_way.get(name, ())]
            if tables := self.held.get(name, []) + more:
                reels[name] = LatestRows(strand, tables)
        going_on = (rows for rows in self.world.going_on(now) if rows.table in TABLES)
        return self.framer.frame(now, reels, to_tables(going_on, self.start))

    def _hear(self, now: int, movement: Movement) -> None:
        """Keep the last second's moves too, as their layer may write a row only once a second."""
        self.unrecorded.add(now, movement)
        self.unrecorded.advance(max(now - SECOND, 0))

    def _thin_out(self, name: str) -> None:
        reel = LatestRows(self.framer.strands[name], self.held[name])
        self.held[name] = [reel.latest(self.framer.start + self.simulator.now)]

    def _walking(self, now: int) -> list[pa.Table]:
        """A move has a row only where it turns, so each step in hand gives a place of its own."""
        steps = joined([self.world.positions.itineraries.current(), self.unrecorded.segments()])
        steps = steps[steps["start"] <= now]
        if not len(steps):
            return []
        _, floor, x, y = points_at(steps, now)
        columns = {
            "time": self.framer.start + np.minimum(steps["end"], now),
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
        things = things[: len(self.framer.things)]
        bound = np.flatnonzero((things["goal"] != NONE) & (things["arrives"] > now))
        columns = {
            "time": self.framer.start + things["arrives"][bound],
            "thing": [self.framer.things[number] for number in bound.tolist()],
            "event": ["arrival"] * len(bound),
            "space": [places[number] for number in things["goal"][bound].tolist()],
        }
        return [pa.table(columns)] if len(bound) else []
