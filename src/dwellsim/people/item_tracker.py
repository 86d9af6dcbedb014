"""Tracks where people and items are, for those who seek them and for the `things` table."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from dwellsim.devs import Population, Port
from dwellsim.messages.entities import area_name
from dwellsim.messages.movement import Movement, Segments
from dwellsim.messages.records import joined
from dwellsim.messages.rows import RowFormat
from dwellsim.people.items import Item
from dwellsim.space import Layout
from dwellsim.space.footprints import middle
from dwellsim.space.layout import NO_ROOM
from dwellsim.space.segments import standing
from dwellsim.space.site import Site
from dwellsim.space.tiles import OUTSIDE
from dwellsim.world.positions import Whereabouts
from dwellsim.world.row_buffer import RowBuffer
from dwellsim.world.waking import RespondingModel

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag, Outputs

_THINGS = RowFormat(
    "things", time=int, received=int, thing=str, event=str, space=str, via=str, state=str
)


class Seek(NamedTuple):
    """A request for the nearest of these people, sensors or items. To `take`, it must be free."""

    person: str
    names: Sequence[str]
    take: bool


class Found(NamedTuple):
    """The answer to a Seek. For a worn sensor, `name` is that of its wearer."""

    name: str
    tile: int
    #: Whether the one who asks carries it.
    held: bool = False


class Take(NamedTuple):
    """A request to pick up an item."""

    person: str
    thing: str


class Help(NamedTuple):
    """An offer to help `other` up. It is passed on to them, who know whether they have fallen."""

    person: str
    other: str


class Put(NamedTuple):
    """A request to put down any of these items that the person carries, or with None, all."""

    person: str
    things: Sequence[str] | None


class ItemTracker(RespondingModel, Population):
    """The model that knows where residents and items are, and who carries what.

    `starts` are the residents' tiles. If items are `tagged` with a radio, their moves are sent on
    `carried`, with agent numbers from `first_number` on.
    """

    def __init__(
        self,
        name: str,
        site: Site,
        starts: Sequence[int],
        things: Sequence[Item],
        tagged: bool,
        first_number: int,
    ) -> None:
        super().__init__(name)
        self.errands, self.movement = self.input_port("errands"), self.input_port("movement")
        self.carried = self.output_port("carried")
        self.people = {person: n for n, person in enumerate(site.agents[: len(starts)])}
        self.answers = {person: self.output_port(f"answers {person}") for person in self.people}
        self.site, self.tagged = site, tagged
        self.whereabouts = Whereabouts(site.plan.frame, len(starts))
        self.whereabouts.tile_of[:] = starts
        self.numbers = {thing.name: first_number + n for n, thing in enumerate(things)}
        self.tiles = {thing.name: thing.start for thing in things}
        #: The number of the person who has it, for each thing that is being carried.
        self.holders: dict[str, int] = {}
        self.rows = RowBuffer(_THINGS, self.hand_over)
        self.rows.size += len(things)  # their first rows must wait until there is a writer
        for thing in things:
            self._note(0, thing.name, "arrival", "stationary")
        #: The tagged items whose first place has yet to be sent.
        self.unplaced = list(self.tiles) if tagged else []

    def time_advance(self) -> int | None:
        return 0 if self.outbox or self.unplaced else None

    def output(self) -> "Outputs":
        return [self._halt(0, thing) for thing in self.unplaced] + self.outbox

    def internal(self) -> None:
        self.outbox, self.unplaced = [], []

    def external(self, elapsed: int, bag: "Bag") -> None:
        # Errands first: whoever moves in the same step does so after them.
        if self.errands in bag or self.whereabouts.piling_up():
            self._follow()
        for errand in bag.get(self.errands, ()):
            person = self.people[errand.person]
            if isinstance(errand, Seek):
                self.outbox.append((self.answers[errand.person], self._find(person, errand)))
            elif isinstance(errand, Take):
                self._take(person, errand.thing)
            elif isinstance(errand, Help):
                if errand.other in self.people:  # and not the place of a sensor
                    self.outbox.append((self.answers[errand.other], errand))
            else:
                self._put(person, errand.things)
        for movement in bag.get(self.movement, ()):
            self.whereabouts.add(self.now, movement)
            if self.tagged and self.holders:
                self._carry_along(movement.segments)

    def catch_up(self) -> None:
        self._follow()
        self.rows.flush()

    def _find(self, person: int, seek: Seek) -> Found | None:
        here, spot_on = int(self.whereabouts.tile_of[person]), self.site.spot_on
        if own := next((name for name in seek.names if self.holders.get(name) == person), None):
            return Found(own, here, held=True)
        names = [name for name in seek.names if not (seek.take and name in self.holders)]
        inside = (found for found in map(self._locate, names) if found.tile != OUTSIDE)
        return min(
            inside, key=lambda each: spot_on(each.tile).metres_to(spot_on(here)), default=None
        )

    def _locate(self, name: str) -> Found:
        plan, sensed = self.site.plan, self.site.sensed.get(name)
        if name in self.tiles:
            return Found(name, self.tiles[name])
        if sensed and name not in self.people:
            if sensed.wearer is None:
                area = self.site.sensors[name].interact
                area = area[plan.standable[area]]
                return Found(name, middle(plan.layout, area) if len(area) else OUTSIDE)
            name = sensed.wearer
        known = name in self.people  # a message may come from a radio or a crowd too
        return Found(name, int(self.whereabouts.tile_of[self.people[name]]) if known else OUTSIDE)

    def _take(self, person: int, thing: str) -> None:
        """Pick the item up, unless someone else was quicker."""
        if thing not in self.holders:
            self.holders[thing] = person
            self._note(self.now, thing, "departure", "moving")
            self.tiles[thing] = int(self.whereabouts.tile_of[person])

    def _put(self, person: int, things: Sequence[str] | None) -> None:
        for thing, holder in list(self.holders.items()):
            wanted = holder == person and (things is None or thing in things)
            if wanted and self.tiles[thing] != OUTSIDE:
                del self.holders[thing]
                self._rest(self.now, thing)

    def _rest(self, now: int, thing: str) -> None:
        self._note(now, thing, "arrival", "stationary")
        if self.tagged:
            self.outbox.append(self._halt(now, thing))

    def _halt(self, now: int, thing: str) -> tuple[Port, Movement]:
        frame, number = self.site.plan.frame, self.numbers[thing]
        return self.carried, Movement(standing(frame, number, self.tiles[thing], now, now))

    def _carry_along(self, segments: Segments) -> None:
        copies = [segments[:0]]
        for thing, holder in self.holders.items():
            copies.append(segments.compress(segments["agent"] == holder))
            copies[-1]["agent"] = self.numbers[thing]
        if len(moves := joined(copies)):
            self.outbox.append((self.carried, Movement(moves)))

    def _follow(self) -> None:
        """Move carried items through the rooms that their carriers have entered."""
        entries, layout = self.whereabouts.advance(self.now), self.site.plan.layout
        for thing, holder in self.holders.items():
            own = entries.agent == holder
            for time, tile in zip(
                entries.time[own].tolist(), entries.tile[own].tolist(), strict=True
            ):
                before = self.tiles[thing]
                if tile == OUTSIDE and before != OUTSIDE:
                    self._note(time, thing, "disconnection", "offline")
                self.tiles[thing] = tile
                if before == OUTSIDE and tile != OUTSIDE:
                    self._note(time, thing, "reconnection", "moving")
                elif tile != OUTSIDE and _enters(layout, before, tile):
                    self._note(time, thing, "passage", "moving")

    def _note(self, time: int, thing: str, event: str, state: str) -> None:
        carrier = self.site.agents[self.holders[thing]] if thing in self.holders else None
        layout, tile = self.site.plan.layout, self.tiles[thing]
        space = layout.room_name(tile) or area_name(layout.frame.address(tile)[0])
        self.rows.add((time, time, thing, event, space, carrier, state))


def _enters(layout: Layout, before: int, tile: int) -> bool:
    """Whether the step enters another room or floor. A doorway in no room does not count."""
    room, frame = layout.room_of[tile], layout.frame
    if room != NO_ROOM:
        return bool(room != layout.room_of[before])
    return bool(frame.address(tile)[0] != frame.address(before)[0])
