"""The base classes of gauges: their settings, and what each kind declares."""

import math
from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from dwellsim.core.specs.durations import Duration, Period
from dwellsim.messages.home import SensorInfo
from dwellsim.sensors.faults import NUMERIC, SensorFault
from dwellsim.sensors.gauges.sources import TrueValueSource
from dwellsim.sensors.kinds import Phase, PropertyDisplay, Sensor
from dwellsim.sensors.products import Presets
from dwellsim.space import Plan

#: The commands of a script that turn an object on and off.
SWITCHING = ("switch_on", "switch_off")
#: The descriptions of keys that several kinds declare, each with a default or values of its own.
DELAY = "How long it takes to react to a change."
JITTER = "It reacts later still, by a random time of up to this."
PRODUCT = "A product whose settings it takes, for the keys that you leave out."
#: By default, a gauge's noise is at most this share of its threshold.
_NOISE_OF_THRESHOLD = 0.1


class Gauge(Sensor):
    """A sensor that follows one value, and reports when that changes, on a period, or both.

    A kind declares its one property and writes `true_value`. Faults, clocks and the rules for
    reporting are then applied to it.
    """

    has_own_clock: ClassVar[bool] = True
    #: Where the argument of `true_value` comes from.
    source: ClassVar[type[TrueValueSource]]
    #: Whether it sees its value only when its clock makes it look, and not at each change.
    polls: ClassVar[bool] = False
    #: Its two states, at rest and in use. Empty if it reports a number.
    states: ClassVar[tuple[str, ...]] = ()
    #: The unit of its number, if the description of its property does not start with that.
    unit: ClassVar[str | None] = None
    #: The decimals of its number.
    decimals: ClassVar[int] = 1
    #: The least and the most that it can report, whatever its faults.
    scale: ClassVar[tuple[float, float]] = (-math.inf, math.inf)
    #: The title of the report's picture that draws its number as a curve.
    chart: ClassVar[str | None] = None
    #: The name of its quantity in that picture, if that is not the name of its property.
    caption: ClassVar[str | None] = None
    #: The commands of a script that begin and end the use of an object which it can sense.
    use_commands: ClassVar[tuple[str, str] | None] = None
    #: The keys that each value of its `product` sets, if it has that key.
    presets: ClassVar[Presets] = {}

    period: Period | None = Field(None, description="It also reports this often.")
    on_change: bool = Field(True, description="Whether it reports when its value changes.")
    phase: Phase = None
    delay: Duration = Field("0s", description=DELAY)  # type: ignore[assignment]
    jitter: Duration = Field("0s", description=JITTER)  # type: ignore[assignment]

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        super().__pydantic_init_subclass__(**options)
        if len(cls.properties) > 1:
            raise TypeError("a gauge has one property. Write a class for each")
        if cls.properties and not hasattr(cls, "source"):
            raise TypeError("subclass OccupancyGauge, AirGauge, FixtureGauge or Meter")
        words = {state for state in cls.states if isinstance(state, str)}
        if cls.states and (isinstance(cls.states, str) or not len(cls.states) == len(words) == 2):
            raise TypeError('states is two words, at rest and in use, such as ("OFF", "ON")')

    @model_validator(mode="before")
    @classmethod
    def _takes_its_products_settings(cls, given: Any) -> Any:
        preset = cls.presets.get(str(given.get("product"))) if isinstance(given, dict) else None
        if preset is None:
            return given
        return given | {key: value for key, value in preset.items() if given.get(key) is None}

    @model_validator(mode="after")
    def _ever_reports(self) -> Self:
        if not self.on_change and self.period is None:
            raise ValueError("with on_change: false it needs a period.")
        return self

    def true_value(self, given: Any, /) -> ArrayLike:
        """Its value without faults, for each item that its source gives.

        With `states`, a value other than 0 or False means "in use". It must keep no state.
        """
        value: ArrayLike = given
        return value

    def least_change(self) -> float:
        """The least change of its value that it reports, if it reports changes."""
        return 0

    def reaction_time(self) -> tuple[int, int]:
        """The delay and the jitter that are applied to the values of its source."""
        return self.delay, self.jitter

    def reading_step(self) -> float:
        """The number that it reports is a multiple of this."""
        return float(10.0**-self.decimals)

    def reading_noise(self) -> float:
        """The standard deviation of the random error of each reading."""
        return 0

    @classmethod
    def quantity(cls) -> str:
        """The name of its one property."""
        return next(iter(cls.properties))

    @classmethod
    def describe_kind(cls) -> dict[str, Any]:
        return super().describe_kind() | {"states": list(cls.states)}

    @classmethod
    def display(cls) -> PropertyDisplay:
        if cls.states:
            return super().display()
        unit = cls.unit or cls.properties[cls.quantity()].partition(",")[0].strip()
        caption = cls.caption or cls.quantity()
        return super().display() | PropertyDisplay(unit=unit, chart=cls.chart, caption=caption)

    def sensor_info(self, plan: Plan) -> SensorInfo:
        at_rest = self.states[0] if self.states else None
        return SensorInfo((), {self.quantity(): at_rest}, self.states)

    def fault_problem(self, fault: SensorFault) -> str | None:
        if self.states and fault.type in NUMERIC:
            return (
                f"{fault.type} changes a number, and a {self.type} sensor has only two states. "
                "Use false_trigger, dropout or stuck."
            )
        if not self.states and fault.type == "false_trigger" and not fault.size:
            return f"a false trigger of a {self.type} sensor is a spike. Give its size."
        return None


class NumberGauge(Gauge):
    """A gauge with a `threshold`. It reports a number, unless it declares `states`."""

    chart: ClassVar[str | None] = "Measured values"
    #: The defaults of `resolution` and `noise`. Without the first, `decimals` alone decides.
    usual_resolution: ClassVar[float] = 0
    usual_noise: ClassVar[float] = 0

    threshold: float = Field(0, ge=0, description="The least change that it reports.")
    resolution: float | None = Field(
        None,
        ge=1e-6,
        le=1e9,
        description="It reports multiples of this. The default depends on its type.",
    )
    noise: float | None = Field(
        None,
        ge=0,
        le=1e9,
        description="The standard deviation of each reading's random error. The default depends "
        "on its type.",
    )

    @model_validator(mode="after")
    def _has_no_keys_of_numbers_for_states(self) -> Self:
        for key in ("threshold", "resolution", "noise") if self.states else ():
            if getattr(self, key):
                raise ValueError(f"a {self.type} sensor has only two states, so it takes no {key}.")
        return self

    def least_change(self) -> float:
        return self.threshold

    def reading_step(self) -> float:
        # Whoever sets a threshold below the usual resolution has a finer instrument in mind.
        usual = self.usual_resolution if self.threshold >= self.usual_resolution else 0
        return self.resolution or usual or super().reading_step()

    def reading_noise(self) -> float:
        usual = min(self.usual_noise, _NOISE_OF_THRESHOLD * self.threshold)
        return usual if self.noise is None else self.noise
