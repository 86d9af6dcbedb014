"""Generates topics that suit a web, each with at least one relevant document."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from dwellsim.devs import Stream
from dwellsim.retrieval.positions import metres
from dwellsim.retrieval.topics import SearchTopic, matches
from dwellsim.retrieval.web import Entity, WebOfThings

_NEAREST = 10  # a topic with a place reaches about so many answers
_TRIES = 30  # for each topic
Item = TypeVar("Item")


def generate_topics(web: WebOfThings, count: int, seed: int) -> dict[str, SearchTopic]:
    """Generate topics of each kind in turn. A small web may give fewer than `count`."""
    generator, topics = _TopicGenerator(web, Stream(seed, "", "topics")), dict[str, SearchTopic]()
    kinds: list[Callable[[], dict[str, Any] | None]] = [
        *(generator.free_thing, generator.free_seat, generator.whereabouts),
        *(generator.high_reading, generator.described_thing, generator.broken_sensor),
    ]
    for attempt in range(count * _TRIES):
        if len(topics) < count and (given := kinds[attempt % len(kinds)]()):
            topic = generator.placed(given)
            if topic and topic.text not in topics:
                topics[topic.text] = topic
    return {f"T{number:03}": topic for number, topic in enumerate(topics.values(), 1)}


class _TopicGenerator:
    def __init__(self, web: WebOfThings, stream: Stream) -> None:
        self.web, self.stream = web, stream
        self.by_level: dict[str, list[Entity]] = {"subspace": [], "thing": [], "sensor": []}
        for entity in web:
            self.by_level.get(entity.level, []).append(entity)
        #: Furniture is asked for only where nothing moves.
        self.things = [e for e in self.by_level["thing"] if e.events] or self.by_level["thing"]
        self.seated = [place for place in self.by_level["subspace"] if place.seats is not None]
        self.landmarks = self.seated or self.by_level["subspace"]

    def pick(self, items: Sequence[Item]) -> Item | None:
        return items[self.stream.below(len(items))] if items else None

    def placed(self, given: dict[str, Any]) -> SearchTopic | None:
        """The topic, or None if it has no answer. One with many is limited to a place."""
        topic = SearchTopic.model_validate(given | {"text": given["text"][:1_000]})
        found, place = list(matches(topic, self.web)), self.pick(self.landmarks)
        if len(found) <= _NEAREST or not place or not (near := place.position):
            return topic if found else None
        within = sorted(metres(entity.position, near) for entity in found)[_NEAREST - 1]
        changes = {
            "text": f"{topic.text} near {place.name}",
            "near": near,
            "within": math.floor(within) + 1,
        }
        return topic.model_copy(update=changes) if math.isfinite(within) else topic

    def free_thing(self) -> dict[str, Any] | None:
        if not (thing := self.pick(self.things)):
            return None
        reading = {"availability": 1} if "availability" in thing.latest() else {}
        text = f"available {_spoken(thing.category)}"
        return {"text": text, "category": thing.category, "state": "stationary", "reading": reading}

    def free_seat(self) -> dict[str, Any] | None:
        if not (place := self.pick(self.seated)):
            return None
        seats = max(place.free_seats() or 0, 1)
        text = f"{_spoken(place.category)} with {seats} free {'seat' if seats == 1 else 'seats'}"
        return {"text": text, "find": "subspace", "category": place.category, "free_seats": seats}

    def whereabouts(self) -> dict[str, Any] | None:
        thing = self.pick(self.things)
        if not thing or thing.state != "stationary":
            return None
        return {"text": f"where is {thing.name}", "entity": thing.id, "answer": "subspace"}

    def high_reading(self) -> dict[str, Any] | None:
        sensor = self.pick(self.by_level["sensor"])
        if not sensor or not (owner := sensor.parent) or len(latest := sensor.latest()) != 1:
            return None
        owner = sensor if owner.level == "zone" else owner  # of which there is seldom a choice
        [(name, value)] = latest.items()
        test, words = {"is": value}, f"{value}"
        if isinstance(value, int | float) and value not in (0, 1):
            least = float(f"{value - abs(value) / 10:.2g}")
            test, words = {"above": least}, f"above {least:g} {sensor.unit or ''}".strip()
        text = f"{_spoken(owner.category)} with {_spoken(name)} {words}"
        given = {
            "text": text,
            "find": owner.level,
            "category": owner.category,
            "reading": {name: test},
        }
        return None if value is None else given

    def described_thing(self) -> dict[str, Any] | None:
        thing = self.pick(self.things)
        if not thing or not (words := self.pick(list(thing.characteristics.items()))):
            return None
        text = f"{_spoken(thing.category)} with {_spoken(words[0])} {words[1]}"
        return {
            "text": text,
            "category": thing.category,
            "words": words[1],
            "state": "stationary",
        }

    def broken_sensor(self) -> dict[str, Any] | None:
        if not (sensor := self.pick(self.by_level["sensor"])):
            return None
        text = f"impaired {_spoken(sensor.category)} sensor"
        return {"text": text, "find": "sensor", "category": sensor.category, "state": "impaired"}


def _spoken(name: str) -> str:
    return name.replace("_", " ")
