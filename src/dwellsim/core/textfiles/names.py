"""Makes a name fit for a file."""

import re

from dwellsim.core.system import is_device_name


def safe_name(name: str) -> str:
    """A part of a file's name that is legal everywhere and stays in its folder."""
    safe = re.sub(r"[^\w-]+", "-", name)[:40].strip("-") or "unnamed"
    return f"{safe}_" if is_device_name(safe) else safe
