"""The values that are worked out in Python: fused readings, and those of plug-in models."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from dwellsim.core import plugins
from dwellsim.core.errors import RunError, quoted
from dwellsim.core.units import DAY, HOUR, SECOND
from dwellsim.fleet import sensing
from dwellsim.fleet.behaviours import Behaviour, FleetPlaces, FleetSamples
from dwellsim.fleet.checks import CheckedFleet, ThingGroup
from dwellsim.fleet.clock import local_hour, local_time
from dwellsim.fleet.place_index import NONE, metres_between
from dwellsim.fleet.sensor_checks import FleetSensorGroup
from dwellsim.fleet.state import ROUTE, STATIONARY, FleetState

Floats = NDArray[np.float64]


def computed_values(
    fleet: CheckedFleet, state: FleetState, group: FleetSensorGroup, time: int
) -> Floats:
    """A value for each sensor of the group, from the state just before `time`."""
    model, members = group.spec.model, group.members
    if model is None:
        return _fused(fleet, state, group)
    latitude, longitude, chance = sensing.locate(
        fleet.rules, state, members.start, members.stop, time
    )
    previous = state.sensors["latest"][members.start : members.stop].copy()
    hour = int(local_time(fleet.rules.clock, time)) % DAY / HOUR
    with _naming_failures(model):
        given = model.values(
            FleetSamples(time / SECOND, hour, latitude, longitude, previous, chance)
        )
        values = np.broadcast_to(np.asarray(given, np.float64), len(members))
        return np.where(np.isfinite(values), values, np.nan)


def choices(fleet: CheckedFleet, group: ThingGroup, time: int) -> Floats:
    """The cumulative chances of a movement model. A row of zeros is a thing that comes back."""
    model, places = group.spec.model, fleet.rules.places[group.options]
    assert model is not None
    latitude, longitude = places["latitude"], places["longitude"]
    metres = metres_between(latitude[:, None], longitude[:, None], latitude, longitude)
    names = [fleet.place_names[number] for number in group.options]
    with _naming_failures(model):
        given = model.weights(
            FleetPlaces(names, latitude, longitude, places["elevation"], metres),
            int(local_hour(fleet.rules.clock, time)),
        )
        weights = np.broadcast_to(np.asarray(given, np.float64), metres.shape)
        if not (np.isfinite(weights) & (weights >= 0)).all():
            raise ValueError("each weight must be a number of 0 or more")
    sums = (weights + np.diag(~weights.any(axis=1))).cumsum(axis=1)
    return (sums / sums[:, -1:]).ravel()  # type: ignore[no-any-return]


def _fused(fleet: CheckedFleet, state: FleetState, group: FleetSensorGroup) -> Floats:
    """The values of sensors that fuse the latest samples of other sensors.

    A sample counts if its sensor works, and is on the same thing or on one that is online.
    """
    count, found = len(group.members), []
    for source in (fleet.sensors[number] for number in group.sources):
        values = state.sensors["latest"][source.members.start : source.members.stop]
        own = source.owners is group.owners
        found.append((np.arange(count) if own else _holders(fleet, state, source, group), values))
    holder, values = map(np.concatenate, zip(*found, strict=True))
    usable = (holder != NONE) & ~np.isnan(values)
    holder, values = holder[usable], values[usable]
    counts, sums = (
        np.bincount(holder, weights, count).astype(np.float64) for weights in (None, values)
    )
    if group.spec.by in ("count", "sum"):
        return counts if group.spec.by == "count" else sums
    if group.spec.by == "mean":
        return sums / np.where(counts, counts, np.nan)
    extremes = np.full(count, np.nan)
    (np.fmin if group.spec.by == "min" else np.fmax).at(extremes, holder, values)
    return extremes


def _holders(
    fleet: CheckedFleet, state: FleetState, source: FleetSensorGroup, group: FleetSensorGroup
) -> NDArray[np.int64]:
    """For each source, which of the group's places it is in, or NONE."""
    rules, owners = fleet.rules, source.owners.members
    place = np.arange(owners.start, owners.stop)
    if source.owners.level == "thing":
        things = state.things[owners.start : owners.stop]
        kinds = rules.thing_kinds[things["kind"]]
        via = (
            rules.calls["route"][things["call"]]
            if (kinds["movement"] == ROUTE).any()
            else kinds["via"]
        )
        # Under way with no `via`, it is in no subspace, but still in the space of its last one.
        under_way = np.where(via == NONE, rules.places["parent"][things["at"]], via)
        place = np.where(things["state"] == STATIONARY, things["at"], under_way)
        place[~things["online"]] = NONE
    wanted, holder = group.owners.members, np.full(len(place), NONE)
    for _ in range(3):
        inside = (place >= wanted.start) & (place < wanted.stop)
        holder[inside] = place[inside] - wanted.start
        place = np.where(place == NONE, NONE, rules.places["parent"][place])
    return holder


@contextmanager
def _naming_failures(model: Behaviour) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise RunError(
            f"{plugins.place_of(error)}the model {quoted(model.type)} failed: {cause}"
        ) from error
