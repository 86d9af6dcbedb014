"""Lays out homes on one floor. Lengths are in tiles, and the entrance is to the south or west.

Each function takes the names of the private rooms: the main bedroom first, and any study last.
"""

import math
from collections.abc import Sequence

from dwellsim.homes.draws import HomeDraws
from dwellsim.homes.geometry import EAST, NORTH, SIDES, SOUTH, WEST, DoesNotFitError, Tile, block
from dwellsim.homes.shell import Shell, use_of

#: The least and greatest area of a room in a row, in m², and its least width in tiles.
_ROW_ROOMS = {
    "main": (11.5, 16, 6),
    "bedroom": (8, 12, 5),
    "guest_room": (8, 11, 5),
    "study": (6.5, 10, 5),
    "kitchen": (7, 11, 5),
    "bathroom": (4, 6, 4),
    "wc": (2, 3, 2),
    "utility": (3.5, 5, 3),
    "store": (2, 3, 2),
    "hall": (3, 4.5, 3),
}
#: By how many tiles a room may grow so that two rows are equally long, if not by two.
_MOST_STRETCH = {"wc": 0, "store": 0, "bathroom": 1, "utility": 1, "hall": 1}


def bedsit(draws: HomeDraws, private: Sequence[str]) -> Shell:
    """One room with a sleeping area, behind a strip that holds the bathroom and the kitchen."""
    shell = Shell({NORTH, *([EAST] if draws.chance(0.3) else [])})
    width, strip, bath = draws.between(8, 14), draws.between(4, 5), draws.between(4, 5)
    is_wide = width >= 12
    depth = draws.between(7, 10) if is_wide else draws.between(8, 12)
    bed_width, bed_depth = (5, depth) if is_wide else (4, draws.between(3, 5))
    sleeping = block(0, depth - bed_depth, bed_width, bed_depth)
    if width - bath >= 7:
        kitchen, entry = block(bath + 3, depth, width - bath - 3, strip), "hall"
        shell.add("hall", block(bath, depth, 3, strip))
        shell.doors.append(("hall", "living"))
    elif width - bath >= 4:  # the way in is through the kitchen, which reaches into the room
        kitchen, entry = block(bath, depth - 2, width - bath, strip + 2), "kitchen"
    else:
        raise DoesNotFitError
    shell.add("living", block(0, 0, width, depth) - sleeping - kitchen)
    shell.add(private[0], sleeping, open_to="living")
    shell.add("kitchen", kitchen, open_to="living")
    if entry == "kitchen" and bath == bed_width:
        shell.open_pairs.append((private[0], "kitchen"))
    shell.add("bathroom", block(0, depth, bath, strip), door_from=entry)
    shell.exits["front_door"] = entry, SOUTH
    return shell


def open_flat(draws: HomeDraws, private: Sequence[str]) -> Shell:
    """A living room and kitchen in the middle, with a bedroom to one side or to each."""
    shell = Shell({NORTH, *([EAST] if draws.chance(0.35) else [])})
    wing, middle, front = draws.between(6, 8), draws.between(8, 11), draws.between(8, 10)
    back, hall, recess = draws.between(4, 6), draws.between(3, 4), draws.one_of((0, 0, 2, 3))
    shell.add("living", block(wing, -recess, middle, front + recess))
    shell.add("hall", block(wing, front, hall, back), open_to="living")
    shell.add("kitchen", block(wing + hall, front, middle - hall, back), open_to="living")
    shell.add(private[0], block(0, 0, wing, front), door_from="living")
    closet = 3 if wing > 6 else 0
    is_ensuite = len(private) == 1 and draws.chance(0.35)
    bath = block(closet, front, wing - closet, back)
    shell.add("bathroom", bath, door_from=private[0] if is_ensuite else "hall")
    if closet:
        shell.add("closet", block(0, front, closet, back), door_from=private[0])
    for name in private[1:]:
        left, width = wing + middle, draws.between(5, 7)
        shell.add(name, block(left, 0, width, front), door_from="living")
        if use_of(name) == "bedroom" and draws.chance(0.6):
            shell.add("ensuite", block(left, front, width, draws.between(3, 4)), door_from=name)
        elif draws.chance(0.5):
            shell.add("closet2", block(left, front, width, 3), door_from=name)
    shell.exits["front_door"] = "hall", SOUTH
    return shell


def corridor_flat(draws: HomeDraws, private: Sequence[str]) -> Shell:
    return _along_a_hall(draws, private, is_bungalow=False)


def bungalow(draws: HomeDraws, private: Sequence[str]) -> Shell:
    return _along_a_hall(draws, private, is_bungalow=True)


def _along_a_hall(draws: HomeDraws, private: Sequence[str], is_bungalow: bool) -> Shell:
    """Two rows of rooms with a hall between them, and the living room at its east end."""
    has_two_fronts = is_bungalow or draws.chance(0.25 * len(private))
    facades = {NORTH, *([SOUTH] if has_two_fronts else []), *([EAST] if draws.chance(0.4) else [])}
    shell = Shell(set(SIDES) if is_bungalow else facades)
    north, hall = draws.between(7, 9), 2 + (len(private) > 1 and draws.chance(0.5))
    south = draws.between(6, 7) if has_two_fronts else draws.between(4, 5)
    enters_at_end = not is_bungalow and has_two_fronts and draws.chance(0.6)
    own_kitchen = has_two_fronts and draws.chance(0.55)

    upper, lower = list(private), ["bathroom"]
    if has_two_fronts and len(private) > 2:
        lower.append(upper.pop())
    extras = {"wc": 0.25 * (len(private) - 1), "utility": 0.3, "store": 0.4}
    lower = draws.shuffled(lower + [name for name, share in extras.items() if draws.chance(share)])
    lower += ["hall"] * (not enters_at_end) + ["kitchen"] * own_kitchen
    living_in_row = own_kitchen and draws.chance(0.5)
    uppers = {name: _width(draws, name, name == private[0], north) for name in upper}
    lowers = {name: _width(draws, name, False, south) for name in lower}
    if living_in_row:
        uppers["living"] = draws.between(9, 12)
    length = _make_equally_long(uppers, lowers)

    rooms, top = {"hall": block(0, north, length, hall)}, north + hall
    for widths, row, depth in ((uppers, 0, north), (lowers, top, south)):
        left = 0
        for name, width in widths.items():
            rooms[name] = rooms.get(name, frozenset()) | block(left, row, width, depth)
            left += width
    # A hall need not reach past the last door, so the room at that end takes the rest.
    if not enters_at_end and (spare := min(uppers[upper[0]], lowers[lower[0]]) - 2) >= 2:
        _give(rooms, upper[0], block(0, north, spare, hall))
    if living_in_row and (spare := min(uppers["living"], lowers["kitchen"]) - 2) >= 3:
        _give(rooms, "living", block(length - spare, north, spare, hall))
    for name, tiles in rooms.items():
        shell.add(name, tiles, door_from=None if name == "hall" else "hall")
    if not living_in_row:
        _add_end_rooms(shell, draws, length, top + south, own_kitchen, is_bungalow)
    shell.exits["front_door"] = "hall", WEST if enters_at_end else SOUTH
    if is_bungalow:
        shell.exits["garden_door"] = "living", NORTH
    return shell


def _give(rooms: dict[str, frozenset[Tile]], name: str, part_of_hall: frozenset[Tile]) -> None:
    rooms["hall"] -= part_of_hall
    rooms[name] |= part_of_hall


def _add_end_rooms(
    shell: Shell, draws: HomeDraws, left: int, depth: int, own_kitchen: bool, is_bungalow: bool
) -> None:
    """The living room across the end of the hall, and an open kitchen or dining area."""
    width, out = draws.between(7, 10), draws.one_of((0, 2, 3, 4) if is_bungalow else (0, 0, 0, 2))
    end = draws.between(5, 6) if own_kitchen else draws.between(4, 5)
    hall_ends = max(row for column, row in shell.rooms["hall"].tiles if column == left - 1) + 1
    if own_kitchen:
        end = min(end, depth - hall_ends)
    shell.add("living", block(left, -out, width, depth - end + out), door_from="hall")
    name = "dining" if own_kitchen else "kitchen"
    shell.add(name, block(left, depth - end, width, end), open_to="living")
    if own_kitchen:
        shell.doors.append(("dining", "kitchen"))


def _width(draws: HomeDraws, name: str, is_main: bool, depth: int) -> int:
    least_m2, most_m2, narrowest = _ROW_ROOMS["main" if is_main else use_of(name)]
    return max(narrowest, math.floor(draws.uniform(least_m2, most_m2) * 4 / depth + 0.5))


def _make_equally_long(first: dict[str, int], second: dict[str, int]) -> int:
    """Widen the rooms of the shorter row, the widest first, and return the length of both."""
    shorter, longer = sorted((first, second), key=lambda widths: sum(widths.values()))
    by_width = sorted(shorter, key=lambda name: -shorter[name])
    growing = [name for n in range(2) for name in by_width if n < _MOST_STRETCH.get(name, 2)]
    missing = sum(longer.values()) - sum(shorter.values())
    if missing > len(growing):
        raise DoesNotFitError
    for name in growing[:missing]:
        shorter[name] += 1
    return sum(longer.values())
