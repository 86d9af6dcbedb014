"""Writes an edit into a scenario, as the data that a user could have put in its file."""

import json
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dwellsim.core.errors import InputError, Problem, quoted, unknown
from dwellsim.core.specs import format_duration
from dwellsim.core.textfiles.script_source import ScriptSource
from dwellsim.examples import SCENARIO_FILE
from dwellsim.people.layer import PeopleLayer
from dwellsim.scenario.checked import Scenario
from dwellsim.scenario.edits import (
    PLACE,
    AddDevice,
    AddPerson,
    Edit,
    FailSensor,
    MovePerson,
    RemovePerson,
)
from dwellsim.scenario.loading import load_draft
from dwellsim.scenario.parameters import escape
from dwellsim.scenario.saving import scenario_data

Data = dict[str, Any]


def amended(scenario: Scenario, edit: Edit, now: int) -> Scenario:
    """The scenario in which the edit happens at `now`, checked like any other."""
    data, files = scenario_data(scenario, SCENARIO_FILE, defaults=True, changes={})
    sources, when = _sources(scenario, data), format_duration(now)
    match edit:
        case AddPerson():
            person = edit.model_dump(exclude={"do", "name", "script"}) | {"joins": when}
            if edit.script and edit.script.strip():
                person["script"] = label = f"{edit.name}'s script"
                sources[label] = ScriptSource(edit.script, label)
            _add(data, "people", edit.name, person)
        case MovePerson():
            move = {"at": when, "to": edit.at, "floor": edit.floor}
            _person(scenario, data, edit.name).setdefault("moves", []).append(move)
        case RemovePerson():
            _person(scenario, data, edit.name)["removed"] = when
        case FailSensor():
            if edit.name not in data["sensors"]:
                raise InputError.at(PLACE, unknown("sensor", edit.name, data["sensors"]))
            fault = edit.model_dump(mode="json", include={"lasts", "size"}, exclude_none=True)
            data["sensors"][edit.name]["faults"].append({"type": edit.fault, "at": when} | fault)
        case AddDevice():
            _add(data, edit.section, edit.name, edit.spec | {"installed": when})
    loaded = _loaded(json.dumps(escape(data), default=str), files, sources, scenario)
    return replace(loaded, file=scenario.file, parameters=scenario.parameters)


def _sources(scenario: Scenario, data: Data) -> dict[str, ScriptSource]:
    """The scripts as they were read, so that a message still names the user's own file."""
    shared, own = scenario.layer(PeopleLayer).scripts
    sources = {data["people"][name]["script"]: source for name, source in own.items()}
    return sources | ({data["script"]: shared} if shared else {})


def _add(data: Data, section: str, name: str, entry: Data) -> None:
    if name in data[section]:
        raise InputError.at(PLACE, f"{section} has a {quoted(name)} already. Choose another name.")
    data[section][name] = entry


def _person(scenario: Scenario, data: Data, name: str) -> Data:
    """The entry that says what is done to someone. It is added if the scenario has none."""
    path = next(filter(None, (layer.entry_of(name) for layer in scenario.layers)), None)
    if path is None:
        raise InputError.at(PLACE, unknown("person", name, scenario.site.agents))
    entry = data
    for key in path:
        entry = entry.setdefault(str(key), {})
    return entry


def _loaded(
    text: str, files: dict[str, str], sources: dict[str, ScriptSource], original: Scenario
) -> Scenario:
    with TemporaryDirectory(prefix="dwellsim-") as folder:
        for name, content in files.items():
            try:
                Path(folder, name).write_bytes(content.encode())
            except UnicodeEncodeError:
                raise InputError.at(PLACE, "it holds half of a Unicode surrogate pair.") from None
        try:
            file = Path(folder, SCENARIO_FILE)
            loaded, problems = load_draft(
                file, text, kinds=original.kinds, sources=sources, strict=False
            )
            problems.raise_any()
            return loaded
        except InputError as error:
            raise InputError(
                Problem(PLACE if place.file.startswith(folder) else place, message)
                for place, message in error.marked_problems
            ) from None
