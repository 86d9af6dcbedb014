"""The steps that take one of several places: a seat, or the nearest free toilet or shower."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from dwellsim.people.blocks import Actor, CallFrame, Step, StepBlock
from dwellsim.people.legs import going_to
from dwellsim.people.seat_map import Seats
from dwellsim.people.seats import SeatRelease
from dwellsim.people.steps import UseFixture


@dataclass(eq=False)
class Sit(Step):
    """A goto that ends on a place which nobody else has. Whoever is on one already stays."""

    seats: Seats

    def start(self, who: Actor) -> None:
        seats, here = self.seats, who.body.tile
        places = [here, *seats.places] if here in seats.tiles else seats.places
        if who.left_by is not None:
            who.enter(StepBlock("", [who.way_in, self]))
        elif who.shared_seats.isdisjoint(seats.fixtures):
            who.offered_place = places[0]
            _TakePlace(seats).start(who)
        else:
            who.enter(StepBlock("", [_TakePlace(seats)]))
            who.ask_for_place(places, seats.share)


@dataclass(eq=False)
class _TakePlace(Step):
    """Goes to the place that was offered, or with none, stands beside the furniture."""

    seats: Seats

    def start(self, who: Actor) -> None:
        place = who.offered_place
        who.take_seat(place)
        who.set_out(
            going_to(who.plan.free_beside(self.seats.places[0]) if place is None else place)
        )


@dataclass(eq=False)
class UseNearest(Step):
    """A `use` of the nearest of several fixtures that is free, or else has the shortest queue."""

    options: Sequence[UseFixture]
    #: From where each is used.
    tiles: Sequence[int]

    def start(self, who: Actor) -> None:
        def metres(option: int) -> float:
            found = who.plan.metres_between(who.body.tile, self.tiles[option])
            return math.inf if found is None else found

        ranked = [self.options[n] for n in sorted(range(len(self.options)), key=metres)]
        if any(each.fixture in who.shared_seats for each in ranked):
            who.enter(StepBlock("", [_UseOffered(self.options)]))
            who.ask_for_place([-1 - each.fixture for each in ranked], share=True)
        else:
            ranked[0].start(who)

    def bodies(self) -> Sequence[tuple[StepBlock, float]]:
        return [(each.body, n == 0) for n, each in enumerate(self.options)]


@dataclass(eq=False)
class _UseOffered(Step):
    options: Sequence[UseFixture]

    def start(self, who: Actor) -> None:
        use = next(each for each in self.options if -1 - each.fixture == who.offered_place)
        who.enter(StepBlock("", [use]), self).count = -1 - use.fixture

    def again(self, who: Actor, frame: CallFrame) -> bool:
        who.say(who.seat_requests, SeatRelease(who.name, frame.count))
        return False
