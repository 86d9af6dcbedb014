"""Makes the table `evacuation`: when each person who was inside at an alarm got out, and where."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.units import MINUTE, SECOND
from dwellsim.devs import Atomic
from dwellsim.messages.home import DANGER
from dwellsim.messages.movement import AWAY
from dwellsim.messages.rows import NEVER, Labels, Rows, labels
from dwellsim.space.segments import passing, tiles_at_ends
from dwellsim.space.site import Site
from dwellsim.space.tiles import OUTSIDE, Tiles
from dwellsim.world.declarations import RUN_START
from dwellsim.world.positions import Whereabouts
from dwellsim.world.rooms import RoomFinder

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag

#: An alert that nobody is told to leave at is an alarm if half of those inside leave this soon.
_PROMPTLY = 15 * MINUTE


class _Alarm(NamedTuple):
    """An alarm's time, each person's tile at that time, and when and where they then got out."""

    time: int
    tiles: Tiles
    left: NDArray[np.int64]
    left_from: Tiles


class EvacuationRecorder(Atomic):
    """The recorder of who leaves after the first time of each alert, and of each message to leave.

    `reasons` are the messages at which someone is to leave.
    """

    def __init__(
        self, name: str, site: Site, alerts: Collection[str], reasons: Collection[str]
    ) -> None:
        super().__init__(name)
        self.movement, self.marks = self.input_port("movement"), self.input_port("marks")
        self.notices, self.hazards = self.input_port("notices"), self.input_port("hazards")
        self.site, self.alerts, self.reasons = site, set(alerts), set(reasons)
        self.whereabouts = Whereabouts(site.plan.frame, len(site.agents))
        #: When each was first given, and the records of those that the whereabouts have passed.
        self.times: dict[str, int] = {RUN_START: 0} if RUN_START in reasons else {}
        self.alarms: dict[str, _Alarm] = {}

    def external(self, elapsed: int, bag: "Bag") -> None:
        for movement in bag.get(self.movement, ()):
            self.whereabouts.add(self.now, movement)
        for mark in bag.get(self.marks, ()):
            if mark.name == "alert" and mark.subject in self.alerts:
                self.times.setdefault(mark.subject, self.now)
        for notice in bag.get(self.notices, ()):
            if notice.text in self.reasons:
                self.times.setdefault(notice.text, self.now)
        if self.hazards in bag and DANGER in self.reasons:
            self.times.setdefault(DANGER, self.now)
        if self.whereabouts.piling_up():
            self._advance(self.now)

    def totals(self, end: int) -> Iterator[Rows]:
        """The rows for each alert that is an alarm, or else for the first other reason to leave."""
        self._advance(end + 1)
        inside = {name: a for name, a in self.alarms.items() if (a.tiles != OUTSIDE).any()}
        alerts = [name for name in inside if name in self.alerts and self._is_alarm(name)]
        for name in alerts or [name for name in inside if name not in self.alerts][:1]:
            yield self._rows(name, inside[name])

    def _is_alarm(self, name: str) -> bool:
        time, tiles, left, _ = self.alarms[name]
        prompt = (left != NEVER) & (left <= time + _PROMPTLY)
        return name in self.reasons or bool(prompt[tiles != OUTSIDE].mean() >= 0.5)

    def _advance(self, until: int) -> None:
        for name, time in self.times.items():
            if name not in self.alarms and time < until:
                self._note_departures(time + 1)  # since at the start, people turn up at time 0
                tiles = self.whereabouts.tile_of.copy()
                self.alarms[name] = _Alarm(time, tiles, np.full(len(tiles), NEVER), tiles.copy())
        self._note_departures(until)

    def _note_departures(self, until: int) -> None:
        """Someone who is overcome or removed vanishes at once, and has not left."""
        moves = self.whereabouts.segments()
        moves = moves.compress((moves["to_floor"] == AWAY) & (moves["end"] - moves["start"] > 1))
        moves = moves.take(passing(moves, self.whereabouts.reached, until))
        moves = moves.take(np.argsort(-moves["start"]))  # of several for one person, the last stays
        for alarm in self.alarms.values():
            first = moves.compress(alarm.left[moves["agent"]] == NEVER)
            alarm.left[first["agent"]] = (first["start"] + first["end"] + 1) // 2
            alarm.left_from[first["agent"]] = tiles_at_ends(first, self.site.plan.frame)[0]
        self.whereabouts.tiles_at(until)

    def _rows(self, name: str, alarm: _Alarm) -> Rows:
        plan, who = self.site.plan, np.flatnonzero(alarm.tiles != OUTSIDE)
        floor, left = plan.frame.address(alarm.tiles[who])[0], alarm.left[who]
        centre, never = plan.frame.centre(alarm.tiles[who]), left == NEVER
        tiles, codes = np.unique(alarm.left_from[who], return_inverse=True)
        exits = labels([self._exit_at(tile) for tile in tiles.tolist()])
        columns: dict[str, Any] = {
            "alarm": labels([name] * len(who)),
            "alarm_time": np.full(len(who), alarm.time),
            "agent": Labels(who, self.site.agents),
            "room": RoomFinder(plan.layout).column(floor, *centre, np.zeros_like(never)),
            "floor": floor,
            "exit": Labels(np.where(never, -1, exits.codes[codes]), exits.words),
            "out_time": left,
            "seconds": np.where(never, np.nan, (left - alarm.time) / SECOND),
        }
        return Rows("evacuation", columns)

    def _exit_at(self, tile: int) -> str | None:
        """The outer door there. Any other place that people leave by is named by its room."""
        plan = self.site.plan
        doors = (each.name for each in plan.fixtures if each.kind == "exit")
        return next((d for d in doors if tile in plan.layout.doors[d]), plan.layout.room_name(tile))
