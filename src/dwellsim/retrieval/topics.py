"""A topic is a need for information: a text, and the conditions that its answers meet."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, Field, FiniteFloat, WrapValidator

from dwellsim.core import limits
from dwellsim.core.conditions import Tests
from dwellsim.core.errors import Problems, quoted, unknown
from dwellsim.core.specs import Name, Spec
from dwellsim.core.specs.base import Text, checked
from dwellsim.core.textfiles import read_text
from dwellsim.core.textfiles.document import Document
from dwellsim.fleet.radio_spec import Latitude, Longitude
from dwellsim.retrieval.fields import EntityFields, spoken
from dwellsim.retrieval.web import Entity, WebOfThings
from dwellsim.space.spec import Floor

Level = Literal["zone", "space", "subspace", "thing", "sensor"]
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
    characteristics: Tests = Field(
        {}, description='Tests by name. A value such as "76 kg" counts as its number.'
    )
    state: Literal["stationary", "moving", "offline", "active", "impaired"] | None = Field(
        None, description="Its state."
    )
    reading: Tests = Field(
        {}, description="Tests by property, on its own readings or those of its working sensors."
    )
    free_seats: int | None = Field(None, ge=1, description="It has at least this many free seats.")
    last: Tests = Field(
        {},
        description="Tests of the minutes since its last event of a type, such as `arrival`, or "
        "since a reading last had a state, such as `motion on`.",
    )
    came_from: Name | None = Field(None, description="The place from which it last departed.")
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


def read_topics(
    file: Path, web: WebOfThings, fields: Sequence[EntityFields]
) -> dict[str, SearchTopic]:
    """Read a file of topics. Each `near` becomes a position, and each other name an id."""
    document = Document(read_text(file), str(file))
    problems, topics = Problems(document.locate), {}
    known = _names_of_fields(web, fields)
    for name, topic in checked(SearchTopics, document.data, problems).topics.items():
        with problems.at(("topics", name)):
            topics[name] = _resolved(topic, web)
            _check_names(topic, known)
    problems.raise_any()
    return topics


def _names_of_fields(web: WebOfThings, fields: Sequence[EntityFields]) -> dict[str, set[str]]:
    """What topics can test, by the words that an error has for it."""
    everything = web.entities.values()
    observed = {n for e in everything for n in (e.observes, *e.details.get("properties", ())) if n}
    observed |= {"latitude", "longitude"} if "location" in observed else set()
    known = {
        "property": observed,
        "characteristic": {name for entity in everything for name in entity.characteristics},
        "event or state so far": {name for each in fields for name in each.minutes_since},
    }
    for level in get_args(Level):
        known[f"category of {level}"] = {e.category for e in everything if e.level == level}
    return known


def _check_names(topic: SearchTopic, known: dict[str, set[str]]) -> None:
    for what, names in (
        (f"category of {topic.find}", [topic.category] if topic.category else []),
        ("property", topic.reading),
        ("characteristic", topic.characteristics),
        ("event or state so far", topic.last),
    ):
        for name in names:
            if spoken(name) not in map(spoken, known[what]):
                raise ValueError(unknown(what, name, sorted(known[what])))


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
    for key in ("inside", "came_from"):
        if place := getattr(topic, key):
            changes[key] = found(place, "place").id
    if isinstance(topic.near, str):
        named = web.find(topic.near, "place") or web.find(topic.near, "thing")
        changes["near"] = (named or found(topic.near, "place")).position
        if not changes["near"]:
            raise ValueError(f"{quoted(topic.near)} has no position. Use in.")
    return topic.model_copy(update=changes)
