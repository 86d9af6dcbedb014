"""The rows of `incidents` for who joins, is moved or is removed, and what is installed."""

from collections.abc import Iterator
from datetime import datetime

from dwellsim.core.errors import KeyPath, Problems
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import offset_of
from dwellsim.messages.home import IntervalMark
from dwellsim.scenario.spec import ScenarioSpec

DEVICES = ("sensors", "radios", "actuators", "nodes")


def chronicle(spec: ScenarioSpec, calendar: Calendar) -> list[tuple[int, IntervalMark]]:
    """In order of time. Each takes none, so its end follows its start."""
    marks = []
    for path, kind, when in changes(spec):
        time = offset_of(when, calendar)
        subject = path[3] if path[0] == "crowds" else path[1]
        start = IntervalMark("incidents", str(subject), kind, time, True)
        marks += [(time, start), (time, start._replace(starts=False))]
    return sorted(marks, key=lambda entry: entry[0])


def check_chronicle(spec: ScenarioSpec, calendar: Calendar, problems: Problems) -> None:
    for path, kind, when in changes(spec):
        if kind in ("joined", "installed") and offset_of(when, calendar) < 0:
            problems.add(path, f"{when} is before the run starts.")


def changes(spec: ScenarioSpec) -> Iterator[tuple[KeyPath, str, int | datetime]]:
    """Each with where it is declared, the kind of its incident, and its time."""
    for name, person in spec.people.items():
        if person.joins is not None:
            yield ("people", name, "joins"), "joined", person.joins
    members = [
        (("crowds", name, "members", member), each)
        for name, crowd in spec.crowds.items()
        for member, each in crowd.members.items()
    ]
    for path, each in (*((("people", n), p) for n, p in spec.people.items()), *members):
        for number, move in enumerate(each.moves):
            yield (*path, "moves", number), "moved", move.at
        if each.removed is not None:
            yield (*path, "removed"), "removed", each.removed
    for section in DEVICES:
        for name, device in getattr(spec, section).items():
            if device.installed is not None:
                yield (section, name, "installed"), "installed", device.installed
