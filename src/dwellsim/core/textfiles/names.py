"""Makes a name fit for a file."""

import re


def safe_name(name: str) -> str:
    """A part of a file's name that is legal everywhere and stays in its folder."""
    return re.sub(r"[^\w-]+", "-", name)[:40].strip("-") or "unnamed"
