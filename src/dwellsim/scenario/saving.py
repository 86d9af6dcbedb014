"""Writes a loaded scenario as files that load again to the same thing."""

import io
import json
import re
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.representer import SafeRepresenter

from dwellsim.nodes.kinds import ReplaySpec
from dwellsim.people.syntax import ScriptSource
from dwellsim.scenario.loading import Scenario
from dwellsim.scenario.parameters import escape
from dwellsim.scenario.spec import FORMAT, NAMED, ScenarioSpec

_LARGE = 300_000  # characters


def safe_name(name: str) -> str:
    """A part of a file's name that is legal everywhere and stays in its folder."""
    return re.sub(r"[^\w-]+", "-", name)[:40].strip("-") or "unnamed"


def scenario_files(
    scenario: Scenario, file_name: str, *, defaults: bool, changes: Mapping[str, object]
) -> dict[str, str]:
    """The text of each file by name, parameters filled in. `defaults` spells those out too."""
    data, files = scenario_data(scenario, file_name, defaults=defaults, changes=changes)
    return {file_name: scenario_text(data)} | files


def scenario_text(data: dict[str, Any]) -> str:
    # JSON is YAML too, and for a large scenario it is far quicker to write and to read.
    text = json.dumps(escape(data), ensure_ascii=False)
    return text if len(text) > _LARGE else _yaml(escape(data))


def scenario_data(
    scenario: Scenario, file_name: str, *, defaults: bool, changes: Mapping[str, object]
) -> tuple[dict[str, Any], dict[str, str]]:
    """Its own file as plain data, and the text of the files beside it."""
    dumped = scenario.spec.model_dump(
        mode="json", by_alias=True, exclude_none=True, exclude_unset=not defaults
    )
    data: dict[str, Any] = {"format": FORMAT, "name": scenario.name} | dumped | dict(changes)
    data = {key: data[key] for key in ScenarioSpec.known_keys() if key in data}
    data["sensors"] = {name: {"type": s["type"]} | s for name, s in data.get("sensors", {}).items()}
    if not scenario.spec.radios:
        data.pop("propagation", None)
    data.pop("parameters", None)
    for name, routine in scenario.spec.routines.items():
        # What a routine leaves out it takes from the one it is like, not from the defaults.
        data["routines"][name] = routine.model_dump(mode="json", exclude_unset=True)
    files: dict[str, str] = {}
    names: dict[ScriptSource, str] = {}

    def store(entry: dict[str, Any], source: ScriptSource | None, name: str) -> None:
        entry.pop("script", None)
        if source is not None:
            entry["script"] = names.setdefault(source, f"{name}.ail")
            files[names[source]] = source.text

    stem = safe_name(file_name.rpartition(".")[0])
    store(data, scenario.shared_script, stem)
    for number, (name, person) in enumerate(data.get("people", {}).items(), 1):
        store(person, scenario.own_scripts.get(name), f"{stem}-{number}-{safe_name(name)}")
    copies = {
        given: f"{stem}-input-{n}{_suffix(given)}" for n, given in enumerate(scenario.recordings, 1)
    }
    files |= {copies[given]: text for given, text in scenario.recordings.items()}
    for name, node in scenario.spec.nodes.items():
        for model, spec in node.models.items():
            if isinstance(spec, ReplaySpec) and spec.file:
                data["nodes"][name]["models"][model]["file"] = copies[spec.file]
    for entry, key in _files_of(data.get("fleet", {})):
        entry[key] = copies[entry[key]]
    if not scenario.spec.has_building:
        data["plan"] = {}
    if len(data["plan"].get("map", [])) == 1:
        data["plan"]["map"] = data["plan"]["map"][0]
    return data, files


def plan_text(name: str, plan: dict[str, Any]) -> str:
    """A scenario that is only a plan, with a line for each of its parts."""
    return _yaml(escape({"name": name, "plan": plan}))


def _suffix(file: str) -> str:
    return next((s for s in (".geojson", ".json") if file.casefold().endswith(s)), ".csv")


def _files_of(fleet: dict[str, Any]) -> list[tuple[dict[str, Any], str]]:
    """The entries of a fleet that name a file, each with that key."""
    groups = [
        g
        for level in ("zones", "spaces", "subspaces", "things")
        for g in fleet.get(level, {}).values()
    ]
    sensors = [sensor for group in groups for sensor in group.get("sensors", {}).values()]
    keys = ("streets", "file", "timetable", "fit")
    return [(entry, key) for entry in (fleet, *groups, *sensors) for key in keys if key in entry]


class _YamlEntry(dict[str, Any]):
    """A mapping that is written on one line."""


class _Representer(SafeRepresenter):
    def text(self, text: str) -> Any:
        # Left to itself, the library writes some texts, such as ":x", in a form it cannot read.
        style = "|" if "\n" in text else None if re.fullmatch(r"\w[\w .-]*", text) else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def numbers(self, items: list[Any]) -> Any:
        inline = all(isinstance(item, int | float) for item in items)
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=inline or None)

    def entry(self, entry: _YamlEntry) -> Any:
        return self.represent_mapping("tag:yaml.org,2002:map", entry, flow_style=True)


_Representer.add_representer(str, _Representer.text)
_Representer.add_representer(list, _Representer.numbers)
_Representer.add_representer(_YamlEntry, _Representer.entry)


def _lines(entry: dict[str, Any]) -> dict[str, Any]:
    """A line for each model of a node, activity of a routine or line of a script; else just one."""
    for key in ("models", "activities"):
        if key in entry:
            return entry | {key: {name: _YamlEntry(part) for name, part in entry[key].items()}}
    return entry if "\n" in entry.get("script", "") else _YamlEntry(entry)


def _yaml(data: dict[str, Any]) -> str:
    for section in (data, data["plan"]):
        for key, entries in list(section.items()):
            if entries in ({}, []) and key != "plan":
                del section[key]
            elif isinstance(entries, dict) and (key in NAMED or section is not data):
                section[key] = {name: _lines(entry) for name, entry in entries.items()}
            elif key == "walls":
                section[key] = [_YamlEntry(entry) for entry in entries]
    return yaml_text(data)


def yaml_text(data: dict[str, Any]) -> str:
    yaml, stream = YAML(typ="safe", pure=True), io.StringIO()
    yaml.Representer = _Representer
    yaml.default_flow_style, yaml.width = False, 4096
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.dump(data, stream)
    return stream.getvalue()
