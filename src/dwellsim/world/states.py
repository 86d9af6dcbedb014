"""What the words in a reading's `text` mean. The list itself is in `core.values`."""

from dwellsim.core.values import ACTIVE_WORDS, INACTIVE_WORDS, MISSING_WORDS

ACTIVE_STATES, INACTIVE_STATES, MISSING_STATES = (
    tuple(words.strip("|").split("|")) for words in (ACTIVE_WORDS, INACTIVE_WORDS, MISSING_WORDS)
)
#: One sensor's name may stand for a door and a motion sensor, as in CASAS's logs by room.
DOOR_STATES = ("OPEN", "OPENED", "CLOSE", "CLOSED")
#: Said of a thing, as by a tag, ABSENT is the active state. Said of a person, it is the other way.
OF_A_PERSON = {"PRESENT": "ON", "ABSENT": "OFF", "NOT PRESENT": "OFF", "NOT_PRESENT": "OFF"}

#: SQL for a row's number: its `value`, or else 1 or 0 for its `text`, or else null.
NUMBER_SQL = (
    f"coalesce(value, CASE WHEN upper(text) IN {ACTIVE_STATES} THEN 1 "
    f"WHEN upper(text) IN {INACTIVE_STATES} THEN 0 END)"
)
#: The same for a sensor's state. In Home Assistant, someone who is not at home has the name of the
#: zone where they are.
STATE_SQL = (
    f"coalesce({NUMBER_SQL}, CASE WHEN regexp_matches(sensor, '^(person|device_tracker)[.]') "
    f"AND upper(text) NOT IN {MISSING_STATES} THEN 0 END)"
)


def is_missing(text: str | None) -> bool:
    """Whether a reading with this text, and no number, says that the sensor has no value."""
    return text is None or text.upper() in MISSING_STATES
