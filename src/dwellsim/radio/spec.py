"""The entries of the `radios` and `drones` parts of a scenario."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    PrivateAttr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from dwellsim.core import limits
from dwellsim.core.errors import unknown
from dwellsim.core.options import Option
from dwellsim.core.specs import Duration, Name, Spec
from dwellsim.core.specs.base import Names, at_least
from dwellsim.core.specs.durations import Period
from dwellsim.core.specs.episodes import Installed
from dwellsim.lorawan.spec import Confirmed, SpreadingFactor
from dwellsim.radio.standards import STANDARDS
from dwellsim.radio.standards.base import RadioStandard
from dwellsim.radio.standards.catalogue import StandardCatalogue
from dwellsim.space.places import NameOrPoint
from dwellsim.space.spec import Floor
from dwellsim.world.radio_specs import BatteryKey, Outage

_Standard = type[RadioStandard]


def standard_named(name: str, kinds: Mapping[str, Any]) -> _Standard:
    """`kinds` are a scenario's catalogues. Raises ValueError if no standard has this name."""
    catalogue: StandardCatalogue = kinds[STANDARDS]
    if standard := catalogue.find(name):
        return standard
    advice = f"A standard of your own needs a plug-in ({Option.PLUGINS.set_to('FILE.py')})."
    raise ValueError(f"{unknown('radio type', name, catalogue.kinds)} {advice}")


class Traffic(Spec):
    """Periodic traffic: one packet in each period, at a random moment of it."""

    every: Annotated[Duration, at_least("0.01ms")] = Field(description="The period.")
    size: int = Field(20, ge=1, le=65_535, description="Bytes of payload.")


class RadioSpec(Spec):
    """A radio or a wire. It is `at` a place, or has a `carrier`, or is at each of its `sensors`."""

    type: str = Field(description="Its standard. A plug-in can add one.")
    hub: bool = Field(
        False,
        description="Whether it is an access point, coordinator or gateway, on the wired backbone.",
    )
    at: NameOrPoint | None = Field(
        None, description="The name of a room, object or sensor; or [x, y] in metres."
    )
    floor: Floor = 0
    carrier: Name | None = Field(
        None,
        description="The person, thing or drone that carries it. For a group, each member gets a "
        "radio: NAME1, NAME2, …",
    )
    share: float = Field(
        1,
        ge=0,
        le=1,
        description="If the carrier is a crowd: the share of its members who carry one.",
    )
    sensors: Names = Field(
        [],
        description="The sensors whose readings it sends. `all` means all that have no other "
        "radio. With no place or carrier, each sensor gets its own radio, named NAME.SENSOR.",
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
        None, description="A hub's channel. By default, the first channel of its type."
    )
    power: float | None = Field(
        None,
        ge=-50,
        le=40,
        description="Its transmit power in dBm. The default depends on its type.",
    )
    sensitivity: float | None = Field(
        None,
        ge=-150,
        le=-30,
        description="Its receiver's sensitivity in dBm. The default depends on its type.",
    )
    rate: float | None = Field(
        None,
        ge=0.001,
        le=100_000,
        description="The data rate in Mb/s, for a wire or for a type with several rates. By "
        "default, such a type adapts its rate.",
    )
    spreading_factor: SpreadingFactor = None
    confirmed: Confirmed = False
    queue: int | None = Field(
        None,
        ge=1,
        le=10_000,
        description="How many frames can wait to be sent. The default depends on its type.",
    )
    latency: Duration | None = Field(None, description="The latency of a wire.")
    loss: float | None = Field(
        None, ge=0, le=1, description="The share of packets that a wire loses."
    )
    battery: BatteryKey = None
    role: Literal["router", "end_device", "sleepy"] | None = Field(
        None,
        description="What it is in a mesh. By default it is sleepy if it has a battery, else an "
        "end device if it is carried, and else a router.",
    )
    poll: Annotated[Duration, at_least("100ms")] | None = Field(
        None,
        description="How often a sleepy or carried station of a mesh polls its parent. The "
        "default depends on its type.",
    )
    children: int | None = Field(
        None,
        ge=0,
        le=10_000,
        description="How many children a hub or router of a mesh can have. The default depends "
        "on its type.",
    )
    outages: list[Outage] = Field([], max_length=1_000, description="When it is off.")
    installed: Installed = None

    _standard: _Standard = PrivateAttr()

    @cached_property  # since pydantic is slow to look up a private attribute
    def standard(self) -> _Standard:
        return self._standard

    @property
    def power_dbm(self) -> float:
        return self.standard.power_dbm if self.power is None else self.power

    @property
    def sensitivity_dbm(self) -> float:
        usual = (self.hub and self.standard.hub_sensitivity_dbm) or self.standard.sensitivity_dbm
        return usual if self.sensitivity is None else self.sensitivity

    @property
    def channel_number(self) -> int:
        return self.standard.default_channel() if self.channel is None else self.channel

    @property
    def most_children(self) -> int:
        usual = self.standard.mesh.most_children if self.standard.mesh else 0
        return usual if self.children is None else self.children

    @field_validator("type")
    @classmethod
    def _is_a_standard(cls, name: str, info: ValidationInfo) -> str:
        return standard_named(name, info.context or {}).name

    @model_validator(mode="after")
    def _has_what_its_type_takes(self, info: ValidationInfo) -> Self:
        self._standard = standard = standard_named(self.type, info.context or {})
        access, rates = standard.access, [rate.mbps for rate in standard.rates]
        wired = not access.wireless
        refused = (
            ["hub", "scan", "power", "sensitivity", "battery"] if wired else ["latency", "loss"]
        )
        refused += ["sensors", "node", "send"] if self.hub else []
        refused += [] if self.hub and access.has_hub_channel else ["channel"]
        refused += [] if wired or len(rates) > 1 else ["rate"]
        refused += [] if access.two_way else ["node", "resend"]
        refused += [] if standard.scan_us else ["scan"]
        own = () if self.hub else access.station_keys
        refused += [key for key in ("spreading_factor", "confirmed") if key not in own]
        refused += ["role", "poll"] if self.hub or not standard.mesh else []
        refused += [] if standard.mesh else ["children"]
        for key in refused:
            if getattr(self, key) not in (None, False, []):
                what = "wire" if wired else f"{self.type} {'hub' if self.hub else 'station'}"
                raise ValueError(f"a {what} takes no {key}.")
        if self.resend and not self.sensors:
            raise ValueError("resend is for the readings of sensors. Give it some, or take it out.")
        if self.resend and access.confirms_on_request and not self.confirmed:
            raise ValueError("to resend, it must learn of each loss. Add confirmed: true.")
        if self.channel_number not in standard.channels_mhz:
            raise ValueError(f"{self.type} has the channels {standard.channels_in_words()}.")
        if not wired and self.rate not in (None, *rates):
            listed = ", ".join(f"{rate:g}" for rate in rates)
            raise ValueError(f"the rates of {standard.title} are {listed}.")
        if self.at is not None and self.carrier is not None:
            raise ValueError("it has both at and carrier. Keep one of them.")
        if self.at is None and self.carrier is None and not self.sensors and not wired:
            raise ValueError("say where it is, with one of: at, carrier, sensors.")
        if self.latency is not None and self.latency > 60_000_000:
            raise ValueError("the longest latency is 60s.")
        return self


def describe_standards(definition: dict[str, Any], catalogue: StandardCatalogue) -> None:
    """Add the known types to RadioSpec's JSON Schema, each with an entry to start from."""
    definition["properties"]["type"]["enum"] = list(catalogue.kinds)
    definition["examples"] = [
        {"type": name}
        | ({"hub": True, "at": "room"} if each.access.wireless else {"sensors": "sensor"})
        for name, each in catalogue.kinds.items()
    ]


class DroneSpec(Spec):
    """A drone. It flies straight from point to point, through walls. Only radios notice it."""

    route: list[NameOrPoint] = Field(
        min_length=1, max_length=limits.CORNERS, description="Names of places, or [x, y]."
    )
    floor: Floor = 0
    speed: float = Field(3, ge=0.01, le=100, description="In m/s.")
    pause: Duration = Field(
        "0s", validate_default=True, description="How long it hovers at each point."
    )
    after: Duration = Field("0s", validate_default=True, description="When it sets out.")
    loop: bool = Field(True, description="Whether it goes round again, or stays at the last point.")
