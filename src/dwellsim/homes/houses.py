"""Lays out houses on two floors. Lengths are in tiles, and the street is to the south.

A column four or five tiles wide holds the hall and the stairs, with the bathroom above its back.
A terraced house has rooms to the east of that, and a detached one to both sides.
"""

from collections.abc import Sequence
from typing import NamedTuple

from dwellsim.homes.draws import HomeDraws
from dwellsim.homes.geometry import EAST, NORTH, SIDES, SOUTH, WEST, block
from dwellsim.homes.shell import Shell, Staircase

_FLIGHT, _STAIR_WIDTH, _STANDING = 5, 2, 2


class _Middle(NamedTuple):
    """The column with the stairs: its width, and its rows from the back of the house."""

    width: int
    #: Where the bathroom ends and the landing begins.
    landing: int
    #: Where the stairs end upstairs, and where they begin downstairs.
    head: int
    foot: int
    depth: int


def terraced_house(draws: HomeDraws, private: Sequence[str]) -> Shell:
    """Two or three rooms upstairs. At the end of a terrace, it has a third outer wall."""
    shell = Shell({NORTH, SOUTH, *([WEST] if draws.chance(0.5) else [])})
    has_box_room = len(private) > 2
    front = draws.between(5, 6) if has_box_room else draws.between(3, 4)
    middle = _add_stairs(shell, draws, 4 + (has_box_room and draws.chance(0.6)), front)
    left, wing, depth = middle.width, draws.between(6, 9), middle.depth
    back = middle.head + draws.below(2) * has_box_room
    hall = block(0, middle.head, left, depth - middle.head)
    _add_landing(shell, middle, middle.foot)
    shell.add("living", block(left, back, wing, depth - back), door_from="hall")

    has_wc = draws.chance(0.5)
    out = draws.one_of((0, 0, 2, 3, 4))  # a later extension into the garden
    out = max(out, 7 - middle.landing) if has_wc else out
    kitchen = block(0, -out, left, middle.head + out)
    dining = block(left, -out, wing, back + out)
    if has_wc:  # behind the stairs, off a longer hall
        behind = block(0, middle.landing - 2, left, 4)
        shell.add("wc", block(0, middle.landing - 2, 2, 4), door_from="hall")
        hall |= behind - shell.rooms["wc"].tiles
        shell.add("kitchen", (kitchen | dining) - behind, door_from="hall")
    else:
        shell.add("kitchen", kitchen, door_from="hall")
        shell.add("dining", dining, open_to="kitchen")
        (shell.doors if draws.chance(0.5) else shell.open_pairs).append(("living", "dining"))
    shell.add("hall", hall)
    shell.exits = {"front_door": ("hall", SOUTH), "back_door": ("kitchen", NORTH)}

    split = draws.between(middle.landing + 2, middle.foot - 3)
    main, over_hall = block(left, split, wing, depth - split), block(0, middle.foot, left, front)
    if has_box_room:
        shell.add(private[2], over_hall, 1, door_from="landing")
    elif draws.chance(0.5):
        shell.add(draws.one_of(("closet", "ensuite")), over_hall, 1, door_from=private[0])
    else:
        main |= over_hall
    shell.add(private[0], main, 1, door_from="landing")
    shell.add(private[1], block(left, 0, wing, split), 1, door_from="landing")
    return shell


def detached_house(draws: HomeDraws, private: Sequence[str]) -> Shell:
    """Three or four rooms upstairs, and a fifth downstairs, round a hall in the middle."""
    shell = Shell(set(SIDES))
    front = draws.between(3, 4)
    middle = _add_stairs(shell, draws, draws.between(4, 5), _STANDING + front)
    left, depth, landing_ends = middle.width, middle.depth, middle.foot + _STANDING
    west, east = draws.between(7, 9), draws.between(6, 8)
    _add_landing(shell, middle, landing_ends)

    shell.add("hall", block(0, middle.landing, left, depth - middle.landing))
    if left == 5 or draws.chance(0.5):
        shell.add("wc", block(0, 0, 2, middle.landing), door_from="hall")
        shell.add("utility", block(2, 0, left - 2, middle.landing), door_from="kitchen")
    else:
        shell.add("wc", block(0, 0, left, middle.landing), door_from="hall")
    split, out = draws.between(middle.head + 1, middle.foot - 2), draws.one_of((0, 0, 2, 4))
    shell.add("kitchen", block(left, -out, east, split + out), door_from="hall")
    front_room = block(left, split, east, depth - split)
    shell.add("dining", front_room, door_from="hall")
    (shell.doors if draws.chance(0.5) else shell.open_pairs).append(("dining", "kitchen"))
    back = middle.head if len(private) > 4 or depth > 17 else 0
    shell.add("living", block(-west, back, west, depth - back), door_from="hall")
    if back:
        name = private[4] if len(private) > 4 else "den"
        shell.add(name, block(-west, 0, west, back), door_from="hall")
    shell.exits = {"front_door": ("hall", SOUTH)}
    shell.exits["back_door"] = "kitchen", draws.one_of((NORTH, EAST))

    split = draws.between(middle.head + 1, middle.foot - 2)
    if len(private) > 3:
        shell.add(private[3], block(-west, 0, west, split), 1, door_from="landing")
    else:
        shell.add("closet", block(-west, 0, west, 4), 1, door_from=private[0])
    top = split if len(private) > 3 else 4
    shell.add(private[0], block(-west, top, west, depth - top), 1, door_from="landing")
    shell.add("ensuite", block(0, landing_ends, left, front), 1, door_from=private[0])
    split = draws.between(middle.head + 1, middle.foot - 1)
    shell.add(private[1], block(left, split, east, depth - split), 1, door_from="landing")
    shell.add(private[2], block(left, 0, east, split), 1, door_from="landing")
    return shell


def _add_stairs(shell: Shell, draws: HomeDraws, width: int, front: int) -> _Middle:
    """They rise towards the back, along the west wall, from `front` tiles inside the house."""
    landing = draws.between(4, 6)
    head = landing + _STANDING
    foot = head + _FLIGHT
    shell.stairs = Staircase(
        block(0, head, _STAIR_WIDTH, _FLIGHT),
        block(0, foot, _STAIR_WIDTH, 1),
        block(0, head - 1, _STAIR_WIDTH, 1),
    )
    return _Middle(width, landing, head, foot, foot + front)


def _add_landing(shell: Shell, middle: _Middle, ends: int) -> None:
    shell.add("landing", block(0, middle.landing, middle.width, ends - middle.landing), 1)
    shell.add("bathroom", block(0, 0, middle.width, middle.landing), 1, door_from="landing")
