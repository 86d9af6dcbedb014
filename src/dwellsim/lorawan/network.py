"""A LoRaWAN network: it takes in packets, runs a compiled loop, and gives back their outcomes."""

from collections.abc import Callable
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.lorawan import queues
from dwellsim.lorawan.phy import FASTEST
from dwellsim.lorawan.spec import LorawanSpec
from dwellsim.lorawan.state import (
    COLLIDED,
    COUNTERS,
    GATEWAY_BUSY,
    HEARD,
    LORA_PACKET,
    NONE,
    RECEPTION,
    TOO_WEAK,
    UPLINK,
    LorawanSettings,
    LorawanState,
)
from dwellsim.messages.radio import TOGGLE
from dwellsim.messages.records import Records, joined


class LorawanTotals(TypedDict):
    """How many uplink frames had each spreading factor and each fate, and some other counts."""

    spreading_factors: dict[str, int]
    heard: int
    too_weak: int
    collided: int
    gateway_busy: int
    downlinks: int
    #: Packets that found their queue full.
    overflows: int


def packet_type(more: np.dtype[Any]) -> np.dtype[Any]:
    """A packet with further fields, which the network hands back unchanged."""
    fields = [(name, each[name]) for each in (more, LORA_PACKET) for name in each.names or ()]
    return np.dtype(fields, align=True)


class LorawanNetwork:
    """The gateways and devices of one LoRaWAN network, and their packets that are under way."""

    def __init__(
        self,
        spec: LorawanSpec,
        fading: bool,
        radios: Records,
        gateways: NDArray[np.int64],
        packet: np.dtype[Any],
    ) -> None:
        """`radios` has their settings. `packet` comes from `packet_type`."""
        lasts = (radios["battery"] - radios["used"]) / np.maximum(radios["idle"], 1e-9)
        lasts = np.minimum(lasts, FOREVER)
        radios["flat_at"] = np.where(radios["battery"], lasts.astype(np.int64), FOREVER)
        margin, count = 10 ** (spec.margin / 10), len(gateways)
        self.state = LorawanState(
            LorawanSettings(
                spec.channels, float(spec.duty_cycle), spec.capture, margin, spec.tries, fading
            ),
            radios,
            gateways,
            np.zeros(count),
            np.empty(0, packet),
            np.empty(0, TOGGLE),
            np.zeros((len(radios) + 1, 2), np.int64),
            np.zeros(16, UPLINK),
            np.zeros((16, count), np.float32),
            np.zeros((count, spec.demodulators), RECEPTION),
            np.zeros(count, np.int64),
            np.zeros(1, COUNTERS),
        )

    def next_event(self) -> int:
        return int(self.state.heap[0, 0]) if self.state.counters[0]["waiting"] else FOREVER

    def advance(
        self, until: int, offers: Records, toggles: Records, loop: Callable[[LorawanState], bool]
    ) -> None:
        """Take in packets and switches, each in order of time, and run up to `until`.

        `loop` is the one that `devices` describes. It returns whether it has reached `until`.
        """
        state, counters = self.state, self.state.counters[0]
        counters["offered"], counters["toggled"] = len(state.packets), 0
        state = state._replace(packets=joined([state.packets, offers]), toggles=toggles)
        while not loop(state):
            uplinks, powers = joined([state.uplinks] * 2), np.concatenate([state.powers] * 2)
            state = state._replace(uplinks=uplinks, powers=powers)
        self.state = state

    def take_settled(self, before: int = FOREVER) -> Records:
        """The packets that have ended before that time, and have not been given yet."""
        packets = self.state.packets
        settled = (packets["outcome"] != NONE) & (packets["ended"] < before) & ~packets["reported"]
        if not settled.any():
            return packets[:0]
        packets["reported"] |= settled
        kept = packets.compress(packets["queued"] | ~packets["reported"])
        queues.link_again(self.state.radios, kept, self.state.counters[0]["now"])
        self.state = self.state._replace(packets=kept)
        return packets.compress(settled)

    def under_way(self) -> Records:
        return self.state.packets.compress(~self.state.packets["reported"])

    def take_flat(self, before: int) -> NDArray[np.intp]:
        """The radios whose batteries have run out since the last call. See their `flat_at`."""
        radios = self.state.radios
        flat = np.flatnonzero((radios["flat_at"] < before) & ~radios["known_flat"])
        radios["known_flat"][flat] = True
        return flat

    def charge_left(self, now: int) -> NDArray[np.float64]:
        """The share of each battery that is left, or NaN for a radio that has none."""
        radios = self.state.radios
        used = radios["used"] + radios["idle"] * np.where(radios["off"], radios["off_since"], now)
        left: NDArray[np.float64] = 1 - used / np.where(
            radios["battery"], radios["battery"], np.nan
        )
        left[radios["flat_at"] < now] = 0
        return left.clip(0, 1)

    def totals(self) -> LorawanTotals:
        counters = self.state.counters[0]
        fates, factors = counters["fates"].tolist(), counters["factors"].tolist()
        return LorawanTotals(
            spreading_factors={f"SF{FASTEST + nth}": count for nth, count in enumerate(factors)},
            heard=fates[HEARD],
            too_weak=fates[TOO_WEAK],
            collided=fates[COLLIDED],
            gateway_busy=fates[GATEWAY_BUSY],
            downlinks=int(counters["downlinks"]),
            overflows=int(counters["overflows"]),
        )
