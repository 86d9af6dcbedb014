"""The base class of all sensors, and the three families of sensor that are not gauges."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Annotated, Any, ClassVar, NamedTuple, Self, TypedDict

from numpy.typing import NDArray
from pydantic import ConfigDict, Field, model_validator

from dwellsim.core.specs import Name
from dwellsim.core.specs.base import Names, words_of
from dwellsim.core.specs.deferred import Deferred
from dwellsim.core.specs.durations import PERIOD_CHECK, Duration, Period
from dwellsim.core.specs.episodes import Installed
from dwellsim.messages.home import SensorInfo
from dwellsim.messages.rows import Labels
from dwellsim.sensors.faults import SensorFault
from dwellsim.sensors.sight import Sight
from dwellsim.sensors.views import Pulses, Samples
from dwellsim.space import Footprint, Placed, Plan
from dwellsim.space.paths import NO_REGION
from dwellsim.space.spec import AreaSpec
from dwellsim.space.tiles import union

#: For each property: one number or text for all the readings, or one for each.
Values = Mapping[str, float | str | NDArray[Any] | Sequence[float] | Sequence[str] | Labels]
State = dict[str, Any]
#: What a kind of sensor reports: the name of each property, and its unit or meaning.
Properties = Mapping[str, str]

_PERIOD: Any = Field("5s", description="The time between its readings.")
#: The setting of a sensor that has a clock of its own.
Phase = Annotated[
    Duration | None,
    Field(
        description="Gives it an exact clock, with the first periodic reading this long after the "
        "run starts. By default, each sensor's clock has a random phase, and runs slightly fast "
        "or slow."
    ),
]


class Draw(NamedTuple):
    """What a device takes from the mains: watts, and litres a minute."""

    power: float = 0
    water: float = 0
    #: In microseconds, if it stops by itself.
    lasts: int | None = None


class PropertyDisplay(TypedDict, total=False):
    """How Home Assistant and the report show a property. The keys are those that a Gauge has."""

    device_class: str | None
    unit: str
    chart: str | None
    caption: str


class Sensor(Placed):
    """A sensor of any kind. It has a shape of its own, or belongs to a room, object or door."""

    model_config = ConfigDict(validate_default=True)

    handled: ClassVar[bool] = False
    ways: ClassVar[tuple[str, ...]] = ("room", "rooms", "object", "door", *Placed.ways)
    #: Whether it senses the people in its interact area.
    watches: ClassVar[bool] = False
    properties: ClassVar[Properties] = {}
    #: Whether it has a `phase`, and without one a clock that is out of step with all others.
    has_own_clock: ClassVar[bool] = False
    #: Home Assistant's class for its first property. By default, that is guessed from the unit.
    device_class: ClassVar[str | None] = None
    #: The letter or two on its pin in the studio. By default, the first letter of its type.
    glyph: ClassVar[str | None] = None
    #: Whether the studio ties it to the door, window or object on which it is dropped.
    attaches: ClassVar[bool] = True

    type: str = Field(description="The kind of sensor.")
    room: Name | None = Field(None, description="It covers this room.")
    rooms: Annotated[Names, Field(min_length=1)] | None = Field(
        None,
        description="The entry stands for a sensor in each room of these kinds, such as bedroom, "
        "or with `all` in every room. Each is named ROOM_ENTRY.",
    )
    object: Name | None = Field(None, description="It shares this object's areas.")
    door: Name | None = Field(None, description="It covers the tiles on both sides of this door.")
    device: Name | None = Field(
        None,
        description="The device that it is a part of; by default, its own name. The sensors of a "
        "device share a radio, and in Zigbee2MQTT's dialect they report in one message.",
    )
    walkable: bool = Field(True, description="Whether people may walk through it.")
    faults: list[Deferred[SensorFault]] = Field(
        [], max_length=1_000, description="What goes wrong with it."
    )
    installed: Installed = None

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        period = cls.model_fields.get("period")
        if period and PERIOD_CHECK not in period.metadata and period.annotation != Period | None:
            raise TypeError('write period: Period = "10s", with Period from dwellsim.sensors')
        if isinstance(getattr(cls, "commands", ()), str):
            raise TypeError('commands is a list, such as ["ON"]')

    @model_validator(mode="after")
    def _has_a_place_that_suits_it(self) -> Self:
        for way in Sensor.ways:
            if way not in self.ways and getattr(self, way) is not None:
                raise ValueError(
                    f"a {self.type} sensor takes no {way}, but one of: {', '.join(self.ways)}."
                )
        return self

    @classmethod
    @cache
    def type_name(cls) -> str:
        """Its `type` in a scenario: FloorSensorGlobal is floor_global."""
        return "_".join(word for word in words_of(cls.__name__) if word != "sensor") or cls.__name__

    @classmethod
    def describe_kind(cls) -> dict[str, Any]:
        """What run.json says of every sensor of this kind."""
        return {
            "type": cls.type_name(),
            "class": cls.__name__,
            "properties": dict(cls.properties),
            "states": [],
            "pulses": False,
            "display": {name: cls.display() for name in list(cls.properties)[:1]},
        }

    @classmethod
    def display(cls) -> PropertyDisplay:
        """How its first property is shown."""
        return PropertyDisplay(device_class=cls.device_class)

    def sensor_info(self, plan: Plan) -> SensorInfo:
        """What scripts and nodes need to know of it."""
        return SensorInfo((), dict.fromkeys(self.properties))

    def sees_people(self) -> bool:
        """Whether its readings can depend on where anyone is."""
        return True

    def fits_actuators(self) -> bool:
        """Whether its `object` may name an actuator or a room's light."""
        return False

    def sensed_area(self, footprint: Footprint, sight: Sight) -> Footprint:
        """Its footprint, with the interact area cut to what it can sense."""
        return footprint

    def place_problem(self, plan: Plan, footprint: Footprint) -> str | None:
        """Why it cannot work in this place, as the rest of a sentence that starts with its name."""
        # Linac's plans list tiles one by one, and may hold sensors that never fire.
        listed = isinstance(self.interact, AreaSpec) and self.interact.tiles is not None
        covered = union([footprint.interact, *(tiles for _, tiles in footprint.behind_doors)])
        if self.watches and not listed and plan.home_region(covered) == NO_REGION:
            return (
                "could never fire: nobody can walk into the area that it covers. "
                "Give it a range or an object, or move it off the furniture."
            )
        return None

    def fault_problem(self, fault: SensorFault) -> str | None:
        """Why it cannot have this fault, if it cannot."""
        return None


class PassiveSensor(Sensor):
    """A sensor that reports while someone is in its interact area, at most once a period."""

    watches: ClassVar[bool] = True

    period: Period = _PERIOD

    def read(self, pulses: Pulses) -> Values:
        """The values of a batch of readings. It must keep no state: it may be asked twice."""
        raise NotImplementedError(f"{type(self).__name__} needs a method read(self, pulses)")

    @classmethod
    def describe_kind(cls) -> dict[str, Any]:
        return super().describe_kind() | {"pulses": True}

    def sensor_info(self, plan: Plan) -> SensorInfo:
        return super().sensor_info(plan)._replace(pulses=True)


class PeriodicSensor(Sensor):
    """A sensor that reports at the start and after every period, wherever people are."""

    needs_place: ClassVar[bool] = False

    period: Period = _PERIOD

    def read(self, samples: Samples) -> Values:
        """The values of a batch of readings. It must keep no state: it may be asked twice."""
        raise NotImplementedError(f"{type(self).__name__} needs a method read(self, samples)")


class ActiveSensor(Sensor):
    """A sensor that takes commands, and reports when one changes any of its properties."""

    handled: ClassVar[bool] = True
    commands: ClassVar[Sequence[str]] = ()

    def initial_state(self) -> State:
        """A value for each property, and whatever else it has to remember."""
        raise NotImplementedError(f"{type(self).__name__} needs a method initial_state(self)")

    def obey(self, state: State, command: str, seconds: float) -> None:
        """Change `state` as `command` says, at that many seconds from the start of the run."""
        raise NotImplementedError(f"{type(self).__name__} needs a method obey(self, …)")

    def draws(self) -> Mapping[str, Draw]:
        """What it draws after each command that changes that. The meters count it."""
        return {}

    def sensor_info(self, plan: Plan) -> SensorInfo:
        state = self.initial_state()
        return SensorInfo(self.commands, {name: state[name] for name in self.properties})

    def sees_people(self) -> bool:
        return False
