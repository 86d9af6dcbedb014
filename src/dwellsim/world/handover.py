"""What a layer is given when an edit hands a run over to the world of the amended scenario."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import numpy as np

from dwellsim.devs import MINUTE, Atomic, Model
from dwellsim.devs.models import family
from dwellsim.messages.home import IntervalMark, Switch
from dwellsim.messages.movement import Movement
from dwellsim.messages.records import joined
from dwellsim.space.segments import standing
from dwellsim.space.site import Site
from dwellsim.space.tiles import OUTSIDE
from dwellsim.world.merging import NeedsPast, StateMerger
from dwellsim.world.positions import Whereabouts

T = TypeVar("T")

#: Longer than any step or flight of stairs, with the closing of a door behind it.
_RECENT = MINUTE


class PresentTracker(Atomic):
    """A model that knows how the building is now, for the models that an edit adds."""

    def __init__(self, name: str, site: Site) -> None:
        super().__init__(name)
        self.movement = self.input_port("movement", self._store_movement)
        self.switches = self.input_port("switches", self._store_switch)
        self.marks = self.input_port("marks", self._store_mark)
        #: It stays behind, so that it has the recent moves.
        self.whereabouts = Whereabouts(site.plan.frame, len(site.agents))
        self.switched: dict[int, Switch] = {}
        #: The starts of the activities and incidents that are going on, by subject and name.
        self.begun: dict[tuple[str, str], list[IntervalMark]] = {}

    def _store_movement(self, now: int, movement: Movement) -> None:
        self.whereabouts.add(now, movement)
        if self.whereabouts.piling_up():
            self.catch_up()

    def _store_switch(self, now: int, switch: Switch) -> None:
        self.switched[switch.fixture] = switch

    def _store_mark(self, now: int, mark: IntervalMark) -> None:
        begun = self.begun.setdefault((mark.subject, mark.name), [])
        if mark.starts:
            begun.append(mark)
        elif begun:
            begun.pop()

    def catch_up(self) -> None:
        self.whereabouts.tiles_at(max(self.now - _RECENT, 0))

    def recent_movement(self) -> tuple[int, Movement]:
        """A time shortly before now, and a Movement that places everyone then and goes on."""
        self.catch_up()
        known, since = self.whereabouts, self.whereabouts.reached
        inside = np.flatnonzero(known.tile_of != OUTSIDE).tolist()
        placed = [standing(known.frame, n, known.tile_of.item(n), since, since) for n in inside]
        moves = known.segments().copy()
        under_way = moves["start"] < since
        moves["start"][under_way] = moves["end"][under_way] = since
        return since, Movement(joined([*placed, moves]))


class LatestReadings(Protocol):
    """Each sensor's values at the time of the edit. Either method may raise NeedsPast.

    If they were others at the handover, the readings in between are still to come.
    """

    def taken(self, sensor: str) -> Mapping[str, object]: ...

    def delivered(self, sensor: str) -> Mapping[str, object]: ...


@dataclass
class Handover:
    """The passing of a run from the old world to the amended one, some time before the edit.

    The amended world then runs up to the edit. In that `lead`, what the edit adds comes to the
    state that it would have in a run from the start, if it remembers no further back.
    """

    now: int
    lead: int
    merger: StateMerger
    present: PresentTracker
    #: The old scenario's layers, and the new site.
    old_layers: Mapping[type, Any]
    site: Site
    #: For each model that was there before: as it was first built, and as it was running.
    earlier: Mapping[Model, tuple[Any, Any]]
    latest: LatestReadings
    #: The models that are asked anew when they are due. Each new one must be among them.
    restarted: set[Model] = field(default_factory=set)

    def old(self, layer: T) -> T:
        """That layer of the old scenario."""
        found: T = self.old_layers[type(layer)]
        return found

    def is_new(self, model: Model) -> bool:
        return model not in self.earlier

    def restart(self, model: Model) -> None:
        """Say that a model's state, and that of its parts, has been made right for `now`."""
        self.restarted.update(family(model))

    def require_same(self, old: object, new: object, what: str) -> None:
        if not self.merger.same(old, new):
            raise NeedsPast(f"it changes {what}")

    def all_of(self, kind: type[T]) -> Iterator[T]:
        """The objects of a class that the amended world has taken over, whoever holds them."""
        found = {id(each): each for each in self.merger.copies.values() if isinstance(each, kind)}
        return iter(found.values())

    def switches(self) -> list[Switch]:
        """One for each fixture that is not as it started."""
        fixtures = self.site.plan.fixtures
        return [s for s in self.present.switched.values() if s.on != fixtures[s.fixture].starts_on]
