"""The `radios`, `propagation`, `drones` and `alerts` parts of a scenario."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from dwellsim.core import limits
from dwellsim.core.specs import Duration, Name, Spec
from dwellsim.core.specs.base import Names, at_least
from dwellsim.core.specs.durations import Period
from dwellsim.core.specs.episodes import Episodic, Installed
from dwellsim.messages.radio import Propagation
from dwellsim.radio.standards import RATES, USUAL
from dwellsim.space.places import NameOrPoint
from dwellsim.space.spec import Floor

Milliamps = Annotated[float, Field(ge=0, le=10_000)]
_SPELLINGS = {"wi-fi": "wifi", "zigbee": "802.15.4", "thread": "802.15.4", "bluetooth": "ble"}


def type_named(given: object) -> object:
    return _SPELLINGS.get(word := str(given).casefold(), word)


class PropagationSpec(Spec):
    """How signals weaken. The walls, floors and furniture of the plan come on top of this."""

    exponent: float = Field(
        2, ge=1, le=6, description="Of distance. Use about 3 for a plan without its inner walls."
    )
    shadowing: float = Field(
        3, ge=0, le=20, description="Its deviation in dB, with a line of sight."
    )
    obstructed_shadowing: float = Field(8, ge=0, le=20, description="The same without one.")
    fading: bool = Field(True, description="Whether each frame fades anew, as by Rayleigh.")

    def settings(self) -> Propagation:
        numbers = float(self.exponent), float(self.shadowing), float(self.obstructed_shadowing)
        return Propagation(*numbers, self.fading)


class Traffic(Spec):
    """A packet in each period, at a random moment of it."""

    every: Annotated[Duration, at_least("0.01ms")] = Field(description="The period.")
    size: int = Field(20, ge=1, le=65_535, description="Bytes of payload.")


class Outage(Episodic):
    """A time in which a radio is off. By default it lasts to the end; with 0s, there is none."""

    may_take_no_time: ClassVar[bool] = True

    @model_validator(mode="after")
    def _ends_if_it_recurs(self) -> Self:
        if self.every is not None and self.lasts is None:
            raise ValueError("an outage that comes again needs lasts.")
        return self


class Battery(Spec):
    """`battery: 2400` is short for its capacity. Currents are by default those of the type."""

    capacity: float = Field(gt=0, le=1_000_000, description="In mAh.")
    sending: Milliamps | None = Field(None, description="mA while it sends.")
    receiving: Milliamps | None = Field(None, description="mA while it listens.")
    idle: Milliamps | None = Field(None, description="mA otherwise. A hub always listens.")


def _capacity(given: object) -> object:
    return given if isinstance(given, dict) else {"capacity": given}


class RadioSpec(Spec):
    """A radio or a wire. It is `at` a place, or has a `carrier`, or is at each of its `sensors`."""

    type: Annotated[Literal["wifi", "802.15.4", "ble", "wired"], BeforeValidator(type_named)] = (
        Field(description="Its technology.")
    )
    hub: bool = Field(
        False, description="An access point, coordinator or BLE gateway, on the wired backbone."
    )
    at: NameOrPoint | None = Field(
        None, description="The name of a room, object or sensor; or [x, y] in metres."
    )
    floor: Floor = 0
    carrier: Name | None = Field(
        None,
        description="A person, thing or drone; or a group, whose members get NAME1, NAME2, …",
    )
    share: float = Field(1, ge=0, le=1, description="Of a crowd: the share who carry one.")
    sensors: Names = Field(
        [],
        description="Whose readings it sends, or `all` that are left. With no place or carrier, "
        "each of several gets a radio of its own, NAME.SENSOR.",
    )
    resend: Annotated[Duration, at_least("100ms")] | None = Field(
        None, description="A reading that is lost is sent again after this long, for up to an hour."
    )
    node: Name | None = Field(None, description="A node, whose MQTT messages it carries.")
    send: Traffic | None = Field(None, description="Further packets that it sends.")
    scan: Period | None = Field(
        None, description="How often it logs the strength of what it hears, as `rssi` readings."
    )
    channel: int | None = Field(
        None, description="Of a hub: 1 (the default) to 13 for Wi-Fi, 11 to 26 for 802.15.4."
    )
    power: float | None = Field(None, ge=-50, le=40, description="In dBm: 16 for Wi-Fi, else 0.")
    sensitivity: float | None = Field(
        None, ge=-130, le=-30, description="In dBm: -82 for Wi-Fi, -100 for 802.15.4, -95 for BLE."
    )
    rate: float | None = Field(
        None,
        ge=0.001,
        le=100_000,
        description="In Mb/s. Wi-Fi adapts it by default; a wire has 100.",
    )
    queue: int | None = Field(
        None,
        ge=1,
        le=10_000,
        description="The frames that can wait: 500 for Wi-Fi, 1,000 for a wire, else 16.",
    )
    latency: Duration | None = Field(None, description="Of a wire.")
    loss: float | None = Field(None, ge=0, le=1, description="Of a wire: the share that is lost.")
    battery: (
        Annotated[Battery, BeforeValidator(_capacity, json_schema_input_type=Battery | float)]
        | None
    ) = Field(None, description="By default it is on the mains.")
    outages: list[Outage] = Field([], max_length=1_000, description="When it is off.")
    installed: Installed = None

    @model_validator(mode="after")
    def _has_what_its_type_takes(self) -> Self:
        wired, channels = self.type == "wired", USUAL[self.type].channels
        refused = (
            ["hub", "scan", "power", "sensitivity", "battery"] if wired else ["latency", "loss"]
        )
        refused += ["sensors", "node", "send"] if self.hub else []
        refused += [] if self.hub and channels else ["channel"]
        refused += [] if self.type in ("wifi", "wired") else ["rate"]
        refused += ["node", "resend"] if self.type == "ble" else []
        for key in refused:
            if getattr(self, key) not in (None, False, []):
                what = "wire" if wired else f"{self.type} {'hub' if self.hub else 'station'}"
                raise ValueError(f"a {what} takes no {key}.")
        if self.resend and not self.sensors:
            raise ValueError("resend is for the readings of sensors. Give it some, or take it out.")
        if self.channel is not None and self.channel not in channels:
            raise ValueError(f"{self.type} has the channels {channels[0]} to {channels[-1]}.")
        if self.type == "wifi" and self.rate not in (None, *RATES):
            raise ValueError(f"the rates of Wi-Fi are {', '.join(f'{r:g}' for r in RATES)}.")
        if self.at is not None and self.carrier is not None:
            raise ValueError("it has both at and carrier. Keep one of them.")
        if self.at is None and self.carrier is None and not self.sensors and not wired:
            raise ValueError("say where it is, with one of: at, carrier, sensors.")
        if self.latency is not None and self.latency > 60_000_000:
            raise ValueError("the longest latency is 60s.")
        return self


class DroneSpec(Spec):
    """It flies straight from point to point, whatever is in the way. Only radios know of it."""

    route: list[NameOrPoint] = Field(
        min_length=1, max_length=limits.CORNERS, description="Names of places, or [x, y]."
    )
    floor: Floor = 0
    speed: float = Field(3, ge=0.01, le=100, description="In m/s.")
    pause: Duration = Field("0s", validate_default=True, description="It hovers at each point.")
    after: Duration = Field("0s", validate_default=True, description="When it sets out.")
    loop: bool = Field(True, description="Whether it goes round again, or stays at the last point.")
