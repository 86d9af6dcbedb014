"""What run.json says of each sensor of a real log."""

from collections import defaultdict
from typing import Any

from dwellsim.core.values import state_number
from dwellsim.runs.logs.reading import CodedLog
from dwellsim.runs.record import opening_record
from dwellsim.scenario import Scenario
from dwellsim.sensors.catalogue import SensorCatalogue
from dwellsim.sensors.kinds import Sensor


def describe_sensors(
    log: CodedLog, plan: Scenario | None, names: dict[str, str]
) -> dict[str, dict[str, Any]]:
    """The entry of each sensor, under its name in `names`. A plan's type wins over a guess."""
    drawn = opening_record(plan, 0)["sensors"] if plan else {}
    properties: dict[str, set[str | None]] = defaultdict(set)
    texts: dict[str, set[str | None]] = defaultdict(set)
    for content in log.readings.used_contents():
        properties[content.sensor].add(content.property)
        texts[content.sensor].add(content.text)
    found: dict[str, dict[str, Any]] = {}
    for name, kind in log.sensors.items():
        about = drawn.get(names[name]) or _of_type(kind) | {"room": log.places[name].room}
        units = about["properties"]
        usual = next(iter(units))
        reported = sorted(
            {each or usual for each in properties[name]}, key=lambda p: (p != usual, p)
        )
        found[names[name]] = about | {
            "properties": {each: units.get(each, "") for each in reported},
            "states": _states(about["states"], texts[name]) if len(reported) == 1 else [],
            "commands": [],
            "initial": dict.fromkeys(reported),
        }
    silent = {name: about for name, about in drawn.items() if name not in found}
    return found | {n: a | {"initial": dict.fromkeys(a["initial"])} for n, a in silent.items()}


def _states(usual: list[str], texts: set[str | None]) -> list[str]:
    """A sensor's words for rest and for activity, as the log spells them; [] if it uses none."""
    if usual and texts >= set(usual):
        return usual
    words = [sorted(t for t in texts if t and state_number(t) == number) for number in (0, 1)]
    if not any(words) and not texts & set(usual):
        return []
    return [
        own[0] if own and default not in own else default
        for own, default in zip(words, usual or ["OFF", "ON"], strict=True)
    ]


def _of_type(kind: str) -> dict[str, Any]:
    known = SensorCatalogue().find(kind)
    about = (
        known.describe_kind() if known else Sensor.describe_kind() | {"properties": {"value": ""}}
    )
    return about | {"type": kind}
