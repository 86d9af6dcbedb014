"""Spells names in the AIL that studies write."""

import re


def ail_name(name: str) -> str:
    """In quotes if it needs them. AIL has no way to write a double quote within a name."""
    return name if re.fullmatch(r"[\w@]+", name) else '"' + name.replace('"', "'") + '"'
