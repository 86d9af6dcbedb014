"""Puts the doors and windows into a shell."""

from typing import NamedTuple

from dwellsim.homes.draws import HomeDraws
from dwellsim.homes.geometry import DoesNotFitError, TileEdge, outline, straight_runs
from dwellsim.homes.shell import Shell, use_of

DOOR_TILES = 2
#: The least and greatest width of a room's window, in tiles.
_WINDOWS = {
    "living": (4, 6),
    "dining": (3, 4),
    "den": (3, 4),
    "bedroom": (2, 4),
    "guest_room": (2, 3),
    "study": (2, 3),
    "kitchen": (2, 3),
    **dict.fromkeys(("bathroom", "ensuite", "wc", "utility"), (1, 1)),
}
#: These need daylight: from a window of their own, or from a room that they are open to.
_HABITABLE = ("living", "den", "bedroom", "guest_room", "study", "kitchen")


class PlacedOpening(NamedTuple):
    """A door or a window: the room that it belongs to, and that room's edges which it takes."""

    room: str
    edges: list[TileEdge]
    #: For an inner door, the room that it leads from.
    other: str | None = None


class ShellOpenings:
    """The doors and windows of a shell, by name. Raises DoesNotFitError if one has no place."""

    def __init__(self, shell: Shell, draws: HomeDraws) -> None:
        self.shell, self.draws = shell, draws
        self.outlines = {name: outline(room.tiles) for name, room in shell.rooms.items()}
        self.doors: dict[str, PlacedOpening] = {}
        self.windows: dict[str, PlacedOpening] = {}
        for name, (room, side) in shell.exits.items():
            edges = [edge for edge in self._outer_edges(room) if edge.side == side]
            furthest = max(_reach(edge) for edge in edges)
            self._add_door(name, room, None, [each for each in edges if _reach(each) == furthest])
        for other, room in shell.doors:
            name = f"{room}_door" if f"{room}_door" not in self.doors else f"{other}_{room}_door"
            self._add_door(name, room, other, self.shared_edges(room, other))
        for room in shell.rooms:
            self._add_windows(room)
        lit = {window.room for window in self.windows.values()}
        lit |= {room for pair in shell.open_pairs if not lit.isdisjoint(pair) for room in pair}
        if any(use_of(room) in _HABITABLE and room not in lit for room in shell.rooms):
            raise DoesNotFitError

    def shared_edges(self, room: str, other: str) -> list[TileEdge]:
        tiles = self.shell.rooms[other].tiles
        return [edge for edge in self.outlines[room] if edge.beyond() in tiles]

    def door_edges(self, room: str) -> list[TileEdge]:
        """Those of the room's edges that are in a door."""
        own = [edge for door in self.doors.values() if door.room == room for edge in door.edges]
        others = [edge for door in self.doors.values() if door.other == room for edge in door.edges]
        return own + [edge.from_beyond() for edge in others]

    def _outer_edges(self, room: str) -> list[TileEdge]:
        floor = self.shell.rooms[room].floor
        inside = frozenset().union(
            *(each.tiles for each in self.shell.rooms.values() if each.floor == floor)
        )
        return [edge for edge in self.outlines[room] if edge.beyond() not in inside]

    def _add_door(self, name: str, room: str, other: str | None, edges: list[TileEdge]) -> None:
        """Near a corner, as is usual, since that leaves the longest wall for furniture."""
        stairs = self.shell.stairs.tiles if self.shell.stairs else frozenset()
        free = [edge for edge in edges if stairs.isdisjoint((edge.tile, edge.beyond()))]
        used = {edge.tile for edge in self.door_edges(room)}
        places = [
            run[first : first + DOOR_TILES]
            for run in straight_runs(free)
            for first in range(len(run) - DOOR_TILES + 1)
            if min(first, len(run) - DOOR_TILES - first) <= 1
        ]
        places = [place for place in places if used.isdisjoint(edge.tile for edge in place)]
        if not places:
            raise DoesNotFitError
        self.doors[name] = PlacedOpening(room, self.draws.one_of(places), other)

    def _add_windows(self, room: str) -> None:
        """One in the middle of its longest outer wall, and for a living room, a second."""
        if use_of(room) not in _WINDOWS:
            return
        least, most = _WINDOWS[use_of(room)]
        doors = set(self.door_edges(room))
        edges = [e for e in self._outer_edges(room) if e.side in self.shell.facades]
        runs = straight_runs(edge for edge in edges if edge not in doors)
        runs = sorted((run for run in runs if len(run) > least), key=len, reverse=True)
        others = [run for run in runs if run[0].side != runs[0][0].side] if room == "living" else []
        for name, run in zip(("window", "side_window"), runs[:1] + others[:1], strict=False):
            width = max(least, min(self.draws.between(least, most), len(run) - 2))
            first = (len(run) - width + self.draws.below(2)) // 2
            self.windows[f"{room}_{name}"] = PlacedOpening(room, run[first : first + width])


def _reach(edge: TileEdge) -> int:
    """How far out it is, towards its own side."""
    return edge.tile[0] * edge.side[0] + edge.tile[1] * edge.side[1]
