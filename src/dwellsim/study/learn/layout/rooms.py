"""Groups cells into rooms, names the rooms, and decides which room is entered from which."""

import math
from collections import Counter
from itertools import count
from typing import NamedTuple

import numpy as np

from dwellsim.core.categories import category_of
from dwellsim.space.room_kinds import OTHER, room_kind
from dwellsim.study.arrays import Flags, Floats, Integers
from dwellsim.study.evidence.labels import LabelledEpisode
from dwellsim.study.learn.layout.cells import FloorCell, LinkedCells
from dwellsim.study.learn.layout.sizes import ROOM_M2

_LARGEST_ROOM = 16
#: Fewer walks than these are no sign of a door.
FEWEST_WALKS = 3
#: Above 1, rooms come out smaller. A corridor must not merge with the rooms along it.
_RESOLUTIONS = 1.0, 1.5, 2.0, 2.5, 3.0
#: Rooms open off a hall that has no sensor, if a tree of them leaves this share of walks out.
_UNEXPLAINED = 0.15
#: A room is entered through another if this share of the walks to it come from there.
_ONLY_THROUGH = 0.8
_FEW_SENSORS = 3
_ROOM_FOR = {
    "sleep": "bedroom",
    "hygiene": "bathroom",
    "meal": "kitchen",
    "leisure": "living",
    "work": "study",
}
#: A room is named after an activity only if it has this share of that of the likeliest room.
_TYPICAL = 0.25
_PARTS = 20


class RoomTree(NamedTuple):
    """The rooms of a home. They go by their number in `names`."""

    names: list[str]
    #: The cells of the log, and then empty ones that make a room long enough for its doors.
    cells: list[FloorCell]
    room_of: Integers
    links: Floats
    #: Each room with the one that it is entered from, which comes earlier. The first has -1.
    order: list[tuple[int, int]]


def room_trees(found: LinkedCells, episodes: list[LabelledEpisode]) -> list[RoomTree]:
    """A few ways to divide the cells into rooms, from larger rooms to smaller ones."""
    groupings = {tuple(_grouped(found.cells, found.links, each)): each for each in _RESOLUTIONS}
    return [_room_tree(found, np.array(room_of), episodes) for room_of in groupings]


def with_usual_sizes(tree: RoomTree, side_m: float) -> RoomTree:
    """With empty cells in each room that is smaller than is usual for its kind."""
    for room in range(len(tree.names)):
        usual = ROOM_M2.get(_kind(tree, room), 0)
        for _ in range(math.ceil(usual / side_m**2) - np.count_nonzero(tree.room_of == room)):
            tree = _with_cell(tree, room)
    return tree


def _room_tree(found: LinkedCells, room_of: Integers, episodes: list[LabelledEpisode]) -> RoomTree:
    names = _names(found, room_of, episodes)
    tree = RoomTree(names, list(found.cells), room_of, found.links, [])
    if _needs_a_hall(tree):
        tree = _with_hall(tree)
    order = _rings_first(_between_rooms(tree.links, tree.room_of))
    doors = np.bincount([room for pair in order[1:] for room in pair], minlength=len(order))
    doors[room_of[found.exit_cell]] += 1
    for room, lacking in enumerate((doors - 1) // 2 - np.bincount(tree.room_of)):
        for _ in range(lacking + (doors[room] > 3)):
            tree = _with_cell(tree, room)
    return tree._replace(order=order)


def _between_rooms(links: Floats, room_of: Integers) -> Floats:
    member = np.eye(room_of.max() + 1)[room_of]
    flows: Floats = member.T @ links @ member
    np.fill_diagonal(flows, 0)
    return flows


def _grouped(cells: list[FloorCell], links: Floats, resolution: float) -> Integers:
    """Merge groups of cells for as long as that raises Newman's modularity.

    Cells start in the rooms that the log tells, and two such rooms never merge.
    """
    keys = [cell.room or number for number, cell in enumerate(cells)]
    room_of = np.array([keys.index(key) for key in keys])
    weights = np.sqrt(links)  # or the busy places would decide
    weights /= max(weights.sum(), 1e-9)
    told = np.array([cell.room is not None for cell in cells])
    seen = np.array([cell.motion is not None for cell in cells])
    while True:
        room_of = np.unique(room_of, return_inverse=True)[1]
        degree, size, named = (np.bincount(room_of, each) for each in (weights.sum(0), None, told))
        gain = _between_rooms(weights, room_of) - resolution * np.outer(degree, degree)
        # An object that no motion sensor watches is no reason for a room of its own.
        loose = (np.bincount(room_of, seen) == 0) & (named == 0)
        gain[:, loose] = _between_rooms(links, room_of)[:, loose] * 1e-9 + 1e-12
        np.fill_diagonal(gain, 0)
        gain[(np.outer(named, named) > 0) | (size[:, None] + size > _LARGEST_ROOM)] = 0
        if gain.max() <= 0:
            return room_of
        kept, merged = np.unravel_index(gain.argmax(), gain.shape)
        room_of[room_of == merged] = kept


def _names(found: LinkedCells, room_of: Integers, episodes: list[LabelledEpisode]) -> list[str]:
    """The names that the log tells; or else by what people do there; or else numbers."""
    told = {room: cell.room for room, cell in zip(room_of, found.cells, strict=True) if cell.room}
    rooms = room_of[found.pulses.sensor]
    votes = Counter[tuple[int, str]]()
    for label, start, end in episodes:
        first, last = np.searchsorted(found.pulses.on, [start, end + 1])
        if (kind := _ROOM_FOR.get(category_of(label))) and last > first:
            # By parts of the episode, as a sleeper makes fewer pulses than someone who is up.
            part = (found.pulses.on[first:last] - start) * _PARTS // (end + 1 - start)
            seen_in = np.unique(rooms[first:last] * _PARTS + part.astype(np.int64)) // _PARTS
            votes[int(np.bincount(seen_in).argmax()), kind] += round(end - start)
    stems = {int(room_of[found.exit_cell]): "hall"}
    for (room, kind), seconds in reversed(votes.most_common()):
        most = max(each for (_, other), each in votes.items() if other == kind)
        if seconds >= _TYPICAL * most:
            stems[room] = "dining" if kind == "kitchen" and seconds < most else kind
    names, taken = [], set(told.values())
    for room in range(room_of.max() + 1):
        stem = stems.get(room, "room")
        free = (stem if n == 1 and stem != "room" else f"{stem}_{n}" for n in count(1))
        names.append(told.get(room) or next(name for name in free if name not in taken))
        taken.add(names[-1])
    return names


def _spanning_tree(flows: Floats, first: Flags | bool = False) -> list[tuple[int, int]]:
    """The tree with the most walks, by Prim's algorithm. It begins with the rooms `first`."""
    flows = flows + flows.sum() * np.outer(first, first) * (flows > 0)
    order = [(int(flows.sum(axis=0).argmax()), -1)]
    while len(order) < len(flows):
        joined = [room for room, _ in order]
        offers = flows[joined]
        offers[:, joined] = -1
        parent, room = np.unravel_index(offers.argmax(), offers.shape)
        order.append((int(room), joined[parent]))
    return order


def _rings_first(flows: Floats) -> list[tuple[int, int]]:
    """The spanning tree, beginning with the rooms that lie on a ring, which are hardest to fit."""
    linked, ring = flows >= FEWEST_WALKS, np.ones(len(flows), np.bool_)
    for _ in flows:
        ring &= linked[ring].sum(axis=0) > 1
    return _spanning_tree(flows, ring)


def _motion_counts(tree: RoomTree) -> Floats:
    return np.bincount(tree.room_of, [bool(cell.motion) for cell in tree.cells]).astype(float)


def _needs_a_hall(tree: RoomTree) -> bool:
    """Whether people get from room to room without being seen in any room between."""
    flows, motion = _between_rooms(tree.links, tree.room_of), _motion_counts(tree)
    if len(flows) < 3 or np.median(motion) > _FEW_SENSORS:
        return False
    if sum(cell.is_doorway for cell in tree.cells) > 1:
        return True
    explained = 2 * sum(flows[pair] for pair in _spanning_tree(flows)[1:])
    return bool(np.median(motion) < 1 or explained <= (1 - _UNEXPLAINED) * flows.sum())


def _with_hall(tree: RoomTree) -> RoomTree:
    """Lead the walks between rooms through a hall, but for those to a room behind another."""
    flows, motion = _between_rooms(tree.links, tree.room_of), _motion_counts(tree)
    halls = [n for n, name in enumerate(tree.names) if room_kind(name) == "hall" and not motion[n]]
    total, through = flows.sum(axis=0), flows.argmax(axis=0)
    behind = (flows.max(axis=0) > _ONLY_THROUGH * total) & (total[through] > total)
    doorways = {int(tree.room_of[n]): n for n, cell in enumerate(tree.cells) if cell.is_doorway}
    behind &= (motion[through] > 0) & (len(doorways) < 2)
    behind &= np.array([_kind(tree, room) != "bathroom" for room in through])
    if not halls:
        taken = {name.casefold() for name in tree.names}
        spare = ("hall", "corridor", *(f"corridor_{n + 2}" for n in range(len(taken))))
        tree = tree._replace(names=[*tree.names, next(n for n in spare if n not in taken)])
    tree = _with_cell(tree, halls[0] if halls else len(flows))
    room_of, links = tree.room_of[:-1], tree.links
    led = (room_of[:, None] != room_of) & ~behind[room_of] & ~behind[room_of][:, None]
    # Even a room that nobody was seen to walk to opens off the hall.
    links[-1, :-1] = links[:-1, -1] = (links[:-1, :-1] * led).sum(axis=0) + 1e-3
    links[:-1, :-1] *= ~led
    for room, doorway in doorways.items():  # all walks from that room go through it
        others = np.flatnonzero((room_of == room) & (np.arange(len(room_of)) != doorway))
        links[doorway, others] = links[others, doorway] = links[doorway, others] + links[-1, others]
        links[-1, others] = links[others, -1] = 0
    return tree


def _with_cell(tree: RoomTree, room: int) -> RoomTree:
    """With one more cell, an empty one, in that room."""
    return tree._replace(
        cells=[*tree.cells, FloorCell()],
        room_of=np.append(tree.room_of, room),
        links=np.pad(tree.links, (0, 1)),
    )


def _kind(tree: RoomTree, room: int) -> str:
    return room_kind(tree.names[room], kind_for(tree.names[room], tree.cells))


def kind_for(name: str, cells: list[FloorCell]) -> str | None:
    """The kind of a room as its sensors tell it, if its name does not say the same."""
    told = (each.room_kind for cell in cells for each in cell.sensors if each.room == name)
    return next((kind for kind in told if kind not in (None, OTHER, room_kind(name))), None)
