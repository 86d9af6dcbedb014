"""Escapes text that a spreadsheet would take for a formula, in a way that can be undone."""

import re

#: Only text that starts with one of these can need an apostrophe.
MARKS = ("=", "+", "-", "@", "\t", "\r", "'")
_FORMULA = re.compile(r"'*[-=+@\t\r]")
_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")


def escape_formula(text: str) -> str:
    """Put an apostrophe before a formula, or before one that has apostrophes already."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unescape_formula(cell: str) -> str:
    """The text from which `escape_formula` made this cell."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
