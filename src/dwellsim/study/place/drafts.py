"""A scenario as its author wrote it, parameters and all, with devices put in or taken out."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from dwellsim.core.errors import InputError, Problem, Problems, SourceLocation
from dwellsim.core.textfiles.document import Document
from dwellsim.examples import SCENARIO_FILE
from dwellsim.people.layer import PeopleLayer
from dwellsim.scenario import Scenario, linac
from dwellsim.scenario.loading import load_draft
from dwellsim.scenario.parameters import make_defaults
from dwellsim.scenario.saving import scenario_files
from dwellsim.study.place.splicing import as_read, spliced


@dataclass(frozen=True)
class ScenarioDraft:
    """A scenario's data and files, in which a placement replaces sections."""

    data: dict[str, Any]
    #: The text that it started from, and the files that this names.
    text: str
    files: dict[str, str]
    #: Where those files are at hand.
    folder: Path
    kinds: Mapping[str, Any]
    #: The author's file, for messages.
    origin: str

    def with_section(self, key: str, entries: Mapping[str, Any]) -> "ScenarioDraft":
        data = self.data | {key: dict(entries)}
        return replace(self, data={k: v for k, v in data.items() if k != key or entries})

    def section(self, key: str) -> dict[str, Any]:
        """A section's entries by name, without those that have no value."""
        return {name: entry for name, entry in (self.data.get(key) or {}).items() if entry}

    def load(self) -> Scenario:
        text = json.dumps(as_read(self.data))
        scenario, problems = load_draft(
            self.folder / SCENARIO_FILE, text, kinds=self.kinds, strict=False
        )
        if problems.found:
            said = (f"with the new devices, {problem.message}" for problem in problems.found)
            raise InputError(Problem(SourceLocation(self.origin), message) for message in said)
        return scenario

    def written(self) -> tuple[str, bool]:
        """The scenario's text, and whether that still has the author's comments."""
        text, same = spliced(self.text, Document(self.text, SCENARIO_FILE).data, self.data)
        return text, same or "#" not in self.text


def draft_of(
    scenario: Scenario,
    settings: Mapping[str, object],
    own_script: bool,
    folder: Path,
    taken: set[str],
) -> ScenarioDraft:
    """Make a draft, and copy its files to the empty `folder` under names that are not `taken`."""
    text = scenario.source.text.replace("\r\n", "\n").removesuffix("\n") + "\n"
    document, files = Document(text, scenario.file), dict(scenario.file_texts)
    scripts = scenario.layer(PeopleLayer).scripts
    named = [(scenario.spec.script, scripts.shared)]
    named += [(scenario.spec.people[who].script, s) for who, s in scripts.own.items()]
    files |= {
        given: source.text
        for given, source in named
        if given and source and source.file != scenario.file and source.text != given
    }
    paths = {given: PurePosixPath(given.replace("\\", "/")) for given in files}
    awkward = any(p.is_absolute() or {"..", *taken} & set(p.parts) for p in paths.values())
    awkward |= bool(scenario.sensor_entries)  # each of them may be replaced on its own
    if awkward or linac.is_floor_plan(document.data) or not _has_plain_sections(document.data):
        files = scenario_files(scenario, SCENARIO_FILE, defaults=False, changes={})
        text = files.pop(SCENARIO_FILE)
        document = Document(text, SCENARIO_FILE)
    else:
        make_defaults(document, settings, type(scenario.spec), Problems(document.locate))
        files = {str(paths[given]): content for given, content in files.items()}
        if not own_script and scripts.shared:
            files = {str(paths[given]): content for given, content in scenario.file_texts.items()}
            files["script.ail"] = scripts.shared.text
            _replace_scripts(document.data, "script.ail")
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8", newline="")
    # A name that came from the file's name would otherwise be lost, and MQTT topics use it.
    data = document.data if document.data.get("name") else document.data | {"name": scenario.name}
    return ScenarioDraft(data, text, files, folder, scenario.kinds, scenario.file)


def _has_plain_sections(data: dict[str, Any]) -> bool:
    """Whether no parameter stands for a whole device, for all of them, or for all outages."""
    sections = [data.get(key) or {} for key in ("sensors", "radios", "people")]
    plain = all(
        isinstance(section, dict) and not any(isinstance(entry, str) for entry in section.values())
        for section in sections
    )
    radios = (data.get("radios") or {}).values() if plain else ()
    return plain and not any(isinstance((each or {}).get("outages"), str) for each in radios)


def _replace_scripts(data: dict[str, Any], file: str) -> None:
    data["script"] = file
    for name, person in (data.get("people") or {}).items():
        data["people"][name] = person and {k: v for k, v in person.items() if k != "script"}
