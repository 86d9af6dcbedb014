"""What a twin takes over from the scenario that gives its plan."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from dwellsim.scenario import Scenario
from dwellsim.scenario.loading import load_draft
from dwellsim.scenario.parameters import escape
from dwellsim.scenario.saving import scenario_data
from dwellsim.sensors.kinds import Sensor
from dwellsim.study.learn.sensor_map import SPOT

_KEPT = ("timezone", "plan", "climate", "sensors", "actuators")
#: A twin has its own of these, or no need of them.
_REPLACED = {"format", "name", "about", "start", "duration", "seed", "parameters"}
_REPLACED |= {"people", "routines", "script", "together"}


def plan_sections(plan: Scenario, people: Collection[str]) -> dict[str, Any]:
    """The sections that a twin keeps, as plain data.

    Owners of objects who are not among `people` are left out, and so are an earlier twin's spots.
    """
    given, _ = scenario_data(plan, "", defaults=False, changes={})
    data = {key: given[key] for key in _KEPT if key in given}
    hosts = {sensor.object for sensor in plan.spec.sensors.values()}
    data["plan"]["objects"] = {
        name: {key: value for key, value in thing.items() if key != "owner" or value in people}
        for name, thing in data["plan"].get("objects", {}).items()
        if thing.get("kind") != SPOT or name in hosts
    }
    return data


def dropped_sections(plan: Scenario) -> list[str]:
    """The sections that the plan's scenario has and its twin does not."""
    return sorted(plan.spec.model_dump(exclude_defaults=True).keys() - {*_KEPT} - _REPLACED)


def with_motion(plan: Scenario, names: Collection[str]) -> Scenario:
    """The kept sections alone, with each of these sensors replaced by a motion sensor."""
    data = plan_sections(plan, ())
    data["name"] = plan.name
    for name in names:
        place = {k: v for k, v in data["sensors"][name].items() if k in Sensor.known_keys()}
        own_area = {} if {"interact", "range"} & place.keys() else {"interact": "top"}
        data["sensors"][name] = place | {"type": "motion"} | (own_area if "at" in place else {})
    return loaded(data, plan)


def loaded(data: dict[str, Any], plan: Scenario | None = None) -> Scenario:
    """Load scenario data through JSON, which is far quicker to write and to read than YAML."""
    text = json.dumps(escape(data))
    scenario, problems = load_draft(Path("the twin"), text, kinds=plan.kinds if plan else None)
    problems.raise_any()
    return scenario
