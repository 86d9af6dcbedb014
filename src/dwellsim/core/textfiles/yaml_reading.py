"""Reads YAML into plain data, with the line of each value.

LibYAML parses a text if it can, since it is thirty times as fast. It follows YAML 1.1, so the
parser of ruamel.yaml, which follows 1.2, takes what LibYAML refuses or might read otherwise.
"""

import re
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import yaml

from dwellsim.core import limits
from dwellsim.core.errors import InputError, KeyPath, SourceLocation, quoted
from dwellsim.core.garbage import collector_paused
from dwellsim.core.specs import plain_name

TOO_DEEP = f"values are nested deeper than the limit of {limits.NESTING}."
TOO_MANY = f"this holds more than the limit of {limits.VALUES:,} values, aliases counted in full."
#: What both parsers may take, and read in different ways.
_UNUSUAL = re.compile(
    r"""[\t\x85\u2028\u2029\ufeff]  # tabs, and what only YAML 1.1 counts as a line break
    | [&*][\w-]+[?:%@`]  # the name of an anchor, which LibYAML ends sooner
    | !(?:!str)?[,\[\]{}]  # a tag with no value
    | [|>][-+0-9]*(?:\#|[ ]*(?:\#.*)?\r?\n(?:[ ]*\r?\n)+)  # a block with an odd start
    | [\[{,]\s*[?:] | :[,\[\]{}]  # between brackets, these are text in 1.2
    | %YAML""",
    re.VERBOSE,
)


@collector_paused()
def read_yaml(text: str, file: str) -> "YamlValues":
    if yaml.__with_libyaml__ and not _UNUSUAL.search(text):
        try:
            return YamlValues(file, yaml.events).read(yaml.parse(text, yaml.CBaseLoader))
        except (InputError, UnicodeError, yaml.YAMLError):
            pass
    return read_yaml_slowly(text, file)


def read_yaml_slowly(text: str, file: str) -> "YamlValues":
    """With the parser that decides what is valid, and that explains what is not."""
    from ruamel.yaml import YAML, events
    from ruamel.yaml.error import MarkedYAMLError
    from ruamel.yaml.reader import ReaderError

    values = YamlValues(file, events)
    try:
        return values.read(YAML(typ="safe", pure=True).parse(text))
    except MarkedYAMLError as error:
        raise _syntax_error(text, file, error) from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        message = "this line holds a control character. Save the file as plain UTF-8 text."
        raise InputError.at(SourceLocation(file, line), message) from None
    except (AssertionError, OverflowError, ValueError):  # which the library lets through
        message = "this is not valid YAML: a %YAML version or a \\U code is out of range."
        place = SourceLocation(file, max(values.lines.values(), default=1))
        raise InputError.at(place, message) from None


class YamlValues:
    """The `data` of a YAML text, and how and where each value is written.

    `kinds` is the module of a parser's events. Both parsers give theirs the same names.
    """

    def __init__(self, file: str, kinds: ModuleType) -> None:
        self.file, self.kinds = file, kinds
        self.data: Any = None
        self.lines: dict[KeyPath, int] = {}
        self.literal: set[KeyPath] = set()
        self.folded: set[KeyPath] = set()
        self.anchors: dict[str, Any] = {}
        self.merged = 0

    def read(self, events: Iterator[Any]) -> "YamlValues":
        self.events = events
        for event in events:
            if isinstance(event, self.kinds.NodeEvent):
                if self.data is not None:
                    raise self._error(event, 'a second document starts here. Remove the "---".')
                self.data = self._value(event, ())
        return self

    def _value(self, event: Any, path: KeyPath) -> Any:
        self.lines.setdefault(path, event.start_mark.line + 1)
        if len(path) > limits.NESTING:
            raise self._error(event, TOO_DEEP)
        if len(self.lines) + self.merged > limits.VALUES:
            raise self._error(event, TOO_MANY)
        if isinstance(event, self.kinds.AliasEvent):
            if event.anchor not in self.anchors:
                raise self._error(event, f"no value above is marked &{event.anchor}.")
            return self.anchors[event.anchor]
        if event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            raise self._error(event, "a scenario is plain data, and takes no !tags.")
        value: Any
        if isinstance(event, self.kinds.ScalarEvent):
            empty = not event.style and event.value in ("", "~", "null")
            value = None if empty else event.value
            if event.style == "|":
                self.literal.add(path)
            elif event.end_mark.line > event.start_mark.line:
                self.folded.add(path)
        elif isinstance(event, self.kinds.SequenceStartEvent):
            value = [self._value(item, (*path, n)) for n, item in enumerate(self._items())]
        else:
            value = self._mapping(path)
        if event.anchor is not None:
            self.anchors[event.anchor] = value
        return value

    def _items(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), self.kinds.CollectionEndEvent):
            yield event

    def _mapping(self, path: KeyPath) -> dict[str, Any]:
        own: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for event in self._items():
            if not isinstance(event, self.kinds.ScalarEvent):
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
                    raise self._error(event, TOO_MANY)
        return inherited | own

    def _error(self, event: Any, message: str) -> InputError:
        return InputError.at(SourceLocation(self.file, event.start_mark.line + 1), message)


def _syntax_error(text: str, file: str, error: Any) -> InputError:
    mark, opened = error.problem_mark or error.context_mark, error.context_mark
    problem, context = str(error.problem or error.context), str(error.context)
    if "\xa0" in "".join(text.split("\n")[max(mark.line - 1, 0) : mark.line + 1]):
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
    place = SourceLocation(file, mark.line + 1, mark.column + 1)
    return InputError.at(place, f"this is not valid YAML: {problem}. {advice}")
