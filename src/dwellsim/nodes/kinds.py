"""The kinds of model that a node can hold, as a scenario declares them."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    WrapValidator,
    model_validator,
)

from dwellsim.core import limits
from dwellsim.core.conditions import Comparisons, Number, ValueTest, parse_value
from dwellsim.core.specs import Duration, Name, Spec
from dwellsim.core.specs.base import listed, words_of
from dwellsim.core.specs.durations import Period
from dwellsim.devices import adc, base, listener, motor, pid, plant, replay, rule, servo, wrapper
from dwellsim.devs import Atomic
from dwellsim.world.mqtt_topics import TopicFilter, TopicName

Positive = Annotated[float, Field(gt=0, le=1e12)]
Count = Annotated[int, Field(ge=0, le=limits.NODES)]


class FromTopic(Spec):
    """Values that arrive by MQTT."""

    topic: TopicFilter = Field(description="A topic or filter. `{base}` stands for `mqtt.base`.")


def _name_or_topic(given: Any, handler: Any) -> object:
    return FromTopic.model_validate(given) if isinstance(given, dict) else handler(str(given))


Source = Annotated[Name | FromTopic, WrapValidator(_name_or_topic)]
Sources = Annotated[
    list[Source],
    Field(max_length=limits.MODELS),
    BeforeValidator(listed, json_schema_input_type=Source | list[Source]),
]
_GPIO = Annotated[int, Field(ge=0, le=99)]
Pins = Annotated[
    list[_GPIO],
    Field(max_length=2),
    BeforeValidator(listed, json_schema_input_type=_GPIO | list[_GPIO]),
    PlainSerializer(lambda pins: pins[0] if len(pins) == 1 else pins),
]


def _default(text: str, about: str) -> Any:
    """A field whose default is text, such as "1s", which is parsed like any given value."""
    return Field(text, description=about)


class ModelSpec(Spec):
    """The settings that every model in a node has."""

    model_config = ConfigDict(validate_default=True)

    model: ClassVar[type[Atomic]]
    #: What it takes from a topic: a "number", or any "value".
    takes: ClassVar[str] = "number"
    #: Its outputs that other models read, and users do not.
    unlogged: ClassVar[tuple[str, ...]] = ()

    type: str = Field(description="The kind of model.")
    input: Sources = Field(
        [],
        description="What feeds its first input: `MODEL` or `MODEL.PORT` in the same node, "
        "`SENSOR` or `SENSOR.PROPERTY`, `{topic: FILTER}`, or a list of those.",
    )
    inputs: dict[Name, Sources] = Field({}, description="The same for its other inputs, by port.")
    works: Annotated[
        list[Name], BeforeValidator(listed, json_schema_input_type=str | list[str])
    ] = Field([], description="The actuators that its main output controls.")
    publish: TopicName | None = Field(None, description="A topic for its main output.")
    retain: bool = Field(False, description="Whether the broker keeps the last value there.")
    log: bool = Field(True, description="Whether its outputs go in `signals`.")

    @classmethod
    def type_name(cls) -> str:
        """Its `type` in a scenario: ServoControl is servo_control."""
        return "_".join(words_of(cls.model.__name__)) or cls.model.__name__

    def settings(self) -> dict[str, Any]:
        """The arguments of its model that the scenario gives outright."""
        return {key: value for key, value in self if key not in PinnedModelSpec.model_fields}


class PinnedModelSpec(ModelSpec):
    """The settings of a model that uses a board's pins."""

    pin: Pins = Field([], description="Its GPIO number on a board; for a UART, [TX, RX].")


class AdcSpec(PinnedModelSpec):
    """A model that polls a sensor.

    In a simulation, its driver reads a simulated part that `input` feeds.
    """

    model = adc.Adc

    period: Period = _default("1s", "The time between samples.")
    phase: Duration | None = Field(
        None,
        description="How far past each multiple of the period it polls. By default 0s, but "
        "random in a node that has a radio.",
    )
    driver: Literal["grove", "mhz19", "analog", "digital"] | None = Field(
        None, description="The part that it reads. Without one, it samples its input as it is."
    )
    value: Number | None = Field(None, description="What it samples until it gets an input.")
    noise: Annotated[Number, Field(ge=0)] = Field(0, description="The deviation of added noise.")
    warm_up: Duration | None = Field(
        None,
        description="It takes no sample for this long after its node starts. By default 3min "
        "with `mhz19`, and else none.",
    )

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.driver and (self.noise or self.value is not None):
            raise ValueError("with a driver it takes no value or noise. Give its sensor a fault.")
        if self.pin and not self.driver:
            raise ValueError("a pin needs a driver: grove, mhz19, analog or digital.")
        if self.pin and len(self.pin) != 1 + (self.driver == "mhz19"):
            raise ValueError("mhz19 takes pin: [TX, RX], and the other drivers take one pin.")
        if not self.input and self.value is None:
            raise ValueError("give it an input, or a value.")
        return self

    def settings(self) -> dict[str, Any]:
        settings = super().settings()
        if self.phase is None:
            del settings["phase"]
        return settings


class WrapperSpec(ModelSpec):
    """A model that turns each sample of its ADCs into an interval around the true value."""

    model = wrapper.Wrapper
    unlogged = ("interval",)

    quantity: Name = Field(description="What they measure, such as temperature.")
    tolerance: Positive = Field(description="How far a correct sample can be from the true value.")

    def settings(self) -> dict[str, Any]:
        return {"tolerance": self.tolerance}


class BaseSpec(ModelSpec):
    """A model that fuses its wrappers' intervals, and agrees on that quantity with the nodes of its
    zone.
    """

    model = base.Base
    unlogged = ("to_peers", "result")

    method: Literal["brooks_iyengar", "marzullo", "median", "mean"] = Field(
        "brooks_iyengar", description="How intervals are fused."
    )
    faulty_sensors: Count | None = Field(
        None, description="How many of its own sensors may be wrong; by default, under half."
    )
    faulty_nodes: Count | None = Field(
        None, description="How many nodes of the zone may be wrong; by default, under half."
    )
    rounds: int = Field(
        10, ge=1, le=100, description="The number of rounds of agreement after each poll."
    )
    spacing: Period = _default("50ms", "The time between rounds.")
    timeout: Period | None = Field(
        None,
        description="How long a round waits for a silent node. By default it is half of the part "
        "of the period that the rounds do not use, and at most 1 s.",
    )


class ListenerSpec(ModelSpec):
    """A model that outputs what a zone has agreed on, once a poll: the median of its nodes'
    results.
    """

    model = listener.Listener

    quantity: Name = Field(description="The quantity to listen for, as the wrappers name it.")
    zone: Name | None = Field(
        None, description="The zone to listen to. By default, the zone of its node."
    )


class PidSpec(ModelSpec):
    """A PID controller with anti-windup. Its input `setpoint` takes new set-points."""

    model = pid.Pid

    setpoint: Number = Field(description="The setpoint at the start.")
    kp: Annotated[Number, Field(ge=0)] = Field(
        0, description="The proportional gain: output for each unit of error."
    )
    ki: Annotated[Number, Field(ge=0)] = Field(
        0, description="The integral gain: output for each unit of error and each second."
    )
    kd: Annotated[Number, Field(ge=0)] = Field(
        0, description="The derivative gain: output for each unit of change a second."
    )
    direction: Literal["raise", "lower"] = Field(
        "raise", description="What its output does to the value: a heater raises, a cooler lowers."
    )
    low: Number = Field(0, description="Its least output.")
    high: Number = Field(1, description="Its greatest output.")
    timeout: Period | None = Field(None, description="After this long with no input, it gives 0.")

    @model_validator(mode="after")
    def _can_act(self) -> Self:
        if self.low >= self.high:
            raise ValueError("low must be less than high.")
        return self


class PlantSpec(ModelSpec):
    """A system to try a controller on: a y'' + b y' + c y = x(t - delay)."""

    model = plant.Plant

    a: Positive = Field(16, description="The coefficient of y'', in s².")
    b: Number = Field(1, description="The coefficient of y', in s.")
    c: Number = Field(1, description="The coefficient of y.")
    delay: Duration = _default("10s", "Its dead time.")
    period: Period = _default("1s", "The time between its outputs.")
    step: Period = _default("10ms", "The time step of the solver.")

    @model_validator(mode="after")
    def _is_solved_stably(self) -> Self:
        seconds = min(self.step, self.period) / 1e6
        if seconds * (abs(self.b) / self.a + (abs(self.c) / self.a) ** 0.5) > 0.5:
            raise ValueError("this plant is too fast for its step. Make step shorter.")
        return self


class MotorSpec(PinnedModelSpec):
    """A model that drives a DC motor by PWM. The duty is 0 for a negative input."""

    model = motor.Motor

    full: Positive = Field(1, description="The input that gives a duty of 1.")
    frequency: int = Field(1_000, ge=1, le=100_000, description="The PWM frequency in Hz.")


class RelaySpec(PinnedModelSpec):
    """A model that sets a pin high for ON or a number above 0."""

    model = motor.Relay


class ServoControlSpec(ModelSpec):
    """A model that turns to the angle at its input, a degree at a time, within 90° each way."""

    model = servo.ServoControl

    speed: float = Field(20, ge=0.001, le=10_000, description="Degrees a second.")
    initial: float = Field(0, ge=-90, le=90, description="Its angle at the start.")


class ServoDriverSpec(PinnedModelSpec):
    """A model that drives an SG90 servo to the angle at its input."""

    model = servo.ServoDriver


class ReplaySpec(ModelSpec):
    """A model that plays back a column of a file, or the values given here."""

    model = replay.Replay

    file: str | None = Field(None, description="A CSV file beside the scenario; times come first.")
    column: Name | None = Field(None, description="Its heading; needed if there are several.")
    values: Annotated[list[tuple[Duration, str]], Field(max_length=limits.ENTITIES)] = Field(
        [],
        description="Pairs of time and value, such as [[3s, 40], [9s, 0]]. Use them instead of a "
        "file.",
    )
    repeat: Period | None = Field(None, description="It starts again this often.")

    @model_validator(mode="after")
    def _has_rows(self) -> Self:
        if bool(self.file) == bool(self.values):
            raise ValueError("give it either a file or values.")
        return self


class RuleSpec(Comparisons, ModelSpec):
    """A model that acts when any input passes a test (by default `is: ON`), and again once none
    does.
    """

    model = rule.Rule
    takes = "value"

    then: str = Field("ON", description="What it outputs when an input passes.")
    otherwise: str = Field("OFF", description="What it outputs when no input passes any more.")
    after: Duration = _default(
        "0s", "For how long no input must have passed before it outputs `otherwise`."
    )

    def test(self) -> ValueTest:
        keys = {key: getattr(self, key) for key in Comparisons.model_fields}
        return ValueTest.model_construct(**keys) if self.comparisons() else ValueTest.of("==", "ON")

    def settings(self) -> dict[str, Any]:
        outputs = {"then": parse_value(self.then), "otherwise": parse_value(self.otherwise)}
        return outputs | {"comparisons": self.test().comparisons(), "after": self.after}


KINDS: list[type[ModelSpec]] = [
    *(AdcSpec, WrapperSpec, BaseSpec, ListenerSpec, PidSpec, PlantSpec, MotorSpec, RelaySpec),
    *(ServoControlSpec, ServoDriverSpec, ReplaySpec, RuleSpec),
]
