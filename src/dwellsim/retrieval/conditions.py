"""Draws conditions for a topic from what is true of one entity, the topic's model."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from dwellsim.devs import Stream
from dwellsim.fleet.place_index import metres_between
from dwellsim.retrieval import phrases
from dwellsim.retrieval.corpus import number_text
from dwellsim.retrieval.fields import EntityFields, FieldValue
from dwellsim.retrieval.wording import WebVocabulary

_MINUTES = (2, 5, 10, 15, 20, 30, 45, 60, 120, 180, 360, 720)
#: A resident asks what last happened over an hour ago, and not over two minutes ago.
_LONG_AGO_AT_HOME = 60
_METRES = [step * 10**power for power in range(6) for step in (1, 2, 3, 5)]
#: The limits that a resident would ask about.
_LIMITS_AT_HOME = {
    "temperature": range(16, 29),
    "humidity": (30, 40, 50, 60, 70),
    "co2": (600, 800, 1000, 1200, 1500),
    "illuminance": (10, 50, 100, 300, 500),
    "power": (5, 50, 500),
    "flow": (0,),
}
#: A test's limit can be no larger.
_LARGEST = 1e12
#: A room has these only because a door's sensor or a main meter is in it.
_NOT_OF_ROOMS = ("contact", "power", "energy", "flow")
Item = TypeVar("Item")
#: Keys of a SearchTopic. `near` is an entity's id.
Conditions = dict[str, Any]


def is_in_a_building(model: EntityFields) -> bool:
    return bool(model.ancestors) and model.ancestors[-1].kind == "building"


def _is_furniture(model: EntityFields) -> bool:
    return model.entity.level == "thing" and is_in_a_building(model) and not model.entity.events


def _is_a_spot(place: EntityFields) -> bool:
    """Whether a subspace is at one point, unlike a route."""
    return len(place.position) == 2 and (place.free_seats is not None or bool(place.entity.address))


def _is_yes_or_no(values: list[float]) -> bool:
    return len(values) <= 2 and {*values} <= {0, 1}


class ConditionDrawer:
    """The source of random conditions for one moment. A method gives None if it finds none."""

    def __init__(
        self, fields: Sequence[EntityFields], vocabulary: WebVocabulary, stream: Stream
    ) -> None:
        self.vocabulary, self.stream = vocabulary, stream
        #: The entities by level and category.
        self.groups: dict[tuple[str, str], list[EntityFields]] = defaultdict(list)
        for each in fields:
            self.groups[each.entity.level, each.category].append(each)
        #: What a topic may be near.
        self.landmarks = {
            each.entity.id: each.position
            for each in fields
            if each.entity.level == "subspace"
            and _is_a_spot(each)
            and vocabulary.is_unique(each.entity.id)
        }
        self._landmark_ids = list(self.landmarks)
        self._values: dict[tuple[str, str, str, str], list[float]] = {}

    def pick(self, items: Sequence[Item]) -> Item:
        return items[self.stream.below(len(items))]

    def attribute(self, model: EntityFields) -> Conditions | None:
        if not (usable := self._testable(model, "attributes")):
            return None
        name, value, _ = self.pick(usable)
        text = value if isinstance(value, str) else number_text(value)
        return {"characteristics": {name: text}} if text and '"' not in text else None

    def range(self, model: EntityFields) -> Conditions | None:
        options = [
            (group, name, float(value))
            for group in ("attributes", "readings")
            for name, value, _ in self._testable(model, group)
            if not isinstance(value, str)
        ]
        if not options:
            return None
        group, name, value = self.pick(options)
        if group == "readings" and is_in_a_building(model) and name in _LIMITS_AT_HOME:
            limits = _LIMITS_AT_HOME[name]
            tests = [{"above": limit} for limit in limits if limit < value][-2:]
            tests += [{"below": limit} for limit in limits if limit > value][:2]
        else:
            tests = self._limits(value, self._numbers(model, group, name))
        key = "reading" if group == "readings" else "characteristics"
        return {key: {name: self.pick(tests)}} if tests else None

    def state(self, model: EntityFields) -> Conditions | None:
        options: list[Conditions] = []
        is_home = is_in_a_building(model)
        if model.state and not is_home:
            options.append({"state": model.state})
        if model.free_seats:
            options.append({"free_seats": 1 + self.stream.below(model.free_seats)})
        for name, value, _ in self._testable(model, "readings"):
            if isinstance(value, str):
                is_asked = (name, value) != ("motion", "OFF") and '"' not in value
                options += [{"reading": {name: value}}] * is_asked
            elif not is_home and _is_yes_or_no(self._numbers(model, "readings", name)):
                options.append({"reading": {name: number_text(value)}})
        return self.pick(options) if options else None

    def place(self, model: EntityFields) -> Conditions | None:
        level, is_home = model.entity.level, is_in_a_building(model)
        if _is_furniture(model) or (level == "sensor" and model.ancestors[0].level == "thing"):
            return None
        # What is under way may be filed under the place that it left, so its state is stated too.
        given: Conditions = {"state": model.state} if level == "thing" and not is_home else {}
        if given and model.state != "stationary":
            if model.state != "moving" or not model.ancestors[0].details.get("route"):
                return None
        elif (given or _is_a_spot(model)) and self.landmarks and self.stream.below(3):
            return (near := self._near(model)) and given | near
        above = model.ancestors[0]
        is_one_of_several = above.parent is not None and len(above.parent.children) > 1
        is_asked = is_one_of_several and not (is_home and level == "subspace")
        return (
            given | {"in": above.id} if is_asked and self.vocabulary.is_unique(above.id) else None
        )

    def history(self, model: EntityFields) -> Conditions | None:
        options: list[Conditions] = []
        if model.came_from and self.vocabulary.is_unique(model.came_from.id):
            options.append({"came_from": model.came_from.id})
        for name, minutes in model.minutes_since.items():
            if name in phrases.EVENTS and self._suits(model, name.partition(" ")[0]):
                later = [each for each in _MINUTES if each >= minutes][:3]
                least = _LONG_AGO_AT_HOME if is_in_a_building(model) else 0
                earlier = [each for each in _MINUTES if least <= each < minutes][-2:]
                options += [{"last": {name: {"at_most": self.pick(later)}}}] if later else []
                if earlier:
                    options.append({"last": {name: {"above": self.pick(earlier)}}})
        return self.pick(options) if options else None

    def level(self, model: EntityFields) -> Conditions | None:
        """The place of a thing that can move, or its sensors."""
        if model.entity.level != "thing" or _is_furniture(model):
            return None
        is_home, is_there = is_in_a_building(model), model.state == "stationary"
        if is_home or (is_there and self.stream.below(4) == 0):
            is_named = self.vocabulary.is_unique(model.entity.id)
            return {"entity": model.entity.id, "answer": "subspace"} if is_named else None
        first = self.pick([self.attribute, self.range, self.state, self.history])(model)
        if first and model.entity.children and self.stream.below(3) == 0:
            return first | {"answer": "sensor"}
        return first | {"state": "stationary", "answer": "subspace"} if first and is_there else None

    def _limits(self, value: float, values: list[float]) -> list[dict[str, Any]]:
        """Tests with round limits that the value passes, and some other of `values` does not."""
        least, most = values[0], values[-1]
        if least == most or _is_yes_or_no(values) or max(-least, most) > _LARGEST:
            return []
        step = 10.0 ** math.floor(math.log10((most - least) / 3))
        step = max(step, 1) if all(map(float.is_integer, values[:50])) else step
        down, up = (self.stream.uniform(0, (most - least) / 4) for _ in range(2))
        low = round(math.floor((value - down) / step) * step, 9)
        high = round(math.ceil((value + up) / step) * step, 9)
        tests = [
            ({"above": low}, least <= low < value),
            ({"below": high}, value < high <= most),
            ({"at_least": low}, least < low <= value),
            ({"at_most": high}, value <= high < most),
            (
                {"at_least": low, "at_most": high},
                least < low <= value <= high < most and low < high,
            ),
        ]
        return [test for test, is_sensible in tests if is_sensible]

    def _near(self, model: EntityFields) -> Conditions | None:
        """Near one of the ten or so landmarks that are nearest to it."""
        count = min(max(len(self.landmarks) // 10, 1), 200)
        ids = [id for _ in range(count) if (id := self.pick(self._landmark_ids)) != model.entity.id]
        if not ids or len(model.position) != 2:
            return None
        latitude, longitude = np.array([self.landmarks[id] for id in ids]).T
        far = metres_between(latitude, longitude, model.position[0], model.position[1])
        within = next((metres for metres in _METRES if metres > max(far.min(), 1)), None)
        return {"near": ids[far.argmin()], "within": within} if within else None

    def _testable(self, model: EntityFields, group: str) -> list[FieldValue]:
        return [
            each
            for each in getattr(model, group)
            if self.vocabulary.can_test(group, each.name) and self._suits(model, each.name)
        ]

    def _suits(self, model: EntityFields, name: str) -> bool:
        is_a_room = model.entity.level == "subspace" and is_in_a_building(model)
        return name not in ("latitude", "longitude", *(_NOT_OF_ROOMS if is_a_room else ()))

    def _numbers(self, model: EntityFields, group: str, name: str) -> list[float]:
        """The distinct numbers that those of the model's category have in a field, in order."""
        if (key := (model.entity.level, model.category, group, name)) not in self._values:
            held = (value for each in self.groups[key[:2]] for value in getattr(each, group))
            numbers = {v.value for v in held if v.name == name and not isinstance(v.value, str)}
            self._values[key] = sorted(map(float, numbers))
        return self._values[key]
