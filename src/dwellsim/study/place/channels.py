"""Gives new hubs the channels on which they disturb other hubs least."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from dwellsim.messages.radio import RadioSetup
from dwellsim.radio import RadioStandard
from dwellsim.radio.spec import RadioSpec
from dwellsim.space.site import Spot
from dwellsim.study.place.coverage import SamplePoints, losses

_ROUNDS = 4


def hub_channels(
    setup: RadioSetup,
    standard: type[RadioStandard],
    new: Sequence[Spot],
    hubs: Mapping[str, tuple[Spot, RadioSpec]],
    going: Collection[str],
) -> list[dict[str, object]]:
    """The key `channel` for each new hub, if it takes one. `hubs` are those of the scenario.

    All hubs of a mesh are on one channel, which is that of a hub that stays, or one that the
    scenario names.
    """
    if not new or not standard.access.has_hub_channel:
        return [{} for _ in new]
    others = [
        hub
        for name, hub in hubs.items()
        if name not in going and hub[1].standard.access.has_hub_channel
    ]
    if not standard.mesh:
        return [{"channel": each} for each in channels_for(setup, standard, new, others)]
    had = [
        spec.channel_number
        for name, (_, spec) in hubs.items()
        if spec.standard is standard and (name not in going or spec.channel is not None)
    ]
    return [{"channel": (had or channels_for(setup, standard, new[:1], others))[0]}] * len(new)


def channels_for(
    setup: RadioSetup,
    standard: type[RadioStandard],
    new: Sequence[Spot],
    others: Sequence[tuple[Spot, RadioSpec]],
) -> list[int]:
    """A channel for each of the `new` hubs. `others` are the hubs that stay and have one."""
    channels = list(standard.preferred_channels or standard.channels_mhz)
    everyone = SamplePoints(*map(np.array, zip(*new, *(spot for spot, _ in others), strict=True)))
    heard = np.array([10 ** (-losses(setup, standard, spot, everyone) / 10) for spot in new])
    np.fill_diagonal(heard, 0)
    offered = np.array([_span(standard, channel) for channel in channels])
    in_use = [_span(spec.standard, spec.channel_number) for _, spec in others]
    bands = np.array([(0, 0)] * len(new) + in_use, float)
    chosen = [0] * len(new)
    for _ in range(_ROUNDS):
        for hub in np.argsort(-heard.sum(axis=1), kind="stable").tolist():
            apart = abs(offered[:, :1] - bands[:, 0])
            shared_mhz = ((offered[:, 1:] + bands[:, 1]) / 2 - apart).clip(0, offered[0, 1])
            chosen[hub] = int((shared_mhz * heard[hub]).sum(axis=1).argmin())
            bands[hub] = offered[chosen[hub]]
    return [channels[number] for number in chosen]


def _span(standard: type[RadioStandard], channel: int) -> tuple[float, float]:
    """A channel's middle and width in MHz."""
    return standard.channels_mhz[channel], standard.channel_width_mhz
