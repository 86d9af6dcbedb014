"""Tells whether two scenarios mean the same, whatever their comments and layout."""

import hashlib
import json

from dwellsim.core.textfiles.script_source import ScriptSource
from dwellsim.examples import SCENARIO_FILE
from dwellsim.people.syntax import Statement, parse
from dwellsim.scenario import Scenario
from dwellsim.scenario.saving import scenario_data


def meaning_of(scenario: Scenario, length: int | None) -> str:
    """A digest of all that its runs of this length depend on, but for the seed and plug-ins."""
    changes = {"seed": None, "duration": length, "about": None}
    data, files = scenario_data(scenario, SCENARIO_FILE, defaults=True, changes=changes)
    for metric in data.get("metrics", {}).values():
        metric.pop("about", None)
    contents = {
        name: _instructions(parse(ScriptSource(text, name))) if name.endswith(".ail") else text
        for name, text in files.items()
    }
    return hashlib.sha256(json.dumps([data, contents]).encode()).hexdigest()


def _instructions(statements: list[Statement]) -> list[object]:
    return [
        [name.text, [word.spelling() for word in arguments], body and _instructions(body)]
        for name, arguments, body, _ in statements
    ]
