"""Checks a fleet's LoRaWAN network, and lists its gateways and its groups of devices."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dwellsim.core import limits
from dwellsim.core.errors import Problems, quoted
from dwellsim.core.specs.calendar import Calendar
from dwellsim.fleet.place_index import EARTH_M, PlaceIndex, metres_between
from dwellsim.fleet.radio_spec import FleetRadio, GatewaySpec
from dwellsim.fleet.sensor_checks import SensorOwners
from dwellsim.fleet.spec import FleetSpec
from dwellsim.messages.records import Records

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


class Gateway(NamedTuple):
    """One gateway. An entry of the scenario, its `group`, may stand for many."""

    name: str
    group: str
    spec: GatewaySpec
    latitude: float
    longitude: float
    installed: int = 0


class DeviceGroup(NamedTuple):
    """A group of things or places that have radios. Those are numbered after the gateways."""

    owners: SensorOwners
    spec: FleetRadio
    radios: slice


def check_fleet_radios(
    spec: FleetSpec,
    place_index: PlaceIndex,
    owners: Sequence[SensorOwners],
    calendar: Calendar,
    problems: Problems,
) -> tuple[list[Gateway], list[DeviceGroup]]:
    gateways, places = list[Gateway](), place_index.places
    levels = np.array([group.level for group in place_index.groups.values()])
    subspaces = places[levels[places["group"]] == "subspace"]
    if subspaces["located"].any():
        subspaces = subspaces[subspaces["located"]]
    taken = {*place_index.names, *(group.name for group in owners)}
    for name, entry in spec.lorawan.gateways.items() if spec.lorawan else ():
        path = ("fleet", "lorawan", "gateways", name)
        own = list(_members(name, entry, subspaces if len(subspaces) else places))
        if clashes := sorted(taken & {name, *(each.name for each in own)}):
            problems.add(path, f"{quoted(clashes[0])} names something else too. Rename one.")
        taken.update(each.name for each in own)
        gateways += own
        if len(gateways) > limits.GATEWAYS:
            problems.add(path, f"a fleet may have at most {limits.GATEWAYS:,} gateways.")
            break
        for number, outage in enumerate(entry.outages):
            if problem := outage.too_early(calendar):
                problems.add((*path, "outages", number), problem)
    groups, first = [], len(gateways)
    for group in owners:
        entry = getattr(spec, f"{group.level}s").get(group.name)
        if entry and entry.radio:
            path = ("fleet", f"{group.level}s", group.name, "radio")
            if not spec.lorawan:
                advice = "Add `lorawan: {gateways: {mast: {}}}` to the fleet."
                problems.add(path, f"nothing would receive it. {advice}")
            if not group.sensors:
                problems.add(path, "it has no sensors, and so nothing to send. Give it some.")
            groups.append(DeviceGroup(group, entry.radio, slice(first, first + len(group.members))))
            first += len(group.members)
    return gateways, groups


def _members(name: str, spec: GatewaySpec, places: Records) -> Iterator[Gateway]:
    """A group lies on Vogel's spiral, where each member has the same area round it."""
    latitude, longitude, radius = spec.latitude, spec.longitude, spec.radius
    if latitude is None or longitude is None:
        latitude = float(places["latitude"].mean())
        longitude = float(np.angle(np.exp(1j * np.radians(places["longitude"])).sum(), deg=True))
    if radius is None:
        radius = metres_between(latitude, longitude, places["latitude"], places["longitude"]).max()
    count = spec.count or 1
    for nth in range(count):
        degrees = math.degrees(radius / EARTH_M) * math.sqrt((nth + 0.5) / count) * (count > 1)
        north = degrees * math.cos(nth * _GOLDEN_ANGLE)
        east = degrees * math.sin(nth * _GOLDEN_ANGLE) / max(math.cos(math.radians(latitude)), 0.01)
        position = min(max(latitude + north, -90), 90), (longitude + east + 180) % 360 - 180
        yield Gateway(f"{name}{nth + 1}" if spec.count else name, name, spec, *position)
