"""Finds the documents that meet a topic's conditions, and grades them."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from operator import attrgetter, itemgetter
from typing import Any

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

    def __init__(self, rows: _Rows, values: Sequence[Hashable]) -> None:
        self.rows = rows
        self.values = {value: code for code, value in enumerate(dict.fromkeys(values))}
        self.codes = np.fromiter(map(self.values.__getitem__, values), np.intp, len(values))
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
        plain = (each if type(each) is float else as_number(_plain(each)) for each in self.values)
        return np.array(list(plain), np.float64)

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
        self._columns: dict[tuple[str, str], _FieldColumn] = {}
        #: For each group of `_NAMED`: the column of its names, and its items.
        self._named: dict[str, tuple[_FieldColumn, list[Any]]] = {}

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
        if (group, name) not in self._columns:
            if group in _NAMED:
                rows, values = self._called(group, name)
            else:
                rows, values = self._listed(_VALUES[group])
            self._columns[group, name] = _FieldColumn(rows, values)
        return self._columns[group, name]

    def _listed(self, held: Callable[[EntityFields], Collection[Any]]) -> tuple[_Rows, list[Any]]:
        """All that the entities hold, in one list, and the row of each item."""
        lists = list(map(held, self.fields))
        counts = np.fromiter(map(len, lists), np.intp, len(lists))
        return np.repeat(np.arange(len(lists)), counts), list(chain.from_iterable(lists))

    def _called(self, group: str, name: str) -> tuple[_Rows, list[Any]]:
        """The rows that have a field of this name, and its values."""
        held, value_of = _NAMED[group]
        if group not in self._named:
            rows, items = self._listed(held)
            self._named[group] = _FieldColumn(rows, [item[0] for item in items]), items
        names, items = self._named[group]
        chosen = np.flatnonzero(names.codes == names.values.get(name, -1))
        return names.rows[chosen], [value_of(items[nth]) for nth in chosen.tolist()]

    @cached_property
    def _positions(self) -> NDArray[np.float64]:
        rows, parts = self._listed(attrgetter("position"))
        found = np.full((len(self.fields), 3), np.nan)
        found[rows, np.arange(len(rows)) - np.searchsorted(rows, rows)] = parts
        return found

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


#: For each field, the values that an entity has.
_VALUES: dict[str, Callable[[EntityFields], Collection[Hashable]]] = {
    "level": lambda each: (each.entity.level,),
    "category": lambda each: (each.category,),
    "id": lambda each: (each.entity.id,),
    "state": lambda each: (each.state,),
    "in": lambda each: [above.id for above in each.ancestors],
    "came from": lambda each: (each.came_from.id,) if each.came_from else (),
    "free seats": lambda each: () if each.free_seats is None else (each.free_seats,),
}
#: For each group of fields: an entity's items, which begin with their names; and an item's value.
_NAMED: dict[str, tuple[Callable[[EntityFields], Collection[Any]], Callable[[Any], Hashable]]] = {
    "attribute": (attrgetter("attributes"), lambda item: item),
    "reading": (attrgetter("readings"), itemgetter(1)),
    "last": (lambda each: each.minutes_since.items(), itemgetter(1)),
}
