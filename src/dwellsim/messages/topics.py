"""The topics on which the layers of a simulation send one another messages."""

from dataclasses import dataclass
from types import UnionType
from typing import Generic, TypeVar

from dwellsim.messages.fixtures import Departure, DoorPassage, FixtureClaim, LeftOn
from dwellsim.messages.hazards import Damage, Hazard
from dwellsim.messages.home import (
    ActuatorLevel,
    DayReport,
    IntervalMark,
    LightLevel,
    Notice,
    Outdoors,
    Signal,
    Switch,
)
from dwellsim.messages.movement import Movement, Passage
from dwellsim.messages.mqtt import Publish
from dwellsim.messages.radio import LinkState, Packet
from dwellsim.messages.sensing import Command, Reading
from dwellsim.messages.sharing import shared

Carried = TypeVar("Carried")


@shared
@dataclass(frozen=True, eq=False)
class Topic(Generic[Carried]):
    """A channel for one kind of message. What any model sends on it reaches all its receivers.

    A layer can make topics of its own. Two topics are the same only if they are the same object.
    """

    name: str
    carries: type[Carried] | UnionType


#: The moves of all agents. Its keys are the agents' roles.
MOVEMENT = Topic("movement", Movement)
#: Each turn that a resident takes at a door or stairs.
PASSAGES = Topic("passages", Passage)
#: Readings as they are taken, and as they arrive. The keys are the sensors' names.
READINGS, DELIVERED = Topic("readings", Reading), Topic("delivered", Reading)
#: What an active sensor is told to do.
COMMANDS = Topic("commands", Command)
#: Messages for people, as they are sent, and as they are heard one step later.
NOTICES_SENT, NOTICES = Topic("notices sent", Notice), Topic("notices", Notice)
#: The starts and ends of all activities and incidents.
INTERVALS = Topic("intervals", IntervalMark)
#: Which routine a person's day comes from. Each is a row of `days`, so send it once a day.
DAYS = Topic("days", DayReport)

#: What people and devices ask of doors, windows, lights and appliances.
FIXTURE_REQUESTS = Topic[Switch | FixtureClaim | LeftOn | DoorPassage | Departure](
    "fixture requests", Switch | FixtureClaim | LeftOn | DoorPassage | Departure
)
#: Each real change of one of those.
SWITCHES = Topic("switches", Switch)
#: The number of a fixture that someone has claimed and may now use. The key is their name.
GRANTS = Topic("grants", int)
#: Each change of a heater, cooler, fan, blind or thermostat.
ACTUATOR_LEVELS = Topic("actuator levels", ActuatorLevel)
#: Each change of a light's brightness.
LIGHT_LEVELS = Topic("light levels", LightLevel)
#: The state of each actuator by name, as it changes.
ACTUATOR_STATES = Topic("actuator states", Signal)

OUTDOORS = Topic("outdoors", Outdoors)
HAZARDS, DAMAGE = Topic("hazards", Hazard), Topic("damage", Damage)
#: Packets as they are handed to a radio, and as they arrive.
PACKETS, ARRIVALS = Topic("packets", Packet), Topic("arrivals", Packet)
#: The radio link of a sensor, no later than each of its readings that comes by radio.
LINK_STATES = Topic("link states", LinkState)
#: Messages from outside the simulation for its MQTT broker.
MQTT_INBOUND = Topic("MQTT inbound", Publish)
#: Each message that this broker takes, after the name of the client that sent it.
MQTT_PUBLISHED = Topic[tuple[str, Publish]]("MQTT published", tuple)

#: The name of each person whose script has ended.
SCRIPT_ENDED = Topic("script ended", str)
#: The end condition that has come true.
RUN_ENDED = Topic("run ended", str)
