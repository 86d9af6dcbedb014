"""Makes the stations in a copy agree with counts of the real ones, by moving things about."""

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import bare
from dwellsim.fleet import agenda
from dwellsim.fleet.state import ARRIVAL, DEPARTURE, MOVING, ROUTE, STATIONARY, FleetState
from dwellsim.fleet.stepper import FleetStepper

Integers = NDArray[np.int64]


def restock(
    fleet: FleetStepper, places: Integers, changes: Integers, luck: np.random.Generator
) -> None:
    """Each place gets so many more things, or fewer. Those on a route are left to it.

    A surplus goes where things are lacking. The rest departs, or arrives, at once.
    """
    state, rules = fleet.state, fleet.census.rules
    things, seated = state.things, state.seated
    lacking = np.zeros(len(seated), np.int64)
    lacking[places] = changes.clip(-seated[places], rules.places["seats"][places] - seated[places])
    free = rules.thing_kinds["movement"][things["kind"]] != ROUTE
    standing = free & (things["state"] == STATIONARY) & (things["next"] == DEPARTURE)
    chosen = luck.permutation(np.flatnonzero(standing & (lacking[things["at"]] < 0)))
    chosen = chosen[things["at"][chosen].argsort(kind="stable")]
    at = things["at"][chosen]
    surplus = chosen[np.arange(len(at)) - np.searchsorted(at, at) < -lacking[at]]
    coming = np.flatnonzero(free & (things["state"] == MOVING) & (things["next"] == ARRIVAL))
    spare = np.concatenate([luck.permutation(surplus), luck.permutation(coming)])
    gaps = luck.permutation(np.repeat(np.arange(len(seated)), lacking.clip(0)))
    due = things["due"].copy()
    things["due"][surplus] = fleet.reached
    for number, kind in enumerate(rules.thing_kinds):
        fitting = np.flatnonzero(np.isin(gaps, rules.options[kind["first"] : kind["last"]]))
        movers = spare[things["kind"][spare] == number][: len(fitting)]
        goals, gaps = gaps[fitting[: len(movers)]], np.delete(gaps, fitting[: len(movers)])
        stands = standing[movers]
        np.subtract.at(seated, things["at"][movers[stands]], 1)
        np.add.at(seated, goals[stands], 1)
        things["at"][movers[stands]] = goals[stands]
        things["due"][movers] = np.where(stands, due[movers], fleet.reached)
        things["goal"][movers[~stands]] = goals[~stands]
        things["arrives"][movers[~stands]] = fleet.reached
    _rebook(state)


@bare
def _rebook(state: FleetState) -> None:
    agenda.rebook_all(state)
