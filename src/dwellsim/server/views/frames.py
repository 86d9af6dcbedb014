"""A frame: the state of everything at one moment of a run, in columns."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dwellsim.core.units import SECOND
from dwellsim.core.values import state_number
from dwellsim.fleet.checks import CheckedFleet
from dwellsim.fleet.state import STATES
from dwellsim.runs.tables import schema
from dwellsim.server.views.fleet_map import MOST_PLACES, thing_names
from dwellsim.server.views.latest_rows import LatestRows, RowSelection

Frame = dict[str, Any]
#: The columns of the intervals that a frame shows.
INTERVALS = {
    "activities": ("agent", "activity", "depth"),
    "incidents": ("kind", "subject", "detail"),
}
_MOST_ROWS, _NONE_SENT = 20_000, -2
_TRAVEL = ("arrival", "departure", "refusal", "appearance", "retirement")


class FrameBuilder:
    """The maker of a run's frames. Its `selections` say which rows it needs."""

    def __init__(
        self,
        start: datetime,
        sensors: list[str],
        portable: list[str],
        fleet: CheckedFleet | None,
        has_radios: bool,
    ) -> None:
        """`portable` names the things in a building, which share a table with a fleet's.

        So do the packets of a building that `has_radios`.
        """
        self.start = round(start.timestamp() * SECOND)
        self.things = thing_names(fleet) if fleet else []
        self.places = fleet.place_names[:MOST_PLACES] if fleet else []
        self.selections = {
            "people": RowSelection("positions", ("agent",), ("floor", "x", "y", "away")),
            "links": RowSelection("links", ("radio",), ("hub", "event", "rssi")),
            "routes": RowSelection("routes", ("radio",), ("next_hop", "role", "cost", "hops")),
            "packets": RowSelection(
                "packets", ("source", "target"), ("size", "payload", "received")
            ),
            "signals": RowSelection("signals", ("model", "port"), ("value", "text")),
        }
        self.gateways = [each.name for each in fleet.masts] if fleet else []
        if sensors:
            values = ("value", "text", "cause")
            keys = ("sensor", "property")
            self.selections["readings"] = RowSelection(
                "readings", keys, values, {"sensor": sensors}
            )
        if portable:
            among: dict[str, Any] = {"thing": portable, "sensor": [None]}
            self.selections["portable"] = RowSelection(
                "things", ("thing",), ("space", "via", "state"), among
            )
        if fleet:
            own: dict[str, Any] = {"sensor": [None]}
            if portable or len(self.things) < len(fleet.gateways):
                own["thing"] = self.things
            self.selections["states"] = RowSelection("things", ("thing",), ("state",), own)
            travel = own | {"event": _TRAVEL}
            self.selections["trips"] = RowSelection(
                "things", ("thing",), ("event", "space"), travel
            )
        if fleet and fleet.masts:
            # Its packets are far too many to list, so each thing is marked by its latest.
            self.selections["uplinks"] = RowSelection(
                "packets", ("source",), ("target",), {"source": self.things}
            )
            packets = self.selections.pop("packets")
            if has_radios:
                senders = [*fleet.place_names, *(n for g in fleet.things for n in g.names())]
                self.selections["packets"] = packets._replace(without={"source": senders})

    def frame(
        self, at: int, indexes: Mapping[str, LatestRows], going_on: Mapping[str, pa.Table]
    ) -> Frame:
        """`at` counts from the start. `going_on` holds the intervals of that moment, by table."""
        time, frame = self.start + at, {"at": at / SECOND}
        parts = {
            name: self._columns(index.latest(time))
            for name, index in indexes.items()
            if name in ("readings", "links", "routes", "packets", "signals", "portable")
        }
        if "readings" in parts:
            texts = parts["readings"]["text"]
            active = {text: state_number(text) == 1 for text in set(texts)}
            parts["readings"]["active"] = [active[text] for text in texts]
        activities, incidents = (
            going_on.get(table, schema(table, "UTC").empty_table()).select(columns)
            for table, columns in INTERVALS.items()
        )
        if "people" in indexes:
            parts["people"] = _people(time, *indexes["people"].around(time), activities)
        if "trips" in indexes and "states" in indexes:
            states = indexes["states"].latest(time)
            parts["things"] = self._things(time, *indexes["trips"].around(time), states)
            parts["things"]["gateway"] = self._gateways(time, indexes.get("uplinks"))
        parts["incidents"] = incidents[:_MOST_ROWS].to_pydict()
        return frame | parts

    def _columns(self, rows: pa.Table) -> dict[str, Any]:
        columns = dict(zip(rows.column_names, rows[:_MOST_ROWS].columns, strict=True))
        for name in columns.keys() & {"time", "received"}:
            columns[name] = pc.divide(pc.subtract(columns[name], self.start), float(SECOND))
        return {name: column.to_pylist() for name, column in columns.items()}

    def _gateways(self, time: int, uplinks: LatestRows | None) -> list[int]:
        found = np.full(len(self.things) if self.gateways else 0, _NONE_SENT)
        if uplinks:
            latest = uplinks.latest(time)
            found[_numbers(latest["source"], self.things)] = _numbers(
                latest["target"], self.gateways
            )
        return list(found.tolist())

    def _things(self, time: int, last: pa.Table, next: pa.Table, states: pa.Table) -> Any:
        """The fleet's things, in the map's order. Each is `share` of the way to its `goal`."""
        found = {key: np.full(len(self.things), -1) for key in ("place", "goal", "state")}
        share, who = np.zeros(len(self.things)), _numbers(last["thing"], self.things)
        found["place"][who] = _numbers(last["space"], self.places)
        found["goal"][who] = _numbers(next["space"], self.places)
        found["state"][_numbers(states["thing"], self.things)] = _numbers(states["state"], STATES)
        share[who] = _share(time, last, next) * (_numbers(last["event"], _TRAVEL) > 0)
        seated = np.zeros(len(self.things), np.bool_)
        seated[who] = _numbers(last["event"], _TRAVEL) == 0
        more = {"share": share.round(3), "seated": seated.astype(int)}
        return {key: column.tolist() for key, column in (found | more).items()}


def _people(time: int, last: pa.Table, next: pa.Table, activities: pa.Table) -> dict[str, Any]:
    """The people who are inside, each with their activities, the outermost first."""
    inside = pc.invert(pc.fill_null(last["away"], False))
    last, next = last.filter(inside)[:_MOST_ROWS], next.filter(inside)[:_MOST_ROWS]
    share, names = _share(time, last, next), last["agent"].to_pylist()
    doing: dict[str, list[str]] = {}
    for agent, activity, _ in zip(*activities.sort_by("depth").to_pydict().values(), strict=True):
        doing.setdefault(agent, []).append(activity)

    def between(column: str) -> Any:
        return last[column].to_numpy() * (1 - share) + next[column].to_numpy() * share

    return {
        "name": names,
        "floor": between("floor").round().astype(int).tolist(),
        "x": between("x").round(3).tolist(),
        "y": between("y").round(3).tolist(),
        "doing": [" › ".join(doing.get(name, ())) for name in names],  # noqa: RUF001
    }


def _share(time: int, last: pa.Table, next: pa.Table) -> Any:
    since, until = last["time"].to_numpy(), next["time"].to_numpy()
    return (time - since) * (until > since) / np.maximum(until - since, 1)


def _numbers(names: pa.ChunkedArray, known: Any) -> Any:
    return pc.index_in(names, pa.array(known, pa.string())).fill_null(-1).to_numpy()
