"""The stations that hubs are to serve: where they are, and how many of their packets arrive."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from dwellsim.devs import SECOND
from dwellsim.messages.records import joined
from dwellsim.messages.rows import NEVER, NOTHING, Rows
from dwellsim.people.layer import PeopleLayer
from dwellsim.radio.checks import Radio
from dwellsim.radio.layer import RadioLayer
from dwellsim.scenario import Scenario, World
from dwellsim.study.arrays import Floats
from dwellsim.study.place.coverage import SamplePoints
from dwellsim.study.place.drafts import ScenarioDraft
from dwellsim.study.place.replacing import new_names
from dwellsim.study.place.sampling import thinned
from dwellsim.study.place.traces import Trace

_MOST_POINTS, _MOST_CARRIERS = 1_500, 100
_PACKETS = 5_000  # in a run, of all the stations that have no traffic of their own
_LEAST_GAP = SECOND // 20  # between any two of those, so that they load no channel


class Demand(NamedTuple):
    """The places where stations need to be served, with each place's share of the need."""

    points: SamplePoints
    #: The power and sensitivity of the station at each point, in dBm.
    power: Floats
    sensitivity: Floats
    #: The shares add up to 1, and each station has the same total.
    share: Floats


def stations_of(scenario: Scenario, kind: str) -> list[Radio]:
    checked = scenario.layer(RadioLayer).radios
    radios = checked.radios if checked else []
    return [radio for radio in radios if radio.spec.type == kind and not radio.spec.hub]


def with_carriers(draft: ScenarioDraft, scenario: Scenario, kind: str) -> ScenarioDraft:
    """Give each person a station to carry. Of very many people, an even sample gets one."""
    agents, names = scenario.site.agents, new_names(scenario, "carried")
    sample = agents[:: 1 + (len(agents) - 1) // _MOST_CARRIERS] if agents else ()
    carried = {next(names): {"type": kind, "carrier": agent} for agent in sample}
    return draft.with_section("radios", draft.section("radios") | carried)


def traffic_for(stations: Sequence[Radio], lasts: int) -> dict[str, dict[str, str]]:
    """A `send` setting for each entry of `radios` that has no regular traffic."""
    silent = [radio.group for radio in stations if radio.spec.send is None]
    every = max(lasts * len(silent) // _PACKETS, len(silent) * _LEAST_GAP, SECOND)
    every = min(every, max(lasts // 2, SECOND))
    return {group: {"every": f"{every // 1000}ms"} for group in silent}


def demand_of(scenario: Scenario, stations: Sequence[Radio], traces: Sequence[Trace]) -> Demand:
    frame, stays = scenario.plan.frame, joined([trace.stays for trace in traces])
    stays = stays[stays["agent"].argsort(kind="stable")]
    numbers = {name: number for number, name in enumerate(scenario.site.agents)}
    starts = np.searchsorted(stays["agent"], np.arange(len(numbers) + 1))
    things = {thing.name for thing in scenario.layer(PeopleLayer).items}
    rows = [np.empty((0, 6))]
    for radio in stations:
        if radio.carrier in numbers or radio.carrier in things:
            who = numbers.get(str(radio.carrier))  # a thing may be left wherever people go
            own = stays if who is None else stays[starts[who] : starts[who + 1]]
            spots = np.column_stack([frame.address(own["tile"])[0], *frame.centre(own["tile"])])
            share = own["seconds"] / (own["seconds"].sum() or 1)
        else:
            spots = np.array(
                [radio.spot]
                if radio.spot
                else scenario.layer(RadioLayer).routes[radio.carrier or ""]
            )
            share = np.full(len(spots), 1 / len(spots))
        strengths = radio.spec.power_dbm, radio.spec.sensitivity_dbm
        rows.append(np.column_stack([spots, np.tile(strengths, (len(spots), 1)), share]))
    everywhere = np.concatenate(rows)
    distinct, which = np.unique(everywhere[:, :5], axis=0, return_inverse=True)
    shares = np.bincount(which, everywhere[:, 5]).astype(np.float64)
    kept, share = thinned(shares, _MOST_POINTS, np.random.default_rng(0))
    floor, x, y, power, sensitivity = distinct[kept].T
    return Demand(
        SamplePoints(floor.astype(np.int64), x, y), power, sensitivity, share / (share.sum() or 1)
    )


class StationDeliveries:
    """An observer that counts the packets that some stations send in a run."""

    def __init__(self, stations: Sequence[Radio]) -> None:
        self._numbers = {radio.name: number for number, radio in enumerate(stations)}
        self._sent, self._received = np.zeros((2, len(stations)))

    def begin(self, world: World) -> None:
        pass

    def take(self, rows: Rows) -> None:
        if rows.table == "packets":
            columns: Any = rows.columns
            codes, names = columns["source"]
            station = np.array([*(self._numbers.get(n, NOTHING) for n in names), NOTHING])[codes]
            ours = station != NOTHING
            np.add.at(self._sent, station[ours], 1)
            np.add.at(self._received, station[ours], columns["received"][ours] != NEVER)

    def share(self) -> float:
        """The mean of the shares that arrived, over the stations that sent any."""
        sent = self._sent > 0
        return float((self._received[sent] / self._sent[sent]).mean()) if sent.any() else 0.0
