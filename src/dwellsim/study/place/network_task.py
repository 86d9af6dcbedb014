"""The task of placing the hubs and routers of one radio standard so that they meet a target."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dwellsim.core.errors import InputError, Problems, SourceLocation
from dwellsim.core.options import Option
from dwellsim.radio import RadioStandard
from dwellsim.radio.checks import Radio
from dwellsim.radio.coverage import setup_without_radios
from dwellsim.radio.layer import RadioLayer
from dwellsim.radio.room_coverage import sampled_tiles, thresholds_of
from dwellsim.radio.routing import END_DEVICE, HUB, NO_ROUTE, ROUTER, MeshGraph
from dwellsim.radio.sections import RadioSections
from dwellsim.radio.spec import RadioSpec
from dwellsim.study.arrays import Integers
from dwellsim.study.place.channels import hub_channels
from dwellsim.study.place.drafts import ScenarioDraft
from dwellsim.study.place.needs import Bits, Flags, Needs, PointGroups
from dwellsim.study.place.network_search import Network, NetworkSearch
from dwellsim.study.place.reach import (
    STRONG_DB,
    FixedRadio,
    ReachFinder,
    appeal_of,
    places_for,
    points_of,
)
from dwellsim.study.place.replacing import named_elsewhere, new_names
from dwellsim.study.place.successors import ASSUMED, OldRadio, successors, usual_keys
from dwellsim.study.place.tasks import position

#: The radios of a redundant network are this far apart, so that one fault does not take two.
APART_M = 3

_Entries = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class NetworkTarget:
    """What a network is to do, and how many radios it may have for that."""

    rooms: bool
    devices: bool
    #: Whether it must hold whichever one hub or router fails.
    redundant: bool
    #: How much of a room must be covered.
    share: float
    #: The numbers of new hubs and routers of a mesh, or 0 for as few as possible.
    hubs: int = 0
    routers: int = 0
    #: Whether `redundant` leaves out the hubs, since no other hub could take over from one.
    spares_hubs: bool = False


class _OwnRadios(NamedTuple):
    """The scenario's fixed radios of one standard."""

    kept_hubs: list[Radio]
    kept_routers: list[Radio]
    old_hubs: list[Radio]
    old_routers: list[Radio]
    #: The stations that stay, routers among them.
    devices: list[Radio]


class NetworkTask:
    """The search for a network, and the scenario's entries for its radios.

    The possible radios are numbered: first the hubs and routers that stay, and then the places.
    """

    def __init__(
        self,
        draft: ScenarioDraft,
        standard: type[RadioStandard],
        target: NetworkTarget,
        keep: bool,
        stand_in: str | None,
    ) -> None:
        """`stand_in` names a hub that the draft has only so that it is valid."""
        self.draft, self.standard, self.target, self.stand_in = draft, standard, target, stand_in
        self.scenario = scenario = draft.load()
        checked, plan = scenario.layer(RadioLayer).radios, scenario.plan
        self.all = [
            radio for radio in (checked.radios if checked else ()) if radio.name != stand_in
        ]
        self.own = own = _sorted_out([r for r in self.all if r.spec.standard is standard], keep)
        going = [radio.name for radio in own.old_hubs + own.old_routers]
        self.named = named_elsewhere(draft, scenario, going)

        written = draft.section("radios")
        first_hub = next(iter(own.kept_hubs + own.old_hubs), None)
        first_router = next(iter(own.old_routers), None)
        self.hub_keys = usual_keys(written[first_hub.group]) if first_hub else {}
        self.router_keys = {key: self.hub_keys[key] for key in ASSUMED if key in self.hub_keys}
        self.router_keys = (
            usual_keys(written[first_router.group]) if first_router else self.router_keys
        )
        plain = {"type": standard.name, "hub": True, "at": [0, 0]}
        hub = (
            first_hub.spec if first_hub else RadioSpec.model_validate(plain, context=scenario.kinds)
        )
        self.threshold_dbm = _threshold(hub, scenario.layer(RadioLayer).spec)
        #: How far above the sensitivity a link has to be at least.
        self.margin_db = max(self.threshold_dbm - standard.sensitivity_dbm, 0)

        self.devices = [FixedRadio(each.spot, each.spec) for each in own.devices if each.spot]
        self.places = places_for(plan.layout, [device.spot for device in self.devices])
        weakest = _weaker(hub, first_router.spec) if first_router else hub
        self.kept = [FixedRadio(r.spot, r.spec) for r in own.kept_hubs + own.kept_routers if r.spot]
        spots = map(scenario.site.spot_on, self.places.tolist())
        self.possible = self.kept + [FixedRadio(spot, weakest) for spot in spots]
        self.setup = setup_without_radios(
            scenario.spec.plan, scenario.site, scenario.spec.propagation
        )
        self.rooms = {
            name: sampled_tiles(plan, tiles)
            for name, tiles in (plan.layout.rooms.items() if target.rooms else ())
        }
        self._find_reach()
        #: Which pairs of the possible radios should not both be chosen, if that matters.
        self.too_near = _too_near(self.possible) if target.redundant else None

    def _find_reach(self) -> None:
        finder = ReachFinder(self.setup, self.standard, self.possible)
        served = self.devices if self.target.devices else []
        self.device_margins = finder.margins_db(served, self.margin_db)
        for number, radio in enumerate(self.own.kept_routers if served else ()):
            own = len(self.own.kept_hubs) + number, self.own.devices.index(radio)
            self.device_margins[own] = -np.inf
        self.covers = self.strongly = np.empty((len(self.possible), 0), np.uint64)
        self.appeal = np.array([appeal_of(row - self.margin_db) for row in self.device_margins])
        if self.rooms:
            layout = self.scenario.plan.layout
            self.covers, self.strongly, appeal = finder.rooms(
                layout, self.rooms, self.threshold_dbm
            )
            self.appeal = (self.appeal + appeal) / 2
        if self.standard.mesh:
            self.link_margins = finder.mutual_margins_db(self.margin_db)

    def search(self, margin_db: float, seed: int, only_hubs: bool = False) -> NetworkSearch:
        """A search in which each link needs this margin. With `only_hubs`, no router counts."""
        tiles = np.array([len(each) for each in self.rooms.values()], np.int64)
        devices = np.ones(self.device_margins.shape[1], np.int64)
        allowed = np.concatenate([np.floor(tiles * (1 - self.target.share) + 1e-9), 0 * devices])
        needs = Needs(
            PointGroups(np.concatenate([tiles, devices])),
            self._with_devices(self.covers, margin_db),
            np.array([allowed] * (1 + self.target.redundant), np.int64),
        )
        links = self.link_margins >= margin_db if self.standard.mesh and not only_hubs else None
        hubs = len(self.own.kept_hubs)
        if only_hubs:
            needs.serves[hubs : len(self.kept)] = 0
        kept = Network(tuple(range(hubs)), tuple(range(hubs, len(self.kept))))
        strongly = self._with_devices(self.strongly, margin_db + STRONG_DB)
        return NetworkSearch(
            needs, links, kept, strongly, self.appeal, seed, self.too_near, self.target.spares_hubs
        )

    def best(self, margin_db: float, seed: int, only_hubs: bool = False) -> Network:
        search, target = self.search(margin_db, seed, only_hubs), self.target
        named = sum(radio.name in self.named for radio in self.own.old_hubs)
        if 0 < target.hubs < named:
            raise InputError.at(
                Option.ACCESS_POINTS,
                f"the scenario relies on the names {', '.join(self.named)}. Ask for {named} or "
                f"more, or keep the hubs that are there ({Option.KEEP}).",
            )
        needed = max(1 + target.redundant - target.spares_hubs - len(self.own.kept_hubs), named, 0)
        hubs = (target.hubs or needed) if self.standard.mesh else None
        budget = target.routers and target.routers + (hubs or 0)
        new = search.fewest(hubs, not (target.hubs or budget), budget)
        routers = len(self.named) - named
        least = max(target.hubs, named, not self.own.kept_hubs)
        new = search.polished(search.filled(new, max(budget, least)))
        new = search.spread_out(new, not budget)
        search.most_hubs = search.most_hubs if only_hubs and not routers else len(new.hubs)
        new = search.filled(new, len(new.hubs) + routers)  # each name in use needs a router
        if self.standard.mesh and target.devices and not budget:
            new = self._with_enough_parents(search, new, margin_db)
        return new

    def entries(self, new: Network) -> tuple[_Entries, _Entries]:
        """The new hubs and the new routers by name, as they stand in the file."""
        standard, own, written = self.standard, self.own, self.draft.section("radios")
        freed = {radio.name for radio in own.old_hubs + own.old_routers} - set(self.named)
        freed |= {self.stand_in or ""}
        stem = standard.hub_stem or standard.hub_noun.replace(" ", "_")
        found: list[_Entries] = []
        for numbers, old, keys, first in (
            (new.hubs, own.old_hubs, self.hub_keys, stem),
            (new.routers, own.old_routers, self.router_keys, "router"),
        ):
            going = {r.name: OldRadio(r.spot, written[r.name]) for r in old if r.spot}
            spots = [self.possible[number].spot for number in sorted(numbers)]
            names = (
                n for n in new_names(self.scenario, first, freed) if not found or n not in found[0]
            )
            inherited = successors(spots, going, self.named, keys, names)
            role: dict[str, Any] = {} if found else {"hub": True}
            channels = [{}] * len(spots) if found else self._channels(spots)
            entries = {}
            for (name, more), spot, channel in zip(inherited.items(), spots, channels, strict=True):
                frame = self.scenario.plan.frame
                where = position(frame, int(frame.under(*spot)))
                entries[name] = {"type": standard.name} | role | where | channel | more
            found.append(entries)
        return found[0], found[1]

    def spares(self) -> list[str]:
        """The devices that stay and can route. A mesh may have more of them than it uses."""
        return [radio.name for radio in self.own.kept_routers]

    def equipped(self, new: Network) -> ScenarioDraft:
        going = {radio.name for radio in self.own.old_hubs + self.own.old_routers} | {self.stand_in}
        left = {n: entry for n, entry in self.draft.section("radios").items() if n not in going}
        hubs, routers = self.entries(new)
        return self.draft.with_section("radios", left | hubs | routers)

    def _channels(self, spots: list[Any]) -> list[dict[str, object]]:
        hubs = {r.name: (r.spot, r.spec) for r in self.all if r.spec.hub and r.spot}
        going = [radio.name for radio in self.own.old_hubs]
        return hub_channels(self.setup, self.standard, spots, hubs, going)

    def _with_devices(self, rooms: Bits, margin_db: float) -> Bits:
        groups = PointGroups(np.ones(self.device_margins.shape[1], np.int64))
        return np.hstack([rooms, groups.packed(self.device_margins >= margin_db)])

    def _with_enough_parents(
        self, search: NetworkSearch, new: Network, margin_db: float
    ) -> Network:
        """With further routers, as long as they help devices whose parents are all full."""
        left, tried = self._unrouted(new, margin_db), 0
        best, fewest = new, len(left)
        while len(left) and tried <= self.target.redundant + 1:
            heard = (self.device_margins[:, left] >= margin_db).sum(axis=1)
            worth = (heard + self.appeal) * (heard > 0) * search.may_add(search.trial(new))
            if not worth.any():
                break
            new, tried = search.added(new, search.best_place(new, worth)), tried + 1
            if len(left := self._unrouted(new, margin_db)) < fewest:
                best, fewest, tried = new, len(left), 0
        return best

    def _unrouted(self, new: Network, margin_db: float) -> Integers:
        """The end devices that get no route, once for each failure in which they get none."""
        assert self.standard.mesh
        relays = np.array([*range(len(self.kept)), *new.radios], np.int64)
        ends = np.flatnonzero([radio.mesh_role != "router" for radio in self.own.devices])
        margins = np.full((len(relays) + len(ends),) * 2, -np.inf)
        margins[: len(relays), : len(relays)] = self.link_margins[np.ix_(relays, relays)]
        margins[: len(relays), len(relays) :] = self.device_margins[np.ix_(relays, ends)]
        margins = np.maximum(margins, margins.T)
        margins[margins < margin_db] = -np.inf
        hubs = {*range(len(self.own.kept_hubs)), *new.hubs}
        roles = [HUB if each in hubs else ROUTER for each in relays] + [END_DEVICE] * len(ends)
        children = [self.possible[each].spec.most_children for each in relays] + [0] * len(ends)
        graph = MeshGraph(self.standard.mesh, margins, roles, children)
        lost = [np.flatnonzero(graph.routes()["hops"] == NO_ROUTE)] * len(relays)
        cuts = graph.cut_off() if self.target.redundant else {}
        lost += [cuts[n] for n in cuts if not (self.target.spares_hubs and roles[n] == HUB)]
        numbers = np.concatenate(lost) - len(relays)
        return ends[numbers[numbers >= 0]]


def _sorted_out(radios: list[Radio], keep: bool) -> _OwnRadios:
    """Without `keep`, hubs are replaced, and so are routers that do nothing else."""
    fixed = [radio for radio in radios if radio.spot]
    hubs, stations = ([r for r in fixed if r.spec.hub == is_hub] for is_hub in (True, False))
    bare = [
        radio
        for radio in ([] if keep else stations)
        if radio.mesh_role == "router"
        and not (radio.spec.sensors or radio.spec.node or radio.spec.send or radio.spec.scan)
    ]
    going = {radio.name for radio in bare}
    devices = [radio for radio in stations if radio.name not in going]
    routers = [radio for radio in devices if radio.mesh_role == "router"]
    return _OwnRadios(hubs if keep else [], routers, [] if keep else hubs, bare, devices)


def _too_near(radios: list[FixedRadio]) -> Flags:
    floor, x, y = points_of([radio.spot for radio in radios])
    near: Flags = (floor[:, None] == floor) & (np.hypot(x[:, None] - x, y[:, None] - y) < APART_M)
    np.fill_diagonal(near, False)
    return near


def _threshold(hub: RadioSpec, spec: RadioSections) -> float:
    alone = RadioSections.model_construct(radios={"hub": hub}, propagation=spec.propagation)
    return thresholds_of(alone, Problems(lambda _: SourceLocation("")))[hub.type]


def _weaker(one: RadioSpec, other: RadioSpec) -> RadioSpec:
    return one.model_copy(
        update={
            "power": min(one.power_dbm, other.power_dbm),
            "sensitivity": max(one.sensitivity_dbm, other.sensitivity_dbm),
        }
    )
