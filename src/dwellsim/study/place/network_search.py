"""Searches for the fewest hubs and routers that meet some needs.

It is a local search with weights, as is usual for set cover. It takes one radio away and adds the
best other, over and over, while each need that stays unmet grows in weight. Whenever all needs are
met, it goes on with one radio fewer.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dwellsim.study.arrays import Floats, Integers
from dwellsim.study.place.backbone import FAR, hops_from, joined
from dwellsim.study.place.needs import Bits, Flags, Needs, Shortfall, served

#: The search ends after this many steps without success, and so many more for each radio.
_PATIENCE, _PATIENCE_FOR_EACH, _MOST_PATIENCE = 200, 80, 2_000
#: A larger mesh is cut less often, since it takes longer to mend.
_CUTTING = 2.5
_REMOVALS_TRIED, _MOVES_TRIED, _SLOW_ROUTERS = 2, 12, 50
#: How many more radios a network may have, so that they are apart.
_MOST_TO_SPREAD = 2


class Network(NamedTuple):
    """Some hubs and routers, each by its number among the possible radios."""

    hubs: tuple[int, ...] = ()
    routers: tuple[int, ...] = ()

    @property
    def radios(self) -> tuple[int, ...]:
        return self.hubs + self.routers

    def without(self, radio: int) -> "Network":
        return Network(*(tuple(each for each in part if each != radio) for part in self))

    def adding(self, radio: int, as_hub: bool) -> "Network":
        hubs, routers = self
        return Network((*hubs, radio), routers) if as_hub else Network(hubs, (*routers, radio))


class _Trial(NamedTuple):
    """New radios, with what follows from them."""

    new: Network
    #: All that serve: the hubs, and the routers that are joined to them, old ones included.
    #: A hub that is taken never to fail is listed twice, as if it had a spare.
    serving: Integers
    short: Shortfall


class NetworkSearch:
    """The search for new radios beside the `kept` ones.

    `links` says which of the possible radios hear each other; it is None if they form no mesh.
    `serves_well` is like the needs' bits, for a stronger signal. With `appeal`, a number from 0 to
    1 for each possible radio, it decides between networks of the same size. `too_near` says which
    pairs of new radios to avoid. With `spares_hubs`, the needs do not have to outlast a hub.
    """

    def __init__(
        self,
        needs: Needs,
        links: Flags | None,
        kept: Network,
        serves_well: Bits,
        appeal: Floats,
        seed: int,
        too_near: Flags | None = None,
        spares_hubs: bool = False,
    ) -> None:
        self.too_near, self.spares_hubs = too_near, spares_hubs
        self.needs, self.links, self.kept = needs, links, kept
        self.serves_well, self.appeal = serves_well, appeal
        self.rng = np.random.default_rng(seed)
        self.most_hubs = len(needs.serves)
        self.even = np.ones(len(needs.groups.sizes))

    def fewest(self, hubs: int | None = None, more_hubs: bool = False, budget: int = 0) -> Network:
        """The smallest network found that meets all the needs that can be met.

        A mesh has up to `hubs` new hubs; with `more_hubs`, also one wherever routers do not reach.
        If a `budget` of radios is too small, it returns the network of that size that does best.
        """
        if self.links is not None and hubs is not None:
            self.most_hubs = hubs
        trial = self._complete(more_hubs)
        self.needs = Needs(
            self.needs.groups, self.needs.serves, self.needs.allowed + trial.short.excess
        )
        return self._shrunk(self.trial(trial.new), budget)

    def trial(self, new: Network) -> _Trial:
        hubs = (self.kept.hubs + new.hubs) * (1 + self.spares_hubs)
        radios = np.array(hubs + self.kept.routers + new.routers, np.int64)
        if self.links is not None:
            is_hub = np.arange(len(radios)) < len(hubs)
            radios = radios[joined(self.links[np.ix_(radios, radios)], is_hub, self.needs.depth)]
        return _Trial(new, radios, self.needs.shortfall(radios))

    def meets(self, new: Network) -> bool:
        trial = self.trial(new)
        return _is_whole(trial) and not trial.short.excess.any()

    def may_add(self, trial: _Trial) -> Flags:
        """Where one more radio would be of use to others."""
        free = np.ones(len(self.needs.serves), np.bool_)
        if self.links is not None and len(trial.new.hubs) >= self.most_hubs:
            free = self.links[trial.serving].sum(axis=0) >= self.needs.depth
        free[list(self.kept.radios + trial.new.radios)] = False
        return free

    def apart(self, new: Network) -> Flags:
        """The places that are far enough from all of these radios."""
        if self.too_near is None:
            return np.ones(len(self.needs.serves), np.bool_)
        return np.asarray(~self.too_near[list(new.radios)].any(axis=0))

    def crowded(self, new: Network) -> list[int]:
        """Those of the radios that are too near another."""
        apart = self.apart(new)
        return [radio for radio in new.radios if not apart[radio]]

    def best_place(self, new: Network, worth: Floats) -> int:
        """The place that is worth most; if any that is apart is worth something, one of those."""
        apart = worth * self.apart(new)
        return int((apart if apart.any() else worth).argmax())

    def added(self, new: Network, radio: int) -> Network:
        return new.adding(radio, len(new.hubs) < self.most_hubs)

    def filled(self, new: Network, count: int) -> Network:
        """With further radios, up to `count`, where they strengthen the signal most."""
        while len(new.radios) < count and (free := self.may_add(trial := self.trial(new))).any():
            new = self.added(new, self.best_place(new, free * (1 + self._strength(trial))))
        while new.routers and len(new.hubs) < self.most_hubs:
            new = new.without(new.routers[0]).adding(new.routers[0], True)
        return new

    def polished(self, new: Network) -> Network:
        """Each radio at the best place that is as good for the needs, and the hubs central."""
        least = self._cost(self.trial(new), self.even)
        for radio in new.radios * 2:
            if radio not in new.radios:
                continue
            rest = self.trial(new.without(radio))
            gains = self.needs.gains(rest.short, self.even)
            strength = np.where(self.may_add(rest) | (radio in new.hubs), self._strength(rest), -1)
            strength[list(self.kept.radios + rest.new.radios)] = -1
            strength[~self.apart(rest.new)] = -1
            better = np.flatnonzero((gains >= gains[radio] - 1e-9) & (strength > strength[radio]))
            for other in better[np.argsort(-strength[better])][:_MOVES_TRIED].tolist():
                moved = self.trial(rest.new.adding(other, radio in new.hubs))
                if _is_whole(moved) and self._cost(moved, self.even) <= least:
                    new = moved.new
                    break
        for _ in new.hubs if new.routers else ():
            serving = len(self.trial(new).serving)
            swaps = (each for each in map(self.trial, _swaps(new)) if len(each.serving) >= serving)
            options = [each.new for each in swaps if self._cost(each, self.even) <= least]
            new = min([new, *options], key=self._hops)
        return new

    def spread_out(self, new: Network, may_grow: bool) -> Network:
        """A network that does as well with no two radios too near, or else the same one."""
        if not self.crowded(new):
            return new
        least, start = self._cost(self.trial(new), self.even), new
        while crowded := self.crowded(start):
            start = self._cleared(start, crowded[0])
        for more in range(1 + _MOST_TO_SPREAD * may_grow):
            found = self.trial(self._shrunk(self.trial(start), len(new.radios) + more, True))
            if _is_whole(found) and self._cost(found, self.even) <= least:
                return self.polished(self.filled(found.new, len(new.radios)))
        return new

    def _complete(self, more_hubs: bool) -> _Trial:
        """Add the best radio, until no other would help."""
        trial, hopeless = self.trial(Network()), np.zeros(len(self.needs.serves), np.bool_)
        hopeless[list(self.kept.radios)] = True
        while True:
            gains = np.where(hopeless, 0, self.needs.gains(trial.short, self.even))
            gains[list(trial.new.radios)] = 0
            if not gains.any():
                return trial
            if (radio := self._next(trial, gains)) is not None:
                trial = self.trial(self.added(trial.new, radio))
            elif more_hubs:
                self.most_hubs += 1
            else:
                hopeless[gains.argmax()] = True

    def _next(self, trial: _Trial, gains: Floats) -> int | None:
        """The radio that gains most, or else one on the way to it. None if there is no way."""
        free, noise = self.may_add(trial), 1 + 1e-6 * self.rng.random(len(gains))
        if (gains[free] > 0).any():
            return int((gains * noise * free).argmax())
        if self.links is None or not free.any():
            return None
        hops = hops_from(self.links, np.array([(gains * noise).argmax()]))
        nearest = hops[free].min()
        if nearest == FAR or (hops[trial.serving] <= nearest).sum() >= 2 * self.needs.depth:
            return None
        onward = self.links[hops == nearest - 1].sum(axis=0) + 1
        return int((onward * noise * (free & (hops == nearest))).argmax())

    def _cleared(self, new: Network, radio: int) -> Network:
        """Without the radios that are too near this one, and the routers that depend on them."""
        apart = self.apart(Network((radio,)))
        rest = Network(*(tuple(each for each in part if apart[each]) for part in new))
        serving = self.trial(rest).serving
        return Network(rest.hubs, tuple(each for each in rest.routers if each in serving))

    def _shrunk(self, trial: _Trial, budget: int, keeps_apart: bool = False) -> Network:
        best, least, weights = trial.new, np.inf, self.even.copy()
        size, idle, newest = max(len(best.radios), budget), 0, -1
        #: The step at which each radio was last taken away.
        left_at, step = np.full(len(self.needs.serves), -FAR), 0
        # Steps take longer with many routers that stay. And a network needs its hubs.
        slowness = 1 + len(self.kept.routers) / _SLOW_ROUTERS
        fewest = max(self.needs.depth - self.spares_hubs - len(self.kept.hubs), 1)
        while idle * slowness < min(_PATIENCE + _PATIENCE_FOR_EACH * size, _MOST_PATIENCE):
            count, cost, step = len(trial.new.radios), self._cost(trial, self.even), step + 1
            if not cost:
                best, size, idle = trial.new, count - 1, 0
                if count <= max(budget, fewest):
                    return best
                size = budget or size
            elif count == budget and cost < least:
                best, least, idle = trial.new, cost, 0
            if count >= size:
                before = trial.new
                trial = self._best_removal(trial, weights, newest)
                left_at[list(set(before.radios) - set(trial.new.radios))] = step
            if len(trial.new.radios) < size and trial.short.excess.any():
                weights += trial.short.excess.any(axis=0)
                gains = self.needs.gains(trial.short, weights)
                gains[left_at >= step - self.rng.integers(3)] = 0
                gains[list(self.kept.radios + trial.new.radios)] = 0
                if keeps_apart and step % 2:  # or two good places would replace each other for ever
                    gains *= self.apart(trial.new)
                if (radio := self._next(trial, gains) if gains.any() else None) is not None:
                    rest = self._cleared(trial.new, radio) if keeps_apart else trial.new
                    left_at[list(set(trial.new.radios) - set(rest.radios))] = step
                    trial, newest = self.trial(self.added(rest, radio)), radio
                idle += 1
            elif len(trial.new.radios) == size:
                idle += bool(trial.short.excess.any())
        return best if not budget or len(best.radios) <= budget else trial.new

    def _best_removal(self, trial: _Trial, weights: Floats, spared: int) -> _Trial:
        """Take away the radio that is missed least, and on which no other new one depends.

        Now and then a mesh loses any one radio instead, with all that depend on it. Otherwise its
        middle would never move.
        """
        new, serving = trial.new, trial.serving
        if new.hubs and new.routers:  # so that the place of a hub can be given up too
            hub, router = (part[self.rng.integers(len(part))] for part in new)
            if len((swapped := self.trial(_swapped(new, hub, router))).serving) >= len(serving):
                trial, new, serving = swapped, swapped.new, swapped.serving
        costs = self.needs.costs_without(serving, trial.short, weights)
        order = serving[np.lexsort((self.rng.random(len(serving)), costs, serving == spared))]
        found, broken = list[_Trial](), list[_Trial]()
        if new.routers and self.rng.random() < _CUTTING / (4 + len(new.radios) ** 2):
            order = self.rng.choice(new.radios, 1)
        for radio in (each for each in order.tolist() if each in new.radios):
            if radio == spared and found:
                break
            rest = self.trial(new.without(radio))
            (found if _is_whole(rest) else broken).append(rest)
            if len(found) == _REMOVALS_TRIED:
                break
        best = min(found or broken, key=lambda rest: self._cost(rest, weights))
        routers = tuple(each for each in best.new.routers if each in best.serving)
        return best._replace(new=Network(best.new.hubs, routers))

    def _cost(self, trial: _Trial, weights: Floats) -> float:
        return float(self.needs.cost(trial.short.excess, weights).sum())

    def _strength(self, trial: _Trial) -> Floats:
        """How many points each possible radio would newly serve, or serve well."""
        total = self.appeal.copy()
        for worth, bits in ((4, self.needs.serves), (1, self.serves_well)):
            lacking = ~served(bits[trial.serving], self.needs.depth)[-1]
            total += worth * np.bitwise_count(bits & lacking).sum(axis=1)
        return total

    def _hops(self, new: Network) -> int:
        assert self.links is not None
        hubs = self.kept.hubs + new.hubs
        radios = np.array(hubs + self.kept.routers + new.routers)
        return int((hops_from(self.links[np.ix_(radios, radios)], np.arange(len(hubs))) ** 2).sum())


def _is_whole(trial: _Trial) -> bool:
    """Whether each new router is joined to the hubs."""
    return set(trial.new.routers) <= set(trial.serving.tolist())


def _swapped(new: Network, hub: int, router: int) -> Network:
    return new.without(hub).without(router).adding(router, True).adding(hub, False)


def _swaps(new: Network) -> Iterator[Network]:
    return (_swapped(new, hub, router) for hub in new.hubs for router in new.routers)
