"""What run.json says of each sensor of a real log."""

from collections import defaultdict
from typing import Any

from dwellsim.runs.logs.merging import Log
from dwellsim.runs.record import opening_record
from dwellsim.scenario import Scenario
from dwellsim.sensors.catalogue import Catalogue


def described(log: Log, plan: Scenario | None, names: dict[str, str]) -> dict[str, dict[str, Any]]:
    """By their `names` in the run. A plan knows a sensor's type better than its name does."""
    drawn = opening_record(plan, 0)["sensors"] if plan else {}
    properties: dict[str, set[str | None]] = defaultdict(set)
    texts: dict[str, set[str]] = defaultdict(set)
    keys = ["sensor", "property", "text"]
    for row in log.readings.group_by(keys, use_threads=False).aggregate([]).to_pylist():
        properties[row["sensor"]].add(row["property"])
        texts[row["sensor"]].add(row["text"])
    found: dict[str, dict[str, Any]] = {}
    for name, kind in log.sensors.items():
        about = drawn.get(names[name]) or _of_type(kind)
        units = about["properties"]
        usual = next(iter(units))
        reported = sorted(
            {each or usual for each in properties[name]}, key=lambda p: (p != usual, p)
        )
        states = about["states"]
        if "CLOSE" in texts[name]:  # as CASAS spells it
            states = [state.replace("CLOSED", "CLOSE") for state in states]
        found[names[name]] = about | {
            "properties": {each: units.get(each, "") for each in reported},
            "states": states if texts[name] & set(states) else [],
            "commands": [],
            "initial": dict.fromkeys(reported),
        }
    return found | {name: drawn[name] for name in drawn if name not in found}


def _of_type(kind: str) -> dict[str, Any]:
    known = Catalogue().find(kind)
    return {
        "type": kind,
        "class": known.__name__ if known else "Sensor",
        "properties": dict(known.properties) if known else {"value": ""},
        "room": None,
        "states": list(getattr(known, "states", ())),
        "pulses": False,
    }
