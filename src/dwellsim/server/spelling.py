"""Words a message for the studio: options by their labels, and none of Python's own errors."""

import re
from typing import Annotated

from pydantic import AfterValidator

from dwellsim.core.options import (
    MQTT_KEYS,
    Mention,
    mentions,
    replace_marks,
    unquoted,
    without_typing_advice,
)

#: The labels that are not just the option's name.
_LABELS = {
    "cosim": "outside simulator",
    "count": "homes",
    "keep": "keep those there",
    "learn_seeds": "runs to learn from",
    "lockstep": "lock-step",
    "lockstep_timeout_s": "seconds for an answer",
    "mqtt": "MQTT broker",
    "radio": "type of radio",
    "range_m": "range",
    "redundant": "even if one fails",
    "sensors": "motion sensors",
    "settings": "parameters",
    "share": "share of each room",
    "source": "readings from",
    "timezone": "time zone",
}
#: The options that a request has under another key.
_REQUEST_KEYS = {"link": "mqtt", "url": "mqtt"}
#: What Python or a library said of a fault, which the command line shows; and what stands for it.
_INTERNALS = (
    (r"(this (?:file|part) is damaged) \(.*\)", r"\1. Copy the run folder anew, or run it again"),
    (r"(its process crashed): .*", r"\1. The server's terminal has the details"),
    (r"^[A-Z]\w*\(.*\)$", "dwellsim or a plug-in has a fault. Its terminal has the details"),
)


def key_of(field: str) -> str:
    return _REQUEST_KEYS.get(field, field)


def label_of(field: str) -> str:
    return _LABELS.get(key_of(field), field.replace("_", " "))


def request_keys(text: str) -> list[str]:
    """The keys of a request that a message names, such as seed or settings.pace."""
    return [
        f"{field}.{unquoted(key)}" if key else key_of(field) for field, key, _ in mentions(text)
    ]


def for_studio(text: str) -> str:
    return without_internals(replace_marks(without_typing_advice(text), _as_label))


def _as_label(mention: Mention) -> str:
    field, _, value = mention
    if field in MQTT_KEYS:  # the studio has these in the scenario
        return f'"mqtt.{field}: {unquoted(value).lower()}"' if value else f'"mqtt.{field}"'
    return f'"{label_of(field)}" {unquoted(value)}'.rstrip()


def without_internals(text: str) -> str:
    for pattern, plain in _INTERNALS:
        text = re.sub(pattern, plain, text, flags=re.DOTALL)
    return text


#: Why something failed, in an answer of the server.
FailureCause = Annotated[str, AfterValidator(without_internals)]
