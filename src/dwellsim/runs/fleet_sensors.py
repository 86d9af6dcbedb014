"""Describes a fleet's sensors as run.json does a building's. They are too many to be kept there."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa


def sensors_among(entities: Iterable[pa.RecordBatch]) -> dict[str, dict[str, Any]]:
    """By name, from rows of `entities`."""
    found: dict[str, dict[str, Any]] = {}
    kinds: dict[tuple[str, str], dict[str, Any]] = {}
    for rows in entities:
        columns = (rows[key].to_pylist() for key in ("level", "entity", "category", "property"))
        for level, name, kind, observes in zip(*columns, strict=True):
            if level == "sensor":
                if (kind, observes) not in kinds:
                    kinds[kind, observes] = _described(kind, observes)
                found[name] = kinds[kind, observes]
    return found


def _described(kind: str, observes: str) -> dict[str, Any]:
    names = ["latitude", "longitude"] if observes == "location" else [observes]
    return {
        "type": kind,
        "class": kind,
        "properties": dict.fromkeys(names, ""),
        "room": None,
        "states": [],
        "commands": [],
        "initial": dict.fromkeys(names),
        "pulses": False,
    }
