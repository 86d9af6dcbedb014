"""Makes one person's rows of `activities`, each with its category."""

from copy import deepcopy
from dataclasses import dataclass, field

from dwellsim.core.categories import OUT, UNLABELLED, Category, nested_category
from dwellsim.core.units import MINUTE, SECOND
from dwellsim.messages.home import IntervalMark
from dwellsim.messages.rows import Interval

#: An outing includes the walks to and from the door, and getting ready.
_MOST_TIME_INSIDE = 15 * MINUTE
#: Less than this is only the passing of the door, at the edge of another activity.
_SHORTEST_ABSENCE = 3 * SECOND


@dataclass
class _OpenActivity:
    """An activity that has begun and not ended."""

    name: str
    detail: str | None
    start: int
    #: What it is by its label, wherever the person is.
    category: Category
    inside: int = 0
    outside: int = 0
    #: The start and end of each time outside in which it was the innermost activity.
    absences: list[tuple[int, int]] = field(default_factory=list)

    def is_outing(self) -> bool:
        needed = 0 if self.category == "out" else self.inside
        return self.outside > needed and self.inside <= _MOST_TIME_INSIDE

    def final_category(self) -> Category:
        if self.is_outing():
            return "out"
        return "other" if self.category == "out" else self.category


class ActivityTimeline:
    """What one person is doing, and whether they are in the building.

    Give it their marks and their passings of outer doors in order of time. Each call returns the
    rows that have become final. An activity that is mostly spent outside has the category `out`.
    Any other time outside gets a row of its own, inside the activity that was going on.
    """

    def __init__(self, person: str) -> None:
        self.person = person
        self.going: list[_OpenActivity] = []
        #: How many blocks of UNLABELLED time are open. They leave no row, and have no depth.
        self.unlabelled = 0
        self.is_outside = self.is_removed = False
        self.reached = 0

    def mark(self, mark: IntervalMark) -> list[Interval]:
        rows = self._advance(mark.time)
        if mark.name == UNLABELLED:
            self.unlabelled += 1 if mark.starts else -1
        elif mark.starts:
            around = (each.category for each in reversed(self.going))
            category = nested_category(mark.name, mark.category, around)
            self.going.append(_OpenActivity(mark.name, mark.detail, mark.time, category))
        else:
            key = mark.name, mark.detail
            same = (n for n, each in enumerate(self.going) if (each.name, each.detail) == key)
            rows += self._close(max(same), mark.time)
        return rows

    def pass_door(self, time: int, outwards: bool) -> list[Interval]:
        rows = self._advance(time)
        self.is_outside = outwards and not self.is_removed
        return rows

    def remove(self, time: int) -> list[Interval]:
        """They are gone from the simulation, which is no outing."""
        self.is_removed = True
        return self.pass_door(time, outwards=False)

    def finish(self, end: int) -> list[Interval]:
        """End all that is going on."""
        rows = self._advance(end)
        while self.going:
            rows += self._close(len(self.going) - 1, end)
        return rows

    def going_on(self, end: int) -> list[Interval]:
        """The rows that `finish` would give, outermost first. Nothing changes."""
        return sorted(deepcopy(self).finish(end), key=lambda row: row.depth)

    def _advance(self, time: int) -> list[Interval]:
        since, self.reached = self.reached, max(time, self.reached)
        length = self.reached - since
        for each in self.going:
            each.outside += length * self.is_outside
            each.inside += length * (not self.is_outside)
        absences = [(since, time)] if length and self.is_outside and not self.unlabelled else []
        if not self.going:
            return self._rows_of(absences, 0)
        innermost = self.going[-1]
        innermost.absences += absences
        if innermost.inside <= _MOST_TIME_INSIDE:  # it may yet turn out to be an outing
            return []
        absences, innermost.absences = innermost.absences, []
        return self._rows_of(absences, len(self.going))

    def _close(self, depth: int, end: int) -> list[Interval]:
        ended = self.going.pop(depth)
        rows = [] if ended.is_outing() else self._rows_of(ended.absences, depth + 1)
        if end > ended.start:
            category = ended.final_category()
            rows.append(Interval(self.person, ended.name, ended.start, end, depth, None, category))
        return rows

    def _rows_of(self, absences: list[tuple[int, int]], depth: int) -> list[Interval]:
        return [
            Interval(self.person, OUT, start, end, depth, category="out")
            for start, end in absences
            if end - start >= _SHORTEST_ABSENCE
        ]
