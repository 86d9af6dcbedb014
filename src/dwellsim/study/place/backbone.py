"""Which of a mesh's routers are joined to a hub, by one path or by two that share no radio."""

import numpy as np

from dwellsim.study.arrays import Integers
from dwellsim.study.place.needs import Flags

FAR = 10_000


def joined(links: Flags, is_hub: Flags, paths: int) -> Flags:
    """Which of the radios have that many paths, 1 or 2. `links` is symmetric."""
    safe = is_hub.copy()
    while (more := ~safe & (links[safe].sum(axis=0) >= paths)).any():
        safe |= more
    if paths == 1 or safe.all():
        return safe
    # The rest may lie on a ring. `reached[f, r]` says whether r is reached while f has failed.
    rest = np.flatnonzero(~safe)
    inward = links[:, rest] & safe[:, None]
    works = np.arange(len(safe))[:, None] != rest
    reached, among = works & (inward.sum(axis=0) > inward), links[np.ix_(rest, rest)]
    while (more := works & ~reached & (reached @ among.astype(np.float32) > 0)).any():
        reached |= more
    safe[rest] = (reached | ~works).all(axis=0) & reached.any(axis=0)
    return safe


def hops_from(links: Flags, starts: Integers) -> Integers:
    """The fewest links from any of the `starts` to each radio, or FAR."""
    hops, front, count = np.full(len(links), FAR), starts, 0
    while len(front):
        hops[front], count = count, count + 1
        front = np.flatnonzero(links[front].any(axis=0) & (hops == FAR))
    return hops
