"""Loads a scenario and checks all of it, so that a run that starts can finish."""

from collections.abc import Collection, Iterable, Mapping
from copy import deepcopy
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from dwellsim.core import limits
from dwellsim.core.errors import InputError, Problem, Problems, SourceLocation, at_option
from dwellsim.core.options import Option, mentions
from dwellsim.core.plugins import plugin_files
from dwellsim.core.specs import parse_duration
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.textfiles import read_text
from dwellsim.core.textfiles.document import Document
from dwellsim.core.textfiles.script_source import ScriptSource
from dwellsim.scenario import linac
from dwellsim.scenario.catalogues import catalogues, layers_for
from dwellsim.scenario.checked import Scenario, ScenarioSource
from dwellsim.scenario.checking import check_layers
from dwellsim.scenario.device_sensors import with_device_sensors
from dwellsim.scenario.dicts import DICT_FILE, DictDocument, dict_text
from dwellsim.scenario.finding import find_scenario, is_stored, title_of
from dwellsim.scenario.foreign_files import refuse_as_scenario
from dwellsim.scenario.impossible import latest_end, too_late, written_duration
from dwellsim.scenario.keys import check_keys
from dwellsim.scenario.parameters import resolve
from dwellsim.scenario.room_sensors import with_room_sensors
from dwellsim.scenario.spec import ScenarioSpec, spec_class
from dwellsim.world.checking import CheckContext
from dwellsim.world.files import GivenScripts, ScenarioFiles
from dwellsim.world.sections import Section


def load(
    scenario: str | Path | Mapping[str, Any] | Scenario,
    *,
    script: str | Path | None = None,
    settings: Mapping[str, object] | None = None,
    plugins: Iterable[str | Path] = (),
    duration: str | timedelta | None = None,
) -> Scenario:
    """Load and check a scenario. Raises InputError, with every problem that can be found.

    Args:
        scenario: A file, a folder with one, an example's name, a Linac floor plan or a dict. If it
            is a loaded scenario, the other arguments are added to those that it was loaded with.
        script: A file that replaces all its scripts.
        settings: New values for parameters and for dotted paths.
        plugins: Python files with more kinds of sensor, model or simulator.
        duration: How long you mean to run it, if that is longer than it says. An event after the
            end is a problem.
    """
    plugins = plugin_files(plugins)
    if not isinstance(settings, Mapping | None):
        raise InputError.at(Option.SETTINGS, 'give a dict, such as {"duration": "2h"}.')
    if isinstance(scenario, Scenario) and not (script or settings or plugins):
        return scenario
    loaded, problems = load_with_problems(scenario, script, settings, plugins, duration)
    problems.raise_any()
    return loaded


def load_with_problems(
    scenario: str | Path | Mapping[str, Any] | Scenario,
    script: str | Path | None,
    settings: Mapping[str, object] | None,
    plugins: Iterable[str | Path],
    duration: str | timedelta | None = None,
) -> tuple[Scenario, Problems]:
    """As `load`, but it returns the problems, with the parts of the scenario that are sound."""
    kinds, texts = None, {}
    if isinstance(scenario, Scenario):
        earlier, kinds = scenario.source, None if plugins else scenario.kinds
        file, text, plugins = earlier.file, earlier.text, [*earlier.plugins, *plugins]
        fresh = script and Path(script).absolute()
        texts = {path: each for path, each in earlier.texts.items() if path != fresh}
        script, duration = script or earlier.script, duration or earlier.duration
        kept = {
            key: value for key, value in earlier.settings.items() if key not in (settings or ())
        }
        settings = {**kept, **(settings or {})}
    elif isinstance(scenario, Mapping):
        file, text = Path(DICT_FILE), dict_text(scenario)
    else:
        file = find_scenario(scenario)
        refuse_as_scenario(file)
        text = read_text(file)
    return load_draft(
        file, text, script, settings, plugins, kinds=kinds, texts=texts, duration=duration
    )


def load_draft(
    file: Path,
    text: str,
    script: str | Path | None = None,
    settings: Mapping[str, object] | None = None,
    plugins: Iterable[str | Path] = (),
    *,
    kinds: Mapping[str, Any] | None = None,
    sources: Mapping[str, ScriptSource] | None = None,
    texts: Mapping[Path, str] | None = None,
    without: Collection[str] = (),
    duration: str | timedelta | None = None,
    strict: bool = True,
    plan_only: bool = False,
) -> tuple[Scenario, Problems]:
    """The sound parts of `text`, as if it stood in `file`. With problems, it must not be run.

    `kinds` of an earlier load stand in for `plugins`, and `sources` for the scripts so named.
    `texts` stand in for files. The sections in `without` are left out.
    Raises InputError if not even the plan can be laid out.

    What can never happen is a problem only if `strict`, and never in a run folder: its scenario
    has the length that the run was cut to, and must run again. `duration` is as for `load`.
    With `plan_only`, the layers' sections are left out, unless they describe the building.
    """
    document = DictDocument(text) if file.name == DICT_FILE else Document(text, str(file))
    own_plugins = plugin_files(plugins)
    if linac.is_floor_plan(document.data):
        problems = Problems(linac.translate(document))
    elif isinstance(document.data, dict) and not linac.is_script(document.data):
        problems = Problems(document.locate)
    else:
        raise InputError.at(
            SourceLocation(str(file), 1),
            "this is neither a scenario nor a Linac floor plan. A scenario has keys such as plan "
            f"and people. (A script goes after {Option.SCRIPT}; "
            "`dwellsim new` writes a scenario to start from.)",
        )
    written = written_duration(document.data)
    with at_option(Option.DURATION):
        asked = None if duration is None else parse_duration(duration)
    for key in without:
        document.data.pop(key, None)
    if plan_only:
        kept = {*spec_class(()).known_keys(), *ScenarioSpec.keys_marked(Section.OF_PLAN)}
        document.data = {key: value for key, value in document.data.items() if key in kept}
    kinds, settings = kinds or catalogues(own_plugins), settings or {}
    classes = layers_for(kinds, {*document.data, *(key.partition(".")[0] for key in settings)})
    parameters = resolve(document, settings, spec_class(classes), problems)
    spec, is_plan_sound = check_keys(spec_class(classes), document.data, kinds, problems)
    spec, entries = with_room_sensors(spec, problems) if is_plan_sound else (spec, {})
    listed = spec.sensors
    spec = with_device_sensors(spec, problems) if is_plan_sound else spec
    calendar, title = Calendar(spec.start), title_of(file, spec.name)
    scripts = GivenScripts(None if script is None else Path(script), sources or {}, texts or {})
    files = ScenarioFiles(document, file.parent, scripts, calendar, problems)
    context = CheckContext(title, spec, calendar, files, problems, length=asked or spec.duration)
    layers = [layer(spec) for layer in classes]
    check_layers(layers, context, is_plan_sound)
    loaded = Scenario(
        name=title,
        file=document.file,
        source=ScenarioSource(
            file.absolute(),
            text,
            None if script is None else Path(script).absolute(),
            deepcopy(dict(settings)),
            tuple(each.absolute() for each in own_plugins),
            duration,
            files.read_so_far,
        ),
        spec=spec,
        parameters=parameters,
        site=context.site,
        layers=layers,
        declared=context.declared,
        file_texts=files.texts,
        file_references=files.references,
        kinds=kinds,
        sensor_entries=entries,
        unlisted_sensors=spec.sensors.keys() - listed.keys(),
    )
    defaults = {path for path, origin in document.origins.items() if not mentions(origin.file)}
    found = [*too_late(context, latest_end(spec, written, asked), defaults), *context.impossible]
    for where, message in found if strict and not is_stored(file) else ():
        problems.add(where, message)
    impossible = [
        (
            where,
            Problem(
                where if isinstance(where, SourceLocation) else problems.locate(where), message
            ),
        )
        for where, message in found[: limits.PROBLEMS]
    ]
    return replace(loaded, impossible=impossible), problems


def load_plan(scenario: str | Path) -> Scenario:
    """A scenario's plan and objects alone, which need no plug-in."""
    file = find_scenario(scenario)
    loaded, problems = load_draft(file, read_text(file), plan_only=True)
    problems.raise_any()
    return loaded
