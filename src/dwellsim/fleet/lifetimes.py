"""Draws when each thing and sensor appears and retires, and makes their arrays."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import draws
from dwellsim.core.distributions import parse_delay
from dwellsim.core.specs import LONGEST
from dwellsim.core.specs.episodes import FOREVER
from dwellsim.core.units import HOUR
from dwellsim.devs import Stream
from dwellsim.fleet.checks import CheckedFleet
from dwellsim.fleet.place_index import NONE, samples
from dwellsim.fleet.state import (
    AGENDA,
    APPEARANCE,
    GPS,
    NOT_YET_THERE,
    SAMPLING,
    SENSOR,
    THING,
    FleetState,
)
from dwellsim.messages.sharing import shared

Integers = NDArray[np.int64]
_IN_A_BUCKET = 2  # events


@shared
class AppearanceTimes:
    """The time at which each thing and sensor appears. A copy with a new seed keeps these."""

    def __init__(self, fleet: CheckedFleet, seed: int) -> None:
        self.seed = seed
        self.things = np.zeros(len(fleet.gateways), np.int64)
        for group in fleet.things:
            if arrivals := group.spec.arrivals:
                gaps = np.maximum(
                    self.drawn(arrivals.every, group.name, "arrivals", arrivals.count), 1
                )
                later = slice(group.members.start + group.present, group.members.stop)
                self.things[later] = np.minimum(gaps.cumsum(dtype=np.float64), LONGEST)
        parts = [np.empty(0, np.int64)]
        for each in fleet.sensors:
            owners = self.things[_span(each.owners.members)] if each.owners.level == "thing" else 0
            parts.append(
                owners + self.drawn(each.spec.after, each.kind, "after", len(each.members))
            )
        self.sensors = np.concatenate(parts)

    def drawn(self, delay: str | None, group: str, purpose: str, count: int) -> Integers:
        if delay is None:
            return np.full(count, FOREVER)
        return samples(parse_delay(delay), np.uint64(Stream(self.seed, group, purpose).key), count)


def initial_state(fleet: CheckedFleet, appearances: AppearanceTimes) -> FleetState:
    """The state of a fleet before its things are seated."""
    rules = fleet.rules
    things, sensors = (
        np.zeros(len(appearances.things), THING),
        np.zeros(len(appearances.sensors), SENSOR),
    )
    for name in ("link", "at", "goal", "first_event", "arrives"):
        things[name] = NONE
    things["state"], things["next"], things["gateway"] = NOT_YET_THERE, APPEARANCE, fleet.gateways
    things["due"], things["call"] = appearances.things, rules.first_call[:-1]
    for number, group in enumerate(fleet.things):
        own = things[_span(group.members)]
        own["kind"] = number
        own["call"] += np.array(group.starts or 0, np.int32)
        life = np.maximum(appearances.drawn(group.spec.lifetime, group.name, "life", len(own)), 1)
        own["retires"] = np.minimum(own["due"] + life, FOREVER)
        own["due"][: group.present] = FOREVER  # until they are seated
        own["online"][
            : group.present
        ] = not group.spec.through  # for dependents that are seated first
        listed = np.minimum(rules.places["things"][group.options], group.present)
        before = listed.cumsum() - listed
        listed_places = np.repeat(group.options, (group.present - before).clip(0, listed))
        own["goal"][: len(listed_places)] = listed_places
    kinds = zip(fleet.sensors, rules.sensor_kinds, strict=True)
    located = [each.owners for each, kind in kinds if kind["source"] == GPS]
    for owners in (*located, *(devices.owners for devices in fleet.device_groups)):
        if owners.level == "thing":
            things["tracked"][_span(owners.members)] = True
    sensors["latent"] = sensors["latest"] = sensors["sent"] = np.nan
    for number, each in enumerate(fleet.sensors):
        own, appears = sensors[_span(each.members)], appearances.sensors[_span(each.members)]
        own["kind"], own["thing"], own["place"] = number, NONE, NONE
        own["thing" if each.owners.level == "thing" else "place"] = (
            np.arange(len(own)) + each.owners.members.start
        )
        first = each.spec.first_sample + (
            -each.spec.first_sample % each.spec.period if each.is_computed else 0
        )
        own["next"], own["due"] = (
            np.where(appears, APPEARANCE, SAMPLING),
            np.where(appears, appears, first),
        )
        life = np.maximum(appearances.drawn(each.spec.lifetime, each.kind, "life", len(own)), 1)
        own["retires"] = np.minimum(appears + life, FOREVER)

    agenda = np.zeros(1, AGENDA)
    agenda["width"] = math.log2(max(min(_IN_A_BUCKET / max(fleet.thing_rate(), 1e-12), HOUR), 1))
    buckets = np.full(2 ** (4 * len(things)).bit_length(), NONE, np.int32)
    modelled = sum(len(group.options) ** 2 for group in fleet.things if group.spec.model)
    seated, heap = np.zeros(len(rules.places), np.int64), np.zeros((len(things) + 1, 2), np.int64)
    return FleetState(things, sensors, seated, np.zeros(modelled), buckets, heap, agenda)


def seating_order(fleet: CheckedFleet) -> Integers:
    """The things that are there at the start, those of the groups with the fewest seats first."""
    seats = fleet.rules.places["seats"]
    groups = sorted(fleet.things, key=lambda group: seats[group.options].sum())
    return np.concatenate(
        [np.empty(0, np.int64), *(g.members.start + np.arange(g.present) for g in groups)]
    )


def seed_entities(fleet: CheckedFleet, state: FleetState, streams: Sequence[Stream]) -> None:
    """Give each thing and sensor its random key. `streams` has one for each group, things first."""
    groups = [(state.things, g.members) for g in fleet.things]
    groups += [(state.sensors, g.members) for g in fleet.sensors]
    for (entities, members), stream in zip(groups, streams, strict=True):
        entities["key"][_span(members)] = draws(np.uint64(stream.key), len(members))


def _span(members: range) -> slice:
    return slice(members.start, members.stop)
