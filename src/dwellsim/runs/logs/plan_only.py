"""Takes the plan and the sensors from a scenario, for showing a real log on them."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from dwellsim.core.specs import format_duration
from dwellsim.core.specs.moments import format_moment
from dwellsim.examples import SCENARIO_FILE
from dwellsim.scenario import Scenario
from dwellsim.scenario.saving import scenario_data

#: Keys that describe a simulated sensor's history, which the real one does not share.
_SIMULATED = ("faults", "installed")


def plan_only_scenario(
    scenario: Scenario, name: str, start: datetime, length: int
) -> dict[str, Any]:
    """The data of a scenario with that plan and those sensors, in which nothing happens."""
    data, _ = scenario_data(scenario, SCENARIO_FILE, defaults=False, changes={})
    plan = data["plan"]
    plan["objects"] = {n: _without(each, ["owner"]) for n, each in plan.get("objects", {}).items()}
    return {
        "format": data["format"],
        "name": name,
        "timezone": str(start.tzinfo),
        "start": format_moment(start),
        "duration": format_duration(length),
        "plan": plan,
        "sensors": {n: _without(each, _SIMULATED) for n, each in data["sensors"].items()},
    }


def _without(entry: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if key not in keys}
