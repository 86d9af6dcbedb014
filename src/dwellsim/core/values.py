"""Values of sensors and devices: states and numbers, how they compare, and their payloads.

This module runs on MicroPython too.
"""

import json
import math

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

# The words in which a sensor says that it is active, at rest, or has no value: our own, those of
# CASAS, and those of Home Assistant. ABSENT is what a tag says while its object is in use. Each
# list is one string, since a tuple would take a board several times the memory.
ACTIVE_WORDS = (
    "|ON|TRUE|OPEN|YES|ACTIVE|OPENED|OPENING|CLOSING|UNLOCKED|ABSENT|DETECTED|MOTION|OCCUPIED|HOME"
    "|ALARM|TRIGGERED|WET|PRESSED|PLAYING|"
)
INACTIVE_WORDS = (
    "|OFF|FALSE|CLOSED|NO|INACTIVE|CLOSE|LOCKED|PRESENT|CLEAR|DRY|NO_MOTION|NO MOTION|NOT_DETECTED"
    "|NOT DETECTED|UNOCCUPIED|VACANT|NOT_HOME|NOT HOME|AWAY|RELEASED|IDLE|PAUSED|STANDBY|"
)
MISSING_WORDS = "|UNAVAILABLE|UNKNOWN|NONE|"
#: A test for one of these passes on any state that is active, or at rest, as it is.
_GENERAL = ("ON", "TRUE", "OPEN", "OFF", "FALSE", "CLOSED")
_MOST_BRACKETS = 32  # a JSON parser recurses, and a board's stack is small


def is_number(value: object) -> bool:
    """Whether it is a finite number, small enough to calculate with in single precision."""
    return isinstance(value, (int, float)) and not isinstance(value, bool) and -1e30 < value < 1e30


def state_number(text: "str | None") -> "int | None":
    """1 for an active state, 0 for one at rest, and None for any other text."""
    word = "|" + (text or "").upper().replace("|", "?") + "|"
    return 1 if word in ACTIVE_WORDS else 0 if word in INACTIVE_WORDS else None


def as_number(value: "Any") -> "float | None":
    """A number as it is, an active state as 1 and one at rest as 0; None for anything else."""
    if is_number(value):
        return float(value)
    state = state_number(str(value)) if isinstance(value, (str, bool)) else None
    return None if state is None else float(state)


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def passes(value: object, comparisons: "Iterable[tuple[str, Any]]") -> bool:
    """Whether `value` passes each (operator, wanted), such as (">", 900) or ("==", "ON")."""
    for operator, wanted in comparisons:  # noqa: SIM110, since `all` takes twice as long
        if not _compare(value, operator, wanted):
            return False
    return True


def _compare(value: object, operator: str, wanted: "Any") -> bool:
    number = as_number(value)
    if value is None or (number is None and is_number(wanted)):
        return False
    if operator in ("==", "!="):
        text, word = str(value).upper(), str(wanted).upper()
        by_number = is_number(wanted) or word in _GENERAL
        equal = number == as_number(wanted) if by_number else text == word
        if operator == "==":
            return equal
        # To differ, it must be of the same sort, and not a word that stands for no value.
        same_sort = by_number or not is_number(value)
        return same_sort and not equal and "|" + text + "|" not in MISSING_WORDS
    beyond = number > wanted if operator[0] == ">" else number < wanted
    return bool(beyond or (operator[-1] == "=" and number == wanted))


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
