"""Draws where a crowd's members start, and how fast each walks."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import bare, draws, uniforms
from dwellsim.compiled.randomness import draw
from dwellsim.compiled.sampling import sample
from dwellsim.core.distributions import NORMAL, Distribution
from dwellsim.crowds import decisions
from dwellsim.crowds.checks import CheckedCrowds
from dwellsim.crowds.spec import FASTEST_M_S, SLOWEST_M_S
from dwellsim.crowds.state import (
    COMING,
    INSIDE,
    NONE,
    CrowdRules,
    blank_members,
    blank_tiles,
)
from dwellsim.devs import Stream
from dwellsim.messages.records import Records

_DEVIATIONS = 2.5  # where a normal distribution of speeds is cut off


def place(crowds: CheckedCrowds, streams: Sequence[Stream]) -> tuple[Records, Records]:
    """The members at the start, and the tiles with their occupants."""
    members, tiles = blank_members(len(crowds.names)), blank_tiles(len(crowds.rules.region))
    sizes = [group.size for group in crowds.groups]
    members["group"] = np.repeat(np.arange(len(sizes)), sizes)
    members["key"] = keys_of(crowds, streams)
    for nth in sorted(range(len(sizes)), key=lambda nth: len(crowds.groups[nth].tiles)):
        group, first, key = crowds.groups[nth], sum(sizes[:nth]), np.uint64(streams[nth].key)
        own = members[first : first + group.size]
        if group.comes:
            own["presence"], own["tile"] = COMING, np.resize(group.tiles, group.size)
        else:
            vacant = group.tiles[tiles["occupant"][group.tiles] == NONE]
            chosen = vacant[uniforms(key, -1 - vacant).argsort()[: group.size]]
            own["presence"], own["tile"] = INSIDE, chosen
            tiles["occupant"][chosen] = first + np.arange(group.size)
        _prepare(crowds.rules, own, group.speed, group.behaviour)
    members["origin"] = members["tile"]
    return members, tiles


def keys_of(crowds: CheckedCrowds, streams: Sequence[Stream]) -> NDArray[np.uint64]:
    pairs = zip(crowds.groups, streams, strict=True)
    return np.concatenate([draws(np.uint64(stream.key), group.size) for group, stream in pairs])


@bare
def _prepare(
    rules: CrowdRules, members: Records, distribution: Distribution, behaviour: int
) -> None:
    for number in range(len(members)):
        member = members[number]
        for attempt in range(20):
            key = draw(draw(member["key"], -5), attempt)
            speed = sample(
                distribution.kind, distribution.a, distribution.b, distribution.c, key, 0, 0
            )
            if (
                distribution.kind != NORMAL
                or abs(speed - distribution.a) <= _DEVIATIONS * distribution.b
            ):
                break
        member["speed"] = min(max(speed, SLOWEST_M_S), FASTEST_M_S)
        decisions.react(rules, member, behaviour, 0)
