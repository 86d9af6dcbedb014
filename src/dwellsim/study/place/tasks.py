"""What the placing of one kind of device offers, be it sensors or hubs."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from dwellsim.space import Frame, Tiles
from dwellsim.study.arrays import Floats
from dwellsim.study.place.drafts import Draft
from dwellsim.study.place.replacing import Stock
from dwellsim.study.place.search import Choice, Estimate

#: For each layout and fresh seed, the benefit and then its parts.
Scores = Floats


class Candidate(NamedTuple):
    tile: int
    #: In degrees, unless it works all round.
    facing: int | None = None


class Task(Protocol):
    #: One device, in words.
    noun: str
    #: What the benefit is, and the names of its parts.
    meaning: str
    parts: list[str]
    stock: Stock
    candidates: list[Candidate]
    estimate: Estimate
    #: The fewest new devices with which the scenario runs.
    fewest: int
    #: Where people and devices were on the known seeds, and how much.
    busy: tuple[Tiles, Floats]

    def entries(self, chosen: Choice) -> dict[str, dict[str, object]]:
        """The new devices by name, as they stand in the file."""

    def equipped(self, chosen: Choice) -> Draft: ...

    def judge(self, layouts: Sequence[Choice | None]) -> Scores:
        """By running them on the fresh seeds. None is the scenario as it was given."""


def position(frame: Frame, tile: int) -> dict[str, object]:
    """The keys that put a device on a tile."""
    floor = int(frame.address(tile)[0])
    at = [round(float(metres), 4) for metres in frame.centre(tile)]
    return {"at": at, "floor": floor} if floor else {"at": at}
