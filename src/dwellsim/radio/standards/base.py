"""The base class of radio standards."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, InstanceOf

from dwellsim.core.specs.base import Name, words_of
from dwellsim.messages.radio import CARRIED_OUTSIDE, OTHER_TYPE
from dwellsim.radio.standards.access_methods import (
    AccessMethod,
    Bytes,
    Decibels,
    Microseconds,
    PositiveMicroseconds,
)
from dwellsim.radio.standards.mesh_rules import MeshRules
from dwellsim.world.radio_specs import Milliamps

_Megahertz = Annotated[float, Field(gt=0, le=1e6)]
_Channel = Annotated[int, Field(ge=0, le=1_000_000)]
#: The loss of one floor of an office by MHz, from ITU-R P.1238. Only the ratios are used.
_FLOOR_DB = {900: 9, 2400: 14, 5200: 16}


@dataclass(frozen=True)
class DataRate:
    """One of a standard's bit rates."""

    mbps: Annotated[float, Field(ge=1e-5, le=100_000)]
    #: The SINR at which half of all full frames are lost.
    half_lost_db: Decibels = 0.0
    #: Whether acknowledgements may use it. They take the fastest that is no faster than the frame.
    basic: bool = True


class RadioBand(NamedTuple):
    """What a standard's frequency does to the path loss."""

    loss_at_one_metre_db: float
    #: Multiplies the losses of walls, floors and furniture, which are given for 2.4 GHz.
    obstacle_factor: float
    #: How far above 2.4 GHz each obstacle's own loss is taken, and a further factor for floors.
    ghz_above: float = 0.0
    floor_factor: float = 1.0

    @classmethod
    def at(cls, mhz: float, obstacle_factor: float | None = 1) -> "RadioBand":
        """With the loss of free space, by the formula of Friis, to 0.01 dB.

        With no factor, each material has its own loss at that frequency.
        """
        at_one_metre_db = round(20 * math.log10(mhz) - 27.55, 2)
        if obstacle_factor is not None:
            return cls(at_one_metre_db, float(obstacle_factor))
        floor_db = np.interp(mhz, list(_FLOOR_DB), list(_FLOOR_DB.values()))
        return cls(at_one_metre_db, 1.0, (mhz - 2400) / 1000, float(floor_db) / _FLOOR_DB[2400])


class RadioStandard:
    """A type of radio. A subclass gives its constants as class attributes, and is never called.

    The attributes with no value here are required. The compiled loops read the constants from
    tables, so a new standard needs no compiling.
    """

    # A subclass inherits none of these four.
    #: Its `type` in a scenario. By default SubGhz and SubGhzStandard are sub_ghz.
    name: Name
    #: Its name in messages and in the studio.
    title: Name
    #: Other spellings of its `type`.
    aliases: Sequence[Name]
    #: Its `type` in the protocol of outside network simulators.
    protocol_type: Annotated[int, Field(ge=0, le=OTHER_TYPE)]

    access: InstanceOf[AccessMethod]
    #: With these, its stations pass on each other's frames. Without, each talks to a hub.
    mesh: InstanceOf[MeshRules] | None = None
    #: Slowest first. With several, a radio without a `rate` picks one for each frame.
    rates: Annotated[Sequence[InstanceOf[DataRate]], Field(min_length=1, max_length=100)]
    #: It picks the fastest that has this much to spare, for fading.
    rate_margin_db: Decibels = 8

    #: The frequency from which the path loss follows.
    band_mhz: _Megahertz
    #: Multiplies the losses of walls, floors and furniture, which are given for 2.4 GHz. With None,
    #: each material has its own loss at `band_mhz`.
    obstacle_factor: Annotated[float, Field(ge=0, le=100)] | None = 1
    #: The middle of each channel by its number. The first is the default.
    channels_mhz: Annotated[Mapping[_Channel, _Megahertz], Field(min_length=1, max_length=1_000)]
    channel_width_mhz: _Megahertz

    #: The most payload in one frame, and what each frame adds to it.
    payload_bytes: Bytes
    header_bytes: Annotated[int, Field(ge=0, le=65_535)]
    #: A frame lasts its preamble, and then whole symbols for its bytes and its padding.
    preamble_us: Microseconds = 0
    symbol_us: PositiveMicroseconds = 1
    padding_bits: Annotated[int, Field(ge=0, le=65_535)] = 0

    #: How far the noise floor is below the sensitivity.
    noise_margin_db: Decibels
    #: A receiver locks on to frames as far as this below its sensitivity, and then makes errors.
    lock_margin_db: Decibels = 5
    #: Errors fall by e to this power for each dB, unless `errors_per_byte` is overridden.
    error_slope: Annotated[float, Field(gt=0, le=100)] = 1

    # The defaults of the keys `power`, `sensitivity`, `queue` and `battery`.
    power_dbm: Decibels
    sensitivity_dbm: Decibels
    #: A hub's, if it differs.
    hub_sensitivity_dbm: Decibels | None = None
    queue_frames: Annotated[int, Field(ge=1, le=10_000)] = 16
    sending_ma: Milliamps
    receiving_ma: Milliamps
    idle_ma: Milliamps

    #: The mean signal from which a place counts as covered. By default it is 10 dB above the
    #: sensitivity, where Rayleigh fading takes one frame in ten.
    coverage_dbm: Decibels | None = None

    #: How long it listens in each scan. With 0, it takes no `scan`.
    scan_us: Microseconds = 120_000
    #: Whether `place` offers its hubs.
    placeable: bool = True
    #: What its hub is called, and how `place` names new ones. By default they take the noun.
    hub_noun: Name = "hub"
    hub_stem: Name | None = None
    #: The channels among which `place` chooses. By default it has all.
    preferred_channels: Sequence[int] = ()

    def __init_subclass__(cls) -> None:
        own = vars(cls)
        words = [word for word in words_of(cls.__name__) if word != "standard"]
        cls.name = own.get("name", "_".join(words))
        cls.title, cls.aliases = own.get("title", cls.name), own.get("aliases", ())
        cls.protocol_type = own.get("protocol_type", OTHER_TYPE)

    @classmethod
    def errors_per_byte(cls, rate: DataRate, sinr_db: NDArray[np.float64]) -> NDArray[np.float64]:
        """The error curve: n bytes get through with the chance exp(-n * errors_per_byte)."""
        at_half = math.log(2) / (cls.payload_bytes + cls.header_bytes)
        return at_half * np.exp(cls.error_slope * (rate.half_lost_db - sinr_db))

    @classmethod
    def type_name(cls) -> str:
        return cls.name

    @classmethod
    def band(cls) -> RadioBand:
        return RadioBand.at(cls.band_mhz, cls.obstacle_factor)

    @classmethod
    def default_channel(cls) -> int:
        return next(iter(cls.channels_mhz))

    @classmethod
    def channels_in_words(cls) -> str:
        numbers = sorted(cls.channels_mhz)
        if 2 < len(numbers) == numbers[-1] - numbers[0] + 1:
            return f"{numbers[0]} to {numbers[-1]}"
        return ", ".join(map(str, numbers))

    @classmethod
    def carried_outside(cls) -> bool:
        """Whether ns-3, or another outside network simulator, carries its frames if one runs."""
        return cls.protocol_type in CARRIED_OUTSIDE
