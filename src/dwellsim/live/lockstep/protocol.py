"""The topics and payloads of lock-step. docs/reference/lockstep.md describes them."""

import json
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from dwellsim.core import limits
from dwellsim.world.mqtt_topics import level

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def clock_topic(scenario: str, home: int | None = None) -> str:
    """The topic of the steps. It does not follow `mqtt.base`, so a program can always find it."""
    return _clock(level(scenario), home)


def clock_filters(scenario: str | None) -> list[str]:
    """The filters for the steps of a home alone and of copies. None stands for any scenario."""
    return [_clock("+" if scenario is None else level(scenario), home) for home in (None, "+")]


def home_in(clock: str) -> str | None:
    """The number of the home in a topic of steps, or None if the home runs alone."""
    return next(iter(clock.split("/")[2:-1]), None)


def _clock(scenario: str, home: int | str | None) -> str:
    of_home = "" if home is None else f"/{home}"
    return f"dwellsim/{scenario}{of_home}/clock"


def answer_topic(clock: str) -> str:
    return f"{clock}/ack"


def step_payload(step: int, time: datetime) -> str:
    return json.dumps({"step": step, "time": time.isoformat(timespec="microseconds")})


class StepAnswer(NamedTuple):
    """A program's answer to a step."""

    step: int
    #: The name that the program gives itself, if any.
    program: str | None
    #: Whether the answer has the key `wake`, and its value as it was sent.
    has_wake: bool
    wake: object


def read_answer(payload: bytes) -> StepAnswer | None:
    """None if the payload is not a JSON object with a whole number as its `step`."""
    payload = payload.strip()  # an echo has the step's padding
    try:
        fields = json.loads(payload) if len(payload) <= limits.PAYLOAD_BYTES else None
    except (ValueError, RecursionError):
        return None
    fields = fields if isinstance(fields, dict) else {}
    step = fields.get("step")
    if not (type(step) is int or (type(step) is float and step.is_integer())):
        return None
    name = fields.get("program")
    return StepAnswer(int(step), str(name) if name else None, "wake" in fields, fields.get("wake"))


def read_wake(wake: object) -> datetime | None:
    """The moment that an ISO 8601 text, or seconds since 1970, stand for. None for all else."""
    try:
        if isinstance(wake, str):
            return datetime.fromisoformat(wake)
        if isinstance(wake, int | float) and not isinstance(wake, bool):
            return _EPOCH + timedelta(seconds=wake)
    except (ValueError, OverflowError):
        pass
    return None
