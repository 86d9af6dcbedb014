"""Loads a scenario and checks all of it, so that a run that starts can finish."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from dwellsim.core import limits
from dwellsim.core.errors import InputError, KeyPath, Problem, Problems, SourceLocation, at_option
from dwellsim.core.options import Option
from dwellsim.core.plugins import load_files
from dwellsim.core.specs import parse_duration
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.textfiles import read_text
from dwellsim.fleet.behaviours import BehaviourCatalogue, MovementModel, ReadingModel, behaviours_in
from dwellsim.fleet.checks import CheckedFleet, take_census
from dwellsim.messages.home import SensorInfo
from dwellsim.nodes.catalogue import ModelCatalogue, models_in
from dwellsim.nodes.network import CheckedNodes
from dwellsim.people.checks import Person, cast
from dwellsim.people.items import place_things
from dwellsim.people.syntax import ScriptSource
from dwellsim.radio.spec import STANDARDS
from dwellsim.radio.standards.catalogue import StandardCatalogue, standards_in
from dwellsim.scenario import linac
from dwellsim.scenario.document import Document
from dwellsim.scenario.ending import check_fleet_counts
from dwellsim.scenario.equipping import ScenarioFiles, equip
from dwellsim.scenario.finding import find_scenario, is_stored, title_of
from dwellsim.scenario.impossible import find_impossible, latest_end, written_duration
from dwellsim.scenario.keys import check_keys
from dwellsim.scenario.names import check_near_misses, check_things
from dwellsim.scenario.parameters import resolve
from dwellsim.scenario.patterns import ForecastTarget, check_patterns
from dwellsim.scenario.premises import Premises, check_premises
from dwellsim.scenario.scheduled_incidents import check_chronicle
from dwellsim.scenario.scripts import ScriptFinder, read_script
from dwellsim.scenario.simulators import SimulatorCatalogue, simulators_in
from dwellsim.scenario.spec import ScenarioSpec
from dwellsim.sensors import ActiveSensor, PassiveSensor
from dwellsim.sensors.batches import blaming
from dwellsim.sensors.catalogue import SensorCatalogue, own_kinds_in
from dwellsim.sensors.consumption import Consumers
from dwellsim.sensors.gauges import FixtureGauge, Gauge, WearableSensor
from dwellsim.sensors.mounting import MountedSensor, mount, settle
from dwellsim.sensors.true_values import tied_to
from dwellsim.space import Footprint, Placer, Plan, PlanSpec, lay_out
from dwellsim.space.fixtures import Fixtures
from dwellsim.space.footprints import room_holding
from dwellsim.space.furniture import SEATS, kind_of
from dwellsim.space.layout import NO_ROOM
from dwellsim.space.site import Site
from dwellsim.space.targets import Targets


@dataclass(frozen=True)
class Scenario:
    """A checked scenario. It holds no state of a run, so it can be run any number of times."""

    name: str
    file: str
    spec: ScenarioSpec
    parameters: dict[str, Any]
    plan: Plan
    objects: dict[str, Footprint]
    sensors: list[MountedSensor]
    people: list[Person]
    shared_script: ScriptSource | None
    own_scripts: dict[str, ScriptSource]
    equipment: CheckedNodes
    premises: Premises
    fleet: CheckedFleet | None
    #: The text of each file that it names, but for scripts.
    recordings: dict[str, str]
    #: The kinds that it was checked against, plug-ins' included.
    kinds: Mapping[str, Any]
    #: Each pattern of `forecast` at each of its places.
    targets: list[ForecastTarget]
    #: What it declares that can never happen, each with where that is declared.
    impossible: list[tuple[KeyPath | SourceLocation, Problem]] = field(default_factory=list)

    def room_of(self, sensor: MountedSensor) -> str | None:
        """The room that a sensor is in, if it has a place."""
        room = room_holding(self.plan.layout, sensor.footprint)
        placed = sensor.sensor.way() is not None and room != NO_ROOM
        return list(self.plan.layout.rooms)[room] if placed else None


def load(
    scenario: str | Path,
    *,
    script: str | Path | None = None,
    settings: Mapping[str, object] | None = None,
    plugins: Iterable[str | Path] = (),
    duration: str | timedelta | None = None,
) -> Scenario:
    """Load a scenario file, a folder with one, a bundled example or a Linac floor plan.

    `script` is a file that replaces all its scripts. `settings` maps parameters and dotted paths
    to values. Raises InputError, with every problem that can be found. What comes after the
    scenario's end is one, unless it comes within `duration`, for which you mean to run it.
    """
    file = find_scenario(scenario)
    loaded, problems = load_draft(
        file, read_text(file), script, settings, plugins, duration=duration
    )
    problems.raise_any()
    return loaded


def load_draft(
    file: Path,
    text: str,
    script: str | Path | None = None,
    settings: Mapping[str, object] | None = None,
    plugins: Iterable[str | Path] = (),
    *,
    kinds: Mapping[str, Any] | None = None,
    sources: Mapping[str, ScriptSource] | None = None,
    duration: str | timedelta | None = None,
    strict: bool = True,
) -> tuple[Scenario, Problems]:
    """The sound parts of `text`, as if it stood in `file`. With problems, it must not be run.

    `kinds` of an earlier load stand in for `plugins`, and `sources` for the scripts so named.
    Raises InputError if not even the plan can be laid out.

    What can never happen is a problem only if `strict`, and never in a run folder: its scenario
    has the length that the run was cut to, and must run again. `duration` is as for `load`.
    """
    document = Document(text, str(file))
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
    parameters = resolve(document, settings or {}, problems)
    kinds = kinds or catalogues(plugins)
    spec, sound_plan = check_keys(document.data, kinds, problems)
    finder = ScriptFinder(document, file.parent, sources or {}, problems)
    shared, own = _scripts(spec, script, finder)
    calendar = Calendar(spec.start)
    drawn = spec.plan if spec.has_building else PlanSpec(map=["."])
    layout = lay_out(drawn, problems) if sound_plan else None
    if layout is None:
        cast(spec.people, spec.routines, (shared, own), None, (), calendar, problems)
        raise problems.error()

    placer = Placer(layout, problems)
    objects: dict[str, Footprint] = {}
    for name, thing in spec.plan.objects.items():
        if kind_of(name, thing.kind) in SEATS and thing.interact is None and thing.range is None:
            thing = thing.model_copy(update={"interact": "top"})
        if footprint := placer.place(thing, ("plan", "objects", name)):
            objects[name] = footprint
    fixtures = Fixtures.of(spec.plan, layout, objects)
    sensors = mount(spec.sensors, placer, fixtures, spec.people, spec.actuators)
    plan = Plan(
        layout, [*objects.items(), *((each.name, each.footprint) for each in sensors)], fixtures
    )
    objects = {name: plan.settled(footprint) for name, footprint in objects.items()}
    sensors = settle(sensors, plan, calendar, problems)
    Consumers(plan, spec.actuators, sensors).check_meters(sensors, problems)
    footprints = {each.name: each.footprint for each in sensors}
    owners = {name: thing.owner for name, thing in spec.plan.objects.items() if thing.owner}
    for name, owner in owners.items():
        if spec.people and owner not in spec.people:  # a plan may be loaded without its people
            problems.unknown(("plan", "objects", name, "owner"), "person", owner, spec.people)
    for room in spec.climate.rooms:
        if room not in layout.rooms:
            problems.unknown(("climate", "rooms", room), "room", room, layout.rooms)
    sensed = {each.name: _sensed(each, plan) for each in sensors}
    targets = Targets(plan, objects, footprints, sensed, owners)
    things = place_things(spec.things, targets, problems)
    people = cast(spec.people, spec.routines, (shared, own), targets, things, calendar, problems)
    title = title_of(file, spec.name)
    files = ScenarioFiles(file.parent, calendar, problems)
    fleet = take_census(spec.fleet, files, calendar, problems) if spec.fleet else None
    audible = (fleet.sensed(spec.mentions()) if fleet else {}) | sensed
    equipment = equip(title, spec, plan, audible, files)
    site = Site(plan, calendar, objects, footprints, sensed, tuple(spec.people))
    premises = check_premises(spec, site, equipment, things, problems)
    check_things(spec, premises, fleet, problems)
    check_near_misses(spec, people, problems)
    check_fleet_counts(spec.until, fleet, problems)
    check_chronicle(spec, calendar, problems)
    patterns = check_patterns(spec.forecast, premises.site, fleet, problems)
    parts = plan, objects, sensors, people, shared, own, equipment, premises, fleet, files.texts
    loaded = Scenario(title, str(file), spec, parameters, *parts, kinds, patterns)
    defaults = {path for path, origin in document.origins.items() if origin.file == str(file)}
    end = latest_end(spec, written, asked)
    found = list(find_impossible(loaded, end, defaults, is_sound=not problems.found))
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


def catalogues(plugins: Iterable[str | Path]) -> dict[str, Any]:
    """The kinds of sensor, model and simulator, as the context in which a scenario is checked."""
    modules = load_files(plugins)
    for module in modules:
        if not (
            own_kinds_in(module)
            or models_in(module)
            or simulators_in(module)
            or behaviours_in(module)
            or standards_in(module)
        ):
            raise InputError.at(
                str(module.__file__),
                "this plug-in defines no kind of sensor, model or simulator. Subclass "
                "PassiveSensor, PeriodicSensor or ActiveSensor from dwellsim.sensors and give "
                "the class `properties`; or Device from dwellsim.devices; or SimulatorSpec from "
                "dwellsim.simulators; or MovementModel or ReadingModel from dwellsim.fleet; "
                "or RadioStandard from dwellsim.radio.",
            )
    return {
        "sensors": SensorCatalogue(modules),
        "models": ModelCatalogue(modules),
        "simulators": SimulatorCatalogue(modules),
        STANDARDS: StandardCatalogue(modules),
        "movement models": BehaviourCatalogue(MovementModel, modules),
        "reading models": BehaviourCatalogue(ReadingModel, modules),
    }


def load_plan(scenario: str | Path) -> Scenario:
    """A scenario's plan and objects alone, which need no plug-in."""
    rest = ("sensors", "people", "things", "routines", "script", "nodes", "mqtt", "expect")
    more = ("crowds", "radios", "drones", "alerts", "simulators", "until", "fleet", "forecast")
    return load(scenario, settings=dict.fromkeys(rest + more, ""))


def _sensed(mounted: MountedSensor, plan: Plan) -> SensorInfo:
    sensor = mounted.sensor
    if isinstance(sensor, ActiveSensor):
        with blaming(mounted):
            state = sensor.initial_state()
            return SensorInfo(sensor.commands, {name: state[name] for name in sensor.properties})
    if not (isinstance(sensor, Gauge) and sensor.states):
        return SensorInfo(
            (), dict.fromkeys(sensor.properties), (), isinstance(sensor, PassiveSensor)
        )
    on = isinstance(sensor, FixtureGauge) and plan.fixtures[tied_to(sensor, plan)].starts_on
    first = sensor.states[on]
    wearer = sensor.wearer if isinstance(sensor, WearableSensor) else None
    return SensorInfo((), dict.fromkeys(sensor.properties, first), sensor.states, wearer=wearer)


def _scripts(
    spec: ScenarioSpec, replacement: str | Path | None, finder: ScriptFinder
) -> tuple[ScriptSource | None, dict[str, ScriptSource]]:
    if replacement is not None:
        try:
            return read_script(Path(replacement)), {}
        except InputError as error:
            finder.problems.absorb(error)
            return None, {}
    shared = finder.find(spec.script, ("script",)) if spec.script else None
    if spec.script and shared is None:
        return None, {}  # without its macros, the other scripts would seem full of faults
    own = {
        name: source
        for name, person in spec.people.items()
        if person.script and (source := finder.find(person.script, ("people", name, "script")))
    }
    return shared, own
