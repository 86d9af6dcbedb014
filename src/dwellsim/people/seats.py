"""The model that hands out the places on furniture, so that two people never share a seat."""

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


class Seating(RespondingModel):
    """The model that knows who has which place on the furniture."""

    def __init__(self, name: str, taken: dict[str, int | None]) -> None:
        super().__init__(name)
        self.requests = self.input_port("requests")
        self.answers = {person: self.output_port(f"answers {person}") for person in taken}
        self.holders: dict[int, list[str]] = {}
        for person, place in taken.items():
            if place is not None:
                self.holders.setdefault(place, []).append(person)

    def external(self, elapsed: int, bag: "Bag") -> None:
        for request in bag[self.requests]:
            person = request.person
            if isinstance(request, SeatRequest):
                if (place := self._best(request)) is not None:
                    self.holders.setdefault(place, []).append(person)
                self.outbox.append((self.answers[person], SeatGrant(place)))
            elif request.place is None:
                for holders in self.holders.values():
                    holders[:] = [each for each in holders if each != person]
            elif person in self.holders.get(request.place, ()):  # not if only they ever sit there
                self.holders[request.place].remove(person)

    def _best(self, request: SeatRequest) -> int | None:
        def others(place: int) -> int:
            return sum(holder != request.person for holder in self.holders.get(place, ()))

        free = next((place for place in request.places if not others(place)), None)
        return min(request.places, key=others) if free is None and request.share else free
