"""Writes a loaded scenario as files that load again to the same thing."""

import json
from collections.abc import Mapping
from typing import Any

from dwellsim.core.textfiles.names import safe_name
from dwellsim.core.textfiles.yaml_writing import YamlEntry, yaml_text
from dwellsim.scenario.checked import Scenario
from dwellsim.scenario.parameters import escape
from dwellsim.scenario.spec import FORMAT, ScenarioSpec
from dwellsim.world.files import SavedScenario

_LARGE = 300_000  # characters


def scenario_files(
    scenario: Scenario,
    file_name: str,
    *,
    defaults: bool,
    changes: Mapping[str, object],
    as_json: bool = False,
) -> dict[str, str]:
    """The text of each file by name, parameters filled in. `defaults` spells those out too."""
    data, files = scenario_data(scenario, file_name, defaults=defaults, changes=changes)
    return {file_name: scenario_text(data, as_json)} | files


def scenario_text(data: dict[str, Any], as_json: bool = False) -> str:
    # JSON is YAML too, and for a large scenario it is far quicker to write and to read.
    text = json.dumps(data := escape(data), ensure_ascii=False)
    return text if as_json or len(text) > _LARGE else _yaml(data)


def scenario_data(
    scenario: Scenario, file_name: str, *, defaults: bool, changes: Mapping[str, object]
) -> tuple[dict[str, Any], dict[str, str]]:
    """Its own file as plain data, and the text of the files beside it."""
    dumped = scenario.spec.model_dump(
        mode="json", by_alias=True, exclude_none=True, exclude_unset=not defaults
    )
    data: dict[str, Any] = {"format": FORMAT, "name": scenario.name} | dumped | dict(changes)
    data = {key: data[key] for key in scenario.spec.known_keys() if key in data}
    data.pop("parameters", None)
    files: dict[str, str] = {}
    stem = safe_name(file_name.rpartition(".")[0])
    for layer in scenario.layers:
        layer.save(SavedScenario(data, files, stem))
    copies = {
        given: f"{stem}-input-{n}{_suffix(given)}" for n, given in enumerate(scenario.file_texts, 1)
    }
    files |= {copies[given]: text for given, text in scenario.file_texts.items()}
    for (*parents, key), given in scenario.file_references.items():
        entry: Any = data
        for parent in parents:
            entry = entry[parent]
        entry[key] = copies[given]
    if not scenario.spec.has_building:
        data["plan"] = {}
    if len(data["plan"].get("map", [])) == 1:
        data["plan"]["map"] = data["plan"]["map"][0]
    return data, files


def plan_text(name: str, plan: dict[str, Any], settings: dict[str, Any] | None = None) -> str:
    """A scenario that is only a plan and settings, with a line for each of its parts."""
    return _yaml(escape({"name": name, **(settings or {}), "plan": plan}))


def _suffix(file: str) -> str:
    return next((s for s in (".geojson", ".json", ".epw") if file.casefold().endswith(s)), ".csv")


def _lines(entry: dict[str, Any]) -> dict[str, Any]:
    """A line for each model of a node, activity of a routine or line of a script; else just one."""
    for key in ("models", "activities"):
        if key in entry:
            return entry | {key: {name: YamlEntry(part) for name, part in entry[key].items()}}
    return entry if "\n" in entry.get("script", "") else YamlEntry(entry)


def _yaml(data: dict[str, Any]) -> str:
    named = ScenarioSpec.named_sections()
    for section in (data, data["plan"]):
        for key, entries in list(section.items()):
            if entries in ({}, []) and key != "plan":
                del section[key]
            elif isinstance(entries, dict) and (key in named or section is not data):
                section[key] = {name: _lines(entry) for name, entry in entries.items()}
            elif key == "walls":
                section[key] = [YamlEntry(entry) for entry in entries]
    return yaml_text(data)
