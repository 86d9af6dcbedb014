"""Reads YAML and JSON into plain data, and knows the line of every value.

Every scalar stays text (or None), and the schema decides what it means. That is why a name such
as `no` or `007` stays a name.
"""

import json
import re
from copy import deepcopy
from functools import lru_cache
from typing import Any

from dwellsim.core import limits
from dwellsim.core.errors import InputError, KeyPath, SourceLocation, quoted
from dwellsim.core.specs import plain_name
from dwellsim.core.textfiles.json_text import JsonLines, json_fault
from dwellsim.core.textfiles.yaml_reading import TOO_DEEP, TOO_MANY, YamlValues, read_yaml

#: A long text counts as a value for each so many characters, or its aliases could fill the memory.
_TEXT_A_VALUE = 16
#: What was read from a text of up to so many characters is kept for its next load.
_KEPT_TEXT = 100_000
_HALF = re.compile("[\ud800-\udfff]")


class Document:
    """A YAML or JSON text as plain `data`, which knows the line of each value."""

    def __init__(self, text: str, file: str) -> None:
        self.file = file
        self._text = text
        self._json_lines = JsonLines(text)
        self._yaml: YamlValues | None = None
        #: Values that came from elsewhere, such as an option or a parameter.
        self.origins: dict[KeyPath, SourceLocation] = {}
        if not text.strip():
            raise InputError.at(file, "this file is empty.")
        try:
            self.data = _read_json(text, file)
        except json.JSONDecodeError as error:
            if file.lower().endswith(".json"):
                raise json_fault(error, file) from None
            self.data = self._read_yaml().data
            if len(text) <= _KEPT_TEXT:  # the reader is shared, and whoever loads it changes this
                self.data = deepcopy(self.data)
        except _RepeatedKey as error:
            if len(text) <= limits.YAML_BYTES:
                self._read_yaml()  # which says on what line
            raise InputError.at(file, f"{quoted(error)} is given twice.") from None
        _check_values(self.data, file)

    def locate(self, path: KeyPath) -> SourceLocation:
        """Where the value is; or where the nearest value above it is, if it was left out."""
        prefixes = [path[:length] for length in range(len(path), -1, -1)]
        for prefix in prefixes:
            if prefix in self.origins:
                return self.origins[prefix]
        if self._yaml is None:
            return SourceLocation(self.file, self._json_lines.line_of(path))
        lines = self._yaml.lines
        return SourceLocation(self.file, next((lines[p] for p in prefixes if p in lines), 1))

    def is_literal_block(self, path: KeyPath) -> bool:
        """Whether the text at `path` follows a `|`, so that its lines are the file's lines."""
        return self._yaml is not None and path in self._yaml.literal and path not in self.origins

    def is_folded(self, path: KeyPath) -> bool:
        """Whether the text at `path` was written on several lines, which YAML has joined."""
        return self._yaml is not None and path in self._yaml.folded and path not in self.origins

    def _read_yaml(self) -> YamlValues:
        # JSON is read by the much faster json module, and as YAML only to find a repeated key.
        if len(self._text) > limits.YAML_BYTES:
            size = limits.YAML_BYTES // 1_000_000
            raise InputError.at(self.file, f"YAML has a limit of {size} MB. Save this as JSON.")
        if self._yaml is None:
            read = _kept_reader if len(self._text) <= _KEPT_TEXT else read_yaml
            self._yaml = read(self._text, self.file)
        return self._yaml


@lru_cache(4)
def _kept_reader(text: str, file: str) -> YamlValues:
    """Reading YAML is most of a load, and one file is often loaded with many settings."""
    return read_yaml(text, file)


class _RepeatedKey(Exception):
    pass


def _read_json(text: str, file: str) -> Any:
    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for written, value in pairs:
            key = plain_name(written)
            if key in found:
                raise _RepeatedKey(key)
            found[key] = value
        return found

    try:
        return json.loads(
            text, object_pairs_hook=mapping, parse_int=str, parse_float=str, parse_constant=str
        )
    except RecursionError:
        raise InputError.at(file, TOO_DEEP) from None


def weight(value: object) -> int:
    """How many values it counts as, apart from any inside it."""
    return 1 + len(value) // _TEXT_A_VALUE if isinstance(value, str) else 1


def _check_values(data: Any, file: str) -> None:
    count, level = 0, [data]
    for _ in range(limits.NESTING + 1):
        below: list[Any] = []
        for value in level:
            if isinstance(value, dict | list):
                count += len(value)
                below += value.values() if isinstance(value, dict) else value
            elif isinstance(value, str):
                count += weight(value) - 1
                if not value.isascii() and _HALF.search(value):
                    raise InputError.at(file, f"{quoted(value)} holds half of a Unicode pair.")
            if count > limits.VALUES:
                raise InputError.at(file, TOO_MANY)
        level = below
    if level:
        raise InputError.at(file, TOO_DEEP)
