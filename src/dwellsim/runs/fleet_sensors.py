"""Describes a fleet's sensors in the form of run.json, which has no room for so many."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa

#: The columns of `entities` that are needed.
SENSOR_COLUMNS = ("level", "entity", "category", "property", "unit")


def sensors_among(entities: Iterable[pa.RecordBatch]) -> dict[str, dict[str, Any]]:
    """The description of each sensor in these rows of `entities`, by name."""
    found: dict[str, dict[str, Any]] = {}
    kinds: dict[tuple[str, str, str | None], dict[str, Any]] = {}
    for rows in entities:
        for level, name, kind, observes, unit in zip(
            *(rows[k].to_pylist() for k in SENSOR_COLUMNS), strict=True
        ):
            if level == "sensor":
                if (kind, observes, unit) not in kinds:
                    kinds[kind, observes, unit] = _described(kind, observes, unit)
                found[name] = kinds[kind, observes, unit]
    return found


def _described(kind: str, observes: str, unit: str | None) -> dict[str, Any]:
    names = ["latitude", "longitude"] if observes == "location" else [observes]
    return {
        "type": kind,
        "class": kind,
        "properties": dict.fromkeys(names, ""),
        "unit": "°" if observes == "location" else unit,
        "room": None,
        "states": [],
        "commands": [],
        "initial": dict.fromkeys(names),
        "pulses": False,
    }
