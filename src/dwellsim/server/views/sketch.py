"""A scenario as the studio draws it: its plan, its fleet's map and its nodes' diagram."""

from collections.abc import Collection
from typing import Any

from dwellsim.radio.coverage import coverage
from dwellsim.radio.layer import RadioLayer
from dwellsim.scenario import Scenario
from dwellsim.server.views.diagram import diagram
from dwellsim.server.views.fleet_map import fleet_map
from dwellsim.server.views.plan import plan


def sketch(scenario: Scenario, covering: Collection[str] = ()) -> dict[str, Any]:
    """`covering` names the radios whose coverage is drawn. A part that is missing is None."""
    has_plan = scenario.spec.has_building
    return {
        "plan": plan(scenario) if has_plan else None,
        "coverage": coverage(scenario.layer(RadioLayer).radios, scenario.plan, covering)
        if has_plan
        else None,
        "map": fleet_map(scenario.fleet) if scenario.fleet else None,
        "diagram": diagram(scenario.nodes) if scenario.nodes.nodes else None,
    }
