"""What a layer is given to check its part of a scenario with."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from dwellsim.core.conditions import ValueRange, ValueTest, split_name
from dwellsim.core.errors import KeyPath, Problems, SourceLocation, nearest
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import Episodic, offset_of
from dwellsim.space.site import Site
from dwellsim.world.declarations import Declarations, ScheduledChange, TimedEvent
from dwellsim.world.files import ScenarioFiles
from dwellsim.world.relocations import RelocationSpec
from dwellsim.world.sections import CommonSections

#: Something that can never happen: where it is declared, and what to do.
Finding = tuple[KeyPath | SourceLocation, str]
_CHANGES = {
    "joined": "{}'s joining",
    "moved": "a move of {}",
    "removed": "the removal of {}",
    "installed": "the installation of {}",
}


@dataclass
class CheckContext:
    """The scenario that is being checked, and the problems found in it so far."""

    name: str
    spec: CommonSections
    calendar: Calendar
    files: ScenarioFiles
    problems: Problems
    declared: Declarations = field(default_factory=Declarations)
    #: How long the run is meant to be, if that is known.
    length: int | None = None
    #: What can never happen. A run folder's own scenario may hold these; any other is refused.
    impossible: list[Finding] = field(default_factory=list)
    #: The furnished building. It is there from `Layer.install` on.
    site: Site = field(init=False)
    #: The values that a sensor's property can have, or None if they are not known.
    sensor_values: Callable[[str, str | None], ValueRange | None] = field(init=False)

    #: The names of the tables that the layers declare.
    table_names: set[str] = field(default_factory=set)
    #: The building's sensors as run.json describes them.
    describe_sensors: Callable[[], dict[str, Any]] = dict

    def time(self, when: int | datetime) -> int:
        """Microseconds from the start. A time before the start is negative."""
        return offset_of(when, self.calendar)

    def add_event(
        self, path: KeyPath, what: str, when: int | datetime, advice: str = "Make it earlier"
    ) -> None:
        """Note something that happens at a set time, which must be before the run ends."""
        self.declared.timed_events.append(TimedEvent(path, what, self.time(when), advice))

    def add_change(
        self, path: KeyPath, kind: str, subject: str, when: int | datetime | None
    ) -> None:
        """Note that someone has `joined`, or a device is `installed`, unless `when` is None."""
        if when is None:
            return
        if kind in ("joined", "installed") and self.time(when) < 0:
            self.problems.add(path, f"{when} is before the run starts.")
        self.declared.changes.append(ScheduledChange(kind, subject, self.time(when)))
        self.declared.events.add(kind)
        self.add_event(path, _CHANGES[kind].format(subject), when)

    def add_relocations(self, path: KeyPath, person: str, spec: RelocationSpec) -> None:
        for number, move in enumerate(spec.moves):
            self.add_change((*path, "moves", number), "moved", person, move.at)
        self.add_change((*path, "removed"), "removed", person, spec.removed)

    def add_fault(
        self, path: KeyPath, what: str, fault: Episodic, installed: int | datetime | None
    ) -> None:
        """Note a fault of a device, which must not be over before the device is installed."""
        if fault.at is not None:
            self.add_event(path, what, fault.at)
        if installed is not None and fault.lasts and not fault.every:
            start = self.time(fault.at or 0)
            if start >= 0 and start + fault.lasts <= self.time(installed):
                message = f"{what} is over before that is installed. Make it later."
                self.impossible.append((path, message))

    def check_spelling(self, path: KeyPath, what: str, name: str, known: set[str]) -> None:
        """Refuse a name that is close to a known one. Any other may come from outside the run."""
        if name not in known and nearest(name, sorted(known)):
            self.problems.unknown(path, what, name, sorted(known))

    def values_of(self, name: str) -> ValueRange | None:
        """`name` is SENSOR or SENSOR.PROPERTY."""
        return self.sensor_values(*split_name(name, self.declared.sensors))

    def impossible_tests(self, path: KeyPath, tests: Mapping[str, ValueTest]) -> Iterator[Finding]:
        """Those of these tests of sensors that no reading can pass."""
        for name, test in tests.items():
            yield from if_impossible((*path, name), name, self.values_of(name), test)


def if_impossible(
    path: KeyPath, name: str, values: ValueRange | None, test: ValueTest
) -> Iterator[Finding]:
    """A finding if none of the `values` that `name` can have passes the test."""
    if values and (cause := values.objection(name, test)):
        advice = "" if values.states or not test.equals else " Test it with above or below."
        yield path, f"this can never hold: {cause}{advice}"
