"""What device models pass to one another, and its form in a payload and in a log."""

import json
import math

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STATES = {"ON": 1.0, "TRUE": 1.0, "OPEN": 1.0, "OFF": 0.0, "FALSE": 0.0, "CLOSED": 0.0}
_MOST_BRACKETS = 32  # a JSON parser recurses, and a board's stack is small


def is_number(value: object) -> bool:
    """Whether it is a finite number, small enough to calculate with in single precision."""
    return isinstance(value, (int, float)) and not isinstance(value, bool) and -1e30 < value < 1e30


def as_number(value: "Any") -> "float | None":
    """A number as it is, ON as 1 and OFF as 0; None for anything else."""
    if is_number(value):
        return float(value)
    return _STATES.get(str(value).upper()) if isinstance(value, (str, bool)) else None


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def matches(value: object, equals: object, above: "float | None", below: "float | None") -> bool:
    """Whether `value` passes each test that is given. Letter case counts for nothing."""
    number = as_number(value)
    if equals is not None:
        wanted = as_number(equals)
        if not (str(value).upper() == str(equals).upper() if wanted is None else number == wanted):
            return False
    if number is None:
        return value is not None and above is None and below is None
    return (above is None or number > above) and (below is None or number < below)


def encode(value: object) -> str:
    if isinstance(value, bool):
        return "ON" if value else "OFF"
    return value if isinstance(value, str) else json.dumps(value)


def decode(payload: str) -> "Any":
    """A number or a JSON object if it is one, and else the text."""
    text = payload.strip()
    try:
        if text[:1] not in '{"':
            number = float(text)
            return number if is_number(number) else text
        return json.loads(text) if text.count("{") + text.count("[") <= _MOST_BRACKETS else text
    except ValueError:
        return text


def plain(value: "Any") -> "Any":
    """What {"value": 21} or {"state": "ON"} stands for."""
    return value.get("value", value.get("state")) if isinstance(value, dict) else value


def columns(value: "Any") -> "tuple[float | None, str | None]":
    """The `value` and the `text` of its row in `signals`."""
    if isinstance(value, (str, bool)):
        return None, encode(value)
    if isinstance(value, (int, float)) and math.isfinite(value):
        return value, None
    return None, None if value is None else str(value)
