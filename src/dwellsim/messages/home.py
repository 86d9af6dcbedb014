"""What people and devices do to the building and to one another, and what is noted of it."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Literal, NamedTuple

from dwellsim.core.categories import Category


class Switch(NamedTuple):
    """A fixture is switched on or off, opened or closed, or taken or put back."""

    fixture: int
    on: bool
    cause: str | None


class ActuatorOrder(NamedTuple):
    """A node tells an actuator what to do."""

    actuator: str
    value: object


class ActuatorLevel(NamedTuple):
    """A declared actuator changes. `actuator` is its place in the scenario's list.

    A thermostat's level is the temperature that it keeps.
    """

    actuator: int
    level: float


class LightLevel(NamedTuple):
    """A light is dimmed. From now on it gives this share of its light, whenever it is on."""

    fixture: int
    level: float


class Signal(NamedTuple):
    """The state of an actuator, or an output of a node, by name."""

    name: str
    value: object


class SensorInfo(NamedTuple):
    """What scripts and nodes need to know of a sensor."""

    commands: Sequence[str]
    #: Each property with its value before the first reading, if that is known.
    properties: Mapping[str, object]
    #: The only values there are, if it has such a list.
    states: Sequence[str] = ()
    #: Whether it reports that something happens, and never that it has ended.
    pulses: bool = False
    #: Who carries it on their body, if it has no place.
    wearer: str | None = None
    #: The device that it is a part of, if it names one.
    device: str | None = None


#: What people are told by their own radios, and by their own eyes.
CONNECTED, DISCONNECTED, DANGER = "connected", "disconnected", "danger"
#: The news that someone has ended another's fall.
HELPED_UP = "helped up"


class Notice(NamedTuple):
    """A message for one person, or with None for everyone but its sender."""

    text: str
    to: str | None = None
    sender: str | None = None
    #: Of an alert: the sensor that raised it.
    cause: str | None = None


class Outdoors(NamedTuple):
    """A message that says whether it is dark outside, and whether it rains."""

    dark: bool
    rain: bool


class IntervalMark(NamedTuple):
    """The start or the end of a row of `activities` or `incidents`.

    An end closes the latest open row with the same table, subject and name.
    """

    table: str
    subject: str
    name: str
    time: int
    starts: bool
    detail: str | None = None
    #: Of an activity's start. With None it follows from `name`, or else from the activity around.
    category: Category | None = None


DayKind = Literal["usual", "ill", "away"]


class DayReport(NamedTuple):
    """A row of `days`: the routine that one person's day came from. `date` is the local one."""

    agent: str
    date: date
    routine: str | None
    kind: DayKind = "usual"
