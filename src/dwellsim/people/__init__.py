"""People: their scripts and routines, how they walk, and the record of what they did."""

from dwellsim.people.cast import Person, cast
from dwellsim.people.household import Household
from dwellsim.people.journal import Journal
from dwellsim.people.resident import Resident
from dwellsim.people.syntax import Source
from dwellsim.people.targets import Targets
from dwellsim.people.tracks import Tracks

__all__ = [
    "Household",
    "Journal",
    "Person",
    "Resident",
    "Source",
    "Targets",
    "Tracks",
    "cast",
]
