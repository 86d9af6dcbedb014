"""What travels by radio, and what a medium that carries it must do: ours, or ns-3."""

from typing import Any, NamedTuple, Protocol, TypedDict

import numpy as np

from dwellsim.core.units import MILLISECOND
from dwellsim.messages.movement import Segments
from dwellsim.messages.records import Records, record

#: A radio's `type`, as outside network simulators are told it. Any further standard is OTHER_TYPE.
WIFI_TYPE, IEEE_802_15_4_TYPE, BLE_TYPE, WIRED_TYPE, OTHER_TYPE, WIFI_5GHZ_TYPE = range(6)
#: The types whose frames those simulators carry.
CARRIED_OUTSIDE = (WIFI_TYPE, IEEE_802_15_4_TYPE, WIFI_5GHZ_TYPE)
#: As a radio's number: the wired network behind the hubs. As an agent's number: nobody.
BACKBONE = FIXED = -1
#: What the backbone and the software at both ends add. It is also the network's look-ahead.
HANDLING_TIME = MILLISECOND
#: A reading's packet has a header, and so many bytes for each property.
READING_BYTES, PROPERTY_BYTES = 12, 4


class Packet(NamedTuple):
    """A packet, which goes from a radio to the backbone, or down to the radio.

    `label` is its row's payload. All who send packets see all that arrive, and know their own by
    the `sender`.
    """

    sender: str
    radio: str
    upward: bool
    size: int
    label: str
    content: Any


class LinkState(NamedTuple):
    """How a sensor's latest packet came in, in dBm, and the share of its battery that is left.

    Each is NaN where it does not apply: on a wire, or with mains power.
    """

    sensor: str
    rssi: float
    charge: float


#: A radio's settings, in dBm, Mb/s (0: automatic), microseconds, mA and mA·µs (0: mains).
#: One that is carried has an `agent`; any other a place.
RADIO = record(
    int64="type channel queue agent floor scan latency",
    float64="x y power sensitivity rate loss battery sending receiving idle",
    bool="hub",
)
#: A piece of wall, a door, a window or a side of a piece of furniture, with its loss in dB at
#: 2.4 GHz. `growth` is the share by which that rises for each further GHz.
OBSTACLE = record(int64="floor", float64="x0 y0 x1 y1 loss growth")


class Propagation(NamedTuple):
    """The settings of how a radio signal weakens."""

    exponent: float
    shadowing_db: float
    obstructed_shadowing_db: float
    fading: bool


class RadioSetup(NamedTuple):
    """All that a medium knows from the start."""

    radios: Records
    obstacles: Records
    propagation: Propagation


#: One frame for a station to send, or to be sent to it. `tag` comes back in its report.
OFFER = record(int64="time station size tag", bool="upward")
#: One reason for a radio to be off begins (1) or ends (-1).
TOGGLE = record(int64="time radio change")
#: An obstacle, by its number, has this loss from then on: a door or window opens or closes.
LOSS_CHANGE = record(int64="time obstacle", float64="loss")
#: Each frame has exactly one of the first three; UNSENT is for a station that is off or away.
ARRIVED, LOST, UNSENT, JOINED, PARTED, SCANNED, FLAT, ROUTED = range(8)
#: `other` is the hub, or the radio that a scan heard. `rssi` is in dBm, or NaN.
#: For ROUTED, `other` is the next hop, `tag` the route's cost, and `tries` 1 if it is a router.
REPORT = np.dtype(
    [*record(int64="time kind radio other tag tries", float64="rssi").descr, ("hops", np.int64)],
    align=True,
)


class RadioChanges(NamedTuple):
    """What changes around the radios in a stretch of time, each in order of time."""

    segments: Segments
    losses: Records
    toggles: Records


class RadioSummary(TypedDict):
    """The traffic of the radios that have one name in the scenario. `battery_left` is the least."""

    type: str
    hub: bool
    count: int
    sent: int
    received: int
    mean_delay_ms: float | None
    disconnections: int
    battery_left: float | None


class Medium(Protocol):
    """What carries packets between radios in place of our own model, such as ns-3."""

    def advance(
        self, until: int, offers: Records, changes: RadioChanges, routes: Records
    ) -> Records:
        """Take in all that begins before `until`, and report up to then.

        `routes` are the ROUTED reports of that time.
        """

    def finish(self, end: int) -> None:
        """The run is complete."""
