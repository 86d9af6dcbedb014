"""A reading as Linac publishes it."""

import json
from collections.abc import Mapping

_JSON = ("pressurePosition", "pressurePositions")


def linac_payload(time: str, kind: str, sensor: str, values: Mapping[str, object]) -> str:
    """`time` is local, in ISO 8601 with microseconds and no offset; `kind` is a class name."""
    state = dict(values)
    for name, value in values.items():
        if name == "triggered":
            state[name] = bool(value)
        elif name in _JSON:
            state[name] = json.loads(str(value))
    payload = {"time": f"{time}000", "type": kind, "name": sensor, "state": state}
    return json.dumps(payload, ensure_ascii=False, separators=(",", ":"))
