"""Escapes text that a spreadsheet would take for a formula, in a way that can be undone."""

import re

_FORMULA = re.compile(r"'*[-=+@\t\r]")
_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")


def escape_formula(text: str) -> str:
    """Put an apostrophe before a formula, or before one that has apostrophes already."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def escape_formula_sql(text: str) -> str:
    """The same as `escape_formula`, as DuckDB's SQL for the expression `text`."""
    formula, number = (each.pattern.replace("'", "''") for each in (_FORMULA, _NUMBER))
    needs_one = (
        f"regexp_matches({text}, '^{formula}') AND NOT regexp_full_match({text}, '{number}')"
    )
    return f"if({needs_one}, chr(39) || {text}, {text})"


def unescape_formula(cell: str) -> str:
    """The text from which `escape_formula` made this cell."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
