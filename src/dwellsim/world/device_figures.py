"""Works out the columns of the table `devices` that hold for any device that sends packets."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.units import DAY, HOUR, MILLISECOND

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

#: Each bin of delays is this share wider than the last. A delay is known to half of it.
_BIN_WIDTH = 0.005
_BINS = 2**13  # they reach past any run's length
_FEWEST_WAITING = 50_000


class DelayHistograms:
    """A histogram of the delays of each device's packets. Only the bins that are used take room."""

    def __init__(self) -> None:
        #: In order, the device's number times _BINS plus the bin's; and the packets in each.
        self.keys, self.counts = np.empty((2, 0), np.int64)
        self.waiting: list[Integers] = []
        self.waiting_count = 0

    def add(self, devices: Integers, delays_us: Integers) -> None:
        bins = np.log(np.maximum(delays_us, 1)) / np.log1p(_BIN_WIDTH)
        self.waiting.append(devices * _BINS + bins.round().astype(np.int64))
        self.waiting_count += len(bins) + 100  # many small arrays take room too
        if self.waiting_count > max(len(self.keys), _FEWEST_WAITING):
            self._merge()

    def quantiles_ms(self, share: float, devices: int) -> Floats:
        """For each device, the least delay that this share of its packets kept to, or NaN."""
        self._merge()
        totals = np.bincount(self.keys // _BINS, self.counts, devices)
        ranks = (totals.cumsum() - totals + np.ceil(share * totals - 1e-9))[totals > 0]
        bins = self.keys[self.counts.cumsum().searchsorted(ranks)] % _BINS
        found = np.full(devices, np.nan)
        found[totals > 0] = (1 + _BIN_WIDTH) ** bins / MILLISECOND
        return found.round(3)

    def _merge(self) -> None:
        new, counts = np.unique(np.concatenate([self.keys[:0], *self.waiting]), return_counts=True)
        self.keys, which = np.unique(np.concatenate([self.keys, new]), return_inverse=True)
        self.counts = np.bincount(which, np.concatenate([self.counts, counts])).astype(np.int64)
        self.waiting, self.waiting_count = [], 0


def traffic_columns(sent: Integers, arrived: Integers, delays: DelayHistograms) -> dict[str, Any]:
    return {
        "packets": sent,
        "delivered": arrived,
        "delivery": arrived / np.where(sent, sent, np.nan),
        "delay_median_ms": delays.quantiles_ms(0.5, len(sent)),
        "delay_p95_ms": delays.quantiles_ms(0.95, len(sent)),
    }


def battery_columns(capacity_mah: Floats, used_mah: Floats, in_use_us: Integers) -> dict[str, Any]:
    """Each used that charge in that time. The capacity is NaN for one that has no battery."""
    current_ma = used_mah / np.where(in_use_us > 0, in_use_us / HOUR, np.nan)
    return {
        "battery_mah": capacity_mah,
        "charge_used_mah": used_mah,
        "mean_current_ma": current_ma,
        "battery_days": capacity_mah / np.where(current_ma > 0, current_ma, np.nan) * HOUR / DAY,
    }
