"""Finds the documents that meet a topic's conditions, and grades them."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.conditions import ValueTest
from dwellsim.core.values import as_number
from dwellsim.fleet.place_index import metres_between
from dwellsim.retrieval.corpus import number_text
from dwellsim.retrieval.fields import EntityFields, FieldValue, Position, one_line, spoken
from dwellsim.retrieval.topics import SearchTopic
from dwellsim.retrieval.web import Entity
from dwellsim.space.site import FLOOR_M

GRADES = 3
_Rows = NDArray[np.intp]


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


class _FieldColumn:
    """The values of one field: for each distinct value, the rows that have it."""

    def __init__(self, pairs: Iterable[tuple[int, Hashable]]) -> None:
        codes: dict[Hashable, int] = {}
        coded = [(row, codes.setdefault(value, len(codes))) for row, value in pairs]
        self.rows, self.codes = np.array(coded, np.intp).reshape(-1, 2).T
        self.values = codes
        self._found: dict[Hashable, _Rows] = {}

    def equal_to(self, value: Hashable) -> _Rows:
        if value not in self._found:
            self._found[value] = self.rows[self.codes == self.values.get(value, -1)]
        return self._found[value]

    def passing(self, test: ValueTest, is_text: bool = False) -> _Rows:
        """With `is_text`, a word is only that word, and not a state such as ON."""
        least, most = test.bounds()
        passes = np.ones(len(self.values), np.bool_)
        if np.isfinite([least, most]).any():
            numbers = self._amounts if is_text else self._numbers
            passes &= (least <= numbers) & (numbers <= most)
        for wanted, is_equal in ((test.equals, True), (test.is_not, False)):
            if wanted is not None:
                each_is = (_is(value, wanted, is_text) == is_equal for value in self.values)
                passes &= np.fromiter(each_is, np.bool_, len(passes))
        rows: _Rows = self.rows[passes[self.codes]]
        return rows

    @cached_property
    def _numbers(self) -> NDArray[np.float64]:
        return np.array([as_number(_plain(value)) for value in self.values], np.float64)

    @cached_property
    def _amounts(self) -> NDArray[np.float64]:
        is_a_word = [isinstance(_plain(value), str) for value in self.values]
        return np.where(is_a_word, np.nan, self._numbers)


def _plain(value: object) -> object:
    return value.value if isinstance(value, FieldValue) else value


def _is(value: object, wanted: str, is_text: bool) -> bool:
    if not (is_text and isinstance(value, FieldValue)):
        return ValueTest.of("==", wanted).passes(_plain(value))
    if isinstance(value.value, str):
        return value.value.casefold() == one_line(wanted).casefold()
    number, wanted = number_text(value.value), wanted.replace(" ", "").casefold()
    return wanted in (number, number + value.unit.replace(" ", "").casefold())


class TopicJudge:
    """The judge of topics for one moment. It holds the fields of all entities as columns."""

    def __init__(self, fields: Sequence[EntityFields]) -> None:
        self.fields = fields
        self._pairs: dict[tuple[str, str], list[tuple[int, Hashable]]] = defaultdict(list)
        self._columns: dict[tuple[str, str], _FieldColumn] = {}
        self._grouped: set[str] = set()

    def matches(self, topic: SearchTopic) -> _Rows:
        """The rows that meet the topic's conditions, however far away they are."""
        meets = np.ones(len(self.fields), np.bool_)
        for rows in self._conditions(topic):
            meets, before = np.zeros(len(meets), np.bool_), meets
            meets[rows] = before[rows]
        return np.flatnonzero(meets)

    def metres(self, rows: _Rows, to: Position) -> NDArray[np.float64]:
        """It is infinite if a position is unknown, or if only one of the two is in a building."""
        first, second, floor = self._positions[rows].T
        if len(to) == 2:
            apart = np.where(np.isnan(floor), metres_between(first, second, *to), np.nan)
        else:
            apart = np.hypot(first - to[0], second - to[1]) + FLOOR_M * abs(floor - to[2])
        return np.where(np.isnan(apart), np.inf, apart)

    def grades(self, topic: SearchTopic) -> dict[str, int]:
        """The grade of each relevant entity: 3, 2 or 1 by thirds of `within`.

        With no `near` it is 3, or 1 for something that is offline, and so cannot be used.
        """
        rows = self.matches(topic)
        if isinstance(topic.near, tuple):
            far = self.metres(rows, topic.near)
            rows, far = rows[far <= topic.within], far[far <= topic.within]
            earned = np.maximum(GRADES - (GRADES * far / topic.within).astype(int), 1).tolist()
        else:
            is_asked = topic.state == "offline"
            earned = [GRADES if is_asked or self.fields[n].is_reachable else 1 for n in rows]
        grades: dict[str, int] = {}
        for row, grade in zip(rows.tolist(), earned, strict=True):
            for answer in self._at_level(self.fields[row], topic.answer or topic.find):
                grades[answer.id] = max(grades.get(answer.id, 0), grade)
        return grades

    def _conditions(self, topic: SearchTopic) -> Iterator[_Rows]:
        wanted = {
            "level": topic.find,
            "category": topic.category and spoken(topic.category),
            "id": topic.entity,
            "state": topic.state,
            "in": topic.inside,
            "came from": topic.came_from,
        }
        yield from (self._column(key).equal_to(value) for key, value in wanted.items() if value)
        if topic.free_seats:
            yield self._column("free seats").passing(ValueTest(at_least=topic.free_seats))
        for name, test in topic.characteristics.items():
            yield self._column("attribute", spoken(name)).passing(test, is_text=True)
        for group, tests in (("reading", topic.reading), ("last", topic.last)):
            yield from (self._column(group, spoken(name)).passing(t) for name, t in tests.items())
        if words := set(words_in(topic.words or "")):
            yield np.flatnonzero([words <= own for own in self._words])

    def _column(self, group: str, name: str = "") -> _FieldColumn:
        if group not in self._grouped:
            self._grouped.add(group)
            for row, fields in enumerate(self.fields):
                for key, value in _VALUES[group](fields):
                    self._pairs[group, key].append((row, value))
        if (group, name) not in self._columns:
            self._columns[group, name] = _FieldColumn(self._pairs.pop((group, name), ()))
        return self._columns[group, name]

    @cached_property
    def _positions(self) -> NDArray[np.float64]:
        return np.array([(*each.position, *[np.nan] * 3)[:3] for each in self.fields], np.float64)

    @cached_property
    def _words(self) -> list[set[str]]:
        entities = (each.entity for each in self.fields)
        texts = ((e.name, e.description, e.keywords, *e.characteristics.values()) for e in entities)
        return [set(words_in(" ".join(filter(None, each)))) for each in texts]

    @cached_property
    def _below(self) -> dict[Entity, list[Entity]]:
        below = defaultdict(list)
        for each in self.fields:
            for above in each.ancestors:
                below[above].append(each.entity)
        return below

    def _at_level(self, fields: EntityFields, level: str) -> list[Entity]:
        above = [each for each in (fields.entity, *fields.ancestors) if each.level == level]
        return above[:1] or [e for e in self._below.get(fields.entity, ()) if e.level == level]


#: For each group of fields, the names and values that an entity has.
_VALUES: dict[str, Callable[[EntityFields], Iterable[tuple[str, Hashable]]]] = {
    "level": lambda each: [("", each.entity.level)],
    "category": lambda each: [("", each.category)],
    "id": lambda each: [("", each.entity.id)],
    "state": lambda each: [("", each.state)],
    "in": lambda each: [("", above.id) for above in each.ancestors],
    "came from": lambda each: [("", each.came_from.id)] if each.came_from else [],
    "free seats": lambda each: [] if each.free_seats is None else [("", each.free_seats)],
    "attribute": lambda each: [(value.name, value) for value in each.attributes],
    "reading": lambda each: [(value.name, value.value) for value in each.readings],
    "last": lambda each: each.minutes_since.items(),
}
