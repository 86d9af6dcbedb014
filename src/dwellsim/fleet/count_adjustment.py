"""Makes the stations in a copy agree with counts of the real ones, by moving things."""

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import bare
from dwellsim.fleet import agenda
from dwellsim.fleet.state import ARRIVAL, DEPARTURE, MOVING, ROUTE, STATIONARY, FleetState
from dwellsim.fleet.stepper import FleetStepper

Integers = NDArray[np.int64]


def adjust_counts(
    stepper: FleetStepper, places: Integers, changes: Integers, rng: np.random.Generator
) -> None:
    """Change the number of things at each of `places` by `changes`. Things on a route stay on it.

    Surplus things are moved to the places that lack some. Any surplus that is left departs at once,
    and any lack that is left is filled by things under way, which arrive at once.
    """
    state, rules = stepper.state, stepper.fleet.rules
    things, seated = state.things, state.seated
    lacking = np.zeros(len(seated), np.int64)
    lacking[places] = changes.clip(-seated[places], rules.places["seats"][places] - seated[places])
    free = rules.thing_kinds["movement"][things["kind"]] != ROUTE
    standing = free & (things["state"] == STATIONARY) & (things["next"] == DEPARTURE)
    chosen = rng.permutation(np.flatnonzero(standing & (lacking[things["at"]] < 0)))
    chosen = chosen[things["at"][chosen].argsort(kind="stable")]
    at = things["at"][chosen]
    surplus = chosen[np.arange(len(at)) - np.searchsorted(at, at) < -lacking[at]]
    coming = np.flatnonzero(free & (things["state"] == MOVING) & (things["next"] == ARRIVAL))
    spare = np.concatenate([rng.permutation(surplus), rng.permutation(coming)])
    gaps = rng.permutation(np.repeat(np.arange(len(seated)), lacking.clip(0)))
    due = things["due"].copy()
    things["due"][surplus] = stepper.reached
    for number, kind in enumerate(rules.thing_kinds):
        fitting = np.flatnonzero(np.isin(gaps, rules.options[kind["first"] : kind["last"]]))
        movers = spare[things["kind"][spare] == number][: len(fitting)]
        goals, gaps = gaps[fitting[: len(movers)]], np.delete(gaps, fitting[: len(movers)])
        stands = standing[movers]
        np.subtract.at(seated, things["at"][movers[stands]], 1)
        np.add.at(seated, goals[stands], 1)
        things["at"][movers[stands]] = goals[stands]
        things["due"][movers] = np.where(stands, due[movers], stepper.reached)
        things["goal"][movers[~stands]] = goals[~stands]
        things["arrives"][movers[~stands]] = stepper.reached
    _reschedule(state)


@bare
def _reschedule(state: FleetState) -> None:
    agenda.reschedule_all(state)
