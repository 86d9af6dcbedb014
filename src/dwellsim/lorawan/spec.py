"""The keys of a LoRaWAN network and of its devices, in a building or in a fleet."""

from typing import Annotated

from pydantic import Field

from dwellsim.core.specs import Spec
from dwellsim.lorawan.phy import CHANNELS_MHZ, DEFAULT_CHANNELS, FASTEST, SLOWEST

SpreadingFactor = Annotated[
    int | None,
    Field(
        ge=FASTEST,
        le=SLOWEST,
        description="A LoRaWAN device's spreading factor. By default, the fastest that has the "
        "network's `margin` to spare.",
    ),
]
Confirmed = Annotated[
    bool,
    Field(description="Whether a LoRaWAN device repeats each uplink until it is acknowledged."),
]


class LorawanSpec(Spec):
    """The settings that all gateways and devices of a LoRaWAN network share."""

    channels: int = Field(
        DEFAULT_CHANNELS,
        ge=1,
        le=len(CHANNELS_MHZ),
        description="How many channels the devices pick among.",
    )
    duty_cycle: float = Field(
        0.01,
        ge=0.0001,
        le=1,
        description="The share of the time for which a radio may send in each sub-band.",
    )
    capture: bool = Field(
        True,
        description="Whether a strong frame survives weaker ones. If not, frames of one channel "
        "and spreading factor are lost whenever they overlap, as in pure ALOHA.",
    )
    demodulators: int = Field(
        8, ge=1, le=64, description="How many frames a gateway can receive at once."
    )
    margin: float = Field(
        10,
        ge=0,
        le=40,
        description="The dB that a device keeps to spare when it picks its spreading factor.",
    )
    tries: int = Field(8, ge=1, le=15, description="How often a confirmed uplink is sent at most.")
