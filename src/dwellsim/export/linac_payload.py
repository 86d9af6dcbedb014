"""A reading as Linac publishes it."""

import json
from collections.abc import Mapping

_JSON = ("pressurePosition", "pressurePositions")
#: The properties whose values `linac_value` changes.
CONVERTED = ("triggered", *_JSON)


def linac_value(name: str, value: object) -> object:
    if name not in CONVERTED:
        return value
    return json.loads(str(value)) if name in _JSON else bool(value)


def linac_payload(time: str, kind: str, sensor: str, values: Mapping[str, object]) -> str:
    """`time` is local, in ISO 8601 with microseconds and no offset; `kind` is a class name."""
    state = {name: linac_value(name, value) for name, value in values.items()}
    payload = {"time": f"{time}000", "type": kind, "name": sensor, "state": state}
    return json.dumps(payload, ensure_ascii=False, separators=(",", ":"))
