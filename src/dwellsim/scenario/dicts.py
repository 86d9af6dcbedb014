"""Reads a scenario that is given as a Python dict."""

import json
from collections.abc import Mapping
from datetime import date, time, timedelta
from numbers import Real
from pathlib import PurePath
from typing import Any

import numpy as np

from dwellsim.core import limits
from dwellsim.core.errors import InputError, KeyPath, SourceLocation
from dwellsim.core.specs import format_duration, plain_name
from dwellsim.core.textfiles.document import Document

#: Stands for the name of such a scenario's file.
DICT_FILE = "<dict>"


class DictDocument(Document):
    """A scenario made by `dict_text`. A value's place is its keys, since it has no line."""

    def __init__(self, text: str) -> None:
        super().__init__(text, DICT_FILE)

    def locate(self, path: KeyPath) -> SourceLocation:
        prefixes = (path[:length] for length in range(len(path), -1, -1))
        return next((self.origins[p] for p in prefixes if p in self.origins), _place(path))


def dict_text(scenario: Mapping[str, Any]) -> str:
    """The dict as JSON, which is then read as any scenario file is."""
    return json.dumps(_plain(scenario, ()))


def _plain(value: object, path: KeyPath) -> object:
    if len(path) > limits.NESTING:
        message = f"this holds itself, or is nested deeper than the limit of {limits.NESTING}."
        raise InputError.at(_place(path[:2]), message)
    match value:
        case np.ndarray() | np.generic():
            return _plain(value.tolist(), path)
        case None | str() | bool() | int():
            return value
        case Real():
            return float(value)
        case Mapping():
            entries = {plain_name(str(k)): _plain(v, (*path, str(k))) for k, v in value.items()}
            if len(entries) < len(value):
                raise InputError.at(_place(path), "two of its keys are the same as text.")
            return entries
        case list() | tuple() | range():
            return [_plain(item, (*path, number)) for number, item in enumerate(value)]
        case timedelta():
            return "-" * (value.days < 0) + format_duration(abs(value) // timedelta.resolution)
        case date() | time():
            return str(value)
        case PurePath():
            return value.as_posix()
    advice = "Use dicts, lists, text, numbers, dates and durations."
    raise InputError.at(_place(path), f"a scenario cannot hold a {type(value).__name__}. {advice}")


def _place(path: KeyPath) -> SourceLocation:
    return SourceLocation("scenario" + "".join(f"[{key!r}]" for key in path))
