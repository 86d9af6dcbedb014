"""Writes plain data as YAML. The library that reads it takes twenty times as long to write it."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

_WORDS = re.compile(r"\w[\w .-]*")
#: Words that YAML 1.2 reads as a truth value, a null, a number or a date.
_NO_TEXT = re.compile(
    r"true|True|TRUE|false|False|FALSE|null|Null|NULL|0b[01_]+|0o[0-7_]+|0x[0-9a-fA-F_]+"
    r"|[0-9][0-9_]*(\.[0-9_]*)?([eE]-?[0-9]+)?|[0-9]{4}-[0-9]{2}-[0-9]{2}"
)
#: What YAML forbids in a file, or may take for the end of a line.
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_NOT_FINITE = {"inf": ".inf", "-inf": "-.inf", "nan": ".nan"}
_LONGEST_KEY = 1_000  # YAML wants a "?" before a key of over 1,024 characters
_INDENT = "  "


class YamlEntry(dict[str, Any]):
    """A mapping that is written on one line."""


def yaml_text(data: dict[str, Any]) -> str:
    """A line for each item, but for a list of numbers and a YamlEntry."""
    return "".join(f"{line}\n" for line in _lines(data)) or "{}\n"


def _lines(items: Any) -> Iterator[str]:
    """Those of a mapping or a list, as if it stood at the left margin."""
    is_mapping = isinstance(items, dict)
    for key, value in items.items() if is_mapping else enumerate(items):
        head = _one_line(key) + ":" if is_mapping else "-"
        if len(head) > _LONGEST_KEY:
            yield f"? {head[:-1]}"
            head = ":"
        if isinstance(value, str) and _suits_a_block(value):
            yield f"{head} |{_block_marks(value)}"
            yield from (line and _INDENT + line for line in value.removesuffix("\n").split("\n"))
        elif not _takes_lines(value):
            yield f"{head} {_one_line(value)}"
        elif is_mapping:
            yield head
            indent = _INDENT if isinstance(value, dict) else ""
            yield from (line and indent + line for line in _lines(value))
        else:
            first, *others = _lines(value)
            yield f"- {first}"
            yield from (line and _INDENT + line for line in others)


def _takes_lines(value: object) -> bool:
    if isinstance(value, list | tuple):
        return not all(isinstance(item, int | float) for item in value)
    return isinstance(value, dict) and bool(value) and not isinstance(value, YamlEntry)


def _suits_a_block(text: str) -> bool:
    return "\n" in text and not text.isspace() and not _UNPRINTABLE.search(text)


def _block_marks(text: str) -> str:
    """The indentation, if the first line does not show it, and what to do with the last breaks."""
    indentation = str(len(_INDENT)) if text[0].isspace() else ""
    return indentation + ("+" if text.endswith("\n\n") else "" if text.endswith("\n") else "-")


def _one_line(value: object) -> str:
    if isinstance(value, str):
        return _quoted_if_needed(value)
    if isinstance(value, float):
        return _NOT_FINITE.get(text := repr(float(value)), text)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, dict):
        pairs = [(_one_line(key), _one_line(each)) for key, each in value.items()]
        written = [f"{k}: {v}" if len(k) < _LONGEST_KEY else f"? {k} : {v}" for k, v in pairs]
        return f"{{{', '.join(written)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_one_line, value))}]"
    return "null" if value is None else str(value)


@lru_cache(maxsize=1_024)
def _quoted_if_needed(text: str) -> str:
    if _WORDS.fullmatch(text):
        return f"'{text}'" if text.endswith(" ") or _NO_TEXT.fullmatch(text) else text
    in_quotes = json.dumps(text, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04X}", in_quotes)
