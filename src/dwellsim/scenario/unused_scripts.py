"""Checks scripts that lie beside a scenario, and that nobody in it runs yet."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dwellsim.core.errors import InputError, Problem, Problems, SourceLocation, unknown
from dwellsim.people.checks import check_names
from dwellsim.people.furniture_choice import Occupant
from dwellsim.people.known_places import BuildingPlaces
from dwellsim.people.layer import PeopleLayer
from dwellsim.people.personas import library_source
from dwellsim.people.script import Script
from dwellsim.people.script_files import read_script
from dwellsim.people.syntax import parse
from dwellsim.scenario.checked import Scenario
from dwellsim.space.targets import Targets


def check_unused(files: Iterable[Path], scenario: Scenario | None) -> list[Problem]:
    """Each as if a person were given it. Without a scenario, only their grammar is checked."""
    used = scenario.layer(PeopleLayer).scripts.files() if scenario else set()
    skipped = {Path(file).resolve() for file in used}
    found: list[Problem] = []
    for file in files:
        try:
            if scenario is None:
                parse(read_script(file))
            elif file.resolve() not in skipped:
                _check(file, scenario)
        except InputError as error:
            found += error.marked_problems
    return found


def _check(file: Path, scenario: Scenario) -> None:
    problems, reported = (Problems(lambda _: SourceLocation(str(file))) for _ in range(2))
    shared = Script(library_source(), reported)
    if source := scenario.layer(PeopleLayer).scripts.shared:
        with suppress(InputError):  # its problems are the scenario's
            shared = Script(source, reported, shared)
    script = Script(read_script(file), problems, shared)
    site, people = scenario.site, scenario.layer(PeopleLayer).roster
    targets = Targets(site.plan, site.objects, site.sensors, site.sensed)
    occupants = {name: Occupant(0) for name in people.members}
    building = BuildingPlaces(targets, occupants, {}, scenario.layer(PeopleLayer).items)
    check_names(script.definitions(), building, problems)
    for name, block in script.agents.items():
        if name not in people.members and name not in people.groups:
            script.report(block.name, unknown("person", name, people.members))
    problems.raise_any()
