"""W3C Thing Descriptions 1.1: of each thing and place, and of the directory that lists them."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from dwellsim.live.wot.live_web import WebAction
from dwellsim.retrieval.web import Entity

# Clients that know only version 1.0 look for its context first.
CONTEXT = ["https://www.w3.org/2019/wot/td/v1", "https://www.w3.org/2022/wot/td/v1.1"]
DISCOVERY_CONTEXT = "https://www.w3.org/2022/wot/discovery"
_OPEN = {"securityDefinitions": {"nosec_sc": {"scheme": "nosec"}}, "security": ["nosec_sc"]}
_OBSERVING = ["observeproperty", "unobserveproperty"]
Json = dict[str, Any]


def is_described(entity: Entity) -> bool:
    """Whether it has a Thing Description. A sensor has none: it is a property of its owner."""
    if entity.level in ("zone", "space"):
        return any(child.level == "sensor" for child in entity.members())
    return entity.level != "sensor"


def sensors_of(entity: Entity) -> dict[str, Entity]:
    """An entity's sensors, by the name of the property that each one gives."""
    own, found = _own_schemas(entity), {}
    for sensor in entity.members():
        if sensor.level == "sensor":
            name = sensor.entity.removeprefix(f"{entity.entity}.")
            found[sensor.id if name in own or name in found or not name.strip(".") else name] = (
                sensor
            )
    return found


def own_values(entity: Entity) -> Json:
    """The properties that come from no sensor."""
    if entity.level == "thing":
        return {"state": entity.state, "place": entity.parent.name if entity.parent else ""}
    things = sum(child.level == "thing" and child.exists for child in entity.children.values())
    values = {"things": things} if entity.level == "subspace" else {}
    return values | ({} if entity.seats is None else {"free_seats": entity.free_seats()})


def _own_schemas(entity: Entity) -> Json:
    return {
        name: {"type": "string" if isinstance(value, str) else "integer"}
        for name, value in own_values(entity).items()
    }


def _schema_of(sensor: Entity) -> Json:
    listed = sensor.details.get("properties")
    if sensor.observes == "location" or len(listed or ()) > 1:
        schema: Json = {"type": "object"}
    elif listed:
        schema = {"oneOf": [{"type": "number"}, {"type": "string"}]}
    else:
        schema = {"type": "number"}
    about = {"title": sensor.name, "description": sensor.description, "unit": sensor.unit}
    return schema | {key: text for key, text in about.items() if text}


def describe(entity: Entity, actions: Mapping[str, WebAction], base: str) -> Json:
    home = f"{base}things/{entity.id}"
    schemas = _own_schemas(entity) | {name: _schema_of(s) for name, s in sensors_of(entity).items()}
    properties = {}
    for name, schema in schemas.items():
        path = quote(name, safe="")
        forms = [
            {"href": f"{home}/properties/{path}", "op": ["readproperty"]},
            {"href": f"{home}/stream/{path}", "op": _OBSERVING, "subprotocol": "sse"},
            {"href": f"{home}/next/{path}", "op": _OBSERVING, "subprotocol": "longpoll"},
        ]
        properties[name] = schema | {"readOnly": True, "observable": True, "forms": forms}
    return {
        "@context": CONTEXT,
        "id": f"urn:dwellsim:{entity.id}",
        "title": entity.name,
        **({"description": entity.description} if entity.description else {}),
        **_OPEN,
        "properties": properties,
        "actions": {
            name: {
                "forms": [
                    {"href": f"{home}/actions/{quote(name, safe='')}", "op": ["invokeaction"]}
                ]
            }
            | ({"input": action.schema} if action.schema else {})
            for name, action in actions.items()
        },
        "forms": [{"href": f"{home}/properties", "op": ["readallproperties"]}],
        "links": [
            {
                "rel": "alternate",
                "type": "application/xml",
                "href": f"{base}entities/{entity.id}.xml",
            }
        ],
    }


def describe_directory(title: str, base: str) -> Json:
    """The description of a read-only directory, as WoT Discovery specifies it."""
    paging = {
        "offset": {"type": "number", "default": 0},
        "limit": {"type": "number"},
        "format": {"type": "string", "enum": ["array", "collection"], "default": "array"},
    }
    listing = {
        "href": f"{base}things{{?offset,limit,format}}",
        "op": ["readproperty"],
        "contentType": "application/ld+json",
    }
    one = {
        "href": f"{base}things/{{id}}",
        "htv:methodName": "GET",
        "contentType": "application/td+json",
    }
    return {
        "@context": [*CONTEXT, DISCOVERY_CONTEXT],
        "@type": "ThingDirectory",
        "id": "urn:dwellsim:directory",
        "title": title,
        **_OPEN,
        "properties": {
            "things": {
                "type": "array",
                "readOnly": True,
                "uriVariables": paging,
                "forms": [listing],
            }
        },
        "actions": {
            "retrieveThing": {
                "uriVariables": {"id": {"type": "string"}},
                "output": {"type": "object"},
                "safe": True,
                "idempotent": True,
                "forms": [one],
            }
        },
    }
