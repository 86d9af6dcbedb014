"""The base classes of gauges: their settings, and what each kind declares."""

import math
from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from dwellsim.core.specs.durations import Period
from dwellsim.messages.home import SensorInfo
from dwellsim.sensors.faults import NUMERIC, SensorFault
from dwellsim.sensors.gauges.sources import TrueValueSource
from dwellsim.sensors.kinds import Phase, PropertyDisplay, Sensor
from dwellsim.space import Plan

#: The commands of a script that turn an object on and off.
SWITCHING = ("switch_on", "switch_off")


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

    period: Period | None = Field(None, description="It also reports this often.")
    on_change: bool = Field(True, description="Whether it reports when its value changes.")
    phase: Phase = None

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

    threshold: float = Field(0, ge=0, description="The least change that it reports.")

    @model_validator(mode="after")
    def _has_no_threshold_for_states(self) -> Self:
        if self.states and self.threshold:
            raise ValueError(f"a {self.type} sensor has only two states, so it takes no threshold.")
        return self

    def least_change(self) -> float:
        return self.threshold
