"""The model that hands out the places on furniture, so that two people never share a seat."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from dwellsim.world.waking import RespondingModel

if TYPE_CHECKING:
    from dwellsim.devs.models import Bag


class SeatRequest(NamedTuple):
    """A message that someone wants the first of these places that nobody else has.

    A place is a tile, or for a fixture with a queue, -1 minus its number. If all are taken and
    they would `share`, they get the one that the fewest have.
    """

    person: str
    places: Sequence[int]
    share: bool = False


class SeatRelease(NamedTuple):
    """A message that someone gives up a place, or with None all of theirs."""

    person: str
    place: int | None


class SeatGrant(NamedTuple):
    """The answer to a SeatRequest. `place` is None if none is free."""

    place: int | None


class SeatsShared(NamedTuple):
    """A message that this furniture has several users from now on, since someone has joined."""

    fixtures: frozenset[int]


class SeatsHeld(NamedTuple):
    """The answer to SeatsShared: the places that someone has, whether or not they asked."""

    person: str
    places: Sequence[int]


class Seating(RespondingModel):
    """The model that knows who has which place on the furniture.

    Nobody asks it for furniture that only they use. `later` has the times at which more furniture
    becomes shared, and whom to tell. So someone who joins changes nothing before they do.
    """

    def __init__(
        self,
        name: str,
        taken: dict[str, int | None],
        later: Sequence[tuple[int, str, SeatsShared]] = (),
    ) -> None:
        super().__init__(name)
        self.later = list(later)
        self.requests = self.input_port("requests")
        self.answers = {person: self.output_port(f"answers {person}") for person in taken}
        self.holders: dict[int, list[str]] = {}
        for person, place in taken.items():
            if place is not None:
                self.holders.setdefault(place, []).append(person)

    def time_advance(self) -> int | None:
        if self.outbox:
            return 0
        return self.later[0][0] - self.now if self.later else None

    def internal(self) -> None:
        self.outbox = []
        while self.later and self.later[0][0] <= self.now:
            _, person, message = self.later.pop(0)
            self.outbox.append((self.answers[person], message))

    def external(self, elapsed: int, bag: "Bag") -> None:
        for request in bag[self.requests]:
            person = request.person
            if isinstance(request, SeatRequest):
                if (place := self._best(request)) is not None:
                    self.holders.setdefault(place, []).append(person)
                self.outbox.append((self.answers[person], SeatGrant(place)))
            elif isinstance(request, SeatsHeld):
                for place, count in Counter(request.places).items():
                    holders = self.holders.setdefault(place, [])
                    holders += [person] * (count - holders.count(person))
            elif request.place is None:
                for holders in self.holders.values():
                    holders[:] = [each for each in holders if each != person]
            elif person in self.holders.get(request.place, ()):  # not if only they ever sit there
                self.holders[request.place].remove(person)

    def _best(self, request: SeatRequest) -> int | None:
        holders, person = self.holders, request.person

        def others(place: int) -> int:
            return len(holders[place]) - holders[place].count(person) if place in holders else 0

        for place in request.places:
            if not others(place):
                return place
        return min(request.places, key=others) if request.share else None
