"""The five levels of the web of things, and how their entities are numbered."""

PREFIXES = {"zone": "IZ", "space": "SS", "subspace": "SSS", "thing": "VT", "sensor": "VS"}


def identifiers(level: str, taken: int, count: int) -> list[str]:
    """Such as VT0001, for the next ones after so many."""
    prefix = PREFIXES[level]
    return [f"{prefix}{number:04}" for number in range(taken + 1, taken + count + 1)]


def area_name(floor: int) -> str:
    """For all of a floor that is in no room."""
    return f"area {floor}"
