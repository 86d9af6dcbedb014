"""Reads YAML and JSON into plain data, and knows the line of every value.

Every scalar stays text (or None), and the schema decides what it means. That is why a name such
as `no` or `007` stays a name.
"""

import json
import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from dwellsim.core import limits
from dwellsim.core.errors import InputError, KeyPath, SourceLocation, quoted
from dwellsim.core.specs import plain_name
from dwellsim.core.textfiles.json_text import json_fault

_TOO_DEEP = f"values are nested deeper than the limit of {limits.NESTING}."
_TOO_MANY = f"this holds more than the limit of {limits.VALUES:,} values, aliases counted in full."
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
        self._yaml: _YamlReader | None = None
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
        try:
            lines = self._read_yaml().lines
        except InputError:  # JSON that is too large to read as YAML, or is not YAML too
            return SourceLocation(self.file)
        return SourceLocation(self.file, next((lines[p] for p in prefixes if p in lines), 1))

    def is_literal_block(self, path: KeyPath) -> bool:
        """Whether the text at `path` follows a `|`, so that its lines are the file's lines."""
        return self._yaml is not None and path in self._yaml.literal and path not in self.origins

    def is_folded(self, path: KeyPath) -> bool:
        """Whether the text at `path` was written on several lines, which YAML has joined."""
        return self._yaml is not None and path in self._yaml.folded and path not in self.origins

    def _read_yaml(self) -> "_YamlReader":
        # JSON is read by the much faster json module, and as YAML only to find a faulty line.
        if len(self._text) > limits.YAML_BYTES:
            size = limits.YAML_BYTES // 1_000_000
            raise InputError.at(self.file, f"YAML has a limit of {size} MB. Save this as JSON.")
        if self._yaml is None:
            read = _kept_reader if len(self._text) <= _KEPT_TEXT else _YamlReader
            self._yaml = read(self._text, self.file)
        return self._yaml


@lru_cache(4)
def _kept_reader(text: str, file: str) -> "_YamlReader":
    """Reading YAML is most of a load, and one file is often loaded with many settings."""
    return _YamlReader(text, file)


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
        raise InputError.at(file, _TOO_DEEP) from None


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
                raise InputError.at(file, _TOO_MANY)
        level = below
    if level:
        raise InputError.at(file, _TOO_DEEP)


@dataclass
class _YamlReader:
    text: str
    file: str
    lines: dict[KeyPath, int] = field(default_factory=dict)
    literal: set[KeyPath] = field(default_factory=set)
    folded: set[KeyPath] = field(default_factory=set)
    anchors: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.data: Any = None
        self.merged = 0
        self.events: Iterator[Any] = YAML(typ="safe", pure=True).parse(self.text)
        try:
            for event in self.events:
                if isinstance(event, events.NodeEvent):
                    if self.data is not None:
                        raise self._error(event, 'a second document starts here. Remove the "---".')
                    self.data = self._value(event, ())
        except MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except ReaderError as error:
            line = self.text.count("\n", 0, error.position) + 1
            message = "this line holds a control character. Save the file as plain UTF-8 text."
            raise InputError.at(SourceLocation(self.file, line), message) from None
        except (AssertionError, OverflowError, ValueError):  # which the library lets through
            message = "this is not valid YAML: a %YAML version or a \\U code is out of range."
            place = SourceLocation(self.file, max(self.lines.values(), default=1))
            raise InputError.at(place, message) from None

    def _value(self, event: Any, path: KeyPath) -> Any:
        self.lines.setdefault(path, event.start_mark.line + 1)
        if len(path) > limits.NESTING:
            raise self._error(event, _TOO_DEEP)
        if len(self.lines) + self.merged > limits.VALUES:
            raise self._error(event, _TOO_MANY)
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise self._error(event, f"no value above is marked &{event.anchor}.")
            return self.anchors[event.anchor]
        if event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            raise self._error(event, "a scenario is plain data, and takes no !tags.")
        value: Any
        if isinstance(event, events.ScalarEvent):
            empty = not event.style and event.value in ("", "~", "null")
            value = None if empty else event.value
            if event.style == "|":
                self.literal.add(path)
            elif event.end_mark.line > event.start_mark.line:
                self.folded.add(path)
        elif isinstance(event, events.SequenceStartEvent):
            value = [self._value(item, (*path, n)) for n, item in enumerate(self._items())]
        else:
            value = self._mapping(path)
        if event.anchor is not None:
            self.anchors[event.anchor] = value
        return value

    def _items(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), events.CollectionEndEvent):
            yield event

    def _mapping(self, path: KeyPath) -> dict[str, Any]:
        own: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for event in self._items():
            if not isinstance(event, events.ScalarEvent):
                raise self._error(event, "a key must be a plain name.")
            key = plain_name(event.value)
            inner = (*path, key)
            if key in own:
                first = self.lines[inner]
                raise self._error(event, f"{quoted(key)} is given on line {first} already.")
            self.lines[inner] = event.start_mark.line + 1
            value = self._value(next(self.events), inner)
            if key != "<<" or event.style:
                own[key] = value
                continue
            for other in value if isinstance(value, list) else [value]:
                if not isinstance(other, dict):
                    raise self._error(event, "<< takes a mapping, such as <<: *defaults.")
                inherited = other | inherited
                self.merged += len(inherited)
                if self.merged > limits.VALUES:
                    raise self._error(event, _TOO_MANY)
        return inherited | own

    def _error(self, event: Any, message: str) -> InputError:
        return InputError.at(SourceLocation(self.file, event.start_mark.line + 1), message)

    def _syntax_error(self, error: MarkedYAMLError) -> InputError:
        mark, opened = error.problem_mark, error.context_mark
        problem, context = str(error.problem), str(error.context)
        if "\xa0" in "".join(self.text.split("\n")[max(mark.line - 1, 0) : mark.line + 1]):
            advice = "There is a non-breaking space here or just above. Type a plain space."
        elif "'\\t'" in problem:
            advice = "Indent with spaces, not tabs."
        elif "escape" in problem:
            advice = "Between double quotes, write / in a path, or \\\\ for a backslash."
        elif opened and re.search("flow (mapping|sequence)|quoted", context):
            advice = f"Check the commas, brackets and quotes from line {opened.line + 1} on."
        elif opened and "simple key" in context:
            mark, advice = opened, 'Write "key: value", with a space after the colon.'
        else:
            advice = 'Check the indentation, and put text that holds ": " in quotes.'
        place = SourceLocation(self.file, mark.line + 1, mark.column + 1)
        return InputError.at(place, f"this is not valid YAML: {problem}. {advice}")
