"""The ways in which radios share a channel. A standard picks one, and gives its constants.

The compiled loop in `radio.access` carries out each method. Times are in microseconds.
"""

import math
from dataclasses import dataclass
from typing import Annotated, ClassVar

from pydantic import Field

from dwellsim.core.units import HOUR

Microseconds = Annotated[int, Field(ge=0, le=HOUR)]
PositiveMicroseconds = Annotated[int, Field(ge=1, le=HOUR)]
Bytes = Annotated[int, Field(ge=1, le=65_535)]
Decibels = Annotated[float, Field(ge=-200, le=200)]
_Tries = Annotated[int, Field(ge=1, le=30)]
_Exponent = Annotated[int, Field(ge=0, le=16)]
_Slots = Annotated[int, Field(ge=0, le=65_535)]

#: The codes by which compiled loops tell the methods apart.
DCF, CSMA, ADVERTISING, WIRE, ALOHA = range(5)


@dataclass(frozen=True, kw_only=True)
class AccessMethod:
    """The base of the access methods. Its class attributes say what a method lets a radio do."""

    code: ClassVar[int]
    #: Whether it has a place, a power and a sensitivity, and needs a hub to receive it.
    wireless: ClassVar[bool] = True
    #: Whether a station can be sent packets, and learns that its own were lost.
    two_way: ClassVar[bool] = True
    #: Whether a hub has one channel, which its stations tune to.
    has_hub_channel: ClassVar[bool] = False
    #: Whether a station joins a hub before it has anything to send, and must keep hearing it.
    associates: ClassVar[bool] = False
    #: Whether a medium of its own carries its frames and drains its batteries.
    has_own_medium: ClassVar[bool] = False
    #: The keys that only its stations take.
    station_keys: ClassVar[tuple[str, ...]] = ()
    #: Whether a station needs the key `confirmed` to learn that a packet was lost.
    confirms_on_request: ClassVar[bool] = False

    def most_tries(self) -> int:
        """How often a frame is sent before it counts as lost."""
        return 1

    def busy_level_dbm(self, sensitivity_dbm: float) -> float:
        """The signal of any standard from which a radio finds the channel busy."""
        return math.inf


@dataclass(frozen=True, kw_only=True)
class _AcknowledgedAccess(AccessMethod):
    """A method in which the receiver acknowledges each frame, and the sender tries again."""

    has_hub_channel = True

    tries: _Tries
    #: The size of an acknowledgement, with all its headers.
    ack_bytes: Bytes
    #: From the end of a frame to the start of its acknowledgement.
    turnaround_us: Microseconds
    #: From the end of a frame until its sender gives up on the acknowledgement.
    ack_wait_us: Microseconds

    def most_tries(self) -> int:
        return self.tries


@dataclass(frozen=True, kw_only=True)
class DcfAccess(_AcknowledgedAccess):
    """The distributed coordination function of IEEE 802.11. Its `turnaround_us` is the SIFS.

    A radio counts a random number of idle slots before it sends. Stations follow hubs' beacons.
    """

    code = DCF
    associates = True

    slot_us: PositiveMicroseconds
    difs_us: Microseconds
    #: The contention window starts at the least, and doubles after each failure.
    least_window: _Slots
    most_window: _Slots
    #: The longest that a frame waits in the queue.
    lifetime_us: Microseconds
    #: How long it takes to notice that a frame has begun, and the SINR which that needs.
    detection_us: Microseconds
    detection_db: Decibels
    #: Any signal above this makes the channel busy.
    busy_dbm: Decibels
    beacon_us: PositiveMicroseconds
    #: A station leaves its hub after this many beacon intervals of silence.
    beacons_missed: Annotated[int, Field(ge=2, le=100)]
    #: Below this signal, a station moves to a hub that is stronger by `roam_gain_db`.
    roam_below_dbm: Decibels
    roam_gain_db: Decibels

    def busy_level_dbm(self, sensitivity_dbm: float) -> float:
        return self.busy_dbm


@dataclass(frozen=True, kw_only=True)
class CsmaAccess(_AcknowledgedAccess):
    """The unslotted CSMA-CA of IEEE 802.15.4: wait a random time, listen briefly, and send.

    There are no beacons. A station sends each frame to the strongest hub.
    """

    code = CSMA

    #: A radio waits from 0 to 2**exponent - 1 of these. The exponent grows while it finds the
    #: channel busy.
    backoff_unit_us: Microseconds
    least_exponent: _Exponent
    most_exponent: _Exponent
    #: How many more times it waits for a busy channel before it drops the frame.
    backoffs: Annotated[int, Field(ge=0, le=100)]
    #: How long it listens to the channel.
    assessment_us: Microseconds
    #: Any signal this far above the sensitivity makes the channel busy.
    busy_margin_db: Decibels
    #: From an acknowledgement until the next frame's back-off.
    gap_us: Microseconds
    #: A station counts as disconnected after this many lost frames in a row.
    failures_to_disconnect: _Tries

    def busy_level_dbm(self, sensitivity_dbm: float) -> float:
        return sensitivity_dbm + self.busy_margin_db


@dataclass(frozen=True, kw_only=True)
class AdvertisingAccess(AccessMethod):
    """An access method that broadcasts with no answer, as in BLE.

    Each frame goes out once on every channel in turn.
    """

    code = ADVERTISING
    two_way = False

    #: The longest random delay before the first channel.
    delay_us: Microseconds
    #: Between one channel and the next.
    gap_us: Microseconds
    #: How long a hub listens to one channel before it moves to the next.
    scan_window_us: PositiveMicroseconds


@dataclass(frozen=True, kw_only=True)
class WireAccess(AccessMethod):
    """A cable of its own to the backbone, with the `rate`, `latency` and `loss` of its entry."""

    code = WIRE
    wireless = False
