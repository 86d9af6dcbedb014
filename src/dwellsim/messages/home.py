"""What people do to the building and to one another, and what is noted of it."""

from typing import NamedTuple


class Switch(NamedTuple):
    """A fixture is switched on or off, opened or closed, or taken or put back."""

    fixture: int
    on: bool
    cause: str | None


class Notice(NamedTuple):
    """A message for one person, or with None for everyone but its sender."""

    text: str
    to: str | None = None
    sender: str | None = None


class Outdoors(NamedTuple):
    dark: bool
    rain: bool


class Mark(NamedTuple):
    """The start or the end of a row of `activities` or `incidents`.

    An end closes the latest open row with the same table, subject and name.
    """

    table: str
    subject: str
    name: str
    time: int
    starts: bool
    detail: str | None = None
