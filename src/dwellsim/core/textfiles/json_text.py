"""Reads JSON, and explains what is wrong with it."""

import json
import re
from typing import Any

from dwellsim.core.errors import InputError, KeyPath, SourceLocation
from dwellsim.core.specs import plain_name
from dwellsim.core.textfiles.text_lines import TextLines

_NEXT = re.compile(r"[^\s,:]")
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str)


def parse_json(text: str, file: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise json_fault(error, file) from None
    except (RecursionError, ValueError):
        raise InputError.at(file, "this JSON is nested too deeply, or has a huge number.") from None


def json_fault(error: json.JSONDecodeError, file: str) -> InputError:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if not before and not after:
        return InputError.at(file, "this file is empty.")
    message = f"this is not valid JSON: {error.msg[0].lower()}{error.msg[1:]}."
    if before.endswith(",") and after.startswith(("}", "]")):
        message += " Remove the comma before this bracket."
    elif after.startswith(("//", "/*", "#", "```")):
        message += " JSON takes no comments."
    elif before.endswith(",") and before[-2:-1].isdigit() and after[:1].isdigit():
        message += " Write decimals with a point."
    return InputError.at(SourceLocation(file, error.lineno, error.colno), message)


def is_json(text: str, file: str) -> bool:
    """Whether the text is meant to be JSON, going by the file's name or its first character."""
    return file.casefold().endswith(".json") or text.lstrip().startswith("{")


class JsonLines:
    """The lines of the values in a valid JSON text. Each is found when it is asked for."""

    def __init__(self, text: str) -> None:
        self._text, self._lines = text, TextLines(text)
        #: For a list or mapping, by its offset: where each entry starts, and where its value does.
        self._entries: dict[int, dict[str | int, tuple[int, int]]] = {}

    def line_of(self, path: KeyPath) -> int:
        """That of the value's key; or of the nearest value above it, if it was left out."""
        start = value = self._next(0)
        for key in path:
            if value not in self._entries:
                self._entries[value] = self._entries_at(value)
            if key not in self._entries[value]:
                break
            start, value = self._entries[value][key]
        return self._lines.place_of(start)[0]

    def _entries_at(self, offset: int) -> dict[str | int, tuple[int, int]]:
        text, at = self._text, self._next(offset + 1)
        entries: dict[str | int, tuple[int, int]] = {}
        while text[offset] in "[{" and text[at] not in "]}":
            start = at
            key: str | int = len(entries)
            if text[offset] == "{":
                name, end = _DECODER.raw_decode(text, at)
                key, at = plain_name(name), self._next(end)
            entries[key] = start, at
            at = self._next(_DECODER.raw_decode(text, at)[1])
        return entries

    def _next(self, offset: int) -> int:
        found = _NEXT.search(self._text, offset)
        return found.start() if found else offset
