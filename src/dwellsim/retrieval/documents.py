"""Renders an entity as an XML document, which is valid against its schema in `schemas`.

The lines are written as text, which is five times as fast as building a tree.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from dwellsim.retrieval.markup import escaped, iso_time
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
_CAPABILITIES = ("min", "max", "period", "tolerance", "fuses")
_OF_PLACES = {"featureClass": "feature_class", "featureCode": "feature_code", "webDomain": "domain"}

Lines = Iterator[str]
#: The link from the document of one entity to that of its parent or child.
Href = Callable[[Entity, Entity], str]


def in_tree(here: Entity, there: Entity) -> str:
    """A relative link, so that a thing's documents do not change just because it moves."""
    return f"../{there.id}.xml" if there is here.parent else f"{here.id}/{there.id}.xml"


def side_by_side(here: Entity, there: Entity) -> str:
    return f"{there.id}.xml"


def render(entity: Entity, href: Href = in_tree) -> bytes:
    root, level = ROOTS[entity.level], entity.level
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f'<{root} xmlns="{NAMESPACE}" id="{entity.id}">',
    ]
    lines += _section("general", _general(entity))
    lines += _references(entity)
    lines += _section("properties", _properties(entity, href))
    lines += _section("location", _location(entity))
    if level != "sensor":
        lines += _section(
            "children", (_link("child", entity, child, href) for child in entity.members())
        )
    if level in ("thing", "sensor"):
        lines += _section("history", _history(entity))
    if level == "sensor":
        lines += _section("observations", _observations(entity))
    return "\n".join([*lines, f"</{root}>\n"]).encode()


def child_line_bytes(entity: Entity) -> int:
    """What it adds to the document of its parent."""
    parent = entity.parent
    return len(f"\n    {_link('child', parent, entity, in_tree)}".encode()) if parent else 0


def _section(tag: str, lines: Iterable[str]) -> list[str]:
    inside = "\n    ".join(lines)
    return [f"  <{tag}>", f"    {inside}", f"  </{tag}>"] if inside else [f"  <{tag}/>"]


def _fields(values: dict[str, object]) -> list[str]:
    return [f"<{tag}>{escaped(each)}</{tag}>" for tag, each in values.items() if each is not None]


def _named(tag: str, values: Mapping[str, object]) -> list[str]:
    return [
        f'<{tag} name="{escaped(name)}">{escaped(value)}</{tag}>'
        for name, value in values.items()
        if value is not None
    ]


def _link(tag: str, here: Entity, there: Entity, href: Href) -> str:
    attributes = f'ref="{there.id}" level="{there.level}" href="{href(here, there)}"'
    return f"<{tag} {attributes}>{escaped(there.name)}</{tag}>"


def _general(entity: Entity) -> Lines:
    yield from _fields(
        {"identifier": entity.entity, "name": entity.name, "description": entity.description}
    )
    keywords = entity.keywords.split(", ") if entity.keywords else ()
    words = " ".join(f"<keyword>{escaped(word)}</keyword>" for word in keywords)
    yield f"<keywords>{words}</keywords>"
    group, category = escaped(entity.kind), escaped(entity.category)
    yield f'<classification group="{group}">{category}</classification>'


def _references(entity: Entity) -> list[str]:
    """Its own contact, or else that of the nearest place above where it is."""
    contact, above = entity.details.get("contact"), entity.located.parent
    while above and not contact:
        contact, above = above.details.get("contact"), above.parent
    if not contact:
        return []
    parts = " ".join(_fields({key: contact.get(key) for key in ("name", "email", "phone", "url")}))
    return _section("references", [f'<contact role="{escaped(contact["role"])}">{parts}</contact>'])


def _properties(entity: Entity, href: Href) -> Lines:
    named = " ".join(_named("characteristic", entity.characteristics))
    yield f"<characteristics>{named}</characteristics>"
    if entity.level == "sensor":
        able = {name: entity.details.get(name) for name in _CAPABILITIES}
        able["fuses"] = able["fuses"] and ", ".join(able["fuses"])
        parts = (
            *_fields({"observedProperty": entity.observes, "unit": entity.unit}),
            *_named("capability", able),
        )
        yield f"<capabilities>{' '.join(parts)}</capabilities>"
    if entity.level in ("thing", "sensor"):
        usable = entity.state in ("stationary", "active")
        availability = "unreachable" if entity.offline else "available" if usable else "unavailable"
        yield from _fields({"state": entity.state, "availability": availability})
    if entity.seats is not None:
        yield f'<seats total="{entity.seats}" free="{entity.free_seats()}"/>'
    if entity.parent:
        yield _link("membership", entity, entity.parent, href)
    if entity.route and entity.route.details.get("route"):
        yield f'<route ref="{entity.route.id}">{escaped(entity.route.name)}</route>'
    yield from _fields({"carrier": entity.carrier})


def _location(entity: Entity) -> Lines:
    place = entity.located
    yield from _fields({"locationName": place.name, "address": place.address})
    yield from _fields(
        {"latitude": place.latitude, "longitude": place.longitude, "elevation": place.elevation}
    )
    if centre := place.details.get("centre"):
        yield '<centre x="{}" y="{}" floor="{}"/>'.format(*centre)
    if place is entity:
        yield from _fields({tag: entity.details.get(key) for tag, key in _OF_PLACES.items()})


def _history(entity: Entity) -> Lines:
    """The latest events, and before them the last one of each other type."""
    shown = {event.type for event in entity.events}
    earlier = [event for event in entity.last_events.values() if event.type not in shown]
    for time, kind, place in (*sorted(earlier, key=lambda event: event.time), *entity.events):
        rest = f' ref="{place.id}">{escaped(place.name)}</event>' if place else "/>"
        yield f'<event time="{iso_time(time)}" type="{kind}"{rest}'


def _observations(sensor: Entity) -> Lines:
    feature = f'<featureOfInterest ref="{sensor.parent and sensor.parent.id}"/>'
    for seq, time, received, values in () if sensor.offline else sensor.observations:
        yield (
            f'<observation seq="{seq}">\n'
            f"      <samplingTime>{iso_time(time)}</samplingTime>\n"
            f"      <resultTime>{iso_time(received)}</resultTime>\n"
            f"      {feature}"
        )
        for name, value in sorted(values.items()):
            shown = "" if value is None else escaped(value)
            unit = "" if sensor.unit or isinstance(value, str) else sensor.unit_of(name)
            given = unit and f' unit="{escaped(unit)}"'
            yield f'  <result property="{escaped(name)}"{given}>{shown}</result>'
        yield "</observation>"
