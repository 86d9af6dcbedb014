"""Renders an entity as an XML document, which is valid against its schema in `schemas`."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from pathlib import Path

from lxml import etree

from dwellsim.retrieval.web import Entity

NAMESPACE = "urn:dwellsim:wot:1"
SCHEMAS = Path(__file__).with_name("schemas")
ROOTS = {
    "zone": "intelligentZone",
    "space": "smartSpace",
    "subspace": "smartSubspace",
    "thing": "virtualThing",
    "sensor": "virtualSensor",
}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CAPABILITIES = ("min", "max", "period", "distribution", "tolerance", "fuses")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

Element = etree._Element
#: The link from the document of one entity to that of its parent or child.
Href = Callable[[Entity, Entity], str]


def in_tree(here: Entity, there: Entity) -> str:
    """Relative, so that a thing's documents do not change just because it moves."""
    return f"../{there.id}.xml" if there is here.parent else f"{here.id}/{there.id}.xml"


def side_by_side(here: Entity, there: Entity) -> str:
    return f"{there.id}.xml"


def render(entity: Entity, href: Href = in_tree) -> bytes:
    root = etree.Element(
        f"{{{NAMESPACE}}}{ROOTS[entity.level]}", id=entity.id, nsmap={None: NAMESPACE}
    )  # type: ignore[dict-item]
    _general(add(root, "general"), entity)
    contacts = (each.details.get("contact") for each in (entity, *entity.located.ancestors()))
    if contact := next(filter(None, contacts), None):
        holder = add(add(root, "references"), "contact", role=contact["role"])
        _fields(holder, {key: contact.get(key) for key in ("name", "email", "phone", "url")})
    _properties(add(root, "properties"), entity, href)
    _location(add(root, "location"), entity)
    if entity.level != "sensor":
        children = add(root, "children")
        for child in entity.members():
            add(
                children,
                "child",
                child.name,
                ref=child.id,
                level=child.level,
                href=href(entity, child),
            )
    if entity.level in ("thing", "sensor"):
        history = add(root, "history")
        for time, kind, place in entity.events:
            event = add(history, "event", place and place.name, time=stamp(time), type=kind)
            if place:
                event.set("ref", place.id)
    if entity.level == "sensor":
        _observations(add(root, "observations"), entity)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def add(parent: Element, tag: str, text: object = None, **attributes: str) -> Element:
    """A child in its parent's namespace. What XML cannot hold becomes U+FFFD."""
    name = parent.tag[: parent.tag.find("}") + 1] + tag
    element = etree.SubElement(
        parent, name, {key: _legal(value) for key, value in attributes.items()}
    )
    if text is not None:
        element.text = _legal(str(text))
    return element


def _legal(text: str) -> str:
    return text if text.isprintable() else _NOT_XML.sub("\ufffd", text)


@lru_cache(maxsize=100_000)
def stamp(time: int) -> str:
    return (_EPOCH + timedelta(microseconds=time)).isoformat().replace("+00:00", "Z")


def _fields(parent: Element, values: dict[str, object]) -> None:
    for tag, value in values.items():
        if value is not None:
            add(parent, tag, value)


def _general(general: Element, entity: Entity) -> None:
    _fields(
        general,
        {"identifier": entity.entity, "name": entity.name, "description": entity.description},
    )
    keywords = add(general, "keywords")
    for keyword in entity.keywords.split(", ") if entity.keywords else ():
        add(keywords, "keyword", keyword)
    add(general, "classification", entity.category, group=entity.kind)


def _properties(properties: Element, entity: Entity, href: Href) -> None:
    characteristics = add(properties, "characteristics")
    for name, text in entity.characteristics.items():
        add(characteristics, "characteristic", text, name=name)
    if entity.level == "sensor":
        capabilities = add(properties, "capabilities")
        _fields(capabilities, {"observedProperty": entity.observes, "unit": entity.unit})
        for name in _CAPABILITIES:
            if (value := entity.details.get(name)) is not None:
                add(
                    capabilities,
                    "capability",
                    ", ".join(value) if name == "fuses" else value,
                    name=name,
                )
    if entity.level in ("thing", "sensor"):
        usable = entity.state in ("stationary", "active")
        availability = "unreachable" if entity.offline else "available" if usable else "unavailable"
        _fields(properties, {"state": entity.state, "availability": availability})
    if entity.seats is not None:
        add(properties, "seats", total=str(entity.seats), free=str(entity.free_seats()))
    if parent := entity.parent:
        add(
            properties,
            "membership",
            parent.name,
            ref=parent.id,
            level=parent.level,
            href=href(entity, parent),
        )
    if entity.route:
        add(properties, "route", entity.route.name, ref=entity.route.id)


def _location(location: Element, entity: Entity) -> None:
    place = entity.located
    _fields(location, {"locationName": place.name, "address": place.address})
    _fields(
        location,
        {"latitude": place.latitude, "longitude": place.longitude, "elevation": place.elevation},
    )
    if place is entity:
        keys = {
            "featureClass": "feature_class",
            "featureCode": "feature_code",
            "webDomain": "domain",
        }
        _fields(location, {tag: entity.details.get(key) for tag, key in keys.items()})


def _observations(observations: Element, sensor: Entity) -> None:
    for seq, time, received, values in sensor.observations:
        observation = add(observations, "observation", seq=str(seq))
        add(observation, "samplingTime", stamp(time))
        add(observation, "resultTime", stamp(received))
        add(observation, "featureOfInterest", ref=sensor.parent.id if sensor.parent else "")
        for name, value in sorted(values.items()):
            add(observation, "result", value, property=name)
