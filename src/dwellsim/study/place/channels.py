"""Gives new hubs the channels on which they disturb other hubs least."""

from collections.abc import Sequence

import numpy as np

from dwellsim.messages.radio import TYPES, RadioSetup
from dwellsim.radio.standards import band
from dwellsim.space.site import Spot
from dwellsim.study.place.coverage import SamplePoints, losses

#: Those of Wi-Fi do not overlap, and those of 802.15.4 lie between and above them.
CHANNELS = {"wifi": (1, 6, 11), "802.15.4": (15, 20, 25, 26)}
_ROUNDS = 4


def channels_for(
    air: RadioSetup, kind: str, new: Sequence[Spot], others: Sequence[tuple[Spot, str, int]]
) -> list[int]:
    """`others` are hubs that stay, each with its type and channel."""
    everyone = SamplePoints(
        *map(np.array, zip(*new, *(spot for spot, _, _ in others), strict=True))
    )
    heard = np.array([10 ** (-losses(air, spot, everyone) / 10) for spot in new])
    np.fill_diagonal(heard, 0)
    offered = np.array([band(TYPES.index(kind), channel) for channel in CHANNELS[kind]])
    bands = np.array([(0, 0)] * len(new) + [band(TYPES.index(k), c) for _, k, c in others], float)
    chosen = [0] * len(new)
    for _ in range(_ROUNDS):
        for hub in np.argsort(-heard.sum(axis=1), kind="stable").tolist():
            apart = abs(offered[:, :1] - bands[:, 0])
            shared_mhz = ((offered[:, 1:] + bands[:, 1]) / 2 - apart).clip(0, offered[0, 1])
            chosen[hub] = int((shared_mhz * heard[hub]).sum(axis=1).argmin())
            bands[hub] = offered[chosen[hub]]
    return [CHANNELS[kind][number] for number in chosen]
