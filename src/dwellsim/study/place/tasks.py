"""The interface of a placement task, which places one kind of device: sensors or hubs."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from dwellsim.space import TileGrid, Tiles
from dwellsim.study.arrays import Floats
from dwellsim.study.place.drafts import ScenarioDraft
from dwellsim.study.place.replacing import ExistingDevices
from dwellsim.study.place.search import BenefitEstimate, Choice

#: For each layout and fresh seed, the benefit and then its parts.
Scores = Floats


class Candidate(NamedTuple):
    """A place for a device."""

    tile: int
    #: The direction in degrees, or None if it works all round.
    facing: int | None = None


class PlacementTask(Protocol):
    """The placing of one kind of device: its candidates, and how layouts of them are judged."""

    #: What one device is called, such as "motion sensor".
    noun: str
    #: What the benefit is, and the names of its parts.
    meaning: str
    parts: list[str]
    existing: ExistingDevices
    candidates: list[Candidate]
    estimate: BenefitEstimate
    #: The fewest new devices with which the scenario runs.
    fewest: int
    #: Where people and devices were on the known seeds, and how much.
    busy: tuple[Tiles, Floats]

    def entries(self, chosen: Choice) -> dict[str, dict[str, object]]:
        """The new devices by name, as they stand in the file."""

    def equipped(self, chosen: Choice) -> ScenarioDraft: ...

    def judge(self, layouts: Sequence[Choice | None]) -> Scores:
        """Score the layouts by running them on the fresh seeds. None is the original layout."""


def position(frame: TileGrid, tile: int) -> dict[str, object]:
    """The keys that put a device on a tile."""
    floor = int(frame.address(tile)[0])
    at = [round(float(metres), 4) for metres in frame.centre(tile)]
    return {"at": at, "floor": floor} if floor else {"at": at}
