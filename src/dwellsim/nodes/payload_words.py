"""The user's own words for the keys and values of payloads."""

import json
import re
from collections.abc import Mapping
from typing import Annotated

from pydantic import BeforeValidator

from dwellsim.core.values import decode, is_number


def _typed(given: object) -> object:
    """YAML's values come as text. `true`, `false` and numbers become what they are in JSON."""
    if isinstance(given, str) and re.fullmatch(r"true|false|-?(0|[1-9]\d{0,14})(\.\d+)?", given):
        return json.loads(given)
    return given


Word = Annotated[bool | int | float | str, BeforeValidator(_typed)]
#: The keys of a reading's JSON, around its properties.
READING_KEYS = ("time", "sensor", "seq", "value", "values", "cause")


class PayloadWords:
    """The scenario's `mqtt.keys` and `mqtt.values`, in both directions."""

    def __init__(self, keys: Mapping[str, str], values: Mapping[str, Mapping[str, Word]]) -> None:
        self.keys, self.values = keys, values

    def __bool__(self) -> bool:
        return bool(self.keys or self.values)

    def key(self, ours: str) -> str:
        return self.keys.get(ours, ours)

    def value(self, key: str, ours: object) -> object:
        """What the user writes for our value under our key."""
        return self.values.get(key, {}).get(ours, ours) if isinstance(ours, str) else ours

    def spelled(self, fields: Mapping[str, object]) -> dict[str, object]:
        """Our keys and values as the user's."""
        return {self.key(key): self.value(key, value) for key, value in fields.items()}

    def our_value(self, key: str, theirs: object) -> object:
        """What a value in a command stands for. Letter case and quotes do not matter."""
        for ours, word in self.values.get(key, {}).items():
            if _comparable(word) == _comparable(theirs):
                return ours
        return theirs


def _comparable(word: object) -> object:
    word = decode(word) if isinstance(word, str) else word
    return word if is_number(word) else str(word).casefold()
