"""Puts users' text into XML. What XML cannot hold becomes U+FFFD."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any, TypeAlias
from xml.sax.saxutils import escape

from lxml import etree

#: An element of lxml's. Its class has no public name that type checkers know.
Element: TypeAlias = Any
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_MORE = {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def add(parent: Element, tag: str, text: str | None = None, **attributes: str) -> Element:
    """Add a child element, in its parent's namespace."""
    name = parent.tag[: parent.tag.find("}") + 1] + tag
    element = etree.SubElement(parent, name, attributes)
    element.text = text and _NOT_XML.sub("\ufffd", text)
    return element


@lru_cache(maxsize=100_000, typed=True)
def escaped(value: object) -> str:
    """The value as text that is safe in an element or an attribute."""
    if isinstance(value, int | float):
        return str(value)
    return escape(_NOT_XML.sub("\ufffd", str(value)), _MORE)


@lru_cache(maxsize=10_000)
def iso_time(time: int) -> str:
    """An ISO 8601 time in UTC, from microseconds since 1970."""
    second, micro = divmod(time, 1_000_000)
    return f"{_second(second)}.{micro:06}Z" if micro else f"{_second(second)}Z"


@lru_cache(maxsize=100_000)
def _second(number: int) -> str:
    return (_EPOCH + timedelta(seconds=number)).isoformat().removesuffix("+00:00")
