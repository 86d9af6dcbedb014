"""The keys of a fleet's LoRaWAN network: its gateways, and the radios of things and places."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from dwellsim.core import limits
from dwellsim.core.specs import Duration, Name, Spec
from dwellsim.lorawan import phy
from dwellsim.lorawan.spec import Confirmed, LorawanSpec, SpreadingFactor
from dwellsim.world.radio_specs import BatteryKey, Outage

Latitude = Annotated[float, Field(ge=-90, le=90)]
Longitude = Annotated[float, Field(ge=-180, le=180)]
Terrain = Literal["urban", "suburban", "open"]
_Power = Annotated[float, Field(ge=-50, le=40, description="Its transmit power in dBm.")]


class FleetRadio(Spec):
    """The LoRaWAN device of each member of a group. It sends the readings of that member's sensors.

    `radio: lorawan` is short for one with all the defaults.
    """

    type: Literal["lorawan"] = Field("lorawan", description="Its standard. A fleet has only this.")
    spreading_factor: SpreadingFactor = None
    confirmed: Confirmed = False
    power: _Power = phy.POWER_DBM
    loss: float = Field(
        0, ge=0, le=100, description="A further loss in dB, as for a device indoors or in a pit."
    )
    spread: Duration | None = Field(
        None,
        description="Each reading waits for a random time up to this, so that the members do not "
        "all send at once. By default, its sensor's period.",
    )
    queue: int = Field(16, ge=1, le=10_000, description="How many readings can wait to be sent.")
    battery: BatteryKey = None


def _of_type(given: object) -> object:
    return {"type": given} if isinstance(given, str) else given


FleetRadioKey = Annotated[
    Annotated[FleetRadio, BeforeValidator(_of_type, json_schema_input_type=FleetRadio | str)]
    | None,
    Field(description="A LoRaWAN device, by which its sensors' readings travel."),
]


class GatewaySpec(Spec):
    """A LoRaWAN gateway, or a group of them that is spread evenly over a circle."""

    latitude: Latitude | None = Field(
        None, description="Degrees north. By default, it is in the middle of the subspaces."
    )
    longitude: Longitude | None = Field(None, description="Degrees east.")
    count: int | None = Field(
        None, ge=1, le=limits.GATEWAYS, description="Make this many: NAME1, NAME2, …"
    )
    radius: float | None = Field(
        None,
        ge=0,
        le=5e6,
        description="Metres within which a group is spread. By default, over all the subspaces.",
    )
    height: float = Field(30, ge=2, le=200, description="Of its antenna, in metres.")
    power: _Power = phy.POWER_DBM
    sensitivity: float = Field(
        phy.GATEWAY_DBM[-1], ge=-150, le=-30, description="Its sensitivity at SF12, in dBm."
    )
    outages: list[Outage] = Field([], max_length=1_000, description="When it is off.")

    @model_validator(mode="after")
    def _has_a_whole_position(self) -> Self:
        if (self.latitude is None) != (self.longitude is None):
            raise ValueError("give both latitude and longitude, or neither.")
        return self


class FleetLorawanSpec(LorawanSpec):
    """A fleet's LoRaWAN network. Its signals weaken by the model of Okumura and Hata."""

    gateways: dict[Name, GatewaySpec] = Field(
        min_length=1, max_length=limits.GATEWAYS, description="Gateways by name."
    )
    terrain: Terrain = Field("urban", description="What the signals pass over.")
    shadowing: float = Field(
        8, ge=0, le=20, description="The standard deviation of shadowing, in dB."
    )
    fading: bool = Field(True, description="Whether Rayleigh fading is drawn for each frame.")
