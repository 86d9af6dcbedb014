"""All that a simulator of your own needs. The fire is written against this alone."""

from dwellsim.core.specs import Duration
from dwellsim.core.specs.episodes import When
from dwellsim.core.units import MINUTE, SECOND
from dwellsim.messages import Command, Reading
from dwellsim.messages.hazards import Damage, Hazard
from dwellsim.messages.home import Notice, Signal, Switch
from dwellsim.messages.movement import Movement
from dwellsim.simulators.door_tracker import DoorTracker
from dwellsim.simulators.kinds import Incident, Message, Simulation, SimulatorSpec
from dwellsim.simulators.walks import Walk
from dwellsim.space.places import Place, Places
from dwellsim.space.site import Site
from dwellsim.world.positions import Whereabouts

__all__ = [
    "MINUTE",
    "SECOND",
    "Command",
    "Damage",
    "DoorTracker",
    "Duration",
    "Hazard",
    "Incident",
    "Message",
    "Movement",
    "Notice",
    "Place",
    "Places",
    "Reading",
    "Signal",
    "Simulation",
    "SimulatorSpec",
    "Site",
    "Switch",
    "Walk",
    "When",
    "Whereabouts",
]
