"""Finds the places that a log can tell apart, and how often someone goes from one to the next."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import permutations
from typing import NamedTuple

import numpy as np

from dwellsim.core.words import words_of
from dwellsim.runs.logs.sensor_types import MOTION
from dwellsim.space.room_kinds import OTHER, room_kind
from dwellsim.study.arrays import Flags, Floats
from dwellsim.study.evidence.motion import MotionPulses
from dwellsim.study.learn.home_log import HomeLog
from dwellsim.study.learn.layout.arranging import shortest
from dwellsim.study.learn.logged_sensors import LoggedSensor

#: A pulse is an arrival if its sensor has been quiet for so long.
_QUIET_S = 10
#: A pulse that is no arrival may well be someone else's, so it counts for less.
_AFTER_A_STAY = 0.1
_LATER = 0.25
_CHANCE, _SURE, _NEAR = 0.1, 0.2, 4
_LONGEST_WALK_S, _STEP_S = 120, 2
#: A motion sensor watches an object if it fires within so many seconds of this share of its uses.
_AT_ONCE_S, _WATCHED, _FEW_USES = 3, 0.5, 5
_OBJECTS_IN_A_CELL = 4
_SIDE_WORDS = {"left", "right"}
#: An outing is a silence this long, with a walk of at most so many seconds before and after it.
_OUTING_S, _WALK_S = 600, 30
_AT_THE_DOOR, _FEW_STIRS = 0.4, 5


@dataclass
class FloorCell:
    """One square of the plan, and the sensors in it."""

    motion: LoggedSensor | None = None
    #: The sensors on objects and doors.
    things: list[LoggedSensor] = field(default_factory=list)
    #: The name of its room, if the log tells that.
    room: str | None = None

    @property
    def is_aimed(self) -> bool:
        """Whether its motion sensor sees only one object or doorway."""
        return bool(self.motion and self.motion.object_kind)

    @property
    def is_doorway(self) -> bool:
        return bool(self.motion and self.motion.object_kind == "door")

    @property
    def sensors(self) -> list[LoggedSensor]:
        return [self.motion, *self.things] if self.motion else self.things


class LinkedCells(NamedTuple):
    """The cells of a home, and the walks between them. Cells go by their number in `cells`."""

    cells: list[FloorCell]
    #: The pulses of the cells, in order. Their `sensor` is the number of a cell.
    pulses: MotionPulses
    #: For two cells, about how often someone went straight from either one to the other.
    links: Floats
    #: The usual seconds from one cell to the next.
    step_s: float
    #: The cell at the outer door, and the contact on that door.
    exit_cell: int
    exit_contact: LoggedSensor | None


def with_rooms_joined(sensors: list[LoggedSensor]) -> list[LoggedSensor]:
    """With one name for a room that has two in the log, such as Bedroom and BedroomUpstairs.

    They are one room if one name is a part of the other, and they hold two sides of one thing.
    """
    sides = defaultdict[tuple[str, ...], set[str]](set)
    for each in sensors:
        words = words_of(each.object or each.name)
        if each.room and each.object_kind and _SIDE_WORDS.intersection(words):
            sides[tuple(word for word in words if word not in _SIDE_WORDS)].add(each.room)
    joined: dict[str | None, str] = {
        longer: shorter
        for rooms in sides.values()
        for shorter, longer in permutations(sorted(rooms), 2)
        if len(rooms) == 2 and set(words_of(shorter)) < set(words_of(longer))
    }
    return [each._replace(room=joined.get(each.room, each.room)) for each in sensors]


def linked_cells(home_log: HomeLog, sensors: list[LoggedSensor]) -> LinkedCells:
    """`sensors` are motion sensors and sensors on things. At least one must have a pulse."""
    cells = [FloorCell(each, room=_told_room(each)) for each in sensors if each.type == MOTION]
    motion = home_log.pulses([each.name for each in sensors if each.type == MOTION])
    watchers, parts = list(cells), [motion]
    unwatched = defaultdict[object, list[int]](list)
    things = [each for each in sensors if each.type != MOTION]
    uses = {each.name: home_log.uses(each.name, each.type) for each in things}
    for thing in things:
        room, own = _told_room(thing), uses[thing.name]
        may = np.array([None in (room, c.room) or c.room == room for c in watchers], np.bool_)
        may |= thing.object_kind == "door"
        may &= np.array([not each.is_aimed for each in watchers], np.bool_)
        if (number := _watcher(own.on, motion.take(may[motion.sensor]))) is None:
            alike = unwatched[room or thing.name, thing.type == "pressure"]
            if not alike or len(cells[alike[-1]].things) >= _OBJECTS_IN_A_CELL:
                alike.append(len(cells))
                cells.append(FloorCell(room=room))
            number = alike[-1]
            parts.append(own._replace(sensor=np.full(len(own.on), number)))
        cells[number].things.append(thing)
    pulses = MotionPulses.merged(parts)
    links, step_s = _links(pulses, len(cells))
    return LinkedCells(cells, pulses, links, step_s, *_exit(cells, pulses, links, uses))


def _told_room(sensor: LoggedSensor) -> str | None:
    """Its room, or the kind of that, or the kind of room in which its object usually is."""
    usual = OTHER if sensor.type == MOTION else room_kind("", None, [sensor.object_kind])
    told = sensor.room or sensor.room_kind or ("hall" if sensor.on_exit else usual)
    return None if told == OTHER else told


def _watcher(times: Floats, motion: MotionPulses) -> int | None:
    """The motion sensor that most often fires at these times, if some sensor mostly does.

    In a home with much motion, an object that is hardly used goes to whichever fired before it.
    """
    if not len(times) or not len(motion.on):
        return None
    last = np.searchsorted(motion.on, times + _AT_ONCE_S) - 1
    seen = (last >= 0) & (motion.off[last] >= times - _AT_ONCE_S)
    if seen.mean() >= _WATCHED:
        return int(np.bincount(motion.sensor[last[seen]]).argmax())
    return int(motion.sensor[last[0]]) if len(times) < _FEW_USES < len(motion.on) / 100 else None


def _links(pulses: MotionPulses, count: int) -> tuple[Floats, float]:
    """Count each arrival at a cell as a walk from the cell that fired last, if that was lately."""
    on, off, cell = pulses[:3]
    arrives = _arrivals(pulses)
    took = np.minimum(np.diff(on), np.maximum(on[1:] - off[:-1], 0) + _STEP_S)
    moves = arrives[1:] & (np.diff(cell) != 0)
    walks = np.diff(on)[moves & arrives[:-1] & (took < _LONGEST_WALK_S)]
    step_s = float(np.median(walks)) if len(walks) else _STEP_S
    # Two people who sit still take turns at random moments. For those, these weights add up to 0.
    soon = np.exp(-took / (2 * max(step_s, 1)))
    weight = (soon - soon**_LATER * _LATER) * np.where(arrives[:-1], 1, _AFTER_A_STAY)
    links = np.zeros((count, count))
    np.add.at(links, (cell[:-1][moves], cell[1:][moves]), weight[moves])
    links = np.maximum(links + links.T, 0)
    return _believable(links), step_s


def _believable(links: Floats) -> Floats:
    """The links, without those from two people who moved at once or a sensor that missed someone.

    Such a link is far weaker than others of both its cells, or is weak and joins distant places.
    """
    strongest = links.max(axis=0)
    links = links * (links >= _CHANCE * np.minimum(strongest, strongest[:, None]))
    sure = (links == strongest) | (links >= _SURE * np.maximum(strongest, strongest[:, None]))
    steps = shortest(np.where((sure | sure.T) & (links > 0), 1, np.inf))
    believable: Floats = links * ((steps <= _NEAR) | np.isinf(steps))
    return believable


def _arrivals(pulses: MotionPulses) -> Flags:
    order = pulses.sensor.argsort(kind="stable")
    on, off, cell = (column[order] for column in pulses[:3])
    arrives = np.empty(len(on), np.bool_)
    arrives[order] = (on - np.roll(off, 1) > _QUIET_S) | (np.diff(cell, prepend=-1) != 0)
    return arrives


def _exit(
    cells: list[FloorCell], pulses: MotionPulses, links: Floats, uses: dict[str, MotionPulses]
) -> tuple[int, LoggedSensor | None]:
    """The busiest contact that is known to be on an outer door; or else where outings begin."""
    known = [(n, each) for n, cell in enumerate(cells) for each in cell.things if each.on_exit]
    if known:
        return max(known, key=lambda pair: len(uses[pair[1].name].on))
    offers: list[tuple[float, int, LoggedSensor | None]] = []
    for number, cell in enumerate(cells):
        near = links[number] >= links[number].max() / 10
        ends, stirs = _vanishings(
            pulses.take(near[pulses.sensor] | (pulses.sensor == number)), number
        )
        score = (len(ends) + 0.1) / (stirs + _FEW_STIRS)
        offers.append((score, number, None))
        for each in cell.things:
            if each.type == "contact" and each.object_kind in (None, "door") and len(ends):
                share = _share_near(ends, uses[each.name].on)
                offers += [(score * (1 + 3 * share), number, each)] * (share >= _AT_THE_DOOR)
    return max(offers, key=lambda offer: offer[0])[1:]


def _vanishings(pulses: MotionPulses, number: int) -> tuple[Floats, int]:
    """The times at which someone seems to leave or come back at a cell, and its lone pulses.

    `pulses` are those of the cell and its neighbours. Whoever leaves walks up to the cell and is
    seen no more, whereas someone who rests there makes a lone pulse now and then.
    """
    here, silence = pulses.sensor == number, pulses.on[1:] - pulses.off[:-1]
    before, after = np.append(np.inf, silence), np.append(silence, np.inf)
    leaves = here & (before < _WALK_S) & (after > _OUTING_S)
    returns = here & (before > _OUTING_S) & (after < _WALK_S)
    lone = here & (before > _WALK_S) & (after > _WALK_S)
    return pulses.on[leaves | returns], int(lone.sum())


def _share_near(times: Floats, others: Floats) -> float:
    """The share of `times` that lie within a short walk of one of the `others`."""
    first, end = (np.searchsorted(others, times + s) for s in (-_WALK_S, _WALK_S))
    return float((end > first).mean())
