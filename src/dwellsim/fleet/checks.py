"""Checks a fleet, and lists its things and the rules that they move by."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core import limits
from dwellsim.core.distributions import parse_delay
from dwellsim.core.errors import KeyPath, Problems, quoted
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.units import DAY, SECOND
from dwellsim.fleet import routes
from dwellsim.fleet.clock import WEEK, clock_table
from dwellsim.fleet.name_templates import NameTemplates
from dwellsim.fleet.place_index import (
    ANY_SEATS,
    NONE,
    FleetFiles,
    PlaceGroup,
    PlaceIndex,
    read_with,
)
from dwellsim.fleet.radio_checks import DeviceGroup, Gateway, check_fleet_radios
from dwellsim.fleet.sensor_checks import FleetSensorChecker, FleetSensorGroup, SensorOwners
from dwellsim.fleet.spec import Described, FleetSpec, SubspaceSpec, ThingSpec
from dwellsim.fleet.state import MODELLED, THING_KIND, FleetRules
from dwellsim.fleet.streets import build_streets
from dwellsim.fleet.trip_assignment import assign_trips
from dwellsim.messages.home import SensorInfo
from dwellsim.messages.records import Records, joined
from dwellsim.messages.sharing import shared

_MOVEMENTS = ("uniform", "near", "route", "still")
Integers = NDArray[np.int64]


class ThingGroup(NamedTuple):
    """A checked entry of `fleet.things`."""

    name: str
    spec: ThingSpec
    members: range
    #: How many of them are there from the start.
    present: int
    #: The subspaces that they may be in.
    options: Integers
    #: On a route: the calls at stops that each member makes, and the one at which each starts.
    calls: list[Records]
    starts: list[int]

    def names(self) -> list[str]:
        alone = self.spec.count is None and len(self.members) == 1
        return [self.name] if alone else [f"{self.name}{n + 1}" for n in range(len(self.members))]

    def rate(self) -> float:
        """Its events in a microsecond, roughly."""
        spec = self.spec
        if spec.timetable:
            return 2.2 * sum(map(len, self.calls)) / WEEK
        if spec.movement == "still":
            cycle = (
                parse_delay(spec.uptime).mean() + parse_delay(spec.offline).mean()
                if spec.uptime
                else 0
            )
            return 2 * len(self.members) / max(cycle, 1) if spec.uptime else 0
        trip = 0 if spec.speed else parse_delay(spec.leg).mean()
        return 2.2 * len(self.members) / max(parse_delay(spec.stay).mean() + trip, 1)


@shared
@dataclass(frozen=True)
class CheckedFleet:
    """A checked fleet, with all its places, things and sensors. Copies share it."""

    spec: FleetSpec
    place_groups: list[PlaceGroup]
    place_names: list[str]
    things: list[ThingGroup]
    sensors: list[FleetSensorGroup]
    properties: list[str]
    gateways: Integers
    rules: FleetRules
    calendar: Calendar
    #: LoRaWAN's gateways. Those above are the things `through` which others are online.
    masts: list[Gateway]
    device_groups: list[DeviceGroup]

    def sensed(self, mentions: Iterable[str]) -> dict[str, SensorInfo]:
        """The sensors that these texts name, as SENSOR or SENSOR.PROPERTY.

        The first sensor of each group is included too, so that it can be suggested for a typo.
        """
        names = {name for text in mentions for name in (text, text.rpartition(".")[0])}
        found = {}
        for group in self.sensors:
            ending = f".{group.name}"
            wanted = {name.removesuffix(ending) for name in names if name.endswith(ending)}
            owners = self.owners(group) if names else []
            for owner in (*owners[:1], *sorted(wanted.intersection(owners))):
                found[owner + ending] = SensorInfo((), dict.fromkeys(group.reports))
        return found

    def owners(self, group: FleetSensorGroup) -> list[str]:
        """The name of the thing or place that each sensor of a group belongs to."""
        if group.owners.level == "thing":
            return next(each for each in self.things if each.name == group.owners.name).names()
        return self.place_names[group.owners.members.start : group.owners.members.stop]

    def thing_rate(self) -> float:
        return sum(group.rate() for group in self.things)

    def sample_rate(self) -> float:
        return sum(len(group.members) / group.spec.period for group in self.sensors)


def check_fleet(
    spec: FleetSpec, files: FleetFiles, calendar: Calendar, problems: Problems
) -> CheckedFleet | None:
    """Check a fleet. Returns None if it has problems.

    A timetable gets enough vehicles for every future change of the clocks, so that the length of a
    run changes no row.
    """
    known, place_index = len(problems.found), PlaceIndex(spec, files, problems)
    if len(problems.found) > known:
        return None
    clock = clock_table(calendar)
    # A change moves trips from the day before it to the day after it.
    first = np.searchsorted(clock["since"], -2 * DAY) - 1
    thing_checker = _ThingChecker(spec, place_index, clock[first:], problems)
    for name, thing in spec.things.items():
        with problems.at(("fleet", "things", name)):
            thing_checker.add(name, thing, ("fleet", "things", name))
    owners = [
        SensorOwners(g.name, g.level, g.members, g.spec.sensors)
        for g in place_index.groups.values()
    ]
    owners += [
        SensorOwners(g.name, "thing", g.members, g.spec.sensors) for g in thing_checker.groups
    ]
    sensor_checker = FleetSensorChecker(owners, files, calendar, problems)
    radios = check_fleet_radios(spec, place_index, owners, calendar, problems)
    _check_texts(spec, problems)
    thing_checker.check_seats()
    gateways = thing_checker.gateways()
    features = place_index.features(spec.streets, ("fleet", "streets")) if spec.streets else None
    with problems.at(("fleet", "streets")):
        if features and not features.lines:
            raise ValueError(f"{quoted(spec.streets)} holds no lines.")
        streets = build_streets(features.lines if features else [], place_index.places)
    if len(problems.found) > known:
        return None

    groups, places = thing_checker.groups, list(place_index.groups.values())
    attraction = np.array(
        [getattr(g.spec, "attraction", None) or [1.0] * 24 for g in places], np.float64
    )
    calls = [calls for group in groups for calls in group.calls]
    counts = [np.zeros(1, np.int64)]
    counts += [
        np.array(list(map(len, g.calls)) or np.zeros(len(g.members)), np.int64) for g in groups
    ]
    dependents = np.flatnonzero(gateways != NONE)
    dependents = dependents[gateways[dependents].argsort(kind="stable")]
    rules = FleetRules(
        place_index.places,
        attraction,
        streets,
        thing_checker.kinds(attraction),
        np.concatenate([np.empty(0, np.int64), *(group.options for group in groups)]),
        joined([np.empty(0, routes.CALL), *calls]),
        np.concatenate(counts).cumsum(),
        dependents,
        np.searchsorted(gateways[dependents], np.arange(len(gateways) + 1)),
        *sensor_checker.arrays(),
        clock,
    )
    fleet = CheckedFleet(
        spec,
        places,
        place_index.names,
        groups,
        sensor_checker.groups,
        sensor_checker.properties,
        gateways,
        rules,
        calendar,
        *radios,
    )
    if (rate := (fleet.thing_rate() + fleet.sample_rate()) * SECOND) > limits.FLEET_EVENTS_A_SECOND:
        most = f"{limits.FLEET_EVENTS_A_SECOND:,}"
        problems.add(("fleet",), f"it would have {rate:,.0f} events a second; the limit is {most}.")
    return fleet


def _described(spec: FleetSpec) -> Iterator[tuple[KeyPath, Described]]:
    for section in ("zones", "spaces", "subspaces", "things"):
        for name, group in getattr(spec, section).items():
            yield ("fleet", section, name), group
            for own, sensor in group.sensors.items():
                yield ("fleet", section, name, "sensors", own), sensor


def _check_texts(spec: FleetSpec, problems: Problems) -> None:
    templates = NameTemplates("", spec.words)
    for path, each in _described(spec):
        address = [getattr(each, "address", None) or ""]
        for key, texts in (
            *((key, getattr(each, key)) for key in ("name", "description", "keywords")),
            ("characteristics", each.characteristics.values()),
            ("address", address),
        ):
            with problems.at((*path, key)):
                for text in texts:
                    templates.check(text)


class _ThingChecker:
    """Checks the groups of things one by one, and makes their arrays."""

    def __init__(
        self, spec: FleetSpec, place_index: PlaceIndex, clock: Records, problems: Problems
    ) -> None:
        self.clock = clock
        self.place_index, self.places, self.problems = place_index, place_index.places, problems
        self.groups: list[ThingGroup] = []
        self.total = 0
        ways = {thing.via for thing in spec.things.values()}
        self.default_places = [
            group.name
            for group in place_index.groups.values()
            if isinstance(group.spec, SubspaceSpec)
            and not group.spec.stops
            and group.name not in ways
        ]

    def add(self, name: str, spec: ThingSpec, path: KeyPath) -> None:
        self._check_name(name)
        options = np.unique(np.array(self._find(spec.places or self.default_places), np.int64))
        ways = self._find([spec.via] if spec.via else [])
        if not len(options) or (spec.via and not ways):
            raise ValueError("it has no subspace to be in.")
        if len(ways) > 1 and spec.movement != "route":
            raise ValueError(
                f"{quoted(spec.via)} is a group. Name one subspace, or add movement: route."
            )
        if (self.places["seats"][ways] < ANY_SEATS).any():
            raise ValueError(
                f"{quoted(spec.via)} holds all that are under way, so it takes no seats."
            )
        if spec.model and len(options) > limits.MODELLED_PLACES:
            raise ValueError(
                f"a model can choose among at most {limits.MODELLED_PLACES:,} subspaces."
            )
        calls: list[Records] = []
        if spec.timetable:
            where = (*path, "timetable")
            timetable = read_with(
                self.place_index.files, routes.read_timetable, spec.timetable, where, self.problems
            )
            calls = (
                assign_trips(timetable, self._ids(options.tolist()), self._ids(ways), self.clock)
                if timetable
                else []
            )
        present = len(calls) or int(self.places["things"][options].sum()) or int(not spec.arrivals)
        present = present if spec.count is None else spec.count
        count = present + (spec.arrivals.count if spec.arrivals else 0)
        if self.total + count > limits.THINGS:
            raise ValueError(f"a fleet may have at most {limits.THINGS:,} things.")
        starts = [0] * len(calls)
        if spec.movement == "route" and not spec.timetable:
            trips = [routes.round_trip(self.place_index, route) for route in ways[:count]]
            if count * max(map(len, trips), default=0) > limits.CALLS:
                raise ValueError(f"its routes make more than the limit of {limits.CALLS:,} calls.")
            calls, sharing = [trips[n % len(ways)] for n in range(count)], -(-count // len(ways))
            starts = [n // len(ways) * len(calls[n]) // sharing for n in range(count)]
            options = np.unique(np.concatenate([options[:0], *(trip["place"] for trip in trips)]))
        members = range(self.total, self.total + count)
        self.groups.append(ThingGroup(name, spec, members, present, options, calls, starts))
        self.total += count

    def check_seats(self) -> None:
        """Report each group that may not fit, wherever the groups before it happen to sit."""
        seats, placed = self.places["seats"], list[tuple[ThingGroup, int]]()
        for group in sorted(self.groups, key=lambda group: seats[group.options].sum()):
            count = group.present if group.spec.lifetime else len(group.members)
            shared = (
                int(seats[np.intersect1d(other.options, group.options)].sum())
                for other, _ in placed
            )
            room = int(seats[group.options].sum()) - sum(map(min, shared, (n for _, n in placed)))
            if count > room:
                self.problems.add(
                    ("fleet", "things", group.name, "count"),
                    f"{count:,} things do not fit: their subspaces have {max(room, 0):,} seats for "
                    "them. Add seats or subspaces, or lower the count.",
                )
            placed.append((group, count))

    def gateways(self) -> Integers:
        found, by_name = np.full(self.total, NONE), {group.name: group for group in self.groups}
        for group in self.groups:
            path, name = ("fleet", "things", group.name, "through"), group.spec.through
            if name and name not in by_name:
                self.problems.unknown(path, "group of things", name, by_name)
            elif name and (by_name[name].spec.through or not by_name[name].members):
                self.problems.add(
                    path, f"{quoted(name)} must have members, and no gateway of its own."
                )
            elif name:
                found[group.members] = np.resize(by_name[name].members, len(group.members))
        return found

    def kinds(self, attraction: NDArray[np.float64]) -> Records:
        kinds, first, table = np.zeros(len(self.groups), THING_KIND), 0, 0
        for kind, group in zip(kinds, self.groups, strict=True):
            spec, count = group.spec, len(group.options)
            kind["movement"] = MODELLED if spec.model else _MOVEMENTS.index(spec.movement)
            kind["first"], kind["last"], kind["table"] = first, first + count, table
            first, table = first + count, table + (count * count if spec.model else 0)
            kind["via"] = self._find([spec.via])[0] if spec.via else NONE
            for key in ("disconnect", "reconnect", "speed", "reach"):
                kind[key] = getattr(spec, key) or 0
            for key in ("stay", "retry", "leg", "offline", "uptime"):
                kind[key] = tuple(parse_delay(getattr(spec, key) or "0s"))
            kind["drawn"] = (
                spec.movement == "near"
                or (attraction[self.places["group"][group.options]] != 1).any()
            )
            kind["timed"], kind["outages"] = bool(spec.timetable), bool(spec.uptime)
            if spec.rush:
                kind["rushes"], kind["rush"] = True, np.array(spec.rush) / np.mean(spec.rush)
        return kinds

    def _find(self, names: Iterable[str]) -> list[int]:
        return [number for name in names for number in self.place_index.find(name, "subspace")]

    def _ids(self, numbers: list[int]) -> dict[str, int]:
        """These places by the names that a timetable may use: ours, or their ids in their file."""
        groups = list(self.place_index.groups.values())
        found = {self.place_index.names[number]: number for number in numbers}
        for number in numbers:
            group = groups[self.places[number]["group"]]
            if group.points and (own := group.points[number - group.members.start].id):
                found[own] = number
        return found

    def _check_name(self, name: str) -> None:
        for other in (*self.place_index.groups, *(group.name for group in self.groups)):
            short, long = sorted((name, other), key=len)
            if long.startswith(short) and (long == short or long[len(short) :].isdecimal()):
                raise ValueError(
                    f"its members could be named like those of {quoted(other)}. Rename one."
                )
