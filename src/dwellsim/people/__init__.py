"""People: their scripts in AIL, how they walk, and the record of where they have been."""

from dwellsim.people.cast import Person, cast
from dwellsim.people.resident import Resident
from dwellsim.people.spec import PersonSpec
from dwellsim.people.syntax import Source
from dwellsim.people.targets import Targets
from dwellsim.people.tracks import Tracks

__all__ = ["Person", "PersonSpec", "Resident", "Source", "Targets", "Tracks", "cast"]
