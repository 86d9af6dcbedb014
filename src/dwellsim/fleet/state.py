"""The arrays that the compiled loops of a fleet work on."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.distributions import DISTRIBUTION
from dwellsim.fleet.streets import Streets
from dwellsim.messages.records import Records, record
from dwellsim.messages.rows import NEVER
from dwellsim.messages.sharing import shared

#: A time of arrival that is not known yet.
OPEN = NEVER + 1

#: The events of the table `things`. The first six are WoTSim's.
EVENTS = (
    *("arrival", "departure", "disconnection", "reconnection", "failure", "repair"),
    *("refusal", "appearance", "retirement"),
)
ARRIVAL, DEPARTURE, DISCONNECTION, RECONNECTION, FAILURE, REPAIR = range(6)
REFUSAL, APPEARANCE, RETIREMENT, SAMPLING, OUTAGE = range(6, 11)
STATES = ("stationary", "moving", "offline", "retired", "active", "impaired")
STATIONARY, MOVING, OFFLINE, RETIRED, ACTIVE, IMPAIRED, NOT_YET_THERE = range(7)
UNIFORM, NEAR, ROUTE, STILL, MODELLED = range(5)
#: Where a sensor's values come from. COMPUTED ones are worked out in Python, once a period.
DRAWN, STOCK, GPS, COMPUTED = range(4)


def _with_distributions(
    base: np.dtype[np.void], distributions: str, *more: tuple[str, type, int]
) -> np.dtype[np.void]:
    fields = [(name, base[name]) for name in base.names or ()]
    return np.dtype(
        [*fields, *((name, DISTRIBUTION) for name in distributions.split()), *more], align=True
    )


#: The settings of a group of things. Its places are options[first:last], and its movement model's
#: table starts at `table`.
THING_KIND = _with_distributions(
    record(
        int64="movement first last via table",
        float64="disconnect reconnect speed reach",
        bool="rushes drawn timed outages",
    ),
    "stay retry leg offline uptime",
    ("rush", np.float64, 24),
)
#: The state of a thing.
#: - `at` is the place where it last was.
#: - `online` is false while it is offline, whether by its own `state`, `muted` or its gateway.
#: - A trip lasts from `departed` until `arrives`. It may have a `goal`, and a time at which the
#:   connection `returns`.
#: - Its timetable counts from the local time `week`, which moves on when its calls start again.
#: - `link` is the next thing in its bucket of the agenda.
#: - `first_event` is its first linked event in the current window.
#: - It is `tracked` if a sensor or a radio needs to know where it is.
THING = record(
    int64="due departed returns arrives retires week",
    uint64="key",
    int32="link at goal call gateway first_event",
    int16="kind",
    int8="state next",
    bool="online muted tracked",
)
#: The settings of a group of sensors. The cells of its table of values are those from `first` to
#: `last`. `memory` is the correlation over one period.
SENSOR_KIND = _with_distributions(
    record(
        int64="source period first_sample heartbeat first last guide property",
        float64="least most scale memory falls tolerance failure",
        bool="stepped swings trend",
    ),
    "fails_after repair",
    ("hourly", np.float64, 24),
)
#: The state of a sensor. `latest` is its last sample, and `sent` the last that it sent.
SENSOR = record(
    int64="due seq retires sent_at",
    uint64="key",
    float64="latent latest sent slope",
    int32="thing place",
    int16="kind",
    int8="next",
)
#: An entry of the log. The `was_` fields describe the thing just before the event. `back` is when
#: the thing is next online, from the event on. `link` is the thing's next event that is `linked`.
#: Those are all events of a tracked thing, and of others the ones that change their connection.
EVENT = record(
    int64="time back was_departed was_arrives",
    int32="thing sensor place via link was_at was_goal",
    int8="kind state",
    bool="was_online linked",
)
#: So many buckets are read ahead at once. `ahead` and `checksum` are working memory for that.
READ_AHEAD = 64
AGENDA = record(
    int64="width bucket waiting logged readings held sensor checksum", int32=f"ahead*{READ_AHEAD}"
)


@shared
class FleetRules(NamedTuple):
    """The arrays of a fleet that do not change in a run."""

    places: Records
    #: For each group of places and hour.
    attraction: NDArray[np.float64]
    streets: Streets
    thing_kinds: Records
    options: NDArray[np.int64]
    #: Thing n makes calls[first_call[n] : first_call[n + 1]]. `dependents`, the things whose
    #: gateway it is, are indexed in the same way.
    calls: Records
    first_call: NDArray[np.int64]
    dependents: NDArray[np.int64]
    first_dependent: NDArray[np.int64]
    sensor_kinds: Records
    edges: NDArray[np.float64]
    below: NDArray[np.float64]
    guides: NDArray[np.int64]
    #: The table of the local clock.
    clock: Records


class FleetState(NamedTuple):
    """The arrays of a fleet that change in a run."""

    things: Records
    sensors: Records
    #: For each place, the things that sit in it.
    seated: NDArray[np.int64]
    #: The cumulative rows of the movement models, for this hour.
    tables: NDArray[np.float64]
    #: The first thing in each bucket of time; and a heap of (time, thing) for the current one.
    buckets: NDArray[np.int32]
    heap: NDArray[np.int64]
    agenda: Records


class FleetReadings(NamedTuple):
    """The columns of `readings`. Rows whose `received` is OPEN are filled in from the end."""

    time: NDArray[np.int64]
    sensor: NDArray[np.int32]
    seq: NDArray[np.int64]
    property: NDArray[np.int32]
    value: NDArray[np.float64]
    received: NDArray[np.int64]

    def part(self, rows: Any) -> "FleetReadings":
        return FleetReadings._make(column[rows] for column in self)


class FleetEvents(NamedTuple):
    """The columns of `things`."""

    time: NDArray[np.int64]
    thing: NDArray[np.int32]
    event: NDArray[np.int32]
    space: NDArray[np.int32]
    via: NDArray[np.int32]
    sensor: NDArray[np.int32]
    state: NDArray[np.int32]
    received: NDArray[np.int64]
