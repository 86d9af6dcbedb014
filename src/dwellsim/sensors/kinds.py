"""The three families of sensor. A kind is a subclass of one: its settings and its behaviour."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from numpy.typing import NDArray
from pydantic import ConfigDict, Field, model_validator

from dwellsim.core.specs import Name
from dwellsim.core.specs.base import words_of
from dwellsim.core.specs.durations import PERIOD_CHECK, Duration, Period
from dwellsim.core.specs.episodes import Installed
from dwellsim.messages.rows import Labels
from dwellsim.sensors.faults import SensorFault
from dwellsim.sensors.views import Pulses, Samples
from dwellsim.space import Placed

#: For each property: one number or text for all the readings, or one for each.
Values = Mapping[str, float | str | NDArray[Any] | Sequence[float] | Sequence[str] | Labels]
State = dict[str, Any]

_PERIOD: Any = Field("5s", description="The time between its readings.")
#: The setting of a sensor that has a clock of its own.
Phase = Annotated[
    Duration | None,
    Field(
        description="Gives it an exact clock, whose period comes round this long after the run "
        "starts. By default, each sensor's clock is at a random phase, and a little fast or slow."
    ),
]


class Draw(NamedTuple):
    """What a device takes from the mains: watts, and litres a minute."""

    power: float = 0
    water: float = 0
    #: In microseconds, if it stops by itself.
    lasts: int | None = None


class Sensor(Placed):
    """What every sensor has. It has a shape of its own, or belongs to a room, object or door."""

    model_config = ConfigDict(validate_default=True)

    handled: ClassVar[bool] = False
    ways: ClassVar[tuple[str, ...]] = ("room", "object", "door", *Placed.ways)
    #: Whether it senses the people in its interact area.
    watches: ClassVar[bool] = False
    #: What it reports, each with its meaning.
    properties: ClassVar[Mapping[str, str]] = {}

    type: str = Field(description="The kind of sensor.")
    room: Name | None = Field(None, description="It covers this room.")
    object: Name | None = Field(None, description="It shares this object's areas.")
    door: Name | None = Field(None, description="It covers the tiles on both sides of this door.")
    walkable: bool = Field(True, description="Whether people may walk through it.")
    faults: list[SensorFault] = Field([], max_length=1_000, description="What goes wrong with it.")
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
    def type_name(cls) -> str:
        """Its `type` in a scenario: FloorSensorGlobal is floor_global."""
        return "_".join(word for word in words_of(cls.__name__) if word != "sensor") or cls.__name__


class PassiveSensor(Sensor):
    """Reports when someone is in its interact area, but at most once a period."""

    watches: ClassVar[bool] = True

    period: Period = _PERIOD

    def read(self, pulses: Pulses) -> Values:
        """The values of a batch of readings. It must keep no state: it may be asked twice."""
        raise NotImplementedError(f"{type(self).__name__} needs a method read(self, pulses)")


class PeriodicSensor(Sensor):
    """Reports at the start and after every period, wherever people are."""

    needs_place: ClassVar[bool] = False

    period: Period = _PERIOD

    def read(self, samples: Samples) -> Values:
        """The values of a batch of readings. It must keep no state: it may be asked twice."""
        raise NotImplementedError(f"{type(self).__name__} needs a method read(self, samples)")


class ActiveSensor(Sensor):
    """Takes commands from people, and reports when one changes any of its properties."""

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
