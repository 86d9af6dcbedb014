"""Keeps a spreadsheet from taking text for a formula, in a way that can be undone."""

import re

#: Only text that starts with one of these can need an apostrophe.
MARKS = ("=", "+", "-", "@", "\t", "\r", "'")
_FORMULA = re.compile(r"'*[-=+@\t\r]")
_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")


def inert(text: str) -> str:
    """A formula gets an apostrophe in front, and so does one that has some there already."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def original(cell: str) -> str:
    """The text that `inert` made this of."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
