"""What people ask of doors, lights and appliances, beside switching them."""

from typing import NamedTuple


class FixtureClaim(NamedTuple):
    """A message that someone wants a fixture to themselves, or gives it up."""

    fixture: int
    wanted: bool
    person: str


class LeftOn(NamedTuple):
    """A message that someone leaves a fixture on that they should have switched off, or comes back
    to it.
    """

    fixture: int
    person: str
    remembered: bool


class DoorPassage(NamedTuple):
    """A message that someone begins or ends passing an outer door.

    A crowd ends all its passing at once.
    """

    fixture: int
    begins: bool
    #: The resident, or None for the crowds.
    by: str | None
    #: The person whom a contact names.
    cause: str | None


class Departure(NamedTuple):
    """A message that someone is gone for good, and gives up all that they use, wait for or have
    switched on.
    """

    person: str
