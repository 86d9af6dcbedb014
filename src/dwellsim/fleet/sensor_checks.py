"""Checks the sensors of a fleet, and works out where each kind gets its values."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from dwellsim.core import limits
from dwellsim.core.distributions import parse_delay
from dwellsim.core.errors import KeyPath, Problems, quoted, unknown
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import HOUR
from dwellsim.fleet import value_tables
from dwellsim.fleet.clock import local_times
from dwellsim.fleet.place_index import FleetFiles
from dwellsim.fleet.sensing import GUIDES
from dwellsim.fleet.spec import FleetSensor
from dwellsim.fleet.state import COMPUTED, DRAWN, GPS, SENSOR_KIND, STOCK

LOCATION = "location"


class SensorOwners(NamedTuple):
    """A group of things or of places, with the sensors that each member has."""

    name: str
    level: str
    members: range
    sensors: Mapping[str, FleetSensor]


class FleetSensorGroup(NamedTuple):
    """One sensor on each member of a group of things or places."""

    name: str
    spec: FleetSensor
    owners: SensorOwners
    members: range
    #: The groups that it fuses, by number.
    sources: list[int]

    @property
    def kind(self) -> str:
        return f"{self.owners.name}.{self.name}"

    @property
    def observes(self) -> str:
        return self.spec.property or self.name

    @property
    def reports(self) -> list[str]:
        """The properties of its readings."""
        return ["latitude", "longitude"] if self.observes == LOCATION else [self.observes]

    @property
    def is_computed(self) -> bool:
        return bool(self.spec.fuses or self.spec.model)


class FleetSensorChecker:
    """The checker of all groups of a fleet's sensors. It also makes their arrays."""

    def __init__(
        self,
        owners: Sequence[SensorOwners],
        files: FleetFiles,
        calendar: Calendar,
        problems: Problems,
    ) -> None:
        self.files, self.calendar = files, calendar
        self.groups: list[FleetSensorGroup] = []
        total = 0
        for each in owners:
            for name, spec in each.sensors.items():
                self.groups.append(
                    FleetSensorGroup(name, spec, each, range(total, total + len(each.members)), [])
                )
                total += len(each.members)
        if total > limits.THINGS:
            problems.add(("fleet",), f"it has {total:,} sensors; the limit is {limits.THINGS:,}.")
        self.properties: list[str] = []
        self.tables: list[value_tables.CumulativeTable] = []
        self.kinds = np.zeros(len(self.groups), SENSOR_KIND)
        for kind, group in zip(self.kinds, self.groups, strict=True):
            path = ("fleet", f"{group.owners.level}s", group.owners.name, "sensors", group.name)
            with problems.at(path):
                self._set_up(kind, group, path)
            with problems.at((*path, "fuses")):
                group.sources.extend(self._source(group, name) for name in group.spec.fuses)
        for kind, group in zip(self.kinds, self.groups, strict=True):
            if group.sources and group.spec.decimals is None:
                kind["scale"] = self.kinds["scale"][group.sources].max()

    def arrays(self) -> tuple[Any, Any, Any, Any]:
        """The kinds, and the edges, cumulative chances and guides of their tables."""
        first, guides = 0, [np.empty(0, np.int64)]
        for table in self.tables:
            shares = np.arange(GUIDES) / GUIDES
            guides.append(first + np.searchsorted(table.below, shares, "right") - 1)
            first += len(table.edges)
        edges, below = ([np.empty(0), *(table[part] for table in self.tables)] for part in (0, 1))
        return self.kinds, np.concatenate(edges), np.concatenate(below), np.concatenate(guides)

    def _set_up(self, kind: Any, group: FleetSensorGroup, path: KeyPath) -> None:
        spec, located = group.spec, group.observes == LOCATION
        kind["source"] = (
            GPS if located else COMPUTED if group.is_computed else STOCK if spec.falls else DRAWN
        )
        if located and (
            spec.distribution or spec.fit or spec.falls or group.is_computed or spec.tolerance
        ):
            raise ValueError("a location comes from where its thing is, and is always sent.")
        kind["property"] = len(self.properties)
        self.properties += group.reports
        kind["period"], kind["first_sample"] = spec.period, spec.first_sample
        kind["least"] = (0 if spec.falls else -np.inf) if spec.min is None else spec.min
        kind["most"] = np.inf if spec.max is None else spec.max
        if kind["least"] >= kind["most"]:
            raise ValueError("max must be above 0, or give a min.")
        kind["scale"] = _scale(spec, kind["most"] - kind["least"])
        kind["falls"], kind["failure"] = spec.falls or 0, 0 if spec.fuses else spec.failure
        kind["tolerance"] = -1 if spec.tolerance is None else spec.tolerance
        kind["heartbeat"], kind["trend"] = spec.heartbeat or FOREVER, spec.prediction == "trend"
        kind["fails_after"], kind["repair"] = (
            tuple(parse_delay(spec.fails_after)),
            tuple(parse_delay(spec.repair)),
        )
        if kind["source"] == DRAWN:
            self._tabulate(kind, spec, path)

    def _tabulate(self, kind: Any, spec: FleetSensor, path: KeyPath) -> None:
        least = (
            (0 if (spec.max or 1) > 0 else (spec.max or 0) - 1) if spec.min is None else spec.min
        )
        usual = f"uniform({least}, {least + 1 if spec.max is None else spec.max})"
        table, correlation = (
            value_tables.tabulate(spec.distribution or usual, spec.min, spec.max),
            0.0,
        )
        if spec.fit and (
            series := self.files.read(spec.fit, spec.column, (*path, "fit"), played=False)
        ):
            times, values = zip(*series, strict=True)
            if isinstance(values[0], str):
                raise ValueError(f"{quoted(spec.fit)} holds words, and no numbers to fit.")
            table, correlation, kind["hourly"] = value_tables.fitted(
                np.array(times), np.array(values), local_times(self.calendar, np.array(times))
            )
        if daily := spec.daily:
            if table.stepped and len(table.edges) > 2:  # a constant may swing
                raise ValueError("daily would turn its counts into fractions. Take it out.")
            hours = np.arange(24) + 0.5 - daily.peak / HOUR
            kind["hourly"] += daily.amplitude * np.cos(math.tau * hours / 24)
        correlation = spec.correlation or correlation
        kind["memory"] = math.exp(-spec.period / correlation) if correlation else 0
        kind["first"], kind["guide"] = (
            sum(len(t.edges) for t in self.tables),
            GUIDES * len(self.tables),
        )
        kind["last"], kind["stepped"] = kind["first"] + len(table.edges) - 1, table.stepped
        kind["swings"] = kind["hourly"].any()
        kind["scale"] = max(kind["scale"], _scale(spec, np.ptp(table.edges)))
        self.tables.append(table)

    def _source(self, group: FleetSensorGroup, name: str) -> int:
        known = {
            other.name: n for n, other in enumerate(self.groups) if other.owners is group.owners
        }
        if group.owners.level != "thing":
            known = {other.kind: n for n, other in enumerate(self.groups)} | known
        known = {key: n for key, n in known.items() if self.groups[n] is not group}
        if name not in known:
            raise ValueError(unknown("sensor to fuse", name, known))
        if self.groups[known[name]].observes == LOCATION:
            raise ValueError(f"{quoted(name)} is a location, which cannot be fused.")
        return known[name]


def _scale(spec: FleetSensor, span: float) -> float:
    """Ten to the power of its decimals, which by default give its span a hundred steps."""
    needed = math.ceil(1.99 - math.log10(span)) if 0 < span < 1 else 2
    return 10.0 ** (min(needed, 9) if spec.decimals is None else spec.decimals)
