"""A topic is a need for information. Its judgements follow from the true state of the web."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, FiniteFloat, WrapValidator

from dwellsim.core import limits
from dwellsim.core.conditions import Tests
from dwellsim.core.errors import Problems, quoted, unknown
from dwellsim.core.specs import Name, Spec
from dwellsim.core.specs.base import Text, checked
from dwellsim.core.textfiles import read_text
from dwellsim.core.textfiles.document import Document
from dwellsim.fleet.radio_spec import Latitude, Longitude
from dwellsim.retrieval.positions import metres
from dwellsim.retrieval.web import Entity, WebOfThings
from dwellsim.space.spec import Floor

Level = Literal["zone", "space", "subspace", "thing", "sensor"]
GRADES = 3
_Near = Name | tuple[Latitude, Longitude] | tuple[FiniteFloat, FiniteFloat, Floor]
_NEAR = "a place, a thing, [latitude, longitude], or in a building [x, y, floor]"


def _place_or_position(given: object, handler: object) -> object:
    try:
        return handler(given)  # type: ignore[operator]
    except ValueError:
        raise ValueError(f"write {_NEAR}.") from None


def _one_word(name: str) -> str:
    if not re.fullmatch(r"[\w.-]+", name):
        raise ValueError("a topic's name may hold only letters, digits, dots and dashes.")
    return name


class SearchTopic(Spec):
    """A search topic. Its answers are the entities of one level that meet all given keys."""

    text: Text = Field(description="What a person would type.")
    find: Level = Field("thing", description="The level that is searched.")
    entity: Name | None = Field(None, description="Just this one, by its name in the tables.")
    category: Text | None = Field(None, description="Its category.")
    words: Text | None = Field(
        None,
        description="Words that must all be in its name, description, keywords or characteristics.",
    )
    state: Literal["stationary", "moving", "offline", "active", "impaired"] | None = Field(
        None, description="Its state."
    )
    reading: Tests = Field(
        {}, description="Tests by property, on its own readings or those of its working sensors."
    )
    free_seats: int | None = Field(None, ge=1, description="It has at least this many free seats.")
    inside: Name | None = Field(None, alias="in", description="It is in this place.")
    near: Annotated[_Near, WrapValidator(_place_or_position)] | None = Field(
        None, description=f"{_NEAR.capitalize()}."
    )
    within: float = Field(1_000, gt=0, description="Metres from `near`.")
    answer: Level | None = Field(
        None,
        description="The level of the answers, if they are the entities above or below those that "
        "are found.",
    )


class SearchTopics(Spec):
    """A file of search topics, by name."""

    topics: dict[Annotated[str, AfterValidator(_one_word)], SearchTopic] = Field(
        min_length=1, max_length=limits.TOPICS
    )


def read_topics(file: Path, web: WebOfThings) -> dict[str, SearchTopic]:
    """Read a file of topics. Each `near` becomes a position, and each `in` and `entity` an id."""
    document = Document(read_text(file), str(file))
    problems, topics = Problems(document.locate), {}
    for name, topic in checked(SearchTopics, document.data, problems).topics.items():
        with problems.at(("topics", name)):
            topics[name] = _resolved(topic, web)
    problems.raise_any()
    return topics


def _resolved(topic: SearchTopic, web: WebOfThings) -> SearchTopic:
    def found(name: str, family: str) -> Entity:
        if entity := web.find(name, family):
            return entity
        own = (
            e.entity
            for e in web
            if (e.level == family) or (family == "place" and e.level not in ("thing", "sensor"))
        )
        raise ValueError(unknown(family, name, own))

    changes: dict[str, object] = {}
    if topic.entity:
        changes["entity"] = found(
            topic.entity, topic.find if topic.find in ("thing", "sensor") else "place"
        ).id
    if topic.inside:
        changes["inside"] = found(topic.inside, "place").id
    if isinstance(topic.near, str):
        named = web.find(topic.near, "place") or web.find(topic.near, "thing")
        changes["near"] = (named or found(topic.near, "place")).position
        if not changes["near"]:
            raise ValueError(f"{quoted(topic.near)} has no position. Use in.")
    everything = web.entities.values()
    categories = {e.category for e in everything if e.level == topic.find}
    if topic.category and topic.category not in categories:
        raise ValueError(unknown(f"category of {topic.find}", topic.category, sorted(categories)))
    if topic.reading:
        observed = {
            name
            for e in everything
            for name in (e.observes, *e.details.get("properties", ()))
            if name
        }
        observed |= {"latitude", "longitude"} if "location" in observed else set()
        for name in set(topic.reading) - observed:
            raise ValueError(unknown("property", name, sorted(observed)))
    return topic.model_copy(update=changes)


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def matches(topic: SearchTopic, web: WebOfThings) -> Iterator[Entity]:
    """The entities that meet the topic's conditions, however far away they are."""
    wanted = set(words_in(topic.words or ""))
    for entity in web.entities.values():
        if entity.level != topic.find or topic.entity not in (None, entity.id) or not entity.exists:
            continue
        if topic.category not in (None, entity.category) or topic.state not in (None, entity.state):
            continue
        if topic.free_seats and (entity.free_seats() or 0) < topic.free_seats:
            continue
        if topic.inside and topic.inside not in (above.id for above in entity.ancestors()):
            continue
        if wanted:
            texts = (
                entity.name,
                entity.description,
                entity.keywords,
                *entity.characteristics.values(),
            )
            if not wanted <= set(words_in(" ".join(filter(None, texts)))):
                continue
        latest = entity.latest() if topic.reading else {}
        if all(test.passes(latest.get(name)) for name, test in topic.reading.items()):
            yield entity


def judge(topic: SearchTopic, web: WebOfThings) -> dict[str, int]:
    """The grade of each relevant document: 3, 2 or 1 by thirds of `within`.

    With no `near` it is 3, or 1 for something that is offline, and so cannot be used.
    """
    grades: dict[str, int] = {}
    for entity in matches(topic, web):
        grade = 1 if entity.offline and topic.state != "offline" else GRADES
        if isinstance(topic.near, tuple):
            far = metres(entity.position, topic.near)
            if far > topic.within:
                continue
            grade = max(GRADES - int(GRADES * far / topic.within), 1)
        for answer in _at_level(entity, topic.answer or topic.find):
            grades[answer.id] = max(grades.get(answer.id, 0), grade)
    return grades


def _at_level(entity: Entity, level: str) -> Iterator[Entity]:
    above = [each for each in (entity, *entity.ancestors()) if each.level == level]
    if above:
        yield above[0]
    else:
        for child in entity.members():
            yield from _at_level(child, level)
