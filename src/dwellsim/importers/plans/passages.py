"""Tries the drafted plan on its tiles, and clears a way wherever furniture bars one."""

from collections import defaultdict, deque
from collections.abc import Iterator

import numpy as np

from dwellsim.core.errors import KeyPath, Problems, SourceLocation
from dwellsim.importers.plans.draft import PlanDraft
from dwellsim.space import Footprint, Placer, Plan, Tiles, lay_out
from dwellsim.space.fixtures import Fixtures, rooms_beside
from dwellsim.space.footprints import around
from dwellsim.space.furniture import FURNITURE, SEATS, kind_of
from dwellsim.space.layout import NO_ROOM, Layout
from dwellsim.space.tiles import STRAIGHT


def clear_passages(draft: PlanDraft, file: str) -> tuple[list[str], list[str]]:
    """Returns the objects that are made walkable, and the rooms to which still nothing leads."""
    plan, objects = _furnished(draft, file)
    layout, entries = plan.layout, draft.parts["objects"]
    ways = _WalkablePlan(plan)
    for tiles in layout.rooms.values():
        ways.clear_to_most_of(tiles)
    for flight in layout.stairs.values():
        ways.clear_to(np.array([flight.first]))
        ways.clear_to(np.array([flight.second]))
    for tiles in layout.doors.values():
        ways.clear_to(tiles)
    ways.make_walkable(draft)

    plan, objects = _furnished(draft, file)
    later = _WalkablePlan(plan)
    for name, thing in objects.items():
        kind = kind_of(name, entries[name].get("kind"))
        if kind in FURNITURE and not later.reaches(plan.clear_of_furniture(thing).interact):
            beside = Footprint(
                thing.physical, around(layout, thing.physical), False, is_default_area=True
            )
            entries[name]["interact"] = "around"
            if not later.reaches(plan.clear_of_furniture(beside).interact):
                later.clear_to(beside.interact)
    later.make_walkable(draft)
    cut_off = _cut_off(ways, draft)
    return [name for name in entries if name in ways.crossed | later.crossed], cut_off


def _cut_off(ways: "_WalkablePlan", draft: PlanDraft) -> list[str]:
    """The rooms from which nobody reaches an exit; with no exit, those apart from the rest."""
    layout, doors = ways.plan.layout, draft.parts["doors"]
    outer = {
        str(wall.name): layout.doors[str(wall.name)].tolist()
        for wall in layout.walls
        if wall.kind == "door" and NO_ROOM in rooms_beside(layout, wall)
    }
    served: set[int] = set()
    for part in ways.parts:
        own = [name for name, tiles in outer.items() if not part.isdisjoint(tiles)]
        if not any(doors[name].get("exit", True) for name in own):
            own = [name for name in own if name in draft.spare_exits]
            for name in own:
                del doors[name]["exit"]
                draft.has_exit = True
        served |= part if own else set()
    served = served or ways.main
    return [name for name, tiles in layout.rooms.items() if served.isdisjoint(tiles.tolist())]


def _furnished(draft: PlanDraft, file: str) -> tuple[Plan, dict[str, Footprint]]:
    """The draft as a plan. Whatever is too small for the tiles is taken out of the draft."""

    def take_out(path: KeyPath) -> SourceLocation:
        if len(path) < 3 or path[1] in ("rooms", "walls"):
            faults.append(path)
        elif draft.parts[str(path[1])].pop(str(path[2]), None):
            draft.left_out["things too small for the tiles"] += 1
        return SourceLocation(file)

    faults: list[KeyPath] = []
    spec, problems = draft.spec(), _UnlimitedProblems(take_out)
    layout = lay_out(spec, problems)
    if layout is None or faults:
        raise problems.error()
    placer, objects = Placer(layout, problems), {}
    for name, thing in spec.objects.items():
        if kind_of(name, thing.kind) in SEATS and thing.interact is None:
            thing = thing.model_copy(update={"interact": "top"})
        if footprint := placer.place(thing, ("plan", "objects", name)):
            objects[name] = footprint
    if problems.found:
        return _furnished(draft, file)
    return Plan(layout, objects.items(), Fixtures()), objects


class _UnlimitedProblems(Problems):
    def raise_any(self) -> None:
        """It goes on past any number of problems, since they are mended and not shown."""


class _WalkablePlan:
    """The way to each tile that crosses the least furniture, from the largest clear space."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.crossed: set[str] = set()
        self.cost: dict[int, int] = {}
        self.before: dict[int, int] = {}
        self.standing: dict[int, list[str]] = defaultdict(list)
        for name, thing in plan.obstacles:
            for tile in thing.physical.tolist():
                self.standing[tile].append(name)
        free = np.flatnonzero(plan.grid.free)
        _, firsts, sizes = np.unique(plan.region[free], return_index=True, return_counts=True)
        starts = [*free[firsts[np.argsort(-sizes, kind="stable")]].tolist(), *self.standing]
        #: The tiles of each part of the building that no way joins to another.
        self.parts = parts = [self._spread(start) for start in starts if start not in self.cost]
        #: The tiles of the part of the building that has the most rooms.
        self.main = max(parts, key=lambda part: len(set(plan.layout.room_of[list(part)].tolist())))

    def _spread(self, start: int) -> set[int]:
        self.cost[start], reached, queue = 0, {start}, deque([start])
        while queue:
            tile = queue.popleft()
            for other in _neighbours(self.plan, tile):
                if other not in self.cost:
                    barred = other in self.standing
                    self.cost[other], self.before[other] = self.cost[tile] + barred, tile
                    reached.add(other)
                    (queue.append if barred else queue.appendleft)(other)
        return reached

    def reaches(self, tiles: Tiles) -> bool:
        """Whether a walk can end on one of them, if only at the edge of a bed or seat."""
        return any(
            self.cost[tile] <= (tile in self.standing)
            for tile in tiles[self.plan.standable[tiles]].tolist()
        )

    def clear_to_most_of(self, tiles: Tiles) -> None:
        free = sorted(tiles[self.plan.grid.free[tiles]].tolist(), key=self.cost.__getitem__)
        self.clear_to(np.array(free[len(free) // 2 :]) if free else tiles)

    def clear_to(self, tiles: Tiles) -> None:
        tile = min(tiles.tolist(), key=self.cost.__getitem__, default=None)
        while tile is not None and self.cost[tile]:
            self.crossed.update(self.standing.get(tile, ()))
            tile = self.before.get(tile)

    def make_walkable(self, draft: PlanDraft) -> None:
        for name in self.crossed:
            draft.parts["objects"][name]["walkable"] = True


def _neighbours(plan: Plan, tile: int) -> Iterator[int]:
    layout: Layout = plan.layout
    moves, grid = int(layout.moves[tile]), plan.grid
    yield from (tile + layout.frame.offset(move) for move in range(STRAIGHT) if moves >> move & 1)
    yield from grid.flight_to[grid.first_flight[tile] : grid.first_flight[tile + 1]].tolist()
